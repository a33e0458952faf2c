# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubeadm-preflight`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._base import version as _version
from .._data.facts import holds
from .._fixes.diagnostic import Diagnostic
from .._model.base import Source
from .._model.fleet import Host
from .._model.kubeadm import Preflight
from .._policy.packages.skew import goal_of
from ._joining import will_be_control_plane, will_init
from ._registry import Verdicts, check

_RESET = "If an earlier `init` or `join` left it, run `kubeadm reset`."

_Refusal = tuple[str, Diagnostic]  # with the name that kubeadm's --ignore-preflight-errors has for it


@check("kubeadm-preflight", severities=("blocker", "warning"))
def kubeadm_preflight(host: Host) -> Verdicts:
    """`kubeadm init` or `join` would stop on this host, which has not joined yet.

    kubeadm refuses files that an earlier attempt left, anything in etcd's data directory, a port that is taken,
    `net.ipv4.ip_forward` at 0, a missing program, and a kubelet that is newer than the control plane. It waits in vain
    for a kubelet whose unit lacks kubeadm's drop-in, and may do so for one that reaches the API server through a proxy.

    Fix: follow the finding. Reconcile does none of this.

    Quiet: the file in `lockstep_kubeadm_config` lists the error in `ignorePreflightErrors`, or kubespray sets the host
    up. Ports, forwarding and programs are judged only on a live host.
    """
    node, facts = host.node, host.node.kubeadm.preflight
    if facts is None or node.uses_kubespray or node.role == "etcd":
        return
    joins, is_plane = not will_init(host), will_be_control_plane(host)
    has_etcd = is_plane and _has_local_etcd(host)
    for name, diagnostic in (*_files(facts, joins, is_plane, has_etcd), *_system(host, facts, is_plane, has_etcd)):
        if not {"all", name.replace("/", "-").lower()} & set(facts.ignored):
            yield replace(diagnostic, subject=name.replace("/", "-"))
    yield from _kubelet(host, facts, joins)


def _has_local_etcd(host: Host) -> bool:
    if host.cluster.version:
        planes = (other.node.kubeadm for other in host.cluster.hosts)
        return any(kubeadm.pod("kube-apiserver") and kubeadm.pod("etcd") for kubeadm in planes)
    return not (host.node.kubeadm.given and host.node.kubeadm.given.external_etcd)


def _files(facts: Preflight, joins: bool, is_plane: bool, has_etcd: bool) -> Iterator[_Refusal]:
    command = "join" if joins else "init"
    left = [*(facts.manifests if is_plane else ())]
    left += ["/etc/kubernetes/bootstrap-kubelet.conf"] if joins and facts.bootstrap_kubeconfig else []
    left += [facts.authority] if facts.authority and not is_plane else []
    for path in left:
        summary = f"`kubeadm {command}` stops because {path} exists already"
        yield f"FileAvailable-{path}", Diagnostic("blocker", summary, _RESET, source=Source(path))
    if has_etcd and (path := facts.etcd_data or ""):
        summary = f"`kubeadm {command}` stops because etcd's data directory {path} is not empty"
        remedy = f"{_RESET} If it is a file system with lost+found, set etcd.local.dataDir to a directory in it."
        yield f"DirAvailable-{path}", Diagnostic("blocker", summary, remedy, source=Source(path))


def _system(host: Host, facts: Preflight, is_plane: bool, has_etcd: bool) -> Iterator[_Refusal]:
    if facts.forwards is False:
        summary = "net.ipv4.ip_forward is 0, which kubeadm refuses"
        remedy = "Set it to 1 in a file in /etc/sysctl.d, and run `sysctl --system`."
        yield "FileContent-/proc/sys/net/ipv4/ip_forward", Diagnostic("blocker", summary, remedy)
    for program in facts.absent_programs or ():
        if holds("kubeadm", f"needs_{program}", host.wanted.version):
            summary = f"kubeadm needs the program {program}, which is not installed"
            yield f"FileExisting-{program}", Diagnostic("blocker", summary, "Install it.")
    needed = {10250, *((facts.api_port, 10257, 10259) if is_plane else ()), *((2379, 2380) if has_etcd else ())}
    for port in sorted(needed.intersection(facts.ports or ())):
        remedy = f"Stop the program that `ss -ltnp sport = {port}` shows. {_RESET}"
        yield f"Port-{port}", Diagnostic("blocker", f"kubeadm needs port {port}, which is in use", remedy)


def _kubelet(host: Host, facts: Preflight, joins: bool) -> Iterator[Diagnostic]:
    kubelet, own, kubeadm = host.node.kubelet, host.kubelet_version, _version.parse(host.node.kubeadm.version)
    # With a target or a cluster to compare with, kubelet-too-new reports this.
    if not joins and not goal_of(host) and own and kubeadm and own.minor_version > kubeadm.minor_version:
        summary = f"kubelet {own} is newer than the control plane that kubeadm {kubeadm} would create"
        remedy = "Install both from one package source, and set lockstep_target_version."
        yield Diagnostic("blocker", summary, remedy, found=str(own), expected=kubeadm.short)
    if kubelet and facts.unit and not (kubelet.flag("kubeconfig") or kubelet.problem or kubelet.overridden_by):
        summary = "kubelet.service lacks kubeadm's drop-in, so the kubelet would not read what kubeadm writes"
        remedy = "Install 10-kubeadm.conf, which comes with the kubeadm package, and run `systemctl daemon-reload`."
        yield Diagnostic("blocker", summary, remedy, source=Source(facts.unit))
    if facts.proxied:
        summary = f"the kubelet has HTTPS_PROXY, and its NO_PROXY lacks the API server's address {facts.proxied.value}"
        remedy = "Add the address to NO_PROXY, unless the proxy leads there."
        yield Diagnostic("warning", summary, remedy, source=facts.proxied.source)
