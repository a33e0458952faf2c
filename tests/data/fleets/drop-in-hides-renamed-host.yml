---
expected:
  about: A leftover drop-in hides a changed hostname. Its repair uncovers a blocker, and check mode must foresee
    that.
  verdict: blocked
  findings:
  - check: kubelet-unit-overridden
    severity: blocker
    hosts:
    - worker-1
  may:
  - node-name-mismatch
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
  worker-1:
    base: worker
    files:
      /etc/hostname: |
        worker-1-new
      /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
