# SPDX-License-Identifier: GPL-3.0-or-later
"""Get a package change ready while the node still has its pods, so that a lock or a download fails before the drain."""

import base64
from typing import TYPE_CHECKING

from .._common._reply import reply
from .._host import _journal
from .._packaging import _package_change
from .._packaging._package_offers import tool_of
from .._packaging._package_tools import when_idle
from . import _recovery

if TYPE_CHECKING:
    from .._common._protocol import ApplyRequest, PackageChange, Reply


def fetch(request: "ApplyRequest") -> "Reply":
    """Write only to our own cache, and in check mode write nothing."""
    change = request["packages"]
    return _recovery.locked(request, lambda: _fetch(request, change)) if change else reply("unchanged", "")


def _fetch(request: "ApplyRequest", change: "PackageChange") -> "Reply":
    if any(entry.state != _journal.STAGING for entry in _journal.unfinished(request["root"])):
        # The cache may hold the only way back from the transaction that was cut off.
        when_idle(tool_of(change["manager"]).LOCKS, lambda: None)
    elif request.get("check"):
        _package_change.examine(change)
    else:
        edits = {edit["path"]: base64.b64decode(edit["content"] or "") for edit in request["files"]}
        _package_change.discard()
        try:
            _package_change.download(change, _package_change.examine(change), edits)
        except Exception:
            _package_change.discard()
            raise
    return reply("unchanged", "")
