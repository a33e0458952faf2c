# SPDX-License-Identifier: GPL-3.0-or-later
"""Choose the one run that a rollback undoes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...module_utils._common._protocol import LastRun


_TIMED = re.compile(r"(\d{1,20})-[0-9a-f]{32}", re.ASCII)


def choose_run(replies: Mapping[str, LastRun]) -> list[str]:
    """The fleet's last run that left a change, then the cut-off runs that it finished. Empty if there is none.

    `replies` has what `_rollback.last_run` said on each host.
    """
    lasts = [reply for reply in replies.values() if reply["runs"]]
    if not lasts:
        return []
    # The order within one journal holds whatever the clocks said.
    followed = {run for reply in lasts for run in (*reply["runs"][1:], *reply["earlier"])}
    last = max(lasts, key=lambda reply: (reply["runs"][0] not in followed, _time(reply)))
    chosen = [last["runs"][0]]
    for run in chosen:
        chosen += sorted({one for reply in lasts if reply["runs"][0] == run for one in reply["runs"]} - set(chosen))
    return chosen


def _time(reply: LastRun) -> tuple[int, str, str]:
    """An id begins with the controller's time. Those of 0.1.1 do not: they are older, and have only the node's."""
    timed = _TIMED.fullmatch(reply["runs"][0])
    return int(timed[1]) if timed else 0, reply["started"], reply["runs"][0]
