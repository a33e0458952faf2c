# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubespray-assertion`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Host
from ._assertions import failures
from ._kubespray import NO_CHECKOUT
from ._registry import Verdicts, check


@check("kubespray-assertion", severities=("blocker", "info"), scope="any-host")
def kubespray_assertion(host: Host) -> Verdicts:
    """One of kubespray's own assertions would stop the run.

    kubespray validates the inventory's groups, the command line and the hosts as it goes, and some of its assertions
    come only after it has begun to change hosts.

    Fix: do as kubespray's message says. The finding names the task and its file in the checkout. An assertion that
    fails because of a variable of the inventory is reported by `kubespray-variable`, at that variable.

    Quiet: for an assertion that needs a fact or a result which only the run has. Those are listed as info.
    """
    kubespray = host.node.kubespray
    if kubespray is None:
        return
    if kubespray.release is None:
        yield NO_CHECKOUT
    yield from (diagnostic for name, diagnostic in failures(kubespray, host.node.role) if name is None)
    lines: dict[str, list[str]] = {}
    for assertion in kubespray.assertions or ():
        if assertion.message is None:
            lines.setdefault(assertion.source.file, []).append(str(assertion.source.line))
    if lines:
        places = "; ".join(f"{file}:{','.join(numbers)}" for file, numbers in lines.items())
        yield Diagnostic(
            "info",
            "Some of kubespray's assertions were not checked, because they need what only its run has",
            f"kubespray will check them itself: {places}.",
        )
