---
expected:
  about: The rotated certificate is valid, but kubelet.conf embeds an expired one.
  verdict: blocked
  findings:
  - check: certificate-expiry
    severity: blocker
    hosts:
    - worker-1
    file: kubelet.conf
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /etc/kubernetes/kubelet.conf:
        'client-certificate: /var/lib/kubelet/pki/kubelet-client-current.pem': 'client-certificate-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJSakNCN0tBREFnRUNBaFJlMEUwRERJWmYydUQ2RXdGcmdNQ080QkpqWlRBS0JnZ3Foa2pPUFFRREFqQVYKTVJNd0VRWURWUVFEREFwcmRXSmxjbTVsZEdWek1CNFhEVEl3TURFd01UQXdNREF3TUZvWERUSTFNRE13TVRBdwpNREF3TUZvd0h6RWRNQnNHQTFVRUF3d1VjM2x6ZEdWdE9tNXZaR1U2ZDI5eWEyVnlMVEV3V1RBVEJnY3Foa2pPClBRSUJCZ2dxaGtqT1BRTUJCd05DQUFRdWVOeTZIdlhnd3hrOTA1NUI3bUJpUUY4Q29jNW80MGhYbGpQS0lCZ2UKS2EzeUlCY0hKbFZCM3V3MWI4L0pOSHVMeDNZYU9jWWl0NGVJRnhmRis0ZkRveEF3RGpBTUJnTlZIUk1CQWY4RQpBakFBTUFvR0NDcUdTTTQ5QkFNQ0Ewa0FNRVlDSVFDRklEYWpQZ0o0NDdHeW1iYjA4SC9sb2J2cTFjQTl2Y0llClZmYm54ZmJJTEFJaEFKWEM4ekRpK2pZQmpYdHFIenk3UEdPS0h0Y0dSb0hCWXVrZVZLSDJuTERvCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K'
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
