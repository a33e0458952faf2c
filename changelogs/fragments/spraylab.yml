---
breaking_changes:
  - >-
    audit - ``kubelet-args-invalid`` blocks on ``swapBehavior: LimitedSwap`` on a host with cgroup v1, where the kubelet
    does not start. kubespray writes that value with ``kubelet_fail_swap_on: false``. Set ``NoSwap`` (with kubespray,
    in ``kubelet_swap_behavior``), or boot with cgroup v2.
