---
kube_node_version: 1.33.4
kube_node_repository: registry.k8s.io
kube_node_config: /etc/kubeadm.yaml
