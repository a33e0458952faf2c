---
expected:
  about: With an external cloud provider and no node IP, kubelet 1.29.0 does not apply a static pod's hostAliases;
    kube-vip cannot find the API server.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - hostAliases
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.29.0
        lockstep_kubeadm_config: /etc/kubernetes/init.yaml
      hosts:
        cp-1:
          lockstep_versions:
            kubelet: 1.29.0
            kubeadm: 1.29.0
            containerd: 1.7.24
nodes:
  cp-1:
    base: worker
    files:
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
      /etc/containerd/config.toml:
        ? "# Looked after by the platform team.\n"
        : ''
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.9\"\n"
      /etc/hostname: "cp-1\n"
      /etc/kubernetes/init.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta3
        kind: ClusterConfiguration
        kubernetesVersion: v1.29.0
        controlPlaneEndpoint: 192.0.2.100:6443
        ---
        apiVersion: kubeadm.k8s.io/v1beta3
        kind: InitConfiguration
        nodeRegistration:
          kubeletExtraArgs: {cloud-provider: external}
      /etc/kubernetes/manifests/kube-vip.yaml: |
        apiVersion: v1
        kind: Pod
        metadata: {name: kube-vip, namespace: kube-system}
        spec:
          hostNetwork: true
          hostAliases:
          - {ip: 127.0.0.1, hostnames: [kubernetes]}
          containers:
          - name: kube-vip
            image: registry.example.com/kube-vip:v0.6.4
            args: [manager]
            env:
            - {name: address, value: 192.0.2.100}
            - {name: cp_enable, value: "true"}
            - {name: vip_arp, value: "true"}
            - {name: vip_leaderelection, value: "true"}
            volumeMounts:
            - {name: login, mountPath: /etc/kubernetes/admin.conf}
          volumes:
          - name: login
            hostPath: {path: /etc/kubernetes/super-admin.conf}
