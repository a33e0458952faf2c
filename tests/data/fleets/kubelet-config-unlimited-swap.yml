---
expected:
  about: A swapBehavior that this kubelet does not take.
  verdict: blocked
  findings:
  - check: kubelet-args-invalid
    severity: blocker
    hosts:
    - worker-1
    file: /var/lib/kubelet/config.yaml
    line: 39
    mentions:
    - swapBehavior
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
  worker-1:
    base: worker
    files:
      /var/lib/kubelet/config.yaml:
        ? "memorySwap: {}\n"
        : |
          memorySwap:
            swapBehavior: UnlimitedSwap
