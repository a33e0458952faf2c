# SPDX-License-Identifier: GPL-3.0-or-later
"""The recorded rows, and whether they keep our promise."""

import json
from pathlib import Path

from tests.faults.fault import REHEARSAL
from tests.faults.faults import FAULTS

RESULTS = Path(__file__).with_name("results.json")


def load():
    return json.loads(RESULTS.read_text())


def save(fault, halves):
    rows = load()
    rows[fault.name] = rows.get(fault.name, {}) | halves
    RESULTS.write_text(json.dumps({one.name: rows[one.name] for one in FAULTS if one.name in rows}, indent=2) + "\n")


def is_measured(row):
    return bool(row and row.get("said") and row.get("step"))


def problem(fault, row):
    """How a row breaks the promise, if it does."""
    if not is_measured(row):
        return "it has not been measured"
    audit, failure = row["said"]["audit"], row["step"]["failure"]
    if fault.check is None:
        return "the control's step failed" if failure else _false_alarm(row["said"])
    if not failure and not fault.blocked_anyway:
        return "the step works"
    if fault.cause not in (failure or ""):
        return "the step failed for another reason"
    if fault.check == REHEARSAL:
        if audit["verdict"] != "ready":
            return "the plain audit was not ready"
        words = row["said"]["rehearse"]["blockers"].values()
        return None if any(fault.cause in one for one in words) else "the rehearsal did not name it"
    if fault.warning:
        warned = audit["verdict"] == "ready" and fault.check in audit["warnings"]
        return None if warned else f"{fault.check} did not warn, or the audit was not ready"
    return None if fault.check in audit["blockers"] else f"{fault.check} did not block"


def _false_alarm(said):
    if any(one["verdict"] != "ready" for one in said.values()):
        return "the control was not ready"
    alarms = [fault.check for fault in FAULTS if fault.warning and fault.check in said["audit"]["warnings"]]
    return f"{alarms[0]} warned of the control" if alarms else None


def problems(rows):
    return [f"`{fault.name}`: {text}" for fault in FAULTS if (text := problem(fault, rows.get(fault.name)))]
