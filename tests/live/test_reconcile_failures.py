# SPDX-License-Identifier: GPL-3.0-or-later
"""What the reconcile and rollback playbooks make of a transaction that fails or was killed."""

import pytest

from plugins.plugin_utils._fixes.pause_image import SetPauseImage
from tests.support.repairs import CONFIG, NEW, OLD, Repairs

pytestmark = pytest.mark.slow

WANTED = {"lockstep_pause_image": NEW}


@pytest.fixture
def nodes(cluster):
    with (
        Repairs(cluster, "cp1").left_as_found("containerd", CONFIG) as cp,
        Repairs(cluster).left_as_found("containerd", CONFIG) as worker,
    ):
        yield cp, worker


def outcomes(run):
    return {host: repair["outcome"] for repair in run.report["repairs"] for host in repair["hosts"]}


def test_after_a_failure_on_one_host_no_further_host_is_changed(cluster, nodes):
    cp, worker = nodes
    cp.before_start(f"! grep -q {NEW} {CONFIG}")
    before = cp.picture(), worker.picture(), worker.pid()
    run = cluster.playbook("reconcile", **WANTED)
    assert (run.status, outcomes(run)) == (2, {"cp1": "restored", "worker1": "not-attempted"}), run.output
    assert "Its files, packages and services were restored." in run.output
    assert (cp.picture(), worker.picture(), worker.pid()) == before
    assert (cp.running_image(), cluster.exists("worker1", "/var/lib/lockstep")) == (OLD, False)
    assert "runtime-restart-pending" not in [finding["check"] for finding in run.report["findings"]]


def test_a_killed_repair_is_never_ready_until_it_is_finished_and_rolls_back_with_the_rest(cluster, nodes):
    _, worker = nodes
    before = [node.picture() for node in nodes]
    assert worker.killed("systemctl restart", worker.plan(SetPauseImage(NEW)))
    assert cluster.playbook("audit", **WANTED).report["verdict"] == "blocked"

    run = cluster.playbook("reconcile", **WANTED)
    assert (run.status, outcomes(run)) == (0, {"cp1": "repaired", "worker1": "repaired"}), run.output
    assert [finding for finding in run.report["findings"] if finding["severity"] != "info"] == []
    assert [node.running_image() for node in nodes] == [NEW, NEW]

    run = cluster.playbook("rollback")
    assert run.status == 0, run.output
    assert ([node.picture() for node in nodes], [node.running_image() for node in nodes]) == (before, [OLD, OLD])


def test_a_cordon_that_a_killed_run_left_is_lifted(cluster):
    request = {"node": "worker1", "options": ["--pod-selector=app=none"]}
    assert Repairs(cluster, "cp1").killed("kubectl", request, "_drain.drain")
    try:
        run = cluster.playbook("reconcile", lockstep_drain=True)
        cordoned = cluster.kubectl("get", "node", "worker1", "-o", "jsonpath={.spec.unschedulable}")
    finally:
        cluster.call("cp1", "_drain.uncordon", request)
    assert (run.status, cordoned) == (0, ""), run.output
