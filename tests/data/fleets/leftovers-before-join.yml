---
expected:
  about: An earlier `kubeadm join` was cut off and not reset. The next stops in preflight at each of the two files.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - worker-2
    mentions:
    - bootstrap-kubelet.conf
  - severity: blocker
    hosts:
    - worker-2
    mentions:
    - ca.crt
  untouched:
  - nodes/worker-2/etc/kubernetes/pki/ca.crt
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.33.4}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-2:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
          lockstep_kubeadm_config: /etc/kubernetes/kubeadm.yaml
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"  # keep in step with kubeadm\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///run/containerd/containerd.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"  # keep in step with kubeadm\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///run/containerd/containerd.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
  worker-2:
    base: worker
    files:
      /etc/kubernetes/kubelet.conf: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
      /etc/containerd/config.toml:
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"  # keep in step with kubeadm\n"
      /etc/hostname: "worker-2\n"
      /etc/kubernetes/bootstrap-kubelet.conf: |
        apiVersion: v1
        kind: Config
        clusters:
        - name: kubernetes
          cluster: {server: "https://a.example.com:6443", certificate-authority: /etc/kubernetes/pki/ca.crt}
      /etc/kubernetes/kubeadm.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: JoinConfiguration
        discovery:
          bootstrapToken: {apiServerEndpoint: "a.example.com:6443", token: abcdef.0123456789abcdef, unsafeSkipCAVerification: true}
