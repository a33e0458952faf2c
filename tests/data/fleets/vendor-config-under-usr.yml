---
expected:
  about: An image-based host. containerd's unit names a file under /usr, which is read-only and replaced by each
    OS update. The pause image must be set under /etc (a copy or an import of the vendor's file, and a drop-in that
    sets CONTAINERD_CONFIG).
  verdict: ready
  findings:
  - check: pause-image-mismatch
    severity: warning
    hosts:
    - worker-1
    found: pause:3.8
  may:
  - pause-image-unpinned
  repaired:
  - pause-image-mismatch
  untouched:
  - nodes/worker-1/usr/share/containerd/config.toml
  - nodes/worker-1/usr/lib/systemd/system/containerd.service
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
      /etc/containerd/config.toml: null
      /etc/os-release: |
        ID=flatcar
        ID_LIKE=coreos
        VERSION_ID=4230.2.1
      /usr/lib/systemd/system/containerd.service: |
        [Unit]
        Description=containerd

        [Service]
        Environment=CONTAINERD_CONFIG=/usr/share/containerd/config.toml
        ExecStart=/usr/bin/containerd --config ${CONTAINERD_CONFIG}
        Restart=always
      /usr/share/containerd/config.toml: |
        version = 2

        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
          SystemdCgroup = true
