"""What a rehearsal does to the findings, the verdict and the report."""

import time
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.rehearsal import FileChange, Rehearsal, Trial
from plugins.plugin_utils._plan.fleet import plan_fleet
from plugins.plugin_utils._plan.planner import new_change_set
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._report import html, junit, terminal
from plugins.plugin_utils._report.document import build_report
from tests.support.schema import validate
from tests.support.trees import control_plane, findings

TARGET = "1.34.3"
DEFAULTS = "/etc/default/kubelet"
REMOVED = {DEFAULTS: "KUBELET_EXTRA_ARGS=--register-schedulable=true\n"}
PASSED = Trial("kubelet", "passed")
UNKNOWN_FLAG = Trial("kubelet", "refused", "unknown flag: --register-schedulable", source=Source(DEFAULTS, 1))
CIPHER = Trial("kubelet", "refused", "Cipher suite TLS_X not supported", source=Source(DEFAULTS, 1))
NOT_TRIED = Trial("kubelet", "not-tried", "systemd cannot start the enclosure")


def judged(host, *trials, options=None, **fields):
    rehearsal = replace(Rehearsal(TARGET, True, list(trials)), **fields)
    parsed = host.parsed_options(target_version=TARGET, **options or {})
    return judge(build_fleet([(replace(host.node(), rehearsal=rehearsal), parsed)], time.time()))


def report_of(*args, **keywords):
    report = build_report(judged(*args, **keywords))
    validate(report)
    return report


def blockers(report):
    return {f["check"]: f["confirmed"] for f in findings(report) if f["severity"] == "blocker"}


def test_a_refusal_blocks_in_the_programs_words(tmp_path):
    report = report_of(control_plane(tmp_path), CIPHER)
    [finding] = findings(report, "rehearsal-refused")
    assert (report["verdict"], finding["source"]) == ("blocked", {"file": DEFAULTS, "line": 1})
    assert CIPHER.message in finding["summary"]


def test_the_same_cause_gives_one_confirmed_finding(tmp_path):
    report = report_of(control_plane(tmp_path, files=REMOVED), UNKNOWN_FLAG)
    assert blockers(report) == {"kubelet-flag-removed": f"kubelet: {UNKNOWN_FLAG.message}"}


def test_a_patch_that_kubeadm_cannot_apply_confirms_the_check_that_read_it(tmp_path):
    host = control_plane(
        tmp_path, files={"/p/etcd.json": '{"spec": {"containers": [{}]}}'}, kubeadm_options="--patches=/p"
    )
    words = 'failed to patch static Pod manifest file for "etcd": map: map[] does not contain declared merge key: name'
    assert blockers(report_of(host, Trial("kubeadm", "refused", words))) == {
        "kubeadm-arguments-invalid": f"kubeadm: {words}"
    }


@pytest.mark.parametrize("source", [None, Source(DEFAULTS, 2)])
def test_a_message_that_names_only_the_value_confirms_too(tmp_path, source):
    host = control_plane(tmp_path, files={DEFAULTS: "KUBELET_EXTRA_ARGS=--authorization-mode=RBAC\n"})
    trial = Trial("kubelet", "refused", "unknown authorization mode RBAC", source=source)
    assert blockers(report_of(host, trial)) == {"kubelet-args-invalid": f"kubelet: {trial.message}"}


def test_another_fault_on_the_same_line_neither_confirms_nor_withdraws(tmp_path):
    report = report_of(control_plane(tmp_path, files=REMOVED), CIPHER)
    assert blockers(report) == {"kubelet-flag-removed": None, "rehearsal-refused": None}


def test_the_waiver_of_a_table_does_not_cover_the_program(tmp_path):
    report = report_of(control_plane(tmp_path, files=REMOVED), UNKNOWN_FLAG, options={"ignore": "kubelet-flag-removed"})
    assert blockers(report) == {"rehearsal-refused": None}


@pytest.mark.parametrize(
    ("trial", "fields", "left"),
    [
        (PASSED, {}, []),
        (NOT_TRIED, {}, ["kubelet-flag-removed"]),
        (PASSED, {"target": "1.34.1"}, ["kubelet-flag-removed"]),
        (PASSED, {"outdated": True}, ["kubelet-flag-removed"]),
    ],
)
def test_only_a_pass_for_this_target_and_these_files_overrules_the_table(tmp_path, trial, fields, left):
    assert list(blockers(report_of(control_plane(tmp_path, files=REMOVED), trial, **fields))) == left


def test_a_pass_withdraws_no_other_finding(tmp_path):
    host = control_plane(tmp_path, files={DEFAULTS: "KUBELET_EXTRA_ARGS=--node-labels=node-role.kubernetes.io/a=\n"})
    assert list(blockers(report_of(host, PASSED))) == ["kubelet-args-invalid"]


@pytest.mark.parametrize(("asked", "verdict"), [(True, "unknown"), (False, "ready")])
def test_a_trial_that_was_not_made_is_unknown_if_asked_for_and_else_skipped(tmp_path, asked, verdict):
    report = report_of(control_plane(tmp_path), NOT_TRIED, asked=asked)
    skipped = [skip for skip in report["skipped"] if NOT_TRIED.message in skip["reason"]]
    assert (report["verdict"], len(skipped)) == (verdict, not asked)


def test_a_waived_refusal_does_not_hide_the_trials_that_it_prevented(tmp_path):
    trials = (Trial("kubeadm", "refused", "no"), NOT_TRIED)
    assert report_of(control_plane(tmp_path), *trials, options={"ignore": "rehearsal-refused"})["verdict"] == "unknown"


def test_a_rehearsal_of_another_target_is_no_answer_to_one_that_is_asked_for(tmp_path):
    assert (
        report_of(control_plane(tmp_path), PASSED, target="1.34.1", options={"rehearse": True})["verdict"] == "unknown"
    )


@pytest.mark.parametrize(
    ("files", "trial", "held_back"),
    [
        (REMOVED, UNKNOWN_FLAG, False),
        (REMOVED, Trial("kubelet", "refused", "words that name no setting"), False),
        (REMOVED, CIPHER, False),
        (REMOVED, replace(CIPHER, source=Source("/etc/kubernetes/patches/kubeletconfiguration.yaml", 1)), True),
        ({}, Trial("kubelet", "refused", "words that name no setting"), True),
    ],
)
def test_repairs_are_held_back_only_by_a_refusal_that_they_cannot_cure(tmp_path, files, trial, held_back):
    host = control_plane(tmp_path, files=files)
    plan = plan_fleet(judged(host, trial), lambda each: new_change_set(each, host.evidence()))
    assert plan.leave_a_blocker == held_back


def test_every_format_says_what_was_tried_and_what_will_change(tmp_path):
    trials = (Trial("kubeadm", "passed", untried=["its <Job>"]), NOT_TRIED)
    report = report_of(
        control_plane(tmp_path), *trials, changes=[FileChange("/var/lib/kubelet/config.yaml", ["+maxPods: 9"])]
    )
    case = ElementTree.fromstring(junit.render(report)).find(".//testcase[@name='rehearsal']/skipped")
    for text in (" ".join(terminal.render(report).split()), case.text):
        assert all(part in text for part in ("passed: kubeadm", "not tried: kubelet", "its <Job>", "+maxPods: 9"))
    assert all(part in html.render(report) for part in ("its &lt;Job&gt;", "+maxPods: 9", NOT_TRIED.message))
