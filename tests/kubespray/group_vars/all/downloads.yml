---
# Every download comes from the lab's package server, with the checksum that the lab wrote beside it.
lab_releases: http://apt.lab/releases

kubeadm_download_url: "{{ lab_releases }}/{{ kube_version }}/kubeadm"
kubectl_download_url: "{{ lab_releases }}/{{ kube_version }}/kubectl"
kubelet_download_url: "{{ lab_releases }}/{{ kube_version }}/kubelet"
cni_download_url: "{{ lab_releases }}/tools/cni.tar.gz"
containerd_download_url: "{{ lab_releases }}/tools/containerd.tar.gz"
crictl_download_url: "{{ lab_releases }}/tools/crictl.tar.gz"
etcd_download_url: "{{ lab_releases }}/tools/etcd.tar.gz"
nerdctl_download_url: "{{ lab_releases }}/tools/nerdctl.tar.gz"
runc_download_url: "{{ lab_releases }}/tools/runc"

kubeadm_binary_checksum: sha256:{{ kubeadm_download_url }}.sha256
kubectl_binary_checksum: sha256:{{ kubectl_download_url }}.sha256
kubelet_binary_checksum: sha256:{{ kubelet_download_url }}.sha256
cni_binary_checksum: sha256:{{ cni_download_url }}.sha256
containerd_archive_checksum: sha256:{{ containerd_download_url }}.sha256
crictl_binary_checksum: sha256:{{ crictl_download_url }}.sha256
etcd_binary_checksum: sha256:{{ etcd_download_url }}.sha256
nerdctl_archive_checksum: sha256:{{ nerdctl_download_url }}.sha256
runc_binary_checksum: sha256:{{ runc_download_url }}.sha256
