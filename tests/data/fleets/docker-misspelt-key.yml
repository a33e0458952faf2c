---
expected:
  about: daemon.json has a key that dockerd does not know, so it does not start again.
  verdict: blocked
  findings:
  - check: runtime-config-invalid
    severity: blocker
    hosts:
    - worker-1
    file: /etc/docker/daemon.json
    mentions:
    - insecure_registries
  may:
  - pause-image-unpinned
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.32.3, kubeadm: 1.32.3, cri-dockerd: 0.3.16, containerd: 1.7.24, docker: 27.3.1}
        worker-1:
          lockstep_versions: {kubelet: 1.32.3, kubeadm: 1.32.3, cri-dockerd: 0.3.16, containerd: 1.7.24, docker: 27.3.1}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml: "disabled_plugins = [\"cri\"]\n"
      /etc/docker/daemon.json: "{\"exec-opts\": [\"native.cgroupdriver=systemd\"]}\n"
      /etc/kubernetes/manifests/etcd.yaml:
        ? "    image: registry.k8s.io/etcd:3.5.21-0\n"
        : "    image: registry.k8s.io/etcd:3.5.16-0\n"
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? "    image: registry.k8s.io/kube-apiserver:v1.33.4\n"
        : "    image: registry.k8s.io/kube-apiserver:v1.32.3\n"
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? "    image: registry.k8s.io/kube-controller-manager:v1.33.4\n"
        : "    image: registry.k8s.io/kube-controller-manager:v1.32.3\n"
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? "    image: registry.k8s.io/kube-scheduler:v1.33.4\n"
        : "    image: registry.k8s.io/kube-scheduler:v1.32.3\n"
      /usr/lib/systemd/system/cri-docker.service: |
        [Unit]
        Description=cri-dockerd

        [Service]
        ExecStart=/usr/bin/cri-dockerd --container-runtime-endpoint fd:// --network-plugin=cni --pod-infra-container-image=registry.k8s.io/pause:3.10
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/docker.service: |
        [Unit]
        Description=Docker

        [Service]
        ExecStart=/usr/bin/dockerd -H fd://
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /var/lib/kubelet/config.yaml:
        ? "cgroupDriver: systemd\n"
        : ''
        ? "volumeStatsAggPeriod: 0s\n"
        : |
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///var/run/cri-dockerd.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml: "disabled_plugins = [\"cri\"]\n"
      /etc/docker/daemon.json: |
        {
          "exec-opts": ["native.cgroupdriver=systemd"],
          "insecure_registries": ["mirror.example.com"]
        }
      /usr/lib/systemd/system/cri-docker.service: |
        [Unit]
        Description=cri-dockerd

        [Service]
        ExecStart=/usr/bin/cri-dockerd --container-runtime-endpoint fd:// --network-plugin=cni --pod-infra-container-image=registry.k8s.io/pause:3.10
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/docker.service: |
        [Unit]
        Description=Docker

        [Service]
        ExecStart=/usr/bin/dockerd -H fd://
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /var/lib/kubelet/config.yaml:
        ? "cgroupDriver: systemd\n"
        : ''
        ? "volumeStatsAggPeriod: 0s\n"
        : |
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///var/run/cri-dockerd.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
