---
expected:
  about: From 1.29 admin.conf has no rights until init has reached the endpoint, which kube-vip cannot raise without
    them.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    file: kube-vip.yaml
    mentions:
    - super-admin.conf
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.32.3
        lockstep_kubeadm_config: /etc/kubernetes/init.yaml
      hosts:
        cp-1:
          lockstep_versions:
            kubelet: 1.32.3
            kubeadm: 1.32.3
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
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"\n"
      /etc/hostname: "cp-1\n"
      /etc/kubernetes/init.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        kubernetesVersion: v1.32.3
        controlPlaneEndpoint: 192.0.2.100:6443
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
            hostPath: {path: /etc/kubernetes/admin.conf}
