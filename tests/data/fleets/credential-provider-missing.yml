---
expected:
  about: The folder of the kubelet's credential provider is gone. The kubelet looks for it only when it starts,
    and exits.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - worker-1
    mentions:
    - /opt/credential-providers
  playbooks: false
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
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--image-credential-provider-config=/etc/kubernetes/credential-providers.yaml\
        \ --image-credential-provider-bin-dir=/opt/credential-providers\n"
      /etc/kubernetes/credential-providers.yaml: |
        apiVersion: kubelet.config.k8s.io/v1
        kind: CredentialProviderConfig
        providers:
        - name: registry-login
          apiVersion: credentialprovider.kubelet.k8s.io/v1
          matchImages: [registry.example.com]
          defaultCacheDuration: 1h
