---
expected:
  about: Removing a leftover drop-in brings back --config-dir, whose files were not fetched. The repair must fetch
    them.
  verdict: blocked
  findings:
  - check: kubelet-unit-overridden
    severity: blocker
    hosts:
    - worker-1
  repaired:
  - kubelet-unit-overridden
  untouched:
  - nodes/worker-1/etc/kubelet.d/10-pods.conf
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.34.3
        lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        # With become, a tree is read by the modules, as a real node is. Becoming oneself runs no sudo.
        ansible_become: true
        ansible_user: "{{ lookup('ansible.builtin.pipe', 'id -un') }}"
        ansible_become_user: '{{ ansible_user }}'
      hosts:
        cp-1:
        worker-1:
nodes:
  cp-1:
    base: control_plane
  worker-1:
    base: worker
    files:
      /etc/default/kubelet: |
        KUBELET_EXTRA_ARGS=--config-dir=/etc/kubelet.d
      /etc/kubelet.d/10-pods.conf: |
        apiVersion: kubelet.config.k8s.io/v1beta1
        kind: KubeletConfiguration
        maxPods: 200
      /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
