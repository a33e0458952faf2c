"""One host under two names counts once, and two hosts under one Node name are a fault."""

import time
from dataclasses import replace

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._report import saved
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._report.write import to_json
from tests.support.clusters import ROTATED, certificate, member
from tests.support.trees import audit, control_plane, findings, fleet_of, tree

CHECK = "node-name-duplicate"


def machine(host, name, identity, **options):
    node, parsed = member(host, **options)
    return replace(node, name=name, live=True, identity=identity), parsed


def test_one_machine_is_judged_under_its_nodes_name(tmp_path):
    plane, worker = control_plane(tmp_path), tree(tmp_path)
    members = [machine(plane, "10.0.0.1", "a", serial=2), machine(plane, "cp-1", "a")]
    members += [machine(worker, name, "b") for name in ("alias", "worker-1.example.com")]
    fleet = build_fleet(members, time.time())
    assert [host.name for host in fleet.judged] == ["cp-1", "worker-1.example.com"]
    assert fleet.aliases == {"10.0.0.1": "cp-1", "alias": "worker-1.example.com"}
    report = build_report(judge(fleet))
    assert findings(report, CHECK) == []
    assert any("10.0.0.1" in note and "cp-1" in note for note in report["notes"])

    (tmp_path / "report.json").write_text(to_json(report))
    assert build_fleet(saved.load([str(tmp_path / "report.json")]).nodes.values(), 0).aliases == fleet.aliases


def test_no_target_is_lost_with_a_name(tmp_path):
    plane = control_plane(tmp_path)
    alias = machine(plane, "alias", "a", target_version="1.34.3")
    [host] = build_fleet([machine(plane, "cp-1", "a"), alias], 0).judged
    assert str(host.wanted.target) == "1.34.3"
    with pytest.raises(BadInput, match="alias"):
        build_fleet([machine(plane, "cp-1", "a", target_version="1.33.9"), alias], 0)


def test_a_clone_is_another_machine(tmp_path):
    worker = tree(tmp_path)
    report = build_report(judge(build_fleet([machine(worker, "clone", "a"), machine(worker, "worker-1", "b")], 0)))
    assert [(one["severity"], one["hosts"]) for one in findings(report, CHECK)] == [("blocker", ["clone", "worker-1"])]


def test_one_tree_counts_once_and_its_copy_again(tmp_path):
    worker = tree(tmp_path)
    trees = control_plane(tmp_path), worker, replace(worker, name="alias"), tree(tmp_path, "copy")
    assert [host.name for host in fleet_of(*trees).judged] == ["copy", "cp-1", "worker-1"]
    assert findings(audit(*trees), CHECK) == []


def test_two_certificates_for_one_node_are_a_fault_on_trees_too(tmp_path):
    other = tree(tmp_path, "other", {ROTATED: certificate("system:node:worker-1")})
    [finding] = findings(audit(control_plane(tmp_path), tree(tmp_path), other), CHECK)
    assert finding["hosts"] == ["other", "worker-1"]
