from dataclasses import replace

import pytest

from plugins.plugin_utils._base.version import known
from plugins.plugin_utils._fixes.diagnostic import ON_A_TREE, Skip
from plugins.plugin_utils._fixes.packages import InstallVersion
from tests.support.packages import NAMES, offer, worker

CHECK = "kubelet-too-new"
FIRES = {
    "ahead-of-the-api-server": ({}, "1.33.4"),
    "ahead-of-one-of-two": ({"api": ("1.34.3", "1.33.2")}, "1.33.2"),
    "before-init": ({"api": (), "joined": False, "target_version": "1.33.1"}, "1.33.1"),
    "before-joining-a-cluster-that-is-not-upgraded": ({"joined": False, "target_version": "1.34.3"}, "1.33.4"),
}
QUIET = {
    "newer-patch": {"kubelet": "1.33.9"},
    "vendor-build": {"kubelet": "1.33.4-eks-4f4795d"},
    "before-init-with-no-target": {"kubelet": "1.34.3", "api": (), "joined": False},
    "standalone-etcd": {"kubelet": "1.34.3", "role": "etcd"},
}


@pytest.mark.parametrize(("host", "goal"), FIRES.values(), ids=FIRES)
def test_fires(tmp_path, host, goal):
    case = worker(tmp_path, "1.34.3", **host)
    (diagnostic,) = case.verdicts(CHECK)
    assert (diagnostic.severity, diagnostic.found, diagnostic.expected) == ("blocker", "1.34.3", goal)
    assert diagnostic.fix == InstallVersion(known(goal), NAMES)
    assert case.verdicts("kubelet-version-drift") == []


@pytest.mark.parametrize("host", QUIET.values(), ids=QUIET)
def test_quiet(tmp_path, host):
    assert worker(tmp_path, **host).verdicts(CHECK) == []


def test_a_kubeadm_that_is_ready_for_the_target_stays(tmp_path):
    (diagnostic,) = worker(tmp_path, "1.34.3", target_version="1.34.3").verdicts(CHECK)
    assert diagnostic.fix.names == ("kubelet",)


def test_the_kubelet_that_still_runs_counts(tmp_path):
    (diagnostic,) = worker(tmp_path, running="1.34.3").verdicts(CHECK)
    assert diagnostic.found == "1.34.3"
    assert "restart the kubelet, which is installed as 1.33.4" in diagnostic.remedy


BY_HAND = {
    "is not from the kubelet package": {"packages": {"kubelet": {"program": "/opt/bin/kubelet"}}},
    "/usr/bin/kubelet is not from": {"manager": None},
    "was replaced by hand": {"packages": {"kubelet": {"version": "1.33.4-1.1"}}},
    "neither apt nor dnf": {"manager": "rpm"},
}


@pytest.mark.parametrize(("words", "host"), BY_HAND.items())
def test_a_kubelet_that_is_not_the_packages_gets_a_remedy_only(tmp_path, words, host):
    (diagnostic,) = worker(tmp_path, "1.34.3", **host).verdicts(CHECK)
    assert diagnostic.fix is None
    assert words in diagnostic.remedy


def test_there_is_no_fix_toward_a_version_that_the_source_lacks(tmp_path):
    (diagnostic,) = worker(tmp_path, "1.34.3").answered({"1.33": offer("1.33.5-1.1")}).verdicts(CHECK)
    assert diagnostic.fix is None
    assert "does not offer kubelet, kubeadm, kubectl 1.33.4" in diagnostic.remedy


def test_without_an_api_servers_version_it_is_unknown_or_skipped(tmp_path):
    assert worker(tmp_path / "tree", api=(), live=False).verdicts(CHECK) == [ON_A_TREE]
    case = worker(tmp_path, api=())
    assert [diagnostic.severity for diagnostic in case.verdicts(CHECK)] == ["unknown"]
    case.host.cluster.left_out = ["cp-1"]
    assert [type(verdict) for verdict in case.verdicts(CHECK)] == [Skip]


def test_a_kubelet_that_tells_no_version_is_unknown(tmp_path):
    case = worker(tmp_path)
    node = case.host.node
    case.host = replace(case.host, node=replace(node, kubelet=replace(node.kubelet, version=None)))
    assert [diagnostic.severity for diagnostic in case.verdicts(CHECK)] == ["unknown"]
