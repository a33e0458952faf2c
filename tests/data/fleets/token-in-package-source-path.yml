---
expected:
  about: The package source has its token in the path, as hosted repositories issue them. No report file may hold
    a word with "hunter".
  verdict: ready
  findings: []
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
      /etc/apt/sources.list.d/kubernetes.list: |
        deb [signed-by=/k.gpg] https://packages.example.com/hunterA1b2C3d4/acme/kubernetes/core:/stable:/v1.33/deb/ /
      /var/lib/dpkg/info/kubeadm.list: |
        /usr/bin/kubeadm
      /var/lib/dpkg/info/kubectl.list: |
        /usr/bin/kubectl
      /var/lib/dpkg/info/kubelet.list: |
        /usr/bin/kubelet
      /var/lib/dpkg/status: |+
        Package: kubelet
        Status: hold ok installed
        Version: 1.33.4-1.1
        Architecture: amd64

        Package: kubeadm
        Status: hold ok installed
        Version: 1.33.4-1.1
        Architecture: amd64

        Package: kubectl
        Status: hold ok installed
        Version: 1.33.4-1.1
        Architecture: amd64

...
