---
# The roles and their variables. Ansible wants a whole spec in each role, and `make docs` writes those from this file.
roles:
  audit:
    short_description: Report what stands between a fleet and its upgrade
    description:
      - Reads every host of the play, judges them together, prints the report, and stops the play unless they are
        ready. It changes nothing on any node, and leaves the verdict and the findings in C(lockstep_report).
      - The play must have the linear strategy and no C(serial).
    takes: [judging, reports]
    example: {lockstep_target_version: 1.34.3}
  reconcile:
    short_description: Repair what the audit finds, then audit again
    description:
      - Each host is changed in one transaction, control planes first and one by one. The first failure stops the rest.
      - The second audit is the report and the verdict. Check mode shows the repairs and makes none.
    takes: [judging, repairing, draining, aliasing]
    example: {lockstep_target_version: 1.34.3}
  pause_image:
    short_description: Give every runtime the wanted pause image
    description:
      - Repairs the checks of the pause image, and fails only for those.
    takes: [judging, repairing, aliasing]
    example: {lockstep_target_version: 1.34.3}
  image_repository:
    short_description: Move a cluster to lockstep_image_repository
    description:
      - Proves that the images exist there, then changes kubeadm's stored configuration and each node's pause image.
    takes: [judging, repairing]
    example: {lockstep_image_repository: registry.example.com/k8s}
  kubelet_version:
    short_description: Bring each kubelet to its control plane's version, and hold it there
    description:
      - A host that has not joined gets the target's. A change of minor on a joined node needs C(lockstep_drain).
    takes: [judging, repairing, draining]
    example: {lockstep_drain: true}
  kubelet_config:
    short_description: Repair the kubelet's flags, unit and CRI socket
    description:
      - Repairs the checks of the kubelet's configuration, and fails only for those.
    takes: [judging, repairing]
    example: {lockstep_target_version: 1.34.3}
  kubeadm_upgrade:
    short_description: Audit, reconcile, then upgrade with kubeadm, node by node
    description:
      - Stops before any change on a blocker that it cannot repair. Then every control plane goes, one by one, before
        any kubelet. The first failure stops it, and running it again goes on from there. Check mode prints the plan.
    takes: [judging, repairing, draining, aliasing, upgrading]
    example: {lockstep_target_version: 1.34.3}

variables:
  judging:
    lockstep_target_version:
      type: str
      description:
        The version about to be installed, as V(1.34.3) or V(v1.34.3). An audit also takes V(1.34), in quotes, and
        says which patch it assumed. The default is kubespray's C(kube_version); with neither, the fleet is judged
        as it stands.
    lockstep_image_repository:
      type: str
      description:
        Where Kubernetes images are to come from. The default is the one that kubeadm will use. Repositories are moved
        only when this is given.
    lockstep_pause_image:
      type: str
      description: The pause image that every runtime is to use. The default is that of the target's kubeadm.
    lockstep_kubeadm_config:
      type: str
      description:
        Per host, the file there that C(kubeadm init) or C(join) will be given. Its version, repository, socket and
        kubelet arguments count.
    lockstep_target_runtime_version:
      type: str
      description: Judge today's runtime files by the rules of this version, for a runtime that is upgraded too.
    lockstep_hosts:
      type: str
      default: all
      description: The host pattern of the playbooks. Give it with C(-e).
    lockstep_role:
      type: str
      choices: [control_plane, worker, etcd]
      description: Per host. The default is what the node shows, else what the usual group names say.
    lockstep_fail_on:
      type: str
      default: blocker
      choices: [blocker, warning, never]
      description: What fails the run. An unknown fails whenever a blocker would.
    lockstep_ignore:
      type: list
      elements: raw
      default: []
      description:
        Waivers, each a check id or a mapping with C(check), C(hosts), C(reason) and C(until). C(hosts) takes names,
        globs, groups and ranges such as V(worker-[10:13]); leave it out to mean every host. A name that is both a
        host's and a group's means the host. Waived findings stay in the report, and are neither repaired nor counted.
    lockstep_kubeconfig:
      type: str
      description:
        A kubeconfig on a host, for cluster-wide reads, drains and ConfigMap edits. The default is C(admin.conf) on a
        control-plane host.
    lockstep_probe_images:
      type: bool
      default: true
      description: Ask registries, from the nodes, whether the needed images exist.
    lockstep_probe_packages:
      type: bool
      default: true
      description: Ask package sources, from the nodes, whether they offer the needed version.
    lockstep_package_repository:
      type: str
      description:
        The package source for a minor, with C({minor}) in it. The default is today's source with the minor changed.
    lockstep_kubespray_dir:
      type: str
      description: The kubespray checkout that is about to run, where it is not recognised by itself.
    lockstep_report_dir:
      type: str
      description:
        A directory on the controller for C(report.json), C(report.html), C(junit.xml) and C(images.txt). They are
        written on failure too.
    lockstep_root:
      type: str
      default: /
      description:
        Per host, a directory to treat as C(/), such as a mounted image. Nothing is run or asked over the network, links
        resolve inside it, C(become) is not needed, and repairs edit files only.
    lockstep_versions:
      type: raw
      description:
        Per host, with C(lockstep_root), a mapping with the versions of C(kubelet), C(kubeadm), C(containerd), C(cri-o), C(docker) and
        C(cri-dockerd). A program named here counts as installed.
  reports:
    lockstep_from_reports:
      type: list
      elements: str
      description: Judge the nodes saved in these C(report.json) files, directories or globs, and contact no host.
  repairing:
    lockstep_fix:
      type: list
      elements: str
      description:
        The check ids that may be repaired. The default is all fixable blockers and warnings; a role used alone
        repairs all of its own. Info findings and C(runtime-restart-pending) are repaired only when named.
    lockstep_serial:
      type: int
      default: 1
      description: How many workers are changed at one time. Control-plane and etcd hosts always go one by one.
  draining:
    lockstep_drain:
      type: bool
      default: false
      description: Allow repairs that drain a node. C(kubeadm_upgrade) always drains.
    lockstep_drain_options:
      type: raw
      description: Further arguments of C(kubectl drain), such as V(--delete-emptydir-data), as a list or one string.
    lockstep_drain_timeout:
      type: int
      default: 300
      description: The seconds that a drain may take.
  aliasing:
    lockstep_alias_images:
      type: bool
      default: false
      description:
        Allow giving the pause image in use the missing tag, in the registry or, with no registry, on the node. An
        alias is permanent.
    lockstep_registry_auth:
      type: raw
      no_log: true
      description: The credentials for an alias, as a mapping with C(username) and C(password).
  upgrading:
    lockstep_kubeadm_options:
      type: raw
      description:
        Further arguments of both C(kubeadm upgrade apply) and C(node), such as V(--patches) and
        V(--ignore-preflight-errors), as a list or one string.
    lockstep_kubeadm_apply_options:
      type: raw
      description: Further arguments of C(kubeadm upgrade apply) alone.
    lockstep_before_node:
      type: str
      description:
        A task file to run on each node before it is visited. C(lockstep_upgrade_phase) is V(control_plane) or
        V(kubelet) there; a control-plane host is visited once for each.
    lockstep_after_node:
      type: str
      description: A task file to run on each node after it is visited.
