---
expected:
  about: Up to 1.33 this pod runs, without a mirror pod. Kubelet 1.34 refuses the file, and the cluster's address
    goes with it.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - serviceAccountName
    file: kube-vip.yaml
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
    files:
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
          serviceAccountName: kube-vip
          volumes:
          - name: kubeconfig
            hostPath: {path: /etc/kubernetes/admin.conf}
  worker-1:
    base: worker
