# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `control-plane-flag-removed`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from .._base import version
from .._data import components, etcd_flags
from .._data import kubeadm as releases
from .._fixes.diagnostic import Diagnostic
from .._model.base import Flag
from .._model.fleet import Host
from .._model.kubeadm import CONTROL_PLANE, KubeadmConfig
from .._policy import kubeadm_step
from .._policy.startup import flag_refusal
from . import _removed
from ._kubespray import WithKubespray, rewrites_file
from ._registry import Verdicts, check

_STORED = "Remove it from the component's extraArgs (`kubectl -n kube-system edit configmap kubeadm-config`)."


@check(
    "control-plane-flag-removed",
    severities=("blocker", "info", "unknown"),
    kubespray=WithKubespray(
        "the kube_kubeadm_*_extra_args variables", rewrites_file, holds="arguments", suffixes=("_args",)
    ),
    later_steps=True,
)
def control_plane_flag_removed(host: Host) -> Verdicts:
    """The `extraArgs` of a control-plane component or of etcd hold a flag that the target rejects.

    kubeadm copies `extraArgs` into the new manifest without checking them. The component then does not start, and the
    upgrade times out and rolls back.

    The flags are those of the stored configuration, of `lockstep_kubeadm_config` before `init`, and of kubespray's
    inventory. Where the stored configuration cannot be read, the manifests are used instead. A removed admission plugin
    counts too, even a disabled one, and so does a removed API version in `--runtime-config`. A flag that only the minor
    version after the target rejects is reported as info.

    etcd's flags are judged for the etcd that the target's kubeadm installs. etcd 3.6 refuses an `experimental-` flag
    together with its new form, and kubeadm itself writes two of the new forms.

    Fix: remove the flag from the stored configuration. Reconcile leaves that to you, because you may need another way
    to do what the flag did.

    Quiet: kubeadm wrote the flag itself, and leaves it out of the next manifest.
    """
    if host.node.role != "control_plane":
        return
    found = list(_flags(host))
    for component, flag, remedy in found:
        if incompatibility := _removed.first_incompatibility(host, None, partial(flag_refusal, component, flag)):
            shown = _removed.flag_text(component, flag, incompatibility)
            since = _removed.since(incompatibility.refusal)
            summary = f"{component} {incompatibility.minor} does not start with {shown} ({since})"
            yield Diagnostic(
                "info" if incompatibility.later else "blocker",
                summary,
                remedy,
                found=shown,
                subject=flag.name,
                source=flag.source,
            )
    yield from _of_etcd(host)
    if found and (unknown := _removed.beyond_data(host, "control-plane flags")):
        yield unknown


def _config(host: Host) -> KubeadmConfig | None:
    kubeadm = host.node.kubeadm
    config = host.cluster.config if kubeadm.joined else kubeadm.given or host.cluster.config
    return None if config is None or config.problem else config


def _remedy(host: Host) -> str:
    config = _config(host)
    return "Remove it from the component's extraArgs." if config and config is host.node.kubeadm.given else _STORED


def _of_etcd(host: Host) -> Iterator[Diagnostic]:
    config, pod, steps = _config(host), host.node.kubeadm.pod("etcd"), kubeadm_step.steps(host).values()
    coming = host.wanted.target or host.cluster.version
    release = releases.release(coming) if coming else None
    etcd = version.parse(config.etcd_tag.value if config and config.etcd_tag else release.etcd if release else None)
    if etcd is None or (config and config.external_etcd) or (steps and all("etcd" in step.leaves for step in steps)):
        return
    by_hand = [flag for flag in (pod.flags if pod else ()) if not etcd_flags.is_kubeadms_own(flag.name)]
    flags = config.extra_args.get("etcd", []) if config else by_hand
    values = {flag.name: flag.value or "" for flag in flags}
    for flag in flags:
        if reason := etcd_flags.refusal(flag.name, values, etcd):
            summary = f"etcd {etcd.short} does not start with --{flag.name} ({reason})"
            yield Diagnostic("blocker", summary, _remedy(host), f"--{flag.name}", source=flag.source, subject=flag.name)


def _flags(host: Host) -> Iterator[tuple[str, Flag, str]]:
    node, config = host.node, _config(host)
    for component in CONTROL_PLANE:
        for flag in node.kubespray.extra_args.get(component, ()) if node.kubespray else ():
            yield component, flag, "Remove it from the inventory."
        if config:
            yield from ((component, flag, _remedy(host)) for flag in config.extra_args.get(component, ()))
        elif pod := node.kubeadm.pod(component):
            yield from ((component, flag, _STORED) for flag in pod.flags if not components.is_kubeadms_own(flag.name))
