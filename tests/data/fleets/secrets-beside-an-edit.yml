---
expected:
  about: The audit is right. But `reconcile --check --diff` prints the edited line, and must show no word that holds
    "hunter".
  verdict: blocked
  findings:
  - check: kubelet-flag-removed
    severity: blocker
    hosts:
    - worker-1
  repaired:
  - kubelet-flag-removed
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
      /etc/systemd/system/kubelet.service.d/20-site.conf: |
        [Service]
        Environment="SITE_ARGS=--container-runtime=remote" "VSPHERE_PASS=hunter1" "AZURE_STORAGE_KEY=hunter2" "OS_PASSWORD=my hunter3" "HTTPS_PROXY=http://me:a/hunter4@proxy.example.com:3128"
        ExecStart=
        ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS $SITE_ARGS
