# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-args-invalid`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from .._base.version import Version
from .._data import components
from .._fixes.diagnostic import Diagnostic, Severity
from .._model.base import Flag, Setting
from .._model.fleet import Host
from .._policy import kubelet_values
from . import _removed
from ._kubespray import WithKubespray, rewrites_file
from ._needs import KUBELET_UNIT
from ._registry import Verdicts, check


@check(
    "kubelet-args-invalid",
    severities=("blocker", "info", "unknown"),
    needs=(KUBELET_UNIT,),
    kubespray=WithKubespray("kubelet_custom_flags, kubelet_config_extra_args and kubelet_swap_behavior", rewrites_file),
    later_steps=True,
)
def kubelet_args_invalid(host: Host) -> Verdicts:
    """The kubelet's unit, one of its environment files or its config file is invalid.

    The kubelet may be running on what it read earlier, but it does not survive its next restart, and every upgrade
    restarts it.

    This covers a masked unit, a second `ExecStart`, a missing binary or required file, a stray argument, a value of the
    wrong type at any depth, and a config file that is not a KubeletConfiguration. It also covers a value outside a
    fixed set, such as that of `swapBehavior`, `LimitedSwap` on a host with cgroup v1, and a label that a kubelet may
    not give itself with `--node-labels`. A line that systemd ignores is info, and so is a value that only the minor
    version after the target refuses.

    Fix: correct the line that the finding names. Reconcile cannot know what a broken file was meant to say.

    Quiet: the host has not joined, and the files that kubeadm will write are absent.
    """
    kubelet = host.node.kubelet
    if kubelet is None:
        return
    if problem := kubelet.problem:
        remedy = "Correct it, then run `systemctl daemon-reload`; `journalctl -u kubelet` shows the kubelet's errors."
        if not problem.certain:
            remedy = "Check the kubelet's command line and config by hand. If a file was denied, run with --become."
        severity: Severity = "blocker" if problem.certain else "unknown"
        yield Diagnostic(severity, problem.message, remedy, source=problem.source, blocks_restart_of="kubelet")
    for ignored in kubelet.ignored:
        if ignored != problem:
            remedy = "Correct or remove the line: what it was meant to set does not reach the kubelet."
            yield Diagnostic("info", ignored.message, remedy, source=ignored.source)
    yield from _choices(host, kubelet.choices or {}, host.kubelet_version)
    yield from _choices(host, kubelet_values.written_by_upgrade(host), None)
    yield from _labels(host, kubelet.flags, host.kubelet_version)
    kubeadm, kubespray = host.node.kubeadm, host.node.kubespray
    given = kubeadm.given.extra_args.get("kubelet", []) if kubeadm.given and not kubeadm.joined else []
    yield from _labels(host, [*given, *(kubespray.kubelet_flags if kubespray else ())], None)


def _choices(host: Host, choices: dict[str, Setting], today: Version | None) -> Iterator[Diagnostic]:
    for name, setting in choices.items():
        refusal = partial(kubelet_values.choice_refusal, name, setting.value)
        if found := _removed.first_incompatibility(host, today, refusal):
            remedy = f"Set it to one of {', '.join(components.kubelet_choices()[name]['values'])}."
            yield _refused(found, f"this value of {name}", remedy, setting)
    if (swap := choices.get("memorySwap.swapBehavior")) and host.node.machine:
        refusal = partial(kubelet_values.swap_refusal, swap.value, host.node.machine.cgroup_version)
        if found := _removed.first_incompatibility(host, today, refusal):
            remedy = "Set memorySwap.swapBehavior to NoSwap, or boot with systemd.unified_cgroup_hierarchy=1."
            yield _refused(found, f"{swap.value} on cgroup v1", remedy, swap)


def _labels(host: Host, flags: list[Flag], today: Version | None) -> Iterator[Diagnostic]:
    for name, setting in kubelet_values.labels(flags).items():
        refusal = partial(kubelet_values.label_refusal, name, setting.value)
        if found := _removed.first_incompatibility(host, today, refusal):
            remedy = "A kubelet may not give itself this label. Remove it, and set it with `kubectl label node`."
            if kubelet_values.is_malformed(name, setting.value):
                remedy = (
                    "Correct it: a name or value has up to 63 letters and digits, with `-`, `_` or `.` between them."
                )
            label = Setting(f"{name}={setting.value}", setting.source)
            yield _refused(found, f"the label {name} in --node-labels", remedy, label)


def _refused(found: _removed.Incompatibility, what: str, remedy: str, setting: Setting) -> Diagnostic:
    return Diagnostic(
        "info" if found.later else "blocker",
        f"kubelet {found.minor} does not start with {what}",
        remedy,
        found=setting.value,
        source=setting.source,
        blocks_restart_of="kubelet" if found.today else None,
    )
