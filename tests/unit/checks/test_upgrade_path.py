import pytest

from plugins.plugin_utils._data.kubeadm import newest_minor_version
from tests.support.clusters import NOT_JOINED, at, diagnostics, live, no_reply, reply, verdicts, worker_reply
from tests.support.trees import control_plane, tree

CHECK = "upgrade-path"


@pytest.mark.parametrize("target", [None, "1.33.4", "1.33.9", "1.33", "1.34.0", "1.34"])
def test_the_same_or_the_next_minor_is_quiet(tmp_path, target):
    assert verdicts(CHECK, control_plane(tmp_path), target_version=target) == []


def test_a_skipped_minor_lists_the_steps(tmp_path):
    [diagnostic] = diagnostics(CHECK, control_plane(tmp_path, files=at("1.30.3")), target_version="1.33.4")
    assert diagnostic.severity == "blocker"
    assert "1.30.3 -> 1.31 -> 1.32 -> 1.33.4" in diagnostic.remedy


@pytest.mark.parametrize("target", ["1.32.3", "1.33.3"])
def test_a_target_behind_the_cluster(tmp_path, target):
    [diagnostic] = diagnostics(CHECK, control_plane(tmp_path), target_version=target)
    assert (diagnostic.severity, diagnostic.expected) == ("blocker", "1.33.4 or later")


@pytest.mark.parametrize(("target", "fires"), [("1.34.3", False), ("1.33.4", True), ("1.35.0", True)])
def test_a_half_done_upgrade_can_only_go_on(tmp_path, target, fires):
    hosts = control_plane(tmp_path, files=at("1.34.3")), control_plane(tmp_path, "cp-2")
    assert bool(diagnostics(CHECK, *hosts, target_version=target)) == fires


def test_a_target_newer_than_the_data_is_one_unknown(tmp_path):
    minor = newest_minor_version()[1]
    hosts = control_plane(tmp_path, files=at(f"1.{minor}.0")), tree(tmp_path)
    [diagnostic] = diagnostics(CHECK, *hosts, target_version=f"1.{minor + 1}.0")
    assert diagnostic.severity == "unknown"
    assert "make add-release" in diagnostic.remedy


def test_a_far_target_has_a_short_remedy(tmp_path):
    [diagnostic] = diagnostics(CHECK, control_plane(tmp_path), target_version="1.99.0")
    assert diagnostic.severity == "blocker"
    assert len(diagnostic.remedy) < 300


def test_a_stale_stored_version(tmp_path):
    host = live(control_plane(tmp_path), reply({"kubernetesVersion": "v1.32.3"}))
    [diagnostic] = diagnostics(CHECK, host, target_version="1.34.3")
    assert (diagnostic.found, diagnostic.source.file) == ("1.32.3", "ConfigMap kube-system/kubeadm-config")


def test_without_a_version_nothing_is_passed(tmp_path):
    worker = tree(tmp_path)
    assert [diagnostic.severity for diagnostic in diagnostics(CHECK, worker, target_version="1.34.3")] == ["unknown"]
    assert [
        diagnostic.severity for diagnostic in diagnostics(CHECK, live(worker, no_reply()), target_version="1.34.3")
    ] == ["unknown"]


def test_before_init_any_target_will_do(tmp_path):
    assert verdicts(CHECK, tree(tmp_path, files=NOT_JOINED), target_version="1.30.3") == []


@pytest.mark.parametrize(("target", "severities"), [("1.34.3", []), ("1.35.0", ["blocker"])])
def test_a_live_worker_learns_the_version_from_the_api_server(tmp_path, target, severities):
    found = diagnostics(CHECK, live(tree(tmp_path), worker_reply()), left_out=["cp-1"], target_version=target)
    assert [diagnostic.severity for diagnostic in found] == severities


JOIN = """\
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {bootstrapToken: {apiServerEndpoint: "192.0.2.11:6443"}}
"""


@pytest.mark.parametrize(
    ("options", "left_out", "severities"),
    [
        ({}, ["cp-1"], ["unknown"]),
        ({"kubeadm_config": "/join.yaml"}, [], ["unknown"]),
        ({"role": "etcd"}, [], ["unknown"]),
        ({"role": "control_plane"}, ["worker-2"], []),
    ],
)
def test_hosts_that_have_not_joined_need_their_control_plane(tmp_path, options, left_out, severities):
    host = tree(tmp_path, files={**NOT_JOINED, "/join.yaml": JOIN}, **options)
    assert [
        diagnostic.severity for diagnostic in diagnostics(CHECK, host, left_out=left_out, target_version="1.34.3")
    ] == severities
