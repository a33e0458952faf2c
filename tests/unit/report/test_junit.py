# SPDX-License-Identifier: GPL-3.0-or-later
"""junit.xml, as junitparser reads it."""

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped

from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._report.junit import render
from tests.support.reports import CONTROLS, MARKUP, finding, node, repair, report, report_saying
from tests.support.schema import validate

CHECK = "pause-image-mismatch"
STRICT = {"w": node("w", options=Options(fail_on="warning"))}
SKIP = {"check": CHECK, "hosts": ["cp-1"], "reason": "lockstep_root is set"}
CASES = {
    "healthy": (report(), None, None),
    "blocker": (report(finding(["cp-1"]), finding(["cp-1"], "blocker")), Failure, Failure),
    "unknown": (report(finding(["cp-1"], "unknown")), Error, Error),
    "warning": (report(finding(["cp-1"])), None, None),
    "warning-that-fails-the-run": (report(finding(["w"]), nodes=STRICT, failed=True), Failure, Failure),
    "waived": (report(finding(["cp-1"], "blocker", waived=True)), None, Skipped),
    "skipped": (report(skipped=[SKIP]), None, Skipped),
    "no-kubernetes-host": (report(nodes={"b": node("b", None)}, verdict="unknown", failed=True), Error, Skipped),
}


def cases(document):
    (suite,) = JUnitXml.fromstring(render(validate(document)).encode())
    claimed = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert claimed == (suite.tests, suite.failures, suite.errors, suite.skipped)
    return {case.name: case for case in suite}


def result(case):
    return type(case.result[0]) if case.result else None


@pytest.mark.parametrize(("document", "verdict", "check"), CASES.values(), ids=CASES)
def test_results(document, verdict, check):
    found = cases(document)
    assert (result(found["verdict"]), result(found[CHECK])) == (verdict, check)


def test_cases_keep_their_names_from_run_to_run():
    assert list(cases(report())) == list(cases(report(finding(["cp-1"], "blocker"))))


def test_a_repair_that_was_undone_fails():
    assert result(cases(report(repairs=[repair(["cp-1"], "restored")]))["repairs"]) is Failure
    assert result(cases(report(repairs=[repair(["cp-1"], "refused")]))["repairs"]) is None


def test_markup_and_characters_that_xml_forbids_stay_text():
    (failure,) = cases(report_saying(f"{MARKUP}]]>{CONTROLS}"))[CHECK].result
    assert failure.message.startswith(MARKUP + r"]]>\x1b[2J\x00")
    assert f"found: {MARKUP}" in failure.text
