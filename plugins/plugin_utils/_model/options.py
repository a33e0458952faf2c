# SPDX-License-Identifier: GPL-3.0-or-later
"""The `lockstep_*` variables. Each is declared here and nowhere else.

`make docs` writes docs/variables.md, and each role's argument spec and defaults, from these declarations.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypedDict

_REPAIRING = ("reconcile", "pause_image", "image_repository", "kubelet_version", "kubelet_config", "kubeadm_upgrade")
_DRAINING = ("reconcile", "kubelet_version", "kubeadm_upgrade")
_ALIASING = ("reconcile", "pause_image", "kubeadm_upgrade")


class Declaration(TypedDict, total=False):
    kind: str  # required: a key of KINDS in _variables/parsers.py, which gives the parser and Ansible's type
    description: str  # required: in Ansible's markup
    roles: tuple[str, ...]  # the roles that take it, if not all do; empty if only the playbooks read it
    shown: bool  # it holds no secret, so a command that a report prints may show its value
    fixed_when_read: bool  # it affects how a node is read, so a later audit of the saved node cannot change it
    this_run_only: bool  # a printed command does not repeat it


@dataclass(frozen=True)
class Waiver:
    check: str
    hosts: list[str] | None = None  # patterns; None is every host
    reason: str | None = None
    until: str | None = None  # the last day, as YYYY-MM-DD
    groups: list[str] | None = field(default=None, compare=False)  # those for which `hosts` has this host's name
    object: str | None = None  # a pattern for the API object that a finding names; None is every finding


@dataclass(frozen=True)
class Options:
    """The validated values of one host's variables, without the prefix. They are saved with the node in a report."""

    target_version: str | None = field(
        default=None,
        metadata=Declaration(
            kind="kubernetes_version",
            description="The version about to be installed, as V(1.34.3) or V(v1.34.3). An audit also takes "
            "V(1.34), in quotes, and says which patch it assumed. The default is kubespray's "
            "C(kube_version). If neither is set, the fleet is judged as it stands.",
            shown=True,
        ),
    )
    image_repository: str | None = field(
        default=None,
        metadata=Declaration(
            kind="repository",
            description="Where Kubernetes images are to come from. The default is the one that kubeadm will use. "
            "Repositories are moved only when this is given.",
            shown=True,
        ),
    )
    pause_image: str | None = field(
        default=None,
        metadata=Declaration(
            kind="image",
            description="The pause image that every runtime is to use. The default is that of the target's kubeadm.",
            shown=True,
        ),
    )
    kubeadm_config: str | None = field(
        default=None,
        metadata=Declaration(
            kind="node_path",
            description="The file on this host that C(kubeadm init) or C(join) will be given. The audit checks "
            "its version, repository, socket and kubelet arguments.",
            shown=True,
            fixed_when_read=True,
        ),
    )
    kubeadm_options: list[str] | None = field(
        default=None,
        metadata=Declaration(
            kind="arguments",
            description="Further arguments of both C(kubeadm upgrade apply) and C(node), such as V(--patches) and "
            "V(--ignore-preflight-errors), as a list or one string. C(kubeadm_upgrade) passes them "
            "to kubeadm, and every audit takes them into account.",
            shown=True,
            fixed_when_read=True,
        ),
    )
    kubeadm_apply_options: list[str] | None = field(
        default=None,
        metadata=Declaration(
            kind="arguments",
            description="Like C(lockstep_kubeadm_options), but only for C(kubeadm upgrade apply).",
            shown=True,
            fixed_when_read=True,
        ),
    )
    kubeadm_patches: str | None = None  # only in reports of 0.1.1
    target_runtime_version: str | None = field(
        default=None,
        metadata=Declaration(
            kind="version",
            description="Judge today's runtime files by the rules of this version, for a runtime that is upgraded too.",
            shown=True,
            fixed_when_read=True,
        ),
    )
    role: str | None = field(
        default=None,
        metadata=Declaration(
            kind="node_role",
            description="The role of this host. The default is what the node's files show, or else what its group "
            "names say.",
            shown=True,
            fixed_when_read=True,
        ),
    )
    fail_on: str = field(
        default="blocker",
        metadata=Declaration(
            kind="fail_on", description="What fails the run. An unknown fails whenever a blocker would.", shown=True
        ),
    )
    ignore: list[Waiver] = field(
        default_factory=list,
        metadata=Declaration(
            kind="waivers",
            description="Waivers, each a check id or a mapping with C(check), C(hosts), C(object), C(reason) and "
            "C(until). C(object) limits it to the findings about one API object, such as V(Pod shop/cache). "
            "C(hosts) takes names, globs, groups and ranges such as V(worker-[10:13]); leave it out "
            "to mean every host. A name that is both a host's and a group's means the host. Waived "
            "findings stay in the report, and are neither repaired nor counted.",
            shown=True,
        ),
    )
    fix: list[str] | None = field(
        default=None,
        metadata=Declaration(
            kind="check_ids",
            description="The check ids that may be repaired. The default is all fixable blockers and warnings; a "
            "role used alone repairs all of its own. Info findings and C(runtime-restart-pending) are "
            "repaired only when named.",
            roles=_REPAIRING,
            shown=True,
            this_run_only=True,
        ),
    )
    serial: int = field(
        default=1,
        metadata=Declaration(
            kind="count",
            description="How many workers are changed at one time. Control-plane and etcd hosts always go one by one.",
            roles=_REPAIRING,
            shown=True,
        ),
    )
    drain: bool = field(
        default=False,
        metadata=Declaration(
            kind="boolean",
            description="Allow repairs that drain a node. C(kubeadm_upgrade) always drains.",
            roles=_DRAINING,
            shown=True,
        ),
    )
    alias_images: bool = field(
        default=False,
        metadata=Declaration(
            kind="boolean",
            description="Allow giving the pause image in use the missing tag, in the registry or, with no "
            "registry, on the node. An alias is permanent.",
            roles=_ALIASING,
            shown=True,
        ),
    )
    package_repository: str | None = field(
        default=None,
        metadata=Declaration(
            kind="package_source",
            description="The package source for a minor, with C({minor}) in it. The default is today's source "
            "with the minor changed.",
        ),
    )
    kubeconfig: str | None = field(
        default=None,
        metadata=Declaration(
            kind="node_path",
            description="A kubeconfig on a host, for cluster-wide reads, drains and ConfigMap edits. The default "
            "is C(admin.conf) on a control-plane host.",
            shown=True,
            fixed_when_read=True,
        ),
    )
    kubespray_dir: str | None = field(
        default=None,
        metadata=Declaration(
            kind="text",
            description="The kubespray checkout that is about to run. Set it if the checkout is not found "
            "automatically.",
            shown=True,
        ),
    )
    probe_images: bool = field(
        default=True,
        metadata=Declaration(
            kind="boolean", description="Ask registries, from the nodes, whether the needed images exist.", shown=True
        ),
    )
    probe_packages: bool = field(
        default=True,
        metadata=Declaration(
            kind="boolean",
            description="Ask package sources, from the nodes, whether they offer the needed version.",
            shown=True,
        ),
    )
    report_dir: str | None = field(
        default=None,
        metadata=Declaration(
            kind="text",
            description="A directory on the controller for C(report.json), C(report.html), C(junit.xml), "
            "C(images.txt) and C(mirror.json). They are written on failure too.",
            this_run_only=True,
        ),
    )
    root: str = field(
        default="/",
        metadata=Declaration(
            kind="root",
            description="A directory on this host to treat as C(/), such as a mounted image. Nothing is run or "
            "asked over the network, links resolve inside it, C(become) is not needed, and repairs "
            "only edit files.",
            shown=True,
            fixed_when_read=True,
        ),
    )
    versions: dict[str, str] = field(
        default_factory=dict,
        metadata=Declaration(
            kind="versions",
            description="For a host with C(lockstep_root), a mapping with the versions of C(kubelet), C(kubeadm), "
            "C(kubectl), C(containerd), C(cri-o), C(docker), C(cri-dockerd), C(runc), C(crun) and C(crictl). A binary "
            "that is named here counts as installed.",
            shown=True,
            fixed_when_read=True,
        ),
    )
    rehearse: bool | None = field(
        default=None,
        metadata=Declaration(
            kind="boolean",
            description="Try all of the target's programs, as the role C(rehearse) does. Without it, "
            "C(kubeadm_upgrade) tries only kubeadm and the kubelet, and the others try none.",
            shown=True,
            this_run_only=True,
        ),
    )
    from_reports: list[str] = field(
        default_factory=list,
        metadata=Declaration(
            kind="texts",
            description="Judge the nodes saved in these C(report.json) files, directories or globs, and contact "
            "no host.",
            roles=("audit",),
            this_run_only=True,
        ),
    )
    drain_options: list[str] | None = field(
        default=None,
        metadata=Declaration(
            kind="arguments",
            description="Further arguments of C(kubectl drain), such as V(--delete-emptydir-data), as a list or "
            "one string. The roles that drain pass them to kubectl, and every audit takes them into account.",
            shown=True,
        ),
    )
    through_minors: bool | None = field(
        default=None,
        metadata=Declaration(
            kind="boolean",
            description="Reach a target that is several minor versions ahead, with one upgrade for each minor "
            "version. An audit then judges the first of these steps in full, and the later ones in part.",
            shown=True,
        ),
    )
    etcd_snapshot: bool | None = field(
        default=None,
        metadata=Declaration(
            kind="boolean",
            description="V(false) upgrades without a snapshot of etcd. By default C(kubeadm_upgrade) saves one, "
            "and the audit requires room for it.",
            shown=True,
        ),
    )
    etcd_snapshot_dir: str | None = field(
        default=None,
        metadata=Declaration(
            kind="node_path",
            description="The directory on this host for snapshots of etcd. The default is "
            "V(/var/lib/lockstep/snapshots).",
            shown=True,
            fixed_when_read=True,
        ),
    )


# These are read where they are used, with `Task.setting`, and are never saved. Each stands with its default.
UNSAVED: dict[str, tuple[object, Declaration]] = {
    "hosts": (
        "all",
        Declaration(
            kind="text",
            description="The hosts that the playbooks run on, as a host pattern. Give it with C(-e).",
            roles=(),
            shown=True,
            this_run_only=True,
        ),
    ),
    "registry_auth": (
        None,
        Declaration(
            kind="credentials",
            description="The credentials for pushing an alias or a mirror's images, as a mapping with C(username) "
            "and C(password).",
            roles=(*_ALIASING, "mirror"),
        ),
    ),
    "mirror_from": (
        None,
        Declaration(
            kind="repository",
            description="The repository to copy images from. The default is each image's upstream registry.",
            roles=("mirror",),
            this_run_only=True,
        ),
    ),
    "mirror_from_auth": (
        None,
        Declaration(
            kind="credentials",
            description="The credentials for C(lockstep_mirror_from), as a mapping with C(username) and C(password).",
            roles=("mirror",),
            this_run_only=True,
        ),
    ),
    "mirror_ca_file": (
        None,
        Declaration(
            kind="text",
            description="A PEM file on the controller, with CAs to trust beside the system's.",
            roles=("mirror",),
            this_run_only=True,
        ),
    ),
    "mirror_list": (
        None,
        Declaration(
            kind="text",
            description="Copy the images of this C(mirror.json), or of the one in this directory, and contact no host.",
            roles=("mirror",),
            this_run_only=True,
        ),
    ),
    "mirror_save_to": (
        None,
        Declaration(
            kind="text",
            description="Save the images and their list in this directory on the controller, and push nothing.",
            roles=("mirror",),
            this_run_only=True,
        ),
    ),
    "mirror_load_from": (
        None,
        Declaration(
            kind="text",
            description="Push the images that were saved in this directory, and contact no host.",
            roles=("mirror",),
            this_run_only=True,
        ),
    ),
    "drain_timeout": (
        300,
        Declaration(kind="count", description="How many seconds a drain may take.", roles=_DRAINING, shown=True),
    ),
    "programs_dir": (
        None,
        Declaration(
            kind="text",
            description="A directory on the controller with the binaries that a rehearsal tries, such as "
            "C(v1.34.3/amd64/kubeadm) and C(v1.34.3/amd64/kubelet). A C(kubeadm.sha256) or C(kubelet.sha256) beside "
            "them is verified. By default, each node fetches them from where the upgrade will.",
            shown=True,
        ),
    ),
    "etcd_snapshot_keep": (
        3,
        Declaration(
            kind="count",
            description="How many snapshots of etcd a host keeps, besides the pinned ones.",
            roles=("kubeadm_upgrade", "etcd_snapshot"),
            shown=True,
        ),
    ),
    "before_node": (
        None,
        Declaration(
            kind="task_file",
            description="A task file to run on each node before it is upgraded. C(lockstep_upgrade_phase) is "
            "V(control_plane) or V(kubelet) there. On a control-plane host the file runs once for "
            "each phase.",
            roles=("kubeadm_upgrade",),
            this_run_only=True,
        ),
    ),
    "between_minors": (
        None,
        Declaration(
            kind="task_file",
            description="A task file to run between two steps of C(lockstep_through_minors), on one control-plane "
            "host of each cluster. C(lockstep_reached_version) and C(lockstep_next_version) are set there.",
            roles=("kubeadm_upgrade",),
            this_run_only=True,
        ),
    ),
    "after_node": (
        None,
        Declaration(
            kind="task_file",
            description="A task file to run on each node after it is upgraded.",
            roles=("kubeadm_upgrade",),
            this_run_only=True,
        ),
    ),
}
