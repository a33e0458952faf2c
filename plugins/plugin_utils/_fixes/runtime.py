# SPDX-License-Identifier: GPL-3.0-or-later
"""Repairs of the runtime, other than of its pause image."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._base.errors import CannotRepair
from .._data.runtimes import Release
from .._read.runtime import containerd
from .._read.runtime.daemon import Daemon, find_daemon
from .draft import Draft
from .editors import containerd as containerd_edits
from .editors.containerd_vendor import under_etc


@dataclass(frozen=True)
class EnableCri:
    def apply(self, draft: Draft) -> None:
        daemon = find_daemon(draft.evidence, "containerd")
        releases = containerd_releases(draft, daemon)
        edits = under_etc(draft.evidence, releases[0], containerd_edits.enable_cri(draft.files, daemon, releases))
        draft.edit(edits, f"switch containerd's CRI on in {', '.join(edits)}", restart="runtime")


@dataclass(frozen=True)
class RestartRuntime:
    """The runtime takes what is in its files."""

    def apply(self, draft: Draft) -> None:
        runtime = draft.before.node.runtime
        if runtime is None or runtime.pending is None or "runtime" in draft.takes_pending:
            return
        if runtime.pending_unit != runtime.unit:
            raise CannotRepair("a restart of Docker stops its containers: drain the node, and restart it by hand")
        draft.restarts.add("runtime")
        draft.takes_pending.add("runtime")
        draft.changes.append(f"have {runtime.title} take what is in its files")


def containerd_releases(draft: Draft, daemon: Daemon) -> list[Release]:
    """Those that an edit has to suit: the installed one, and that of lockstep_target_runtime_version."""
    coming = draft.node.next_runtime
    daemons = [daemon]
    if coming and (coming.usable or coming.disabled_by):
        daemons.append(replace(daemon, version=coming.version))
    return [cri.release for each in daemons for cri in containerd.readings(draft.files, each)]
