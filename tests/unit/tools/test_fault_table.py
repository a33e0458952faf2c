"""The fault table is complete and current, and its runner fails on each way of breaking the promise."""

import pytest

from plugins.plugin_utils._checks._registry import all_checks
from tests.faults import steps, table
from tests.faults.faults import FAULTS, NOT_STAGED

PLANTED = next(fault for fault in FAULTS if fault.check)
CONTROL = next(fault for fault in FAULTS if not fault.check)


def test_each_blocker_is_staged_or_has_a_reason():
    blockers = [check.id for check in all_checks().values() if "blocker" in check.severities]
    assert sorted([*{fault.check for fault in FAULTS if fault.check}, *NOT_STAGED]) == blockers


def test_the_page_shows_the_recorded_results():
    assert table.PAGE.read_text() == table.render(table.load())


@pytest.mark.parametrize(
    ("fault", "verdict", "blockers", "failure", "problem"),
    [
        (PLANTED, "blocked", [PLANTED.check], "it fails", None),
        (PLANTED, "blocked", [PLANTED.check], None, "the audit blocked a step that works"),
        (PLANTED, "ready", [], "it fails", "the audit was ready for a step that fails"),
        (PLANTED, "blocked", ["another"], "it fails", f"{PLANTED.check} did not block"),
        (PLANTED, "unknown", [], "it fails", f"{PLANTED.check} did not block"),
        (CONTROL, "ready", [], None, None),
        (CONTROL, "ready", [], "it fails", "the audit was ready for a step that fails"),
        (CONTROL, "unknown", [], None, "the healthy control was not ready"),
    ],
)
def test_what_fails_the_run(fault, verdict, blockers, failure, problem):
    assert table.problem(fault, {"verdict": verdict, "blockers": blockers, "failure": failure}) == problem


def test_a_row_that_was_not_measured_fails_the_run():
    assert len(table.problems({})) == len(FAULTS)


def test_kubeadms_own_error_is_picked_from_its_output():
    output = (
        "error: error execution phase preflight: [preflight] Some fatal errors occurred:\n"
        "\t[ERROR ImagePull]: failed to pull image\n"
        "To see the stack trace of this error execute with --v=5 or higher\n"
    )
    assert steps.error_line(output) == "[ERROR ImagePull]: failed to pull image"
