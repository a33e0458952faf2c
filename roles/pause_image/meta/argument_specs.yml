---
# `make docs` writes this file from plugins/plugin_utils/_model/options.py and tools/role_specs.yml.
argument_specs:
  main:
    short_description: Give every runtime the wanted pause image
    description:
      - Repairs the checks of the pause image, and fails only for those.
      - The play must use the linear strategy and no C(serial), because the hosts are judged together, and C(serial)
        would show the role only one batch at a time.
      - The role orders the hosts itself, and C(lockstep_serial) sets how many workers it changes at one time. It
        has no handlers. A restart is part of the host's transaction, so that the files can be restored if the service
        does not come back, which a handler could not do.
    author:
      - The lockstep.k8s contributors
    options:
      lockstep_target_version:
        type: str
        description: The version about to be installed, as V(1.34.3) or V(v1.34.3). An audit also takes V(1.34),
          in quotes, and says which patch it assumed. The default is kubespray's C(kube_version). If neither is
          set, the fleet is judged as it stands.
      lockstep_image_repository:
        type: str
        description: Where Kubernetes images are to come from. The default is the one that kubeadm will use. Repositories
          are moved only when this is given.
      lockstep_pause_image:
        type: str
        description: The pause image that every runtime is to use. The default is that of the target's kubeadm.
      lockstep_kubeadm_config:
        type: str
        description: The file on this host that C(kubeadm init) or C(join) will be given. The audit checks its version,
          repository, socket and kubelet arguments.
      lockstep_kubeadm_options:
        type: raw
        description: Further arguments of both C(kubeadm upgrade apply) and C(node), such as V(--patches) and V(--ignore-preflight-errors),
          as a list or one string. C(kubeadm_upgrade) passes them to kubeadm, and every audit takes them into account.
      lockstep_kubeadm_apply_options:
        type: raw
        description: Like C(lockstep_kubeadm_options), but only for C(kubeadm upgrade apply).
      lockstep_target_runtime_version:
        type: str
        description: Judge today's runtime files by the rules of this version, for a runtime that is upgraded too.
      lockstep_role:
        type: str
        choices:
          - control_plane
          - worker
          - etcd
        description: The role of this host. The default is what the node's files show, or else what its group names
          say.
      lockstep_fail_on:
        type: str
        choices:
          - blocker
          - warning
          - never
        default: blocker
        description: What fails the run. An unknown fails whenever a blocker would.
      lockstep_ignore:
        type: list
        elements: raw
        default: []
        description: Waivers, each a check id or a mapping with C(check), C(hosts), C(object), C(reason) and C(until).
          C(object) limits it to the findings about one API object, such as V(Pod shop/cache). C(hosts) takes names,
          globs, groups and ranges such as V(worker-[10:13]); leave it out to mean every host. A name that is both
          a host's and a group's means the host. Waived findings stay in the report, and are neither repaired nor
          counted.
      lockstep_fix:
        type: list
        elements: str
        description: The check ids that may be repaired. The default is all fixable blockers and warnings; a role
          used alone repairs all of its own. Info findings and C(runtime-restart-pending) are repaired only when
          named.
      lockstep_serial:
        type: int
        default: 1
        description: How many workers are changed at one time. Control-plane and etcd hosts always go one by one.
      lockstep_alias_images:
        type: bool
        default: false
        description: Allow giving the pause image in use the missing tag, in the registry or, with no registry,
          on the node. An alias is permanent.
      lockstep_package_repository:
        type: str
        description: The package source for a minor, with C({minor}) in it. The default is today's source with the
          minor changed.
      lockstep_kubeconfig:
        type: str
        description: A kubeconfig on a host, for cluster-wide reads, drains and ConfigMap edits. The default is
          C(admin.conf) on a control-plane host.
      lockstep_kubespray_dir:
        type: str
        description: The kubespray checkout that is about to run. Set it if the checkout is not found automatically.
      lockstep_probe_images:
        type: bool
        default: true
        description: Ask registries, from the nodes, whether the needed images exist.
      lockstep_probe_packages:
        type: bool
        default: true
        description: Ask package sources, from the nodes, whether they offer the needed version.
      lockstep_report_dir:
        type: str
        description: A directory on the controller for C(report.json), C(report.html), C(junit.xml), C(images.txt)
          and C(mirror.json). They are written on failure too.
      lockstep_root:
        type: str
        default: /
        description: A directory on this host to treat as C(/), such as a mounted image. Nothing is run or asked
          over the network, links resolve inside it, C(become) is not needed, and repairs only edit files.
      lockstep_versions:
        type: raw
        default: {}
        description: For a host with C(lockstep_root), a mapping with the versions of C(kubelet), C(kubeadm), C(kubectl),
          C(containerd), C(cri-o), C(docker), C(cri-dockerd), C(runc), C(crun) and C(crictl). A binary that is named
          here counts as installed.
      lockstep_rehearse:
        type: bool
        description: Try all of the target's programs, as the role C(rehearse) does. Without it, C(kubeadm_upgrade)
          tries only kubeadm and the kubelet, and the others try none.
      lockstep_drain_options:
        type: raw
        description: Further arguments of C(kubectl drain), such as V(--delete-emptydir-data), as a list or one
          string. The roles that drain pass them to kubectl, and every audit takes them into account.
      lockstep_through_minors:
        type: bool
        description: Reach a target that is several minor versions ahead, with one upgrade for each minor version.
          An audit then judges the first of these steps in full, and the later ones in part.
      lockstep_etcd_snapshot:
        type: bool
        description: V(false) upgrades without a snapshot of etcd. By default C(kubeadm_upgrade) saves one, and
          the audit requires room for it.
      lockstep_etcd_snapshot_dir:
        type: str
        description: The directory on this host for snapshots of etcd. The default is V(/var/lib/lockstep/snapshots).
      lockstep_registry_auth:
        type: raw
        no_log: true
        description: The credentials for pushing an alias or a mirror's images, as a mapping with C(username) and
          C(password).
      lockstep_programs_dir:
        type: str
        description: A directory on the controller with the binaries that a rehearsal tries, such as C(v1.34.3/amd64/kubeadm)
          and C(v1.34.3/amd64/kubelet). A C(kubeadm.sha256) or C(kubelet.sha256) beside them is verified. By default,
          each node fetches them from where the upgrade will.
    examples: |
      - name: Give every runtime the wanted pause image
        hosts: all
        become: true
        gather_facts: false
        vars:
          lockstep_target_version: 1.34.3
        roles:
          - lockstep.k8s.pause_image
