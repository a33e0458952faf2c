"""No step of ours costs etcd its quorum or fills its disk, on real clusters."""

import contextlib
import json
import time

import pytest

from plugins.module_utils._common._process import NodeError
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._variables.options import parse_options
from tests.support.live import wait_for

# The lab's nodes have the host's kernel and its two cores.
UPGRADE = {
    "lockstep_target_version": "1.34.3",
    "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU",
}
MANIFEST = "/etc/kubernetes/manifests/etcd.yaml"
GUARD = "_etcd.require_other_members_healthy"
REFUSAL = "every other etcd member must be healthy"
PLANES = ("cp1", "cp2", "cp3")
TMP = "/etc/kubernetes/tmp"


def found(lab, check, *nodes):
    options = {"target_version": "1.34.3"}
    members = [(lab.survey(node, **options)[0], parse_options(options, node)) for node in nodes]
    seen = judge(build_fleet(members, time.time())).findings
    return [(one.host.name, one.diagnostic) for one in seen if one.check.id == check]


def states(lab):
    return {member["name"]: member["state"] for member in lab.call("cp1", "_etcd.collect")["members"] or []}


def etcd_processes(lab):
    return [lab.run(node, "pidof etcd etcd-3.5") for node in ("cp1", "cp2")]


def words(run):
    return " ".join(run.output.split())


def blockers(run):
    return [one for one in run.report["findings"] if one["severity"] == "blocker"]


@pytest.fixture(scope="module")
def three(new_module_lab):
    return new_module_lab(init=True, control_planes=3, workers=0)


@contextlib.contextmanager
def third_member_back_afterwards(lab):
    lab.run("cp3", "cp", MANIFEST, "/root/etcd.yaml")
    try:
        yield
    finally:
        lab.run("cp3", "cp", "/root/etcd.yaml", MANIFEST)
        wait_for("three healthy members", lambda: list(states(lab).values()) == ["healthy"] * 3, 120)


def stop_third_member(lab):
    lab.run("cp3", "rm", MANIFEST)
    wait_for("cp3's member to stop", lambda: states(lab).get("cp3") == "down")


def test_a_healthy_cluster_of_one_member_may_restart_and_has_room(cluster):
    assert states(cluster) == {"cp1": "healthy"}
    assert cluster.call("worker1", "_etcd.collect") is None
    assert cluster.call("cp1", GUARD) is None
    disks = cluster.survey("cp1")[0].disks
    assert disks.images.directory.startswith("/var/lib/containerd/")
    assert disks.etcd_size == pytest.approx(int(cluster.run("cp1", "du -sb /var/lib/etcd").split()[0]), rel=0.05)
    assert found(cluster, "disk-space", "cp1", "worker1") == []


@pytest.mark.slow
def test_with_one_member_down_the_upgrade_restarts_no_other(three):
    wait_for("a healthy cluster", lambda: not found(three, "cluster-unhealthy", *PLANES), 180)
    before = etcd_processes(three)
    with third_member_back_afterwards(three):
        stop_third_member(three)
        [(host, diagnostic)] = found(three, "cluster-unhealthy", *PLANES)
        assert (host, diagnostic.severity, diagnostic.summary) == ("cp3", "blocker", "the etcd member cp3 is down")
        # The host of the dead member can still be repaired.
        assert three.call("cp3", GUARD) is None
        run = three.playbook("kubeadm_upgrade", **UPGRADE)
        assert (run.status, run.report["verdict"], set(run.changed.values())) == (2, "blocked", {0}), run.output
        # reconcile has no such gate, and would restart containerd for the target's pause image.
        run = three.playbook("reconcile", "--limit", "cp1", **UPGRADE)
        assert (run.status, run.changed, REFUSAL in words(run)) == (2, {"cp1": 0}, True), run.output
    assert etcd_processes(three) == before


@pytest.mark.slow
def test_a_member_that_dies_during_the_upgrade_stops_it(three, tmp_path):
    """The hook stops cp3's member once the gate has passed, just before kubeadm's turn on cp1."""
    wait_for("a healthy cluster", lambda: not found(three, "cluster-unhealthy", *PLANES), 300)
    hook = tmp_path / "hook.yml"
    stop = f"rm -f {MANIFEST}; while pidof etcd etcd-3.5; do sleep 1; done"
    hook.write_text(json.dumps([{"ansible.builtin.shell": stop, "delegate_to": "cp3"}]))
    before = etcd_processes(three)
    with third_member_back_afterwards(three):
        run = three.playbook("kubeadm_upgrade", **UPGRADE, lockstep_before_node=hook, timeout=1800)
        assert (run.status, REFUSAL in words(run)) == (2, True), run.output
        assert states(three) == {"cp1": "healthy", "cp2": "healthy", "cp3": "down"}
    assert etcd_processes(three) == before


@pytest.mark.slow
def test_a_dead_member_blocks_without_its_node_and_outside_the_limit(three):
    [member] = [one for one in three.call("cp1", "_etcd.collect")["members"] if one["name"] == "cp3"]
    three.run("cp3", "ip link set eth0 down")
    three.kubectl("delete", "node", "cp3")
    run = three.playbook("audit", "--limit", "cp1,cp2", **UPGRADE)
    assert (run.status, run.report["verdict"]) == (2, "blocked"), run.output
    [finding] = blockers(run)
    assert f"etcdctl member remove {member['id']}" in json.dumps(finding)


@pytest.mark.slow
def test_a_copy_of_etcd_that_does_not_fit_blocks_before_any_change(cluster):
    old = f"{TMP}/kubeadm-backup-etcd-2025-01-01-00-00-00"
    cluster.run("cp1", f"mkdir -p {TMP} && mount -t tmpfs -o size=100m tmpfs {TMP}")
    try:
        cluster.run("cp1", f"mkdir {old} && fallocate -l 40M {old}/db")
        run = cluster.playbook("kubeadm_upgrade", **UPGRADE)
        assert (run.status, run.report["verdict"], set(run.changed.values())) == (2, "blocked", {0}), run.output
        [finding] = blockers(run)
        assert all(text in json.dumps(finding) for text in ("disk-space", "60 MiB free", f"{old} (40 MiB)"))
        with pytest.raises(NodeError, match=f"no room for kubeadm's copy of etcd's data in {TMP}.*{old}"):
            cluster.call("cp1", "_disk.require_room_for_kubeadm")
        cluster.run("cp1", f"mount -o remount,size=400m {TMP}")
        assert found(cluster, "disk-space", "cp1") == []
    finally:
        cluster.run("cp1", "umount", TMP)
