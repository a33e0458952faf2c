---
# Faults of particular releases. docs/release-faults.md says how to read and add a row.
# Saved reports hold the answers under these names: if what a question or a row's `variables` asks changes, rename it.
files:
  cilium_manifest: {path: /etc/kubernetes/cilium-ds.yml}
  cilium_values: {path: /etc/kubernetes/cilium-values.yaml}
  crio_runs_runc: {path: /etc/crio/crio.conf, pattern: '^\s*default_runtime\s*=\s*"runc"'}
  debian_13: {path: /etc/os-release, pattern: '^PRETTY_NAME="Debian GNU/Linux 13\b'}
  dra_checkpoint: {path: "{kubelet_root}/dra_manager_state", pattern: '"ClaimUID"'}
  etcd_env: {path: /etc/etcd.env}
  old_resize_checkpoint: {path: "{kubelet_root}/pod_status_manager_state", pattern: '\A(?![\s\S]*"data"\s*:)'}
  policy_key_paths: {path: /etc/containers/policy.json, pattern: '"keyPaths"\s*:'}
  kube_vip_with_admin_conf:
    path: "{manifests}/*"
    pattern: kube-vip
    document:
      - "'kube-vip' in document.spec.containers[0].image"
      - document.spec.containers[0].env | selectattr('name', 'eq', 'cp_enable') | map(attribute='value') | first | bool
      - "'/etc/kubernetes/admin.conf' in document.spec.volumes | map(attribute='hostPath.path', default='')"
  kube_vip_with_host_alias:
    path: "{manifests}/*"
    pattern: kube-vip
    document:
      - "'kube-vip' in document.spec.containers[0].image"
      - "'kubernetes' in document.spec.hostAliases | sum(attribute='hostnames', start=[])"
      - "'/etc/hosts' not in document.spec.containers[0].volumeMounts | map(attribute='mountPath')"

faults:
  # kubeadm. Other checks cover the empty flags file of 1.35.0 and the nested CoreDNS path of 1.21.0.
  kubeadm-waits-for-etcd:
    check: kubeadm-version
    releases: {kubernetes: [">=1.28.3"]}
    when: [node.kubeadm.pod('etcd') and node.kubeadm.pod('etcd').defaulted, etcd_stays]
    severity: blocker
    summary: >-
      kubeadm {kubernetes} will wait in vain for etcd to restart, because kubeadm 1.28.0 to 1.28.2 wrote its manifest
    remedy: "Pass --etcd-upgrade=false: the etcd version does not change in this step."
    source: https://github.com/kubernetes/kubeadm/issues/2957
  kubeadm-all-cordoned:
    check: kubeadm-version
    releases: {kubernetes: ["==1.30.0"]}
    when:
      - host is sameas cluster.admin and cluster.api and cluster.api.nodes
      - not cluster.api.nodes | rejectattr('cordoned') | list
    severity: blocker
    summary: kubeadm {kubernetes} fails its health check while every Node is cordoned
    remedy: Uncordon a Node, or choose a later patch.
    source: https://github.com/kubernetes/kubernetes/pull/124503
  kubeadm-loses-kubelet-config:
    check: kubeadm-version
    releases: {kubernetes: ["==1.30.0"]}
    when: [node.kubeadm.api and node.kubeadm.api.kubelet_tuned, node.kubelet and node.kubelet.layout == 'kubeadm']
    severity: warning
    summary: kubeadm {kubernetes} loses the settings in the kubelet-config ConfigMap
    remedy: Choose 1.30.1 or later.
    source: https://github.com/kubernetes/kubernetes/pull/124497
  kubeadm-renamed-worker:
    check: kubeadm-version
    releases: {kubernetes: [">=1.34.0,<=1.34.1"]}
    when:
      - node.role == 'worker' and node.kubeadm.node_name and node.kubeadm.hostname
      - node.kubeadm.node_name != node.kubeadm.hostname | lower
    severity: blocker
    summary: kubeadm {kubernetes} cannot upgrade a worker whose Node name is not its hostname
    remedy: Choose 1.34.2 or later.
    source: https://github.com/kubernetes/kubeadm/issues/3244

  # Kubernetes
  kube-vip-admin-conf:
    releases: {kubernetes: [">=1.29"]}
    when: [initializing and not node.kubespray, node.kubeadm.server is none, files.kube_vip_with_admin_conf]
    severity: blocker
    summary: >-
      kube-vip mounts admin.conf, to which `kubeadm init` {kubernetes} gives rights only after it has reached the
      address that kube-vip must raise
    remedy: On the first control plane, mount /etc/kubernetes/super-admin.conf until `kubeadm init` has finished.
    source: https://github.com/kube-vip/kube-vip/issues/1138
  kube-vip-host-aliases:
    releases: {kubernetes: ["==1.29.*"]}
    when:
      - initializing and not node.kubespray and node.kubeadm.server is none
      - kubelet_flags.get('cloud-provider') == 'external' and not kubelet_flags.get('node-ip')
      - files.kube_vip_with_host_alias
    severity: blocker
    summary: >-
      with an external cloud provider and no node IP, kubelet {kubernetes} does not apply a static pod's hostAliases,
      so kube-vip cannot find the API server
    remedy: Give the kubelet --node-ip, or mount a file with `127.0.0.1 kubernetes` at /etc/hosts in the kube-vip pod.
    source: https://github.com/kube-vip/kube-vip/issues/692
  resize-checkpoint:
    releases: {kubernetes: ["==1.32.*"]}
    when:
      - host.kubelet_version is within('<1.32') and kubelet_gates.get('InPlacePodVerticalScaling')
      - files.old_resize_checkpoint
    severity: blocker
    summary: kubelet {kubernetes} panics on the pod_status_manager_state that an older kubelet wrote
    remedy: >-
      Drain the node, stop the old kubelet and delete the file before the new one starts, then waive this finding; or
      turn InPlacePodVerticalScaling off for the upgrade.
    source: https://github.com/deckhouse/deckhouse/pull/17403
  dra-checkpoint:
    releases: {kubernetes: ["==1.31.*"]}
    when:
      - host.kubelet_version is within('<1.31') and kubelet_gates.get('DynamicResourceAllocation')
      - files.dra_checkpoint
    severity: warning
    summary: kubelet {kubernetes} may refuse the dra_manager_state that an older kubelet wrote, and then does not start
    remedy: Drain the node, stop the old kubelet and delete the file before the new one starts.
    source: https://github.com/kubernetes/kubernetes/issues/127653

  # Runtimes and helper programs
  crio-with-old-crun:
    releases: {crun: ["<1.14.3"], cri-o: [">=1.30"]}
    severity: blocker
    summary: >-
      crun {crun} refuses version 1.2 of the OCI specification, which CRI-O {cri-o} writes, so no container starts
    remedy: Install crun 1.14.3 or later.
    source: https://github.com/cri-o/cri-o/issues/8833
  containerd-with-old-crun:
    releases: {crun: ["<1.14.3"], containerd: [">=2.0"]}
    severity: blocker
    summary: >-
      crun {crun} refuses the version of the OCI specification that containerd {containerd} writes, so no container
      starts
    remedy: Install crun 1.14.3 or later.
    source: https://github.com/containerd/containerd/pull/9848
  crictl-needs-cri-v1:
    releases: {crictl: [">=1.26"], containerd: ["<1.6"], kubernetes: ["<1.26"]}
    severity: blocker
    summary: >-
      kubeadm reaches the runtime through crictl {crictl}, which needs CRI v1, and containerd {containerd} lacks it
    remedy: Install containerd 1.6 or later, or crictl (cri-tools) 1.25.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-openstack/issues/1458
  runc-misc-cgroup:
    releases:
      runc: [">=1.1.6"]
      kubernetes: [">=1.24,<1.24.14", ">=1.25,<1.25.10", ">=1.26,<1.26.5", ">=1.27,<1.27.2"]
    when: [node.machine and node.machine.cgroup_version == 1, node.machine.kernel is within('>=5.13')]
    severity: warning
    summary: kubelet {kubernetes} may fail to remove the cgroups that runc {runc} creates
    remedy: Choose 1.24.14, 1.25.10, 1.26.5, 1.27.2 or a later patch.
    source: https://github.com/kubernetes/kubernetes/pull/117691
  crio-policy-key-paths:
    releases: {cri-o: ["<1.25"]}
    when: [files.policy_key_paths]
    severity: blocker
    summary: CRI-O {cri-o} does not know the key keyPaths in policy.json, and refuses every pull
    remedy: Give each such entry of policy.json a single keyPath, or install a newer CRI-O.
    source: https://github.com/cri-o/cri-o/issues/6197

  # kubespray: control plane and etcd. What its own assertions stop needs no row.
  second-upgrade-apply:
    releases: {kubespray: ["==2.27.0"]}
    when: [control_plane and upgrading, cluster.api_servers | length > 1]
    severity: warning
    summary: >-
      kubespray {kubespray} runs `kubeadm upgrade apply` on every control plane, and its health check often times out
      on the second
    remedy: Use kubespray 2.27.1.
    source: https://github.com/kubernetes-sigs/kubespray/issues/12009
  anonymous-access-upgrade:
    releases: {kubespray: [">=2.29.0,<=2.31.0"]}
    variables: [remove_anonymous_access | bool]
    when: [control_plane and upgrading]
    severity: warning
    summary: >-
      with remove_anonymous_access, kubespray {kubespray} runs kubectl once while the API server restarts, so the first
      run of an upgrade often fails
    remedy: If the task "Remove binding to anonymous user" fails, run the upgrade again.
    source: https://github.com/kubernetes-sigs/kubespray/issues/13410
  anonymous-access-join:
    releases: {kubespray: [">=2.27.0,<2.29"]}
    variables:
      - remove_anonymous_access | bool and kubeadm_use_file_discovery is not false
      - kubeadm_config_validate_enabled is not false and 'kube_control_plane' in group_names
      - inventory_hostname != groups.kube_control_plane[0]
    when: [not joined]
    severity: blocker
    summary: >-
      with remove_anonymous_access, kubespray {kubespray} validates a joining control plane's configuration before its
      discovery file exists
    remedy: "Use kubespray 2.29.0; with 2.28, `kubeadm_config_validate_enabled: false` also does."
    source: https://github.com/kubernetes-sigs/kubespray/pull/12132
  ignore-all-preflight-errors:
    releases: {kubespray: [">=2.27.0,<=2.27.1", ">=2.28.0,<=2.28.1"]}
    variables: ["'all' in (kubeadm_ignore_preflight_errors or [])"]
    when: [node.role == 'worker' and not joined]
    severity: blocker
    summary: >-
      kubeadm_ignore_preflight_errors holds `all`, and kubespray {kubespray} adds a named check to it, which
      `kubeadm join` refuses
    remedy: Name the checks in place of `all`, or use kubespray 2.29.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12606
  load-balancer-name-undefined:
    releases: {kubespray: ["==2.30.0"]}
    variables:
      - not loadbalancer_apiserver and not is_set('apiserver_loadbalancer_domain_name')
      - is_set('loadbalancer_apiserver_localhost') and not loadbalancer_apiserver_localhost
    when: [control_plane]
    severity: blocker
    summary: >-
      with loadbalancer_apiserver_localhost off and no loadbalancer_apiserver, kubespray {kubespray} stops because
      apiserver_loadbalancer_domain_name is undefined
    remedy: Set apiserver_loadbalancer_domain_name, or use kubespray 2.31.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13009
  empty-pod-security-file:
    releases: {kubespray: [">=2.23.3,<=2.26.0", ">=2.27.0,<=2.27.1", "==2.28.0"]}
    variables:
      - kube_apiserver_admission_control_config_file | bool and not kube_pod_security_use_default
      - "'PodSecurity' in (kube_apiserver_enable_admission_plugins or [])"
    when: [control_plane]
    severity: blocker
    summary: >-
      without kube_pod_security_use_default, kubespray {kubespray} writes an empty PodSecurity admission file, and the
      API server does not start
    remedy: Set kube_pod_security_use_default to true, or use kubespray 2.26.1, 2.28.1 or later.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12439
  overridden-hostname:
    releases: {kubespray: [">=2.23.3,<2.30"]}
    variables: [is_set('kube_override_hostname'), "kube_override_hostname not in ('', inventory_hostname)"]
    when: [control_plane and joined]
    severity: warning
    summary: >-
      kubespray {kubespray} delegates tasks to the first control plane by its Node name, and kube_override_hostname
      makes that differ from its name in the inventory
    remedy: Name the control planes in the inventory as their Nodes are named, or use kubespray 2.30.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12636
  kube-proxy-phase:
    releases: {kubespray: [">=2.27.0,<=2.28.0"]}
    variables: ["'addon/kube-proxy' in (kubeadm_init_phases_skip or []) or kube_proxy_remove | bool"]
    when: [control_plane and upgrading]
    severity: warning
    summary: kube-proxy is turned off, but kubespray {kubespray} does not skip its phase of `kubeadm upgrade`
    remedy: Use kubespray 2.28.1, or verify after the upgrade that there is no kube-proxy DaemonSet.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12320
  kubespray-kube-vip-admin-conf:
    releases: {kubespray: ["==2.25.0"], kubernetes: [">=1.29"]}
    variables: [kube_vip_enabled | bool, kube_vip_controlplane_enabled | bool]
    when: [initializing]
    severity: blocker
    summary: >-
      with kube_vip_controlplane_enabled, kubespray {kubespray} gives kube-vip admin.conf and not super-admin.conf, so
      `kubeadm init` never reaches its address
    remedy: Use kubespray 2.25.1.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11422
  etcd-access-address:
    releases: {kubespray: [">=2.28.0,<=2.31.0"]}
    variables:
      - is_set('etcd_access_address')
      - "'etcd' in group_names and etcd_deployment_type != 'kubeadm' and ipv4_stack is not false"
      - not is_set('etcd_access_addresses') or not is_set('etcd_peer_addresses')
      - etcd_access_address != (access_ip or ip or etcd_access_address)
    severity: blocker
    summary: >-
      etcd_access_address differs from access_ip (or ip), by which kubespray {kubespray} lists etcd's members and waits
      for their health
    remedy: Make etcd_access_address and access_ip agree.
    source: https://github.com/kubernetes-sigs/kubespray/issues/12473
  etcd-access-name:
    releases: {kubespray: [">=2.23.3,<2.26"]}
    variables:
      - is_set('etcd_access_address')
      - "'etcd' in group_names and etcd_deployment_type != 'kubeadm'"
      - "':' not in etcd_access_address and not etcd_access_address.replace('.', '').isdigit()"
      - etcd_access_address not in [inventory_hostname] + (etcd_cert_alt_names or [])
    when: [not files.etcd_env]
    severity: blocker
    summary: kubespray {kubespray} leaves a host name in etcd_access_address out of etcd's certificates
    remedy: Add the name to etcd_cert_alt_names, or use kubespray 2.26.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11388
  kube-vip-masquerade:
    releases: {kubespray: [">=2.24,<2.28"]}
    variables: [kube_vip_enabled | bool, not is_set('kube_vip_image_repo'), kube_vip_lb_fwdmethod == 'masquerade']
    when: [control_plane]
    severity: warning
    summary: >-
      with `kube_vip_lb_fwdmethod: masquerade`, kube-vip needs iptables, which the image of kubespray {kubespray} lacks
    remedy: Set kube_vip_image_repo to the kube-vip-iptables image, or use kubespray 2.28.0.
    source: https://github.com/kubernetes-sigs/kubespray/commit/1da9f0dec44c3874639422ff86d221f033f01e64
  etcd-member-quotes:
    releases: {kubespray: ["==2.28.0"]}
    variables: ["'etcd' in group_names and etcd_deployment_type != 'kubeadm'"]
    when: [cluster.version and not joined, not files.etcd_env]
    severity: blocker
    summary: kubespray {kubespray} writes stray quotes into ETCD_INITIAL_CLUSTER, so a new etcd member does not start
    remedy: Use kubespray 2.28.1.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12342
  etcd-archive-skipped:
    releases: {kubespray: [">=2.23.0,<=2.31.0"]}
    variables: ["'download' in (ansible_skip_tags or [])", etcd_deployment_type == 'kubeadm']
    when: [control_plane]
    severity: warning
    summary: >-
      with `etcd_deployment_type: kubeadm` and `--skip-tags download`, kubespray {kubespray} stops unless etcd's archive
      is on the host already
    remedy: Do not skip the tag `download` on the control planes.
    source: https://github.com/kubernetes-sigs/kubespray/issues/10648

  # kubespray: hosts and runtimes
  debian-13-package:
    releases: {kubespray: [">=2.23.3,<2.29"]}
    variables: ["'system-packages' not in (ansible_skip_tags or [])"]
    when: [files.debian_13]
    severity: blocker
    summary: kubespray {kubespray} installs software-properties-common, which Debian 13 does not have
    remedy: Use kubespray 2.29.0.
    source: https://github.com/kubernetes-sigs/kubespray/commit/7f64758592d51af06fd2a537f4c286415f7cfe70
  crio-runc-to-crun:
    releases: {kubespray: [">=2.27.0"]}
    variables:
      - container_manager == 'crio'
      - (crio_default_runtime or 'crun') == 'crun' and not crio_runtime_switch | bool
    when: [joined, files.crio_runs_runc]
    severity: blocker
    summary: >-
      kubespray {kubespray} makes crun CRI-O's default runtime and restarts it under containers that runc started, which
      it then cannot stop
    remedy: >-
      Keep runc with crio_default_runtime and crio_runtimes. From kubespray 2.29.0, `crio_runtime_switch: true` stops
      the pods first.
    source: https://github.com/kubernetes-sigs/kubespray/issues/11907
  reserved-slice-undefined:
    releases: {kubespray: [">=2.23.3,<2.27"]}
    variables: [not is_set('kube_reserved_cgroups_for_service_slice'), kube_reserved | bool]
    when: [node.role != 'etcd' and not joined]
    severity: blocker
    summary: >-
      with kube_reserved, kubespray {kubespray} stops at the runtime's files because
      kube_reserved_cgroups_for_service_slice is undefined
    remedy: Set kube_reserved_cgroups_for_service_slice to kube.slice, or use kubespray 2.27.0.
    source: https://github.com/kubernetes-sigs/kubespray/commit/1533d4041126625d69f2d35f10ce28083941686f
  crio-registry-path:
    releases: {kubespray: [">=2.23.3,<2.25"]}
    variables:
      - container_manager == 'crio'
      - >-
        '/' in (crio_registries or []) | selectattr('prefix', 'defined') | join(attribute='prefix')
        or '/' in (crio_registries or []) | selectattr('prefix', 'undefined') | join(attribute='location')
    severity: blocker
    summary: kubespray {kubespray} names a file after each entry of crio_registries, and stops on one with a slash
    remedy: Use kubespray 2.25.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11030
  crio-registry-auth:
    releases: {kubespray: [">=2.23.3,<=2.27.1", ">=2.28.0,<=2.28.1", ">=2.29.0,<=2.29.1"]}
    variables: [container_manager == 'crio', crio_registry_auth, crio_registry_auth | length > 1]
    severity: warning
    summary: >-
      with several entries in crio_registry_auth, kubespray {kubespray} repeats the key `auths` in CRI-O's credentials
      file, so pulls may be refused
    remedy: Use kubespray 2.30.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12845
  haproxy-ipv6:
    releases: {kubespray: [">=2.23.3,<2.30"]}
    variables:
      - loadbalancer_apiserver_type == 'haproxy'
      - loadbalancer_apiserver_localhost | bool and (ipv6_stack | bool or enable_dual_stack_networks | bool)
    when: [node.role == 'worker']
    severity: warning
    summary: >-
      with IPv6 and `loadbalancer_apiserver_type: haproxy`, kubespray {kubespray} writes a `bind` line with a stray
      semicolon, and haproxy may not start
    remedy: Set loadbalancer_apiserver_type to nginx, or use kubespray 2.30.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12862
  no-proxy-as-characters:
    releases: {kubespray: [">=2.29.0,<=2.29.1", "==2.30.0"]}
    variables: [http_proxy or https_proxy, not is_set('no_proxy')]
    severity: warning
    summary: >-
      with http_proxy or https_proxy, kubespray {kubespray} can build no_proxy as a list of characters, so requests
      within the cluster go to the proxy
    remedy: Set no_proxy in the inventory, or use kubespray 2.31.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12981

  # kubespray: network plugins
  cilium-to-helm:
    releases: {kubespray: [">=2.28.0"]}
    variables: &cilium_keeps_objects
      - kube_network_plugin == 'cilium'
      - "'cilium' not in (ansible_skip_tags or []) and not cilium_remove_old_resources | bool"
    when: [control_plane and joined, files.cilium_manifest, not files.cilium_values]
    severity: blocker
    summary: kubespray {kubespray} installs Cilium with Helm, which refuses the objects that 2.27 or earlier created
    remedy: &cilium_migration >-
      Run kubespray 2.28.1 or 2.29 once with `cilium_remove_old_resources: true`, which interrupts the pod network, or
      pass `--skip-tags cilium`. If Helm owns the objects already, delete /etc/kubernetes/cilium-ds.yml.
    source: https://github.com/kubernetes-sigs/kubespray/issues/12252
  cilium-to-helm-begun:
    releases: {kubespray: ["==2.28.*"]}
    variables: *cilium_keeps_objects
    when: [control_plane and joined, files.cilium_manifest, files.cilium_values]
    severity: warning
    summary: >-
      kubespray {kubespray} installs Cilium with Helm, and stops if the objects that 2.27 or earlier created are still
      there
    remedy: *cilium_migration
    source: https://github.com/kubernetes-sigs/kubespray/issues/12252
  cilium-installed-again:
    releases: {kubespray: ["==2.28.0"]}
    variables: [kube_network_plugin == 'cilium', "'cilium' not in (ansible_skip_tags or [])"]
    when: [control_plane and joined, files.cilium_values]
    severity: blocker
    summary: kubespray {kubespray} runs `cilium install` again, which fails once Cilium's Helm release exists
    remedy: Use kubespray 2.28.1.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12254
  cilium-kube-owner: &cilium_owner
    releases: {kubespray: [">=2.28.0,<=2.31.0"]}
    variables:
      - kube_network_plugin == 'cilium'
      - "'cilium' not in (ansible_skip_tags or [])"
      - is_set('kube_owner') or cilium_remove_old_resources | bool
      - (cni_bin_owner or kube_owner) != 'root'
    when: [control_plane]
    severity: blocker
    summary: >-
      kube_owner is not root, so under kubespray {kubespray} the init containers of Cilium's Helm chart are not
      permitted to write to /opt/cni/bin
    remedy: Set kube_owner to root.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13385
  cilium-default-owner:
    <<: *cilium_owner
    variables:
      - kube_network_plugin == 'cilium'
      - "'cilium' not in (ansible_skip_tags or [])"
      - not is_set('kube_owner') and not cilium_remove_old_resources | bool and cni_bin_owner != 'root'
    when: [initializing]
  cilium-encryption:
    releases: {kubespray: ["==2.28.0"]}
    variables: [kube_network_plugin == 'cilium', cilium_encryption_enabled | bool]
    when: [control_plane]
    severity: blocker
    summary: with cilium_encryption_enabled, kubespray {kubespray} writes Helm values that are not valid YAML
    remedy: Use kubespray 2.28.1.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12283
  cilium-behind-proxy:
    releases: {kubespray: [">=2.28.0,<=2.28.1"]}
    variables: [kube_network_plugin == 'cilium', http_proxy or https_proxy]
    when: [control_plane]
    severity: warning
    summary: >-
      kubespray {kubespray} fetches Cilium's Helm chart without http_proxy and https_proxy, and stops if the proxy is
      the only way out
    remedy: Use kubespray 2.29.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12530
  cilium-identity-mode-undefined:
    releases: {kubespray: [">=2.29.0,<2.31"]}
    variables:
      - kube_network_plugin == 'cilium'
      - etcd_deployment_type == 'kubeadm' and not is_set('cilium_identity_allocation_mode')
    when: [node.role == 'worker']
    severity: blocker
    summary: >-
      with Cilium and `etcd_deployment_type: kubeadm`, kubespray {kubespray} stops on workers because
      cilium_identity_allocation_mode is undefined
    remedy: Set cilium_identity_allocation_mode (Cilium's default is crd), or use kubespray 2.31.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13121
  cilium-bgp-labels:
    releases: {kubespray: [">=2.27.0,<2.31"]}
    variables:
      - kube_network_plugin == 'cilium'
      - cilium_enable_bgp_control_plane | bool
      - (cilium_bgp_advertisements or []) | selectattr('labels', 'undefined') | list
    when: [control_plane]
    severity: blocker
    summary: kubespray {kubespray} stops on an entry of cilium_bgp_advertisements that has no labels
    remedy: Give each entry `labels`, or use kubespray 2.31.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13149
  cilium-gateway-api:
    releases: {kubespray: ["==2.31.*"]}
    variables:
      - cilium_gateway_api_enabled | bool
      - kube_network_plugin == 'cilium' and gateway_api_enabled | bool and gateway_api_channel == 'standard'
      - gateway_api_version is within('>=1.5') and cilium_version is within('<1.20')
    when: [control_plane]
    severity: blocker
    summary: >-
      with cilium_gateway_api_enabled, the operator of Cilium before 1.20 crashes on the standard channel of Gateway API
      1.5, which kubespray {kubespray} installs
    remedy: Set gateway_api_version to 1.4.1, or gateway_api_channel to experimental.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13223
  calico-api-server-rights:
    releases: {kubespray: [">=2.28.0,<=2.29.0"], kubernetes: [">=1.33"]}
    variables: [kube_network_plugin == 'calico', calico_apiserver_enabled | bool]
    when: [control_plane]
    severity: warning
    summary: >-
      with calico_apiserver_enabled, kubespray {kubespray} gives Calico's API server no rights to the admission
      policies that it reads on Kubernetes {kubernetes}
    remedy: Use kubespray 2.29.1.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12695
  calico-advertised-cluster-ips:
    releases: {kubespray: ["==2.28.0"]}
    variables: [kube_network_plugin == 'calico', calico_advertise_cluster_ips | bool]
    when: [control_plane]
    severity: blocker
    summary: with calico_advertise_cluster_ips, kubespray {kubespray} builds a BGPConfiguration that does not parse
    remedy: Use kubespray 2.28.1.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12394
  calico-typha-host-local:
    releases: {kubespray: [">=2.23.3,<2.28"]}
    variables:
      - typha_enabled | bool
      - kube_network_plugin == 'calico'
      - typha_secure | bool and calico_ipam_host_local | bool
    when: [control_plane]
    severity: blocker
    summary: with typha_secure and calico_ipam_host_local, kubespray {kubespray} writes an invalid Deployment for Typha
    remedy: Use kubespray 2.28.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11917
  cni-archive-skipped:
    releases: {kubespray: ["==2.27.0"]}
    variables:
      - "'network' in (ansible_run_tags or [])"
      - "'download' not in ansible_run_tags and 'all' not in ansible_run_tags"
    severity: warning
    summary: with `--tags network`, kubespray {kubespray} stops unless the CNI plugins' archive is on the host already
    remedy: Add the tag `download`.
    source: https://github.com/kubernetes-sigs/kubespray/issues/12251
  multus-with-limit:
    releases: {kubespray: [">=2.21.0,<=2.22.1"]}
    variables: [ansible_limit, "'multus' not in (ansible_skip_tags or [])"]
    when: [control_plane and upgrading]
    severity: warning
    summary: with `--limit`, a multus task of kubespray {kubespray} can fail, even if multus is off
    remedy: Pass `--skip-tags multus`, or use kubespray 2.22.2.
    source: https://github.com/kubernetes-sigs/kubespray/issues/10305
  multus-without-container-manager:
    releases: {kubespray: ["==2.21.0"]}
    variables: [not is_set('container_manager'), "'multus' not in (ansible_skip_tags or [])"]
    when: [control_plane]
    severity: warning
    summary: unless the inventory sets container_manager, a multus task of kubespray {kubespray} can fail
    remedy: Set container_manager, or pass `--skip-tags multus`.
    source: https://github.com/kubernetes-sigs/kubespray/issues/9790

  # kubespray: add-ons
  coredns-too-new:
    releases: {kubespray: ["==2.21.0"], kubernetes: [">=1.23,<1.25"]}
    variables: [coredns_version is within('>=1.9')]
    when: [control_plane and upgrading]
    severity: warning
    summary: kubeadm {kubernetes} cannot migrate from the CoreDNS 1.9 that kubespray {kubespray} installs
    remedy: Set coredns_version to v1.8.6, or use kubespray 2.22.0.
    source: https://github.com/kubernetes-sigs/kubespray/issues/9960
  coredns-dual:
    releases: {kubespray: ["==2.24.*"]}
    variables: [dns_mode == 'coredns_dual']
    when: [control_plane]
    severity: blocker
    summary: "with `dns_mode: coredns_dual`, kubespray {kubespray} stops on a template that has no name"
    remedy: Use kubespray 2.25.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10821
  dns-template-names:
    releases: {kubespray: ["==2.27.0"]}
    variables: [coredns_pod_disruption_budget | bool or enable_nodelocaldns_secondary | bool]
    when: [control_plane]
    severity: blocker
    summary: >-
      with coredns_pod_disruption_budget or enable_nodelocaldns_secondary, kubespray {kubespray} takes a template's name
      for an undefined variable
    remedy: Use kubespray 2.27.1.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11952
  nodelocaldns-ipv6:
    releases: {kubespray: [">=2.23.3,<2.31"]}
    variables: ["':' in (nodelocaldns_ip or '')", enable_nodelocaldns | bool]
    when: [control_plane]
    severity: warning
    summary: kubespray {kubespray} writes an IPv6 nodelocaldns_ip without brackets, so NodeLocal DNSCache does not start
    remedy: Use kubespray 2.31.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13087
  ingress-nginx-ports:
    releases: {kubespray: ["==2.28.*"]}
    variables:
      - ingress_nginx_enabled | bool
      - ingress_nginx_configmap_tcp_services or ingress_nginx_configmap_udp_services
    when: [control_plane]
    severity: blocker
    summary: >-
      kubespray {kubespray} writes the ports of ingress_nginx_configmap_tcp_services and
      ingress_nginx_configmap_udp_services as strings, which the API server refuses
    remedy: Use kubespray 2.29.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12442
  cinder-snapshot-class:
    releases: {kubespray: [">=2.29,<2.31"]}
    variables: [cinder_csi_enabled | bool]
    when: [initializing]
    severity: blocker
    summary: >-
      with cinder_csi_enabled, kubespray {kubespray} applies a VolumeSnapshotClass in v1beta1, which its own definition
      does not serve
    remedy: Use kubespray 2.31.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12775
  oci-cloud-controller:
    releases: {kubespray: [">=2.27.0,<2.31"]}
    variables: [cloud_provider == 'external', external_cloud_provider == 'oci']
    when: [control_plane]
    severity: blocker
    summary: "with `external_cloud_provider: oci`, kubespray {kubespray} looks up a template that does not exist"
    remedy: Use kubespray 2.31.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13151
  csr-approver-without-network:
    releases: {kubespray: [">=2.23.3,<2.27"]}
    variables:
      - kube_network_plugin == 'cni'
      - kubelet_csr_approver_enabled is not false
      - kubelet_csr_approver_enabled | bool or kubelet_rotate_server_certificates | bool
    when: [initializing]
    severity: blocker
    summary: >-
      with `kube_network_plugin: cni`, kubespray {kubespray} waits for kubelet-csr-approver, whose pods have no network
      yet
    remedy: Set kubelet_csr_approver_enabled to false for the first run, or use kubespray 2.27.0.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11704
