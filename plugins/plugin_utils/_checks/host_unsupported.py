# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `host-unsupported`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._base.version import Version
from .._data.runtimes import Release, first_with, kernel_rule
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Severity
from .._model.fleet import Host
from .._model.kubespray import Kubespray
from .._model.node import Machine
from ._kubespray import WithKubespray
from ._needs import KUBELET_SETTINGS
from ._registry import Verdicts, check
from ._runtime import kubelet_boolean, kubelet_releases


def _kubespray_accepts(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    if diagnostic.subject == "failSwapOn":
        return True  # kubespray turns it off, or allows it
    return kubespray.skips_system_check and (kubespray.allows_cgroup_v1 or diagnostic.subject != "failCgroupV1")


@check(
    "host-unsupported",
    severities=("blocker", "warning"),
    partly_needs=(KUBELET_SETTINGS,),
    kubespray=WithKubespray(
        "kubelet_fail_swap_on, kubelet_fail_cgroup_v1 and kubeadm_ignore_preflight_errors",
        _kubespray_accepts,
        rendered=False,
    ),
    later_steps=True,
)
def host_unsupported(host: Host) -> Verdicts:
    """The target's kubeadm or kubelet refuses this host: cgroup v1, an old kernel, or active swap.

    The kubelet looks at swap and the cgroup mode only when it starts, so a node runs well until the upgrade restarts
    it. kubeadm 1.32 and 1.33 stop on a kernel before 4.19; later ones only warn.

    Fix: turn swap off, boot with cgroup v2, or upgrade the kernel. Reconcile does none of these.

    Quiet: the kubelet's config has `failSwapOn: false` or `failCgroupV1: false`.
    """
    machine, kubelet, releases = host.node.machine, host.node.kubelet, kubelet_releases(host)
    if machine is None:
        yield ON_A_TREE
        return
    if kubelet is None and host.node.role == "etcd":
        return
    settings_known = not KUBELET_SETTINGS.is_missing(host)
    joined = host.node.kubeadm.joined
    if machine.swap and settings_known and kubelet_boolean(host, "failSwapOn", "fail-swap-on") is not False:
        yield from () if host.node.kubespray and not joined else [_swap(joined)]  # kubespray switches it off
    if releases:
        newest = max(release.version for release in releases)
        steps: dict[Severity, Version] = {"blocker": newest, "warning": Version(newest.major, newest.minor + 1)}
        yield from _cgroups(host, machine, steps) if settings_known else ()
        yield from _kernel(host, machine, steps)


def _swap(joined: bool) -> Diagnostic:
    return Diagnostic(
        "blocker",
        "swap is on, so the kubelet would not start",
        "Run `swapoff -a` and take swap out of /etc/fstab, or set `failSwapOn: false` in the kubelet's config and in "
        "the kubelet-config ConfigMap, from which an upgrade rewrites that config.",
        subject="failSwapOn",
        blocks_restart_of="kubelet" if joined else None,
    )


def _cgroups(host: Host, machine: Machine, steps: dict[Severity, Version]) -> Iterator[Diagnostic]:
    fails = kubelet_boolean(host, "failCgroupV1", "fail-cgroupv1")
    if machine.cgroup_version != 1 or fails is False:
        return
    today = host.kubelet_version
    now = bool(fails or (today and Release("kubelet", today).has("refuses_cgroup_v1")))
    when = (
        "failCgroupV1 makes the kubelet refuse"
        if fails
        else f"the kubelet refuses from {first_with('kubelet', 'refuses_cgroup_v1').short}"
    )
    for severity, version in steps.items():
        if fails or Release("kubelet", version).has("refuses_cgroup_v1"):
            yield Diagnostic(
                severity,
                f"the host uses cgroup v1, which {when}",
                "Boot with systemd.unified_cgroup_hierarchy=1. To stay on v1, set `failCgroupV1: false` in the "
                "kubelet-config ConfigMap and on the node, and have kubeadm ignore SystemVerification.",
                subject="failCgroupV1",
                found="cgroup v1",
                expected="cgroup v2",
                blocks_restart_of="kubelet" if now and host.node.kubeadm.joined else None,
            )
            return


def _kernel(host: Host, machine: Machine, steps: dict[Severity, Version]) -> Iterator[Diagnostic]:
    numbers = re.match(r"(\d{1,4})\.(\d{1,4})", machine.kernel)
    joined = host.node.kubeadm.joined
    for severity, version in steps.items():
        rule = kernel_rule(version.minor_version)
        step = "upgrade" if joined or severity == "warning" else "init"
        coming = severity == "warning" or not joined or host.wanted.target is not None
        if (
            numbers
            and coming
            and step in rule.refused_at
            and (int(numbers[1]), int(numbers[2])) < rule.oldest.minor_version
        ):
            yield Diagnostic(
                severity,
                f"kubeadm {version.short} refuses a kernel older than {rule.oldest.short}",
                "Upgrade the kernel. If its vendor has backported what Kubernetes needs, have kubeadm ignore "
                "SystemVerification, and waive this check.",
                found=f"{numbers[1]}.{numbers[2]}",
                expected=f"{rule.oldest.short} or later",
            )
            return
