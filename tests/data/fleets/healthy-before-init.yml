---
expected:
  about: kube-vip mounts super-admin.conf, which `init` will write. etcd's folder lies beside lost+found, kubeadm
    1.34 has this gate, and an extraArg replaces kubeadm's flag of the same name.
  verdict: ready
  findings: []
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 1.7.24}
          lockstep_kubeadm_config: /etc/kubernetes/kubeadm.yaml
nodes:
  cp-1:
    base: worker
    files:
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
      /etc/hostname: "cp-1\n"
      /etc/kubernetes/kubeadm.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        kubernetesVersion: v1.34.3
        controlPlaneEndpoint: 192.0.2.100:6443
        featureGates:
          NodeLocalCRISocket: true
        etcd:
          local:
            dataDir: /var/lib/etcd/data
            extraArgs:
            - {name: watch-progress-notify-interval, value: 10s}
      /etc/kubernetes/manifests/.kubelet-keep: ''
      /etc/kubernetes/manifests/kube-vip.yaml: |
        apiVersion: v1
        kind: Pod
        metadata:
          name: kube-vip
          namespace: kube-system
        spec:
          containers:
          - name: kube-vip
            image: registry.example.com/kube-vip/kube-vip:v0.9.2
            args: [manager]
            env:
            - {name: address, value: 192.0.2.100}
            - {name: cp_enable, value: "true"}
            - {name: vip_arp, value: "true"}
            - {name: vip_leaderelection, value: "true"}
            volumeMounts:
            - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf}
          hostAliases:
          - {ip: 127.0.0.1, hostnames: [kubernetes]}
          hostNetwork: true
          volumes:
          - name: kubeconfig
            hostPath: {path: /etc/kubernetes/super-admin.conf}
      /var/lib/etcd/lost+found/.keep: ''
