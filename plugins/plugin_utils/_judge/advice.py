# SPDX-License-Identifier: GPL-3.0-or-later
"""Restate a diagnostic for a kubespray host. kubespray rewrites the nodes, so a lasting fix is in the inventory."""

from __future__ import annotations

from dataclasses import replace

from .._base import imageref
from .._checks._kubespray import WithKubespray, is_rewritten, is_stored
from .._checks._registry import Check
from .._fixes.diagnostic import Diagnostic, InventoryEdit
from .._model.base import Flag, Gate, Source
from .._model.fleet import Host
from .._model.kubespray import Kubespray, Variable
from .._policy.images.repositories import SUCCESSOR, reads_stored_config, retired


def advise(host: Host, check: Check, diagnostic: Diagnostic) -> Diagnostic:
    kubespray, declared = host.node.kubespray, check.kubespray
    if kubespray is None or declared is None:
        return diagnostic
    if diagnostic.source and _in_inventory(kubespray, diagnostic.source):
        return _about_inventory(host, kubespray, declared, diagnostic, diagnostic.source)
    if _is_about_to_run(host, kubespray) and _corrects(host, kubespray, declared, diagnostic):
        remedy = f"kubespray's run puts this right, using {declared.variables}."
        if declared.discards:
            remedy = f"kubespray's run writes this file again. {diagnostic.remedy}"
        return replace(diagnostic, severity="info", fix=None, remedy=remedy)
    if declared.is_default and declared.is_default(host, kubespray, diagnostic):
        remedy = f"This is kubespray's own default. It comes from {declared.variables}."
        return replace(diagnostic, severity="info", fix=None, remedy=remedy)
    remedy = f"{diagnostic.remedy} With kubespray, the lasting place for this is the inventory: {declared.variables}."
    stored_blocker = diagnostic.severity == "blocker" and is_stored(diagnostic.source)
    if stored_blocker and reads_stored_config(host) and declared.holds != "repository":
        remedy += (
            " kubeadm upgrades from the configuration stored in the cluster, not from the inventory, so correct that "
            "first (`kubectl -n kube-system edit configmap kubeadm-config`)."
        )
    return replace(diagnostic, remedy=remedy)


def _corrects(host: Host, kubespray: Kubespray, declared: WithKubespray, diagnostic: Diagnostic) -> bool:
    """Without a checkout, kubespray may well write a fault again from a variable that our outline lacks."""
    is_known = kubespray.release or declared.outlined or declared.holds
    if not is_known and is_rewritten(kubespray, diagnostic.source):
        return False
    return declared.corrects is not None and declared.corrects(host, kubespray, diagnostic)


def _arguments(kubespray: Kubespray) -> list[Flag | Gate]:
    extra = [flag for flags in kubespray.extra_args.values() for flag in flags]
    return [*kubespray.gates, *kubespray.kubelet_flags, *extra]


def _in_inventory(kubespray: Kubespray, source: Source) -> bool:
    return any(each.source == source for each in [*kubespray.variables.values(), *_arguments(kubespray)])


def _about_inventory(
    host: Host, kubespray: Kubespray, declared: WithKubespray, diagnostic: Diagnostic, source: Source
) -> Diagnostic:
    diagnostic = replace(diagnostic, fix=None, blocks_restart_of=None)
    name = _variable_at(kubespray, declared, source)
    if declared.holds == "arguments":
        entry = diagnostic.subject
        edit = InventoryEdit(source, entry, None) if entry else None
        return replace(diagnostic, remedy=f"Remove {entry or 'it'} from {name} in the inventory.", inventory_edit=edit)
    if declared.holds == "repository" and name in kubespray.variables:
        return _about_repository(host, name, kubespray.variables[name], diagnostic)
    return replace(diagnostic, remedy=f"{diagnostic.remedy} The inventory sets this with {name}.")


def _about_repository(host: Host, name: str, variable: Variable, diagnostic: Diagnostic) -> Diagnostic:
    """If kubespray's default is the wanted repository, it is best to delete the override."""
    default = variable.default or ""
    wanted = host.options.image_repository or (SUCCESSOR if retired(default) else None)
    if wanted and name in ("kube_image_repo", "kubeadm_image_repo") and not imageref.same_repository(wanted, default):
        remedy = f"Set {name} to {wanted} in the inventory."
    else:
        wanted = None
        remedy = f"Delete {name} from the inventory, so that kubespray's default applies, or name your own mirror."
    return replace(diagnostic, remedy=remedy, inventory_edit=InventoryEdit(variable.source, name, wanted))


def _variable_at(kubespray: Kubespray, declared: WithKubespray, source: Source) -> str:
    """The variable that begins on this line, or the nearest one above it. An INI line may set several."""
    above = {
        name: each.source.line or 0
        for name, each in kubespray.variables.items()
        if each.source.file == source.file
        and (each.source.line or 0) <= (source.line or 0)
        and name.endswith(declared.suffixes)
    }
    return max(above, key=above.__getitem__, default=declared.variables)


def _is_about_to_run(host: Host, kubespray: Kubespray) -> bool:
    target = host.wanted.target
    return bool(kubespray.gating or kubespray.release or (target and target != host.cluster.version))
