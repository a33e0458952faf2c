import time
from dataclasses import replace

import pytest

from plugins.plugin_utils._checks.cluster_unhealthy import cluster_unhealthy
from plugins.plugin_utils._fixes.diagnostic import Skip
from plugins.plugin_utils._model.etcd import Etcd, EtcdMember
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from tests.support.checks import run_check
from tests.support.clusters import MANIFESTS, NOT_JOINED, REFUSED, api_node, live, member, no_reply, reply
from tests.support.trees import control_plane, tree

NODES = [api_node(f"cp-{number}") for number in (1, 2, 3)]
NO_ETCD = {"version": "v1.33.4", "failing": ["etcd"]}
OWN_DOWN = Etcd(error="refused", own_down=True)


def listed(*states, own=1, **last):
    members = [
        EtcdMember(f"a{number}", f"cp-{number}", state, "why", [f"https://192.0.2.{number}:2380"], own=number == own)
        for number, state in enumerate(states, 1)
    ]
    return Etcd([*members[:-1], replace(members[-1], **last)])


def verdicts(directory, views, **answers):
    hosts = []
    for name, view in views.items():
        node, options = member(live(control_plane(directory, name), answers.get(name[-1], reply(nodes=NODES))))
        hosts.append((replace(node, etcd=view, kubeadm=replace(node.kubeadm, node_name=name)), options))
    [cluster] = build_fleet(hosts, time.time()).clusters
    return list(run_check(cluster_unhealthy, cluster))


def judged(directory, views, **answers):
    return [(one.severity, one.summary, *one.hosts) for one in verdicts(directory, views, **answers)]


CASES = {
    "healthy": (listed("healthy", "healthy", "healthy"), []),
    "outside-the-run": (listed("healthy", "healthy", "down"), [("blocker", "the etcd member cp-3 is down")]),
    "never-started": (
        listed("healthy", "healthy", "unstarted", name=""),
        [("blocker", "the etcd member a3 never started")],
    ),
    "learner": (listed("healthy", "down", learner=True), [("warning", "the etcd learner cp-2 is down")]),
    "one-alarm": (listed("unhealthy", "unhealthy"), [("blocker", "the etcd members cp-1, cp-2 are unhealthy")]),
    "no-quorum": (listed("unhealthy", "down"), [("blocker", "the etcd member cp-2 is down, and etcd has no quorum")]),
    "refused": (listed("healthy", "unknown"), [("unknown", "the etcd member cp-2 cannot be reached from this host")]),
    "no-list": (Etcd(error="TLS failed"), [("unknown", "etcd's members could not be listed")]),
    "own-down": (OWN_DOWN, [("blocker", "this host's etcd member is down")]),
}


@pytest.mark.parametrize(("view", "expected"), CASES.values(), ids=CASES)
def test_what_one_host_finds(tmp_path, view, expected):
    assert judged(tmp_path, {"cp-1": view}) == [(*one, "cp-1") for one in expected]


@pytest.mark.parametrize("third", [reply(local=NO_ETCD), no_reply({"error": REFUSED, "down": True})])
def test_a_dead_member_is_one_finding_on_its_own_host(tmp_path, third):
    crashing = [{"component": "etcd", "node": "cp-3", "stopped": "CrashLoopBackOff", "restarts": 5}]
    first = reply(nodes=[*NODES[:2], api_node("cp-3", ready=False)], pods=crashing)
    views = {f"cp-{number}": listed("healthy", "healthy", "down", own=number) for number in (1, 2)}
    [diagnostic] = verdicts(tmp_path, {**views, "cp-3": OWN_DOWN}, **{"1": first, "2": first, "3": third})
    assert (diagnostic.summary, diagnostic.hosts, diagnostic.restart_may_cure) == (
        "the etcd member cp-3 is down",
        ("cp-3",),
        False,
    )
    assert "`etcdctl member remove a3`" in diagnostic.remedy


def test_a_member_that_others_reach_is_not_to_be_removed(tmp_path):
    views = {"cp-1": listed("healthy", "healthy", "down"), "cp-2": listed("healthy", "healthy", "healthy", own=2)}
    [diagnostic] = verdicts(tmp_path, views)
    assert (diagnostic.severity, diagnostic.hosts, "remove" in diagnostic.remedy) == ("blocker", ("cp-1",), False)


def test_a_single_member_that_is_down_is_one_finding(tmp_path):
    found = judged(tmp_path, {"cp-1": OWN_DOWN}, **{"1": reply(local=NO_ETCD)})
    assert found == [("blocker", "the API server finds etcd unhealthy", "cp-1")]


def test_a_restart_may_cure_only_the_hosts_own_node(tmp_path):
    answer = reply(nodes=[api_node("cp-1", ready=False), api_node("cp-2", ready=False)])
    own, other = verdicts(tmp_path, {"cp-1": listed("healthy")}, **{"1": answer})
    assert (own.restart_may_cure, other.restart_may_cure) == (True, False)
    assert "etcdctl member remove" in other.remedy


def test_an_old_report_has_not_collected_the_members(tmp_path):
    assert verdicts(tmp_path, {"cp-1": None}) == [Skip("the saved report does not have etcd's members")]


def test_a_standalone_etcd_host_has_that_role_in_any_group(tmp_path):
    pod = (
        "apiVersion: v1\nkind: Pod\nmetadata: {name: etcd, namespace: kube-system}\nspec: {containers: [{name: etcd}]}"
    )
    host = tree(tmp_path, "etcd-1", {**NOT_JOINED, f"{MANIFESTS}/etcd.yaml": pod})
    assert read_node(host.name, host.evidence(), host.parsed_options(), ["masters"]).role == "etcd"


def test_each_node_that_is_not_ready_needs_its_own_cure(tmp_path):
    answer = reply(nodes=[api_node("cp-1", ready=False), api_node("cp-2", ready=False)])
    found = verdicts(tmp_path, dict.fromkeys(("cp-1", "cp-2"), Etcd()), **{"1": answer, "2": answer})
    assert [diagnostic.hosts for diagnostic in found] == [("cp-1",), ("cp-2",)]
