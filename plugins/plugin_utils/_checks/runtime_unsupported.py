# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `runtime-unsupported`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._base import version as _version
from .._base.version import Version
from .._data.kubeadm import newest_minor_version
from .._data.runtimes import Release, first_with
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Severity, Skip
from .._model.fleet import Host
from .._model.runtime import Runtime
from ._kubespray import WithKubespray, reinstalls
from ._needs import TARGET_RUNTIME
from ._registry import Verdicts, check
from ._runtime import kubelet_releases, not_known, runtimes, target_runtime

# The kubelet's need and the runtime's ability, as release-facts.json names them, and in words.
_NEEDS = (("needs_cri_v1", "cri_v1", "CRI v1"), ("needs_reported_driver", "reports_driver", "the RuntimeConfig call"))


@check(
    "runtime-unsupported",
    severities=("blocker", "warning", "unknown"),
    needs=(TARGET_RUNTIME,),
    kubespray=WithKubespray(
        "container_manager, and containerd_version or crio_version",
        reinstalls,
        pins=("containerd_version", "crio_version", "docker_version"),
    ),
    later_steps=True,
)
def runtime_unsupported(host: Host) -> Verdicts:
    """The kubelet of the target cannot use this runtime.

    Kubernetes 1.24 has no dockershim, 1.26 needs CRI v1, and the end of containerd 1.x is announced for 1.38. The
    upgraded kubelet exits when it starts, after kubeadm has reported success.

    Fix: replace or upgrade the runtime first, one drained node at a time.

    Quiet: the limit is two or more minor versions after the target; CRI-O has the minor version of the current kubelet
    or of the target.
    """
    runtime, kubelets = target_runtime(host), kubelet_releases(host)
    if not runtimes(host) and host.node.kubelet:
        yield from _no_runtime(host)
    if runtime is None or not kubelets:
        return
    newest = max(kubelet.version for kubelet in kubelets)
    later = Release("kubelet", Version(newest.major, newest.minor + 1))
    program, version = (
        ("cri-dockerd", runtime.shim_version) if runtime.name == "docker" else (runtime.name, runtime.version)
    )
    parsed = _version.parse(version)
    if parsed is None and not runtime.dockershim:
        yield not_known(host, program, version, "what the runtime can do")
        return
    release = Release(program, parsed) if parsed and not runtime.dockershim else None
    steps: list[tuple[Release, Severity]] = [(Release("kubelet", newest), "blocker"), (later, "warning")]
    for kubelet, severity in steps:
        if diagnostic := _refusal(runtime, release, kubelet, severity):
            today = host.kubelet_version if host.node.kubeadm.joined and runtime is host.node.runtime else None
            now = today is not None and _refusal(runtime, release, Release("kubelet", today), severity)
            yield replace(diagnostic, blocks_restart_of="kubelet") if now else diagnostic
            return
    if (
        release
        and program == "cri-o"
        and all(each.version.minor_version != release.version.minor_version for each in kubelets)
    ):
        yield Diagnostic(
            "warning",
            f"CRI-O {release.version.short} is made for Kubernetes {release.version.short}, not {newest.short}",
            f"Install CRI-O {newest.short} together with that kubelet.",
            found=version,
            expected=newest.short,
        )


def _refusal(runtime: Runtime, release: Release | None, kubelet: Release, severity: Severity) -> Diagnostic | None:
    if release is None:
        if not kubelet.has("lacks_dockershim"):
            return None
        gone = first_with("kubelet", "lacks_dockershim")
        summary = f"the kubelet uses Docker through dockershim, which Kubernetes {gone.short} removes"
        return Diagnostic(
            severity, summary, "Move the node to containerd, CRI-O or cri-dockerd first.", found="dockershim"
        )
    for need, ability, what in _NEEDS:
        if kubelet.has(need) and not release.has(ability):
            first, since = first_with(release.program, ability), first_with("kubelet", need)
            planned = since.minor_version > newest_minor_version()  # such dates have slipped before
            verb = "is announced to need" if planned else "needs"
            return Diagnostic(
                "unknown" if planned and severity == "blocker" else severity,
                f"{runtime.title} {release.version.short} lacks {what}, which the kubelet {verb} from {since.short}",
                f"Upgrade {runtime.title} to {first} or later first.",
                found=str(release.version),
                expected=f"{first} or later",
            )
    return None


def _no_runtime(host: Host) -> Iterator[Diagnostic | Skip]:
    kubelet = host.node.kubelet
    if not host.node.live:
        yield ON_A_TREE
    elif kubelet and kubelet.socket_exists:
        summary = "the kubelet's runtime is none of containerd, CRI-O and Docker, so its settings were not judged"
        yield Diagnostic("unknown", summary, "Check it by hand, and waive this check with lockstep_ignore.")
    elif not host.node.kubespray:
        yield Diagnostic(
            "blocker", "no container runtime is installed", "Install containerd, CRI-O, or Docker with cri-dockerd."
        )
