"""Every Node counts for version skew."""

import time

import pytest

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support.clusters import api_node, live, member, reply, worker_reply
from tests.support.trees import control_plane, tree


def skews(host, left_out=(), **options):
    seen = judge(build_fleet([member(host, **options)], time.time(), left_out)).findings
    return [(one.check.id, one.diagnostic.severity) for one in seen if one.diagnostic.nodes and one.counts]


def nodes(version):
    return [api_node("cp-1"), api_node("worker-1"), api_node("forgotten", kubelet_version=version)]


@pytest.mark.parametrize("left_out", [["worker-1"], ["worker-1", "forgotten"]])
@pytest.mark.parametrize(
    ("version", "target", "check"),
    [
        ("v1.30.5", "1.34.3", "kubelet-too-old"),
        ("v1.29.5", None, "kubelet-too-old"),
        ("v1.34.3", None, "kubelet-too-new"),
        ("v1.35.0", "1.34.3", "kubelet-too-new"),
        ("", "1.34.3", "kubelet-too-old"),
        ("", None, None),
        ("v1.30.5", None, None),
        ("v1.31.0", "1.34.3", None),
        ("v1.33.9", "1.34.3", None),
    ],
)
def test_a_node_that_was_not_read_counts(tmp_path, left_out, version, target, check):
    host = live(control_plane(tmp_path), reply(nodes=nodes(version)))
    assert skews(host, left_out, target_version=target) == ([(check, "blocker")] if check else [])


@pytest.mark.parametrize(("hosts", "counts"), [("cp-1", True), ("forgotten", False), ("all", False)])
def test_its_waiver_names_the_node(tmp_path, hosts, counts):
    host = live(control_plane(tmp_path), reply(nodes=nodes("v1.29.5")))
    assert bool(skews(host, ignore=[{"check": "kubelet-too-old", "hosts": hosts}])) == counts


def test_a_batch_of_workers_may_follow_the_control_plane(tmp_path):
    worker, rest = tree(tmp_path), ["cp-1", "forgotten"]
    assert skews(live(worker, worker_reply()), rest, target_version="1.33.4") == []
    as_admin = live(worker, worker_reply(admin=True, nodes=nodes("v1.29.5")))
    assert skews(as_admin, rest, target_version="1.33.4") == [("kubelet-too-old", "warning")]
    assert skews(as_admin, rest, target_version="1.34.3") == [("kubelet-too-old", "blocker")]
