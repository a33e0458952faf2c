# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge a host as kubespray will leave it, and trace each fault there to the inventory variable behind it."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace

from .._checks._kubespray import WithKubespray
from .._fixes.diagnostic import Diagnostic, InventoryEdit
from .._model.fleet import Host
from .._model.kubespray import Future, Kubespray


def future_host(host: Host, future: Future) -> Host:
    node = replace(host.node, kubelet=future.kubelet, runtime=future.runtime, next_runtime=None)
    node = replace(node, live=False, sockets=None, helpers=None)  # kubespray replaces what runs, and what that calls
    cluster = replace(host.cluster, config=future.kubeadm) if future.kubeadm else host.cluster
    return replace(host, node=node, cluster=cluster)


def is_same_fault(one: Diagnostic, other: Diagnostic) -> bool:
    if one.subject or other.subject:
        return one.subject == other.subject
    return one.found == other.found if one.found else one.summary == other.summary


def traced(kubespray: Kubespray, future: Future, declared: WithKubespray, found: Diagnostic) -> Diagnostic | None:
    """A fault of the future host, as the user is to see it. None if kubespray does not bring it."""
    source = found.source
    is_rendered = source is not None and source.file in future.files
    names = future.lines.get(str(source), []) if is_rendered else []
    if not is_rendered and found.severity != "unknown":
        names = [name for name in declared.pins if name in future.origins]
    found = replace(found, fix=None, blocks_restart_of=None, restart_may_cure=False)
    written = f"kubespray writes this into {posixpath.basename(source.file)}" if source and is_rendered else ""
    if not names:
        if not kubespray.release:
            return None
        if not is_rendered:  # such as a drop-in that only the coming runtime loads, or refuses
            return found if source and future.runtime and source.file in future.runtime.files else None
        remedy = f"{written}. Change it in the inventory, with {declared.variables}. On a node: {found.remedy}"
        return replace(found, remedy=remedy)
    words = [found.subject or "", *re.findall(r"\w[\w-]*", f"{found.found or ''} {found.summary}")]
    name, entry, place = future.trace(names, words)
    if entry and entry == found.subject and declared.holds == "arguments":
        remedy, edit = f"Remove {entry} from {name} in the inventory.", InventoryEdit(place, entry, None)
        return replace(found, source=place, remedy=remedy, inventory_edit=edit)
    cause = f"{written} from {name}" if written else f"kubespray installs the version that {name} names"
    return replace(found, source=place, remedy=f"{cause}, so change that in the inventory. On a node: {found.remedy}")
