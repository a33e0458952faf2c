# SPDX-License-Identifier: GPL-3.0-or-later
"""The check repair-interrupted."""

from dataclasses import replace

import pytest

from plugins.module_utils._change._apply import apply
from plugins.plugin_utils._checks.repair_interrupted import repair_interrupted
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._model.kubeadm import Api, ApiNode
from plugins.plugin_utils._plan.wire import to_request
from plugins.plugin_utils._read.journal import read_interrupted
from tests.support.checks import run_check
from tests.support.edits import empty_change_set
from tests.support.kills import killed
from tests.support.trees import audit, control_plane, findings, plan, reconcile, tree

CONFIG = "/etc/containerd/config.toml"
PAUSE = "registry.k8s.io/pause:3.9"
MOMENTS = {"staging": r"os.link", "unwritten": r"os.rename \S+\.new", "written": r"os.rename \S+ \S+\.done"}


@pytest.mark.parametrize("when", MOMENTS.values(), ids=MOMENTS)
def test_a_killed_repair_blocks_until_a_reconcile_has_finished_it(tmp_path, when):
    hosts = control_plane(tmp_path), tree(tmp_path, pause_image=PAUSE)
    request = to_request(plan(*hosts, target_version="1.34.3")["worker-1"].change_set, "killed")
    assert killed(when, apply, request)
    report = audit(*hosts, target_version="1.34.3")
    assert [
        (found["severity"], found["hosts"], found["fixable"]) for found in findings(report, "repair-interrupted")
    ] == [("blocker", ["worker-1"], True)]
    assert findings(reconcile(*hosts, target_version="1.34.3")) == []
    assert PAUSE in hosts[1].text(CONFIG)


def _issues(**node):
    change_set = empty_change_set("/nowhere")
    change_set.host = replace(change_set.host, node=replace(change_set.node, **node))
    return change_set, list(run_check(repair_interrupted, change_set.host))


@pytest.mark.parametrize(
    "answer", [{"error": "Permission denied"}, {"number": 1, "state": "applying", "running": True}]
)
def test_a_journal_that_is_closed_to_us_or_in_use_is_unknown(answer):
    evidence = Evidence(Files({}), live=True, answers={"journal": {"": answer}})
    _, diagnostics = _issues(interrupted=read_interrupted(evidence))
    assert [(diagnostic.severity, diagnostic.fix) for diagnostic in diagnostics] == [("unknown", None)]


@pytest.mark.parametrize("ours", [True, False])
def test_only_a_cordon_of_ours_is_lifted(ours):
    api = Api("kubelet.conf", own_node=ApiNode("worker-1", ready=True, schedulable=False, left_cordoned=ours))
    change_set, diagnostics = _issues(kubeadm=replace(empty_change_set("/nowhere").node.kubeadm, api=api))
    for diagnostic in diagnostics:
        diagnostic.fix.apply(change_set)
    assert ([diagnostic.severity for diagnostic in diagnostics], change_set.needs_drain, change_set.empty) == (
        ["warning"] * ours,
        ours,
        not ours,
    )
