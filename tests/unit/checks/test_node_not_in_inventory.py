import pytest

from plugins.plugin_utils._fixes.diagnostic import Diagnostic
from tests.support.clusters import api_node, live, reply, verdicts
from tests.support.trees import control_plane

NODES = [api_node("cp-1"), api_node("a.example.com"), api_node("b", addresses=["192.0.2.7"])]


@pytest.mark.parametrize(
    ("left_out", "expected"),
    [
        ([], ["the inventory lacks 2 Nodes of the cluster: a.example.com, b"]),
        (["a"], ["skip", "the inventory lacks a Node of the cluster: b"]),
        (["A", "192.0.2.7"], ["skip"]),
        (["alias-1", "alias-2", "bastion"], ["skip"]),
        (["alias-1"], ["skip", "the inventory lacks a Node of the cluster, among a.example.com, b"]),
    ],
)
def test_hosts_that_were_left_out_are_not_missing(tmp_path, left_out, expected):
    found = verdicts("node-not-in-inventory", live(control_plane(tmp_path), reply(nodes=NODES)), left_out=left_out)
    assert [verdict.summary if isinstance(verdict, Diagnostic) else "skip" for verdict in found] == expected


def test_a_host_is_known_by_its_certificate(tmp_path):
    host = live(control_plane(tmp_path, "alias"), reply(nodes=NODES[:1]))
    assert verdicts("node-not-in-inventory", host, left_out=["bastion"]) == []
