"""Every Node counts for version skew, and every machine counts once."""

import json
import time
from dataclasses import replace
from pathlib import Path

import pytest

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._variables.options import parse_options
from tests.support.trees import findings

FORGOTTEN = {
    "apiVersion": "v1",
    "kind": "Node",
    "metadata": {"name": "forgotten"},
    "spec": {"unschedulable": True},
    "status": {"nodeInfo": {"kubeletVersion": "v1.30.5"}},
}


def blockers(nodes, target, left_out=()):
    options = parse_options({"target_version": target, "probe_images": False, "probe_packages": False})
    seen = judge(build_fleet([(node, options) for node in nodes], time.time(), left_out)).findings
    return {(one.check.id, *one.diagnostic.nodes) for one in seen if one.diagnostic.severity in ("blocker", "unknown")}


def test_a_node_outside_the_inventory_blocks_the_control_plane_and_not_a_batch_of_workers(cluster):
    cluster.kubectl("create", "-f", "-", stdin=json.dumps(FORGOTTEN))
    try:
        plane, worker = (cluster.survey(name)[0] for name in ("cp1", "worker1"))
    finally:
        cluster.kubectl("delete", "node", "forgotten")
    assert ("kubelet-too-old", "forgotten") in blockers([plane, worker], "1.34.3")
    assert blockers([worker], "1.33.4", ["cp1"]) == set()
    assert ("upgrade-path",) in blockers([worker], "1.35.0", ["cp1"])


def test_a_machine_is_known_again_and_told_from_its_neighbour(cluster):
    plane, worker, again = (cluster.survey(name)[0] for name in ("cp1", "worker1", "worker1"))
    members = [(node, parse_options({})) for node in (plane, worker, replace(again, name="alias"))]
    assert build_fleet(members, time.time()).aliases == {"alias": "worker1"}


@pytest.mark.slow
def test_the_upgrade_plans_once_for_a_host_with_two_names(cluster, tmp_path):
    lines = [line for line in Path(cluster.inventory).read_text().splitlines() if "ansible_host=" in line]
    further = tmp_path / "further.ini"
    further.write_text("".join(f"again-{line}\n" for line in lines))
    run = cluster.playbook("kubeadm_upgrade", "-i", further, "--check", lockstep_target_version="1.34.3")
    assert run.status == 0, run.output
    assert [one["hosts"] for one in run.report["clusters"]] == [["cp1", "worker1"]]
    assert findings(run.report, "node-name-duplicate") == []
    assert {host for repair in run.report["repairs"] for host in repair["hosts"]} == {"cp1", "worker1"}
