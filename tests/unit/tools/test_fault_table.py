"""The fault table is complete and current, and its runner fails on each way of breaking the promise."""

import pytest

from plugins.plugin_utils._checks._registry import all_checks
from tests.faults import page, steps, table
from tests.faults.fault import REHEARSAL, Fault
from tests.faults.faults import FAULTS, NOT_STAGED
from tests.faults.scenes import APPLY

PLANTED = Fault("planted", "own", APPLY, "", cause="bad")
WARNED = next(fault for fault in FAULTS if fault.warning)
UNCHECKED = Fault("unchecked", REHEARSAL, APPLY, "", cause="bad")
CONTROL = Fault("control", None, APPLY, "")


def said(verdict, *blockers, warnings=(), words="bad"):
    return {"verdict": verdict, "blockers": dict.fromkeys(blockers, words), "warnings": dict.fromkeys(warnings, words)}


READY = said("ready")
WARNS = said("ready", warnings=[WARNED.check])


def test_each_blocker_is_staged_or_has_a_reason():
    blockers = [check.id for check in all_checks().values() if "blocker" in check.severities]
    assert sorted([*{fault.check for fault in FAULTS if fault.check and not fault.warning}, *NOT_STAGED]) == blockers


def test_the_page_shows_the_recorded_results():
    assert page.PAGE.read_text() == page.render(table.load())


def test_the_recorded_results_keep_the_promise():
    assert table.problems(table.load()) == []


@pytest.mark.parametrize(
    ("fault", "audit", "rehearsal", "failure", "problem"),
    [
        (PLANTED, said("blocked", "own"), None, "bad", None),
        (PLANTED, said("blocked", "own"), None, None, "the step works"),
        (PLANTED, said("blocked", "own"), None, "a timeout", "the step failed for another reason"),
        (PLANTED, READY, None, "bad", "own did not block"),
        (PLANTED, said("blocked", "another"), None, "bad", "own did not block"),
        (PLANTED, said("unknown"), None, "bad", "own did not block"),
        (WARNED, WARNS, None, WARNED.cause, None),
        (WARNED, READY, None, WARNED.cause, f"{WARNED.check} did not warn, or the audit was not ready"),
        (UNCHECKED, READY, said("blocked", REHEARSAL), "bad", None),
        (UNCHECKED, READY, READY, "bad", "the rehearsal did not name it"),
        (UNCHECKED, READY, said("blocked", REHEARSAL, words="a timeout"), "bad", "the rehearsal did not name it"),
        (UNCHECKED, said("blocked", "own"), said("blocked", "own"), "bad", "the plain audit was not ready"),
        (CONTROL, READY, READY, None, None),
        (CONTROL, READY, None, "bad", "the control's step failed"),
        (CONTROL, said("unknown"), None, None, "the control was not ready"),
        (CONTROL, READY, said("blocked", REHEARSAL), None, "the control was not ready"),
        (CONTROL, WARNS, None, None, f"{WARNED.check} warned of the control"),
    ],
)
def test_what_fails_the_run(fault, audit, rehearsal, failure, problem):
    row = {"said": {"audit": audit} | ({"rehearse": rehearsal} if rehearsal else {}), "step": {"failure": failure}}
    assert table.problem(fault, row) == problem


@pytest.mark.parametrize("row", [None, {"said": {"audit": READY}, "step": None}, {"step": {"failure": None}}])
def test_a_row_that_lacks_a_half_fails_the_run(row):
    assert table.problem(CONTROL, row) == "it has not been measured"


def test_kubeadms_own_error_is_picked_from_its_output():
    output = (
        "error: error execution phase preflight: [preflight] Some fatal errors occurred:\n"
        "\t[ERROR ImagePull]: failed to pull image\n"
        "To see the stack trace of this error execute with --v=5 or higher\n"
    )
    assert steps.error_line(output) == "[ERROR ImagePull]: failed to pull image"
