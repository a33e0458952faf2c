# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-checkpoint-invalid`."""

from __future__ import annotations

from .._data import components
from .._fixes.diagnostic import Diagnostic, Severity
from .._model.base import Setting, Source
from .._model.fleet import Host
from .._policy.kubeadm_step import is_due
from .._policy.kubelet_steps import visible_kubelet
from .._policy.kubelet_values import written_by_upgrade
from ._kubespray import WithKubespray, rewrites_file
from ._needs import KUBELET_UNIT
from ._registry import Verdicts, check


@check(
    "kubelet-checkpoint-invalid",
    severities=("blocker", "warning", "unknown"),
    needs=(KUBELET_UNIT,),
    kubespray=WithKubespray("kubelet_cpu_manager_policy and kubelet_config_extra_args", rewrites_file),
)
def kubelet_checkpoint_invalid(host: Host) -> Verdicts:
    """A checkpoint of the kubelet's CPU or memory manager is damaged, or was written under another policy.

    The kubelet exits at its next start if it cannot restore a checkpoint, and every upgrade restarts it.

    The checkpoints are `cpu_manager_state` and `memory_manager_state` in the kubelet's `--root-dir`. Each is compared
    with the policy of the kubelet's flags and config, and with the one that an upgrade would write from the
    kubelet-config ConfigMap. The second is a warning while no upgrade is due.

    Fix: keep the old policy, or drain the node, stop the kubelet, delete the file and start the kubelet. Reconcile
    leaves that to you, because the file records which CPUs and memory the running pods hold.

    Quiet: there is no checkpoint. Its checksum and its CPUs are not compared.
    """
    kubelet = visible_kubelet(host)
    if kubelet is None:
        return
    for checkpoint in kubelet.checkpoints or ():
        name, file = checkpoint.setting, checkpoint.file
        cure = f"drain the node, stop the kubelet, delete {file} and start the kubelet."
        if problem := checkpoint.problem:
            severity: Severity = "blocker" if problem.certain else "unknown"
            remedy = f"To have it written again, {cure}" if problem.certain else "Run with --become."
            yield Diagnostic(severity, problem.message, remedy, source=problem.source, blocks_restart_of="kubelet")
        policies = components.kubelet_choices()[name]["values"]
        today = (kubelet.choices or {}).get(name, Setting(""))
        for setting in (today, written_by_upgrade(host).get(name, today)) if checkpoint.policy else ():
            policy = setting.value or policies[0]
            # kubelet-args-invalid reports a policy that does not exist.
            if policy != checkpoint.policy and policy in policies:
                verb = "the kubelet has" if setting is today else "an upgrade writes"
                yield Diagnostic(
                    "blocker" if setting is today or is_due(host) else "warning",
                    f"{verb} the {name} {policy}, and {file} was written under {checkpoint.policy}",
                    f"Set {name} to {checkpoint.policy}. Or, to change the policy, {cure}",
                    found=policy,
                    expected=checkpoint.policy,
                    source=setting.source or Source(file),
                    subject=name,
                    blocks_restart_of="kubelet" if setting is today else None,
                )
                break
