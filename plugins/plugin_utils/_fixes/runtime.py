# SPDX-License-Identifier: GPL-3.0-or-later
"""Repairs of the runtime, other than of its pause image."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._base.errors import CannotRepair
from .._data.runtimes import Release
from .._read.runtime import containerd
from .._read.runtime.daemon import Daemon, find_daemon
from .change_set import ChangeSet
from .editors import containerd as containerd_edits
from .editors.containerd_vendor import under_etc


@dataclass(frozen=True)
class EnableCri:
    def apply(self, change_set: ChangeSet) -> None:
        daemon = find_daemon(change_set.evidence, "containerd")
        releases = containerd_releases(change_set, daemon)
        edits = under_etc(
            change_set.evidence, releases[0], containerd_edits.enable_cri(change_set.files, daemon, releases)
        )
        change_set.edit(edits, f"switch containerd's CRI on in {', '.join(edits)}", restart="runtime")


@dataclass(frozen=True)
class RestartRuntime:
    """Restart the runtime, so that the configuration on disk takes effect."""

    def apply(self, change_set: ChangeSet) -> None:
        runtime = change_set.before.node.runtime
        if runtime is None or runtime.pending is None or "runtime" in change_set.takes_pending:
            return
        if runtime.pending_unit != runtime.unit:
            raise CannotRepair("a restart of Docker stops its containers: drain the node, and restart it by hand")
        change_set.restarts.add("runtime")
        change_set.takes_pending.add("runtime")
        change_set.changes.append(f"restart {runtime.title} to load its changed configuration")


def containerd_releases(change_set: ChangeSet, daemon: Daemon) -> list[Release]:
    """The releases that an edit must work with: the installed one, and lockstep_target_runtime_version."""
    coming = change_set.node.next_runtime
    daemons = [daemon]
    if coming and (coming.usable or coming.disabled_by):
        daemons.append(replace(daemon, version=coming.version))
    return [cri.release for each in daemons for cri in containerd.readings(change_set.files, each)]
