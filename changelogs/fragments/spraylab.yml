---
breaking_changes:
  - >-
    audit - ``kubelet-args-invalid`` blocks on ``swapBehavior: LimitedSwap`` on a host with cgroup v1, where the kubelet
    does not start. kubespray writes that value with ``kubelet_fail_swap_on: false``. Set ``NoSwap`` (with kubespray,
    in ``kubelet_swap_behavior``), or boot with cgroup v2.
  - >-
    audit - ``kubeadm-version`` blocks an upgrade to 1.33 or later of a cluster without CoreDNS, such as kubespray's
    with ``dns_mode: none``, because kubeadm's preflight fails there. Have kubeadm ignore ``CoreDNSMigration`` and
    ``CoreDNSUnsupportedPlugins`` (with kubespray, in ``kubeadm_ignore_preflight_errors``).
