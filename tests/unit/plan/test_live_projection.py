"""The projection of live hosts, where a restart, an API edit or a package change is in no file."""

import time
from dataclasses import replace

import pytest

from plugins.plugin_utils._fixes.diagnostic import Diagnostic
from plugins.plugin_utils._fixes.packages import InstallVersion
from plugins.plugin_utils._fixes.stored_config import set_stored_repository
from plugins.plugin_utils._judge.judge import Finding, Judgement, judge
from plugins.plugin_utils._model.base import Problem
from plugins.plugin_utils._plan import projection
from plugins.plugin_utils._plan.planner import new_change_set
from plugins.plugin_utils._plan.projection import Projection, project, project_host
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support import packages
from tests.support.clusters import api_node, live, live_evidence, member, reply, worker_reply
from tests.support.trees import control_plane, tree

WORKERS = ("worker-1", "worker-2")
MIRROR = "registry.example.com/k8s"
CONTAINERD = "/etc/containerd/config.toml"
FIX = InstallVersion("1.33.4")


def cluster(directory, ready=True, files=None):
    """A live control plane and two workers, and an empty change set for each."""
    nodes = {name: api_node(name, ready=ready) for name in WORKERS}
    hosts = [live(control_plane(directory), reply(nodes=[api_node("cp-1"), *nodes.values()]))]
    hosts += [
        live(tree(directory, name, {"/etc/hostname": f"{name}\n", **(files or {})}), worker_reply(node=nodes[name]))
        for name in WORKERS
    ]
    inputs = [(replace(n, kubeadm=replace(n.kubeadm, node_name=n.name)), options) for n, options in map(member, hosts)]
    fleet = build_fleet(inputs, time.time())
    evidence = {files.name: live_evidence(files, answer) for files, answer in hosts}
    for one in evidence.values():
        one.answers["machine"][""].update(arch="amd64", kernel="6.1.0")
    return fleet, {host.name: new_change_set(host, evidence[host.name]) for host in fleet.judged}


def not_ready(judgement):
    return [seen.host.name for seen in judgement.findings if seen.diagnostic.restart_may_cure]


@pytest.mark.parametrize(
    ("files", "left"),
    [
        ({CONTAINERD: {"version = 2": 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]'}}, ["worker-2"]),
        ({CONTAINERD: {"pause:3.10.1": "pause:3.8"}}, list(WORKERS)),
    ],
    ids=["blocker", "warning"],
)
def test_only_the_repair_of_a_blocker_may_bring_a_node_back_and_only_its_own(tmp_path, files, left):
    fleet, change_sets = cluster(tmp_path, ready=False, files=files)
    today = judge(fleet)
    assert not_ready(today) == list(WORKERS)
    change_set = change_sets["worker-1"]
    fixes = tuple(
        seen.diagnostic.fix for seen in today.findings if seen.host.name == "worker-1" and seen.diagnostic.fix
    )
    for fix in fixes:
        fix.apply(change_set)
    assert change_set.restarts
    assert not_ready(project(fleet, {"worker-1": project_host(change_set, fixes)})) == left


@pytest.mark.parametrize("service", ["kubelet", "runtime"])
def test_a_restart_loads_the_pending_edits_of_that_service_only(tmp_path, service):
    change_set = cluster(tmp_path)[1]["worker-1"]
    node, edit = change_set.node, Problem("edited since the start")
    node = replace(node, kubelet=replace(node.kubelet, pending=edit), runtime=replace(node.runtime, pending=edit))
    after = project_host(replace(change_set, host=replace(change_set.host, node=node), restarts={service}), ()).node
    assert [name for name in ("kubelet", "runtime") if getattr(after, name).pending is None] == [service]


def test_an_api_edit_moves_the_whole_cluster_and_leaves_the_evidence_alone(tmp_path):
    fleet, change_sets = cluster(tmp_path)
    change_set = change_sets["cp-1"]
    set_stored_repository(change_set, MIRROR)
    after = project(fleet, {"cp-1": project_host(change_set, ())}).fleet
    assert {host.wanted.repository.value for host in fleet.judged} == {"registry.k8s.io"}
    assert {host.wanted.repository.value for host in after.judged} == {MIRROR}
    assert MIRROR not in str(change_set.original.answers)


def test_a_package_change_ends_the_version_skew(tmp_path):
    case = packages.worker(tmp_path, "1.34.3", running="1.34.3")
    fleet = build_fleet([(host.node, host.options) for host in case.host.cluster.hosts], time.time())
    # No fix is named, so only the projected versions can end the finding.
    after = project(fleet, {"worker-1": project_host(case.fixed(FIX), ())})
    assert "kubelet-too-new" in {seen.check.id for seen in judge(fleet).findings}
    assert not {seen.check.id for seen in after.findings} & {"kubelet-too-new", "kubelet-version-drift"}


@pytest.mark.parametrize(
    ("scope", "repairing", "left"),
    [("host", "worker-1", ["worker-2"]), ("cluster", "worker-1", []), ("cluster", "worker-2", list(WORKERS))],
)
def test_a_repair_clears_another_hosts_finding_only_if_it_is_the_clusters(
    tmp_path, monkeypatch, scope, repairing, left
):
    """A host check may yield one constant for every host. A cluster's finding is repaired by its first host."""
    fleet, change_sets = cluster(tmp_path)
    check = replace(judge(cluster(tmp_path / "other", ready=False)[0]).findings[0].check, scope=scope)
    shared = Diagnostic("blocker", "a fault", "Repair it.", fix=FIX)

    def same_finding_on_each_worker(fleet):
        workers = [host for host in fleet.judged if host.name in WORKERS]
        found = [Finding(check, host, shared, carries_fix=scope == "host" or host is workers[0]) for host in workers]
        return Judgement(fleet, found)

    monkeypatch.setattr(projection, "judge", same_finding_on_each_worker)
    after = project(fleet, {repairing: Projection(change_sets[repairing].node, (FIX,))})
    assert [seen.host.name for seen in after.findings] == left
