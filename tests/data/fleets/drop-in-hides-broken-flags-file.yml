---
expected:
  about: A leftover drop-in hides a flags file that kubeadm 1.34 rejects and reconcile cannot repair. Check mode
    must foresee that.
  verdict: blocked
  findings:
  - check: kubelet-unit-overridden
    severity: blocker
    hosts:
    - worker-1
  may:
  - kubeadm-flags-unreadable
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
      /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
      /var/lib/kubelet/kubeadm-flags.env: |
        NO_PROXY=10.0.0.0/8
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10.1"
