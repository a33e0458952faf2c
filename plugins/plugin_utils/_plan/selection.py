# SPDX-License-Identifier: GPL-3.0-or-later
"""Decide which findings a run may repair."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._base.version import known
from .._fixes.interrupted import LiftCordon
from .._fixes.packages import InstallVersion
from .._judge.judge import Finding
from .._model.codec import encode
from .._model.fleet import Host


def is_selected(seen: Finding, role: str | None = None) -> bool:
    """`role` is the role that is used alone, if one is."""
    repair = seen.check.repair
    if repair is None or seen.diagnostic.fix is None or seen.waiver or not seen.carries_fix:
        return False
    if repair.always:
        return True
    if role and seen.check.role != role:
        return False
    if seen.host.options.fix is not None:
        return seen.check.id in seen.host.options.fix
    return not repair.opt_in and (role is not None or _is_pressing(seen))


def extra_arguments(seen: Finding) -> str:
    """What a reconcile needs on its command line to repair this."""
    if seen.diagnostic.fix is None:
        return ""
    options = seen.host.options
    variables = {
        "fix": seen.check.id,
        "image_repository": options.image_repository,
        "pause_image": options.pause_image,
        "drain": "true" if drains(seen) else None,
        "alias_images": "true" if options.alias_images else None,
    }
    return " ".join(f"-e lockstep_{name}={value}" for name, value in variables.items() if value)


def repaired_together(seen: Finding, of_host: Iterable[Finding]) -> list[str]:
    """The finding's check, and the checks that block the same restart. None of them can be repaired alone."""
    service = seen.diagnostic.blocks_restart_of if seen.host.node.live else None
    blocking = (other for other in of_host if service and other.diagnostic.blocks_restart_of == service)
    needed = sorted(other.check.id for other in blocking if other.diagnostic.severity in ("blocker", "unknown"))
    return list(dict.fromkeys([seen.check.id, *needed]))


def variable(host: Host, name: str) -> Any:
    """The host's value of a lockstep_* variable, in a form that can be passed with -e."""
    return encode(getattr(host.options, name.removeprefix("lockstep_")))


def drains(seen: Finding) -> bool:
    fix, host = seen.diagnostic.fix, seen.host
    if isinstance(fix, InstallVersion) and host.node.live and host.node.kubeadm.joined:
        return (
            host.kubelet_version is None or host.kubelet_version.minor_version != known(str(fix.version)).minor_version
        )
    return isinstance(fix, LiftCordon)


def _is_pressing(seen: Finding) -> bool:
    return seen.diagnostic.severity != "info" and not seen.diagnostic.opt_in
