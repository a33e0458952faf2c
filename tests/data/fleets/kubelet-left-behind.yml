---
expected:
  about: A worker is within policy today, and would not be at the target.
  verdict: blocked
  findings:
  - check: kubelet-too-old
    severity: blocker
    hosts:
    - worker-2
    found: 1.29.4
  may:
  - kubeadm-version
  - kubelet-version-drift
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.33.4}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.32.3, kubeadm: 1.32.3, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.32.3, kubeadm: 1.32.3, containerd: 1.7.24}
        worker-2:
          lockstep_versions: {kubelet: 1.29.4, kubeadm: 1.29.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /etc/kubernetes/manifests/etcd.yaml:
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: registry.k8s.io/etcd:3.5.16-0'
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: registry.k8s.io/kube-apiserver:v1.32.3'
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: registry.k8s.io/kube-controller-manager:v1.32.3'
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        'image: registry.k8s.io/kube-scheduler:v1.33.4': 'image: registry.k8s.io/kube-scheduler:v1.32.3'
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
  worker-2:
    base: worker
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /etc/hostname: 'worker-2

        '
      /etc/kubernetes/kubelet.conf:
        'user: system:node:worker-1': 'user: system:node:worker-2'
        '- name: system:node:worker-1': '- name: system:node:worker-2'
      /var/lib/kubelet/config.yaml:
        ? |
          crashLoopBackOff: {}
        : ''
        ? |2
              text:
                infoBufferSize: "0"
        : ''
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
      /var/lib/kubelet/pki/kubelet-client-current.pem: |
        -----BEGIN CERTIFICATE-----
        MIIBRzCB7qADAgECAhRbqTxmjfN6yMs9RJxDkP5su+Yp5DAKBggqhkjOPQQDAjAV
        MRMwEQYDVQQDDAprdWJlcm5ldGVzMCAXDTIwMDEwMTAwMDAwMFoYDzIxMjAwMzAx
        MDAwMDAwWjAfMR0wGwYDVQQDDBRzeXN0ZW06bm9kZTp3b3JrZXItMjBZMBMGByqG
        SM49AgEGCCqGSM49AwEHA0IABFN2+BXGwvEjpgR5hJeJF/T+FpWPaHUFNukVPTkD
        d5XMWhbWLgeiNij317NvPmgYdi/tVkd159Dswyi5r+BfOOqjEDAOMAwGA1UdEwEB
        /wQCMAAwCgYIKoZIzj0EAwIDSAAwRQIhAMq+MoSCGkx7CiEn1WgcviL28R59mgs+
        tnaZfKiBO8fvAiBAeZidRiV7Jh+K1LfbGWknABPdxRiKEgY1BvNgfencww==
        -----END CERTIFICATE-----
