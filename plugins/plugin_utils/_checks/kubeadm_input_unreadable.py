# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubeadm-input-unreadable`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import imageref
from .._data.facts import holds
from .._fixes.diagnostic import Diagnostic
from .._model.answers import AnnotatedPod, KubeadmObjects
from .._model.base import Source
from .._model.fleet import Cluster, Host
from .._policy.fleet import joined_hosts
from ._api import answers, no_answer, node_name, some
from ._registry import Verdicts, check

_COREDNS_ERRORS = {"corednsmigration", "corednsunsupportedplugins"}
_REWRITE = "Put it into the pod's manifest, as `kubeadm init phase {} --dry-run` prints it."
_PHASES = {"kube-apiserver": "control-plane apiserver", "etcd": "etcd local"}


@check("kubeadm-input-unreadable", severities=("blocker", "unknown"), scope="cluster")
def kubeadm_input_unreadable(cluster: Cluster) -> Verdicts:
    """A mirror pod, CoreDNS or the key of a CA is not as `kubeadm upgrade` needs to find it.

    kubeadm takes the address of each API server and etcd member from an annotation of its mirror pod. It takes
    CoreDNS's version from the one Deployment that is labelled `k8s-app=kube-dns`, and migrates the key `Corefile`. It
    renews certificates with the CAs' keys, after it has begun to replace the control plane.

    Fix: follow the finding.

    Quiet: a CA has no key on the host, so that kubeadm renews nothing; CoreDNS has a tag beside its digest; kubeadm
    ignores its preflight errors for CoreDNS and leaves CoreDNS alone.
    """
    planes = [host for host in joined_hosts(cluster) if host.node.role == "control_plane"]
    if cluster.target is None or not planes or all(host.kubelet_version == cluster.target for host in planes):
        return
    for host in planes:
        yield from _keys(host)
    objects = answers(cluster).kubeadm_objects
    if objects is None or cluster.admin is None:
        yield no_answer(cluster, "kubeadm_objects", "the objects that kubeadm reads")
        return
    if holds("kubeadm", "needs_endpoint_annotations", cluster.target):
        yield from _mirror_pods(cluster.admin, planes, objects.mirror_pods)
    if holds("kubeadm", "migrates_corefile", cluster.target):
        yield from _coredns(cluster.admin, objects)


def _keys(host: Host) -> Iterator[Diagnostic]:
    for key, fault in ((host.node.answers and host.node.answers.unusable_keys) or {}).items():
        remedy = "Copy it from another control plane or a backup. For an external CA, remove the file."
        summary = f"kubeadm renews certificates with {key}, which {fault}"
        yield Diagnostic("blocker", summary, remedy, source=Source(key), hosts=(host.name,))


def _mirror_pods(admin: Host, planes: list[Host], pods: list[AnnotatedPod]) -> Iterator[Diagnostic]:
    by_node = {node_name(host): host for host in planes}
    has_local_etcd = not (admin.cluster.config and admin.cluster.config.external_etcd)
    for pod in pods:
        # Each kubeadm reads its own API server's pod, but those of all etcd members.
        if not pod.address and (has_local_etcd if pod.component == "etcd" else pod.node in by_node):
            yield Diagnostic(
                "blocker",
                f"the mirror pod {pod.name} lacks the annotation with its address",
                _REWRITE.format(_PHASES[pod.component]),
                expected=pod.annotation,
                hosts=(by_node.get(pod.node, admin).name,),
                object=f"Pod kube-system/{pod.name}",
            )
    for name, host in by_node.items():
        yield from _api_server(host, [pod for pod in pods if (pod.component, pod.node) == ("kube-apiserver", name)])


def _api_server(host: Host, pods: list[AnnotatedPod]) -> Iterator[Diagnostic]:
    kubeadm, here = host.node.kubeadm, (host.name,)
    manifest, own_node = kubeadm.pod("kube-apiserver"), kubeadm.api.own_node if kubeadm.api else None
    # Other checks report a manifest that is missing or doubled, and a Node that is not Ready.
    if manifest is None or manifest.problem or kubeadm.duplicates or not (own_node and own_node.ready):
        return
    if len(pods) != 1:
        remedy = (
            "Keep the labels component=kube-apiserver and tier=control-plane in this manifest, and in no other pod's. "
            "If they are there, `journalctl -u kubelet` says why the mirror pod is refused."
        )
        summary = f"kubeadm needs one mirror pod of this host's API server, and there are {len(pods)}"
        yield Diagnostic("blocker", summary, remedy, source=manifest.source, hosts=here)
        return
    noted = (pods[0].address or "").rpartition(":")[0].strip("[]")
    flag = next((flag for flag in reversed(manifest.flags) if flag.name == "advertise-address"), None)
    if noted and flag and flag.value != noted and not _sets_address(host):
        summary = "kubeadm would give the API server the address in its annotation, and not the one that it has"
        remedy = f"Correct the annotation {pods[0].annotation} in the manifest."
        yield Diagnostic("blocker", summary, remedy, noted, flag.value, flag.source, hosts=here)


def _sets_address(host: Host) -> bool:
    """Whether the next manifest may get its address from somewhere else."""
    stored = host.cluster.config.extra_args.get("kube-apiserver", []) if host.cluster.config else []
    is_patched = any(step.patches for step in (host.node.kubeadm.steps or {}).values())
    return is_patched or host.node.kubespray is not None or any(flag.name == "advertise-address" for flag in stored)


def _coredns(host: Host, objects: KubeadmObjects) -> Iterator[Diagnostic]:
    api, step = host.node.kubeadm.api, (host.node.kubeadm.steps or {}).get("apply")
    if api and "corefile" in api.absent:
        return  # kubeadm-version reports that
    ignored = set((host.node.kubespray.ignored if host.node.kubespray else step and step.ignored) or ())
    passes_preflight = "all" in ignored or ignored >= _COREDNS_ERRORS
    is_left_alone = (
        step is None  # kubespray skips the phase
        or (host.cluster.config is not None and host.cluster.config.dns_disabled)
        or not {"addon", "addon/coredns"}.isdisjoint(step.skipped or ())
    )
    if passes_preflight and is_left_alone:
        return

    def blocker(summary: str, remedy: str, at_fault: str, found: str | None = None) -> Diagnostic:
        return Diagnostic("blocker", summary, remedy, found, hosts=(host.name,), object=at_fault)

    names = sorted(objects.dns_images)
    deployment = f"Deployment kube-system/{next((name for name in names if name != 'coredns'), 'coredns')}"
    if objects.lacks_corefile:
        summary = "the coredns ConfigMap has no key Corefile, which kubeadm reads"
        yield blocker(summary, "Keep CoreDNS's configuration under that key.", "ConfigMap kube-system/coredns")
    elif len(names) > 1:
        summary = "kubeadm stops at more than one Deployment with the label k8s-app=kube-dns"
        yield blocker(
            summary, "Take the label off all but CoreDNS's own, but not off their pods.", deployment, some(names)
        )
    elif not passes_preflight and not names:
        summary = "kubeadm cannot tell CoreDNS's version: no Deployment has the label k8s-app=kube-dns"
        remedy = "Label CoreDNS's Deployment, or have kubeadm ignore CoreDNSMigration and CoreDNSUnsupportedPlugins."
        yield blocker(summary, remedy, deployment)
    elif not passes_preflight and not ((image := imageref.parse(objects.dns_images[names[0]])) and image.tag):
        remedy = "Give the image its tag. A digest may follow it, as in `coredns:v1.12.0@sha256:…`."
        summary = "kubeadm cannot tell CoreDNS's version: its image has no tag"
        yield blocker(summary, remedy, deployment, objects.dns_images[names[0]])
