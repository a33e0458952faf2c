---
expected:
  about: The CPU policy was changed and the kubelet not restarted. Its checkpoint names the old policy, so the next
    start fails.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - worker-1
    mentions:
    - cpu_manager_state
    - static
  untouched:
  - nodes/worker-1/var/lib/kubelet/cpu_manager_state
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
      /var/lib/kubelet/cpu_manager_state: '{"policyName":"none","defaultCpuSet":"","checksum":1353318690}'
  worker-1:
    base: worker
    files:
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--cpu-manager-policy=static --reserved-cpus=0\n"
      /var/lib/kubelet/cpu_manager_state: '{"policyName":"none","defaultCpuSet":"","checksum":1353318690}'
