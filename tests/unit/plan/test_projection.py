"""The fleet as its repairs would leave it."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._fixes.interrupted import CloseTransaction
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.base import Problem
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._plan.fleet import plan_fleet
from plugins.plugin_utils._plan.planner import new_change_set, plan_fixes
from plugins.plugin_utils._plan.projection import project
from plugins.plugin_utils._read.round_trips import of_local_tree
from plugins.plugin_utils._report.document import build_report
from tests.support.trees import VERSIONS, control_plane, fleet_of, reconcile, tree

DROP_IN = "/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf"
OVERRIDE = {DROP_IN: "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --address=127.0.0.1\n"}
FLAGS_FILE = "/var/lib/kubelet/kubeadm-flags.env"
CASES = {
    "all-is-repaired": (OVERRIDE | {"/etc/containerd/config.toml": {"pause:3.10.1": "pause:3.9"}}, False),
    "uncovers-a-repairable-flag": (
        OVERRIDE | {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--container-runtime=x\n"},
        False,
    ),
    "uncovers-a-flags-file": (
        OVERRIDE | {FLAGS_FILE: {"KUBELET_KUBEADM": "NO_PROXY=10.0.0.0/8\nKUBELET_KUBEADM"}},
        True,
    ),
    "uncovers-a-renamed-host": (OVERRIDE | {"/etc/hostname": "renamed\n"}, True),
}


@pytest.mark.parametrize(("files", "blocked"), CASES.values(), ids=CASES)
def test_the_projection_is_what_the_next_audit_finds(tmp_path, files, blocked):
    hosts = control_plane(tmp_path), tree(tmp_path, files=files)
    fleet = fleet_of(*hosts, target_version="1.34.3")
    plan = plan_fleet(judge(fleet), lambda host: new_change_set(host, of_local_tree(host.options)))
    foreseen = build_report(project(fleet, plan.projections))
    assert plan.leave_a_blocker == blocked
    assert foreseen["findings"] == reconcile(*hosts, target_version="1.34.3")["findings"]


def test_a_module_does_not_go_on_with_a_repair_that_needs_a_drain(tmp_path):
    worker = tree(tmp_path)
    host = fleet_of(worker).judged[0]
    host = replace(host, node=replace(host.node, live=True, interrupted=Problem("a repair was cut off")))
    journal = {"journal": {"": {"number": 1, "state": "applying", "drained": True}}}
    evidence = Evidence(Files.of_tree(str(worker.root)), True, journal, VERSIONS)
    [(_, reason)] = plan_fixes(new_change_set(host, evidence), [CloseTransaction()]).refusals
    assert "lockstep_drain" in reason
