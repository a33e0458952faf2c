---
# `make docs` writes this file from plugins/plugin_utils/_model/options.py and tools/role_specs.yml.
# Everything is commented out, because the role treats a variable that is set differently from one that is not.

# The version about to be installed, as `1.34.3` or `v1.34.3`. An audit also takes `1.34`, in quotes, and says which
# patch it assumed. The default is kubespray's `kube_version`. If neither is set, the fleet is judged as it stands.
# lockstep_target_version:

# Where Kubernetes images are to come from. The default is the one that kubeadm will use. Repositories are moved only
# when this is given.
# lockstep_image_repository:

# The pause image that every runtime is to use. The default is that of the target's kubeadm.
# lockstep_pause_image:

# The file on this host that `kubeadm init` or `join` will be given. The audit checks its version, repository, socket
# and kubelet arguments.
# lockstep_kubeadm_config:

# Further arguments of both `kubeadm upgrade apply` and `node`, such as `--patches` and `--ignore-preflight-errors`, as
# a list or one string. `kubeadm_upgrade` passes them to kubeadm, and every audit takes them into account.
# lockstep_kubeadm_options:

# Like `lockstep_kubeadm_options`, but only for `kubeadm upgrade apply`.
# lockstep_kubeadm_apply_options:

# Judge today's runtime files by the rules of this version, for a runtime that is upgraded too.
# lockstep_target_runtime_version:

# The role of this host. The default is what the node's files show, or else what its group names say. One of
# `control_plane`, `worker`, `etcd`.
# lockstep_role:

# What fails the run. An unknown fails whenever a blocker would. One of `blocker`, `warning`, `never`.
# lockstep_fail_on: blocker

# Waivers, each a check id or a mapping with `check`, `hosts`, `object`, `reason` and `until`. `object` limits it to the
# findings about one API object, such as `Pod shop/cache`. `hosts` takes names, globs, groups and ranges such as
# `worker-[10:13]`; leave it out to mean every host. A name that is both a host's and a group's means the host. Waived
# findings stay in the report, and are neither repaired nor counted.
# lockstep_ignore: []

# The package source for a minor, with `{minor}` in it. The default is today's source with the minor changed.
# lockstep_package_repository:

# A kubeconfig on a host, for cluster-wide reads, drains and ConfigMap edits. The default is `admin.conf` on a control-
# plane host.
# lockstep_kubeconfig:

# The kubespray checkout that is about to run. Set it if the checkout is not found automatically.
# lockstep_kubespray_dir:

# Ask registries, from the nodes, whether the needed images exist.
# lockstep_probe_images: true

# Ask package sources, from the nodes, whether they offer the needed version.
# lockstep_probe_packages: true

# A directory on the controller for `report.json`, `report.html`, `junit.xml`, `images.txt` and `mirror.json`. They are
# written on failure too.
# lockstep_report_dir:

# A directory on this host to treat as `/`, such as a mounted image. Nothing is run or asked over the network, links
# resolve inside it, `become` is not needed, and repairs only edit files.
# lockstep_root: /

# For a host with `lockstep_root`, a mapping with the versions of `kubelet`, `kubeadm`, `kubectl`, `containerd`,
# `cri-o`, `docker`, `cri-dockerd`, `runc`, `crun` and `crictl`. A binary that is named here counts as installed.
# lockstep_versions: {}

# Try all of the target's programs, as the role `rehearse` does. Without it, `kubeadm_upgrade` tries only kubeadm and
# the kubelet, and the others try none.
# lockstep_rehearse:

# Further arguments of `kubectl drain`, such as `--delete-emptydir-data`, as a list or one string. The roles that drain
# pass them to kubectl, and every audit takes them into account.
# lockstep_drain_options:

# Reach a target that is several minor versions ahead, with one upgrade for each minor version. An audit then judges the
# first of these steps in full, and the later ones in part.
# lockstep_through_minors:

# `false` upgrades without a snapshot of etcd. By default `kubeadm_upgrade` saves one, and the audit requires room for
# it.
# lockstep_etcd_snapshot:

# The directory on this host for snapshots of etcd. The default is `/var/lib/lockstep/snapshots`.
# lockstep_etcd_snapshot_dir:

# A directory on the controller with the binaries that a rehearsal tries, such as `v1.34.3/amd64/kubeadm` and
# `v1.34.3/amd64/kubelet`. A `kubeadm.sha256` or `kubelet.sha256` beside them is verified. By default, each node fetches
# them from where the upgrade will.
# lockstep_programs_dir:
