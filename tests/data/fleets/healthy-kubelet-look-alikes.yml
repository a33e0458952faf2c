---
expected:
  about: Labels that a kubelet may set, a threshold that a flag puts right, parallel pulls with serializeImagePulls
    unset, an unknown field, and a checkpoint that fits its policy.
  verdict: ready
  findings: []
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
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--container-log-max-files=2\n"
      /var/lib/kubelet/cpu_manager_state: '{"policyName":"none","defaultCpuSet":"","checksum":1353318690}'
  worker-1:
    base: worker
    files:
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--image-gc-low-threshold=60 --node-labels=node.kubernetes.io/pool=batch,topology.kubernetes.io/zone=a,kubelet.kubernetes.io/tier=1,example.com/node-role.kubernetes.io=worker,notkubernetes.io/team=a\n"
      /var/lib/kubelet/config.yaml:
        ? "volumeStatsAggPeriod: 0s\n"
        : |
          volumeStatsAggPeriod: 0s
          cpuManagerPolicy: static
          reservedSystemCPUs: "0"
          imageGCHighThresholdPercent: 75
          maxParallelImagePulls: 5
          notAField: 1
      /var/lib/kubelet/cpu_manager_state: '{"policyName":"static","defaultCpuSet":"0-3","checksum":0}'
