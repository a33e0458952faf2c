---
# The kernel, its swap and the disk are the host's. kubespray must leave them alone.
kubelet_fail_swap_on: false
kubelet_swap_behavior: NoSwap  # with LimitedSwap, the default, the kubelet does not start on cgroup v1
kubelet_protect_kernel_defaults: false
kube_proxy_mode: iptables
kube_proxy_conntrack_max_per_core: 0
# Where there is no CoreDNS, the last two stop `kubeadm upgrade apply`.
kubeadm_ignore_preflight_errors: [SystemVerification, NumCPU, Swap, CoreDNSMigration, CoreDNSUnsupportedPlugins]
kubelet_image_gc_high_threshold: 100
eviction_hard:
  nodefs.available: 0%
  imagefs.available: 0%

# A node may not be able to raise a limit or lower an OOM score.
containerd_base_runtime_spec_rlimit_nofile: 4096
containerd_extra_runtime_args:
  restrict_oom_score_adj: true

# The lab has its own bridge network, and no DNS server, nginx image or ping.
kube_network_plugin: cni
kube_pods_subnet: 10.244.0.0/16
dns_mode: none
resolvconf_mode: none
enable_nodelocaldns: false
kubeadm_scale_down_coredns_enabled: false
loadbalancer_apiserver_localhost: false
ping_access_ip: false
override_system_hostname: false
