# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubeadm-arguments-invalid`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._base.version import MinorVersion, known
from .._data.load import load
from .._fixes.diagnostic import Diagnostic, Severity
from .._formats.flags import BOOLEANS
from .._model.base import Flag
from .._model.fleet import Host
from .._model.kubeadm import KubeadmStep
from .._policy import kubeadm_step
from .._read.kubeadm.kubeadm_step import parse_arguments
from ._registry import Verdicts, check

_VARIABLES = "lockstep_kubeadm_options or lockstep_kubeadm_apply_options"
_CORRECT = f"Correct {_VARIABLES}."


@check("kubeadm-arguments-invalid", severities=("blocker", "warning", "unknown"))
def kubeadm_arguments_invalid(host: Host) -> Verdicts:
    """`kubeadm upgrade` would refuse the arguments, the config file or the patches that it gets on this host.

    kubeadm finds that out only when the host's turn has come, which for a worker is after the control plane has been
    upgraded. Each host reads the config file and the patches from its own disk.

    Fix: correct `lockstep_kubeadm_options`, `lockstep_kubeadm_apply_options` or `lockstep_kubeadm_config`, or put the
    files on the host. When it is given `--config`, kubeadm takes most settings only from that file. It is a warning
    while no upgrade is due on the host.

    Quiet: kubespray manages the host; `lockstep_kubeadm_config` names a file for `init` or `join`; or a worker lacks an
    UpgradeConfiguration that has nothing for workers. Flags are not judged for a target before 1.32.
    """
    severity: Severity = "blocker" if kubeadm_step.is_due(host) else "warning"
    steps = kubeadm_step.steps(host)
    if host.node.kubeadm.steps is None and (host.options.kubeadm_options or host.options.kubeadm_apply_options):
        yield Diagnostic(
            "unknown", "the saved report does not say what kubeadm would be given", "Audit the host again."
        )
    if not steps:
        return
    diagnostics = [*_cut_short(host), *_config_missing(host, steps, severity)]
    for command, step in steps.items():
        for problem in step.problems:
            remedy = "Correct it on this host, or give the host a lockstep_kubeadm_options of its own."
            if step.config:
                remedy = "Correct it on this host: each host's kubeadm reads its own config file and patches."
            diagnostics.append(
                Diagnostic(severity if problem.certain else "unknown", problem.message, remedy, source=problem.source)
            )
        if "kube-apiserver" in step.leaves and "apply" in (host.node.kubeadm.steps or {}):
            summary = "kubeadm is told to skip the phase control-plane, so it would not upgrade this host"
            diagnostics.append(Diagnostic(severity, summary, "Remove control-plane from --skip-phases or skipPhases."))
        version = host.wanted.version
        if version and version.minor_version >= known(load("kubeadm-upgrade-flags")["first"]).minor_version:
            diagnostics += refusals(command, step, version.minor_version, severity)
    yield from dict.fromkeys(diagnostics)


def refusals(command: str, step: KubeadmStep, minor_version: MinorVersion, severity: Severity) -> Iterator[Diagnostic]:
    data, program = load("kubeadm-upgrade-flags"), f"`kubeadm upgrade {command}`"
    # A newer kubeadm than the data may have more flags and phases.
    if_absent: Severity = (
        severity if minor_version <= known(data["last"]).minor_version or severity == "warning" else "unknown"
    )
    flags = parse_arguments(step.arguments)
    for flag in flags:
        row = data["flags"].get(flag.name)
        if not flag.name:
            yield Diagnostic(severity, f"{program} is given an argument that belongs to no flag", _CORRECT)
        elif not row or not _has(row, minor_version):
            yield Diagnostic(
                if_absent, f"{program} of {minor_version[0]}.{minor_version[1]} has no flag --{flag.name}", _CORRECT
            )
        elif row.get("only", command) != command:
            remedy = "Move it from lockstep_kubeadm_options to lockstep_kubeadm_apply_options."
            yield Diagnostic(severity, f"{program} has no flag --{flag.name}", remedy)
        elif step.config and not row.get("mixes"):
            remedy = f"Remove it from {_VARIABLES}"
            remedy += f", and set {command}.{row['field']} in {step.config}." if "field" in row else "."
            yield Diagnostic(severity, f"{program} refuses --{flag.name} beside a config file", remedy)
        elif reason := _bad_value(flag, row):
            yield Diagnostic(severity, f"{program} {reason}", _CORRECT, found=f"--{flag.name}={flag.value}")
    ignored = {name.lower() for name in _items(flags, "ignore-preflight-errors")}
    if "all" in ignored and len(ignored) > 1:
        yield Diagnostic(
            severity, f"{program} refuses `all` beside other checks in --ignore-preflight-errors", _CORRECT
        )
    for phase in _items(flags, "skip-phases"):
        if phase not in data["phases"][command]:
            yield Diagnostic(if_absent, f"{program} has no phase {phase} to skip", _CORRECT)


def _has(row: dict[str, Any], minor_version: MinorVersion) -> bool:
    return known(row.get("from", "1.0")).minor_version <= minor_version and (
        "until" not in row or minor_version <= known(row["until"]).minor_version
    )


def _items(flags: list[Flag], name: str) -> list[str]:
    return [item for flag in flags if flag.name == name for item in (flag.value or "").split(",") if item]


def _bad_value(flag: Flag, row: dict[str, Any]) -> str | None:
    if row["type"] == "bool" and flag.value not in BOOLEANS:
        return f"takes only true or false for --{flag.name}"
    if flag.name == "v" and not (flag.value or "0").isdigit():
        return "takes only a number for --v"
    if (flag.name in ("dry-run", "help") and BOOLEANS[flag.value or ""]) or (
        flag.name == "yes" and not BOOLEANS[flag.value or ""]
    ):
        return f"would upgrade nothing with --{flag.name}={flag.value}"
    return None


def _cut_short(host: Host) -> Iterator[Diagnostic]:
    for name in ("kubeadm_options", "kubeadm_apply_options"):
        for flag in parse_arguments(getattr(host.options, name) or []):
            if flag.value is None:
                yield Diagnostic(
                    "blocker",
                    f"lockstep_{name} ends with --{flag.name}, which needs a value",
                    f"Ansible cuts `-e name=value` at a space. Write `-e lockstep_{name}=--{flag.name}=VALUE`, "
                    "or set the variable in the inventory.",
                )


def _config_missing(host: Host, steps: dict[str, KubeadmStep], severity: Severity) -> Iterator[Diagnostic]:
    """The file of an `init` or `join` may well be gone. The other hosts show whether it is one for the upgrade."""
    path = host.options.kubeadm_config
    if not path or host.node.kubeadm.given or all(step.config for step in steps.values()):
        return
    others = [each.node.kubeadm for each in host.cluster.hosts if each.options.kubeadm_config == path]
    theirs = [step for each in others if (step := (each.steps or {}).get("node")) and step.config == path]
    if host.node.role == "control_plane":
        missed = bool(theirs) or (kubeadm_step.is_due(host) and not any(each.given for each in others))
    else:
        missed = any(step.for_workers for step in theirs)
    if missed:
        remedy = "Copy the file to this host, or unset lockstep_kubeadm_config for it."
        yield Diagnostic(severity, f"{path}, which lockstep_kubeadm_config names for kubeadm, does not exist", remedy)
