# SPDX-License-Identifier: GPL-3.0-or-later
"""Run one check as the judge does, and verify that it keeps to its declaration."""

from plugins.plugin_utils._fixes.diagnostic import Diagnostic


def run_check(check, subject):
    verdicts = check.run(subject)
    for diagnostic in (verdict for verdict in verdicts if isinstance(verdict, Diagnostic)):
        assert diagnostic.severity in check.severities, f"{check.id} does not declare {diagnostic.severity}"
        assert check.repair or not diagnostic.fix, f"{check.id} has a fix, but declares no repair"
    return verdicts
