"""Roles, clusters, what is wanted of each host, and the verdict."""

import time

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.codec import decode, encode
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._report.document import NO_HOST, build_report
from tests.support.playbooks import PROJECT
from tests.support.trees import VERSIONS, Tree, audit, control_plane, findings, fleet_of, tree

MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
CONFIG = "/etc/containerd/config.toml"
NOT_JOINED = dict.fromkeys(
    [
        "/etc/kubernetes/kubelet.conf",
        "/etc/kubernetes/pki/ca.crt",
        "/var/lib/kubelet/config.yaml",
        "/var/lib/kubelet/kubeadm-flags.env",
        "/var/lib/kubelet/pki/kubelet-client-current.pem",
    ]
)
OLD_PAUSE = {CONFIG: {"pause:3.10.1": "pause:3.9"}}


def wanted(*trees, **options):
    return {host.name: host.wanted for host in fleet_of(*trees, **options).judged}


@pytest.mark.parametrize(
    ("groups", "role"), [(["kube-master"], "control_plane"), (["kube_node"], "worker"), (["etcd"], None), ([], None)]
)
def test_a_bare_host_has_the_role_of_its_group(tmp_path, groups, role):
    bare = tree(tmp_path, base=None, versions={})
    assert read_node("a", bare.evidence(), bare.parsed_options(), groups).role == role


def test_the_node_outranks_its_group(tmp_path):
    worker = tree(tmp_path)
    assert read_node("a", worker.evidence(), worker.parsed_options(), ["kube_control_plane"]).role == "worker"


@pytest.mark.parametrize(
    ("files", "versions", "name"),
    [
        ({"/etc/systemd/system/k3s.service": ""}, {}, "k3s"),
        ({"/usr/local/lib/systemd/system/rke2-agent.service": ""}, {}, "RKE2"),
        ({"/var/snap/microk8s/current/args/kubelet": ""}, {}, "MicroK8s"),
        ({}, {"kubelet": "v1.28.3+k3s1"}, "k3s"),
    ],
)
def test_another_distribution_is_named_and_not_judged(tmp_path, files, versions, name):
    report = audit(control_plane(tmp_path), tree(tmp_path, "edge", files, base=None, versions=versions))
    [finding] = [finding for finding in report["findings"] if "edge" in finding["hosts"]]
    assert (report["verdict"], finding["severity"]) == ("unknown", "unknown")
    assert name in finding["summary"]


def test_leftovers_of_k3s_on_a_kubeadm_node_are_passed_over(tmp_path):
    assert tree(tmp_path, files={"/etc/systemd/system/k3s.service": ""}).node().distribution is None


def test_clusters_with_different_authorities_are_never_compared(tmp_path):
    other = Tree("spray-1", PROJECT / "examples/fleet/nodes/spray-1", {"versions": VERSIONS})
    old = {"kubelet": "1.30.1", "kubeadm": "1.30.1", "containerd": "1.7.24"}
    report = audit(control_plane(tmp_path, files={MANIFEST: {"v1.33.4": "v1.30.1"}}, versions=old), other)
    assert {cluster["version"]: cluster["hosts"] for cluster in report["clusters"]} == {
        "1.30.1": ["cp-1"],
        "1.33.4": ["spray-1"],
    }
    assert not findings(report, "kubelet-too-new")


def test_the_oldest_api_server_gives_the_version_and_the_pause_tag(tmp_path):
    newer = control_plane(tmp_path, "cp-2", {MANIFEST: {"v1.33.4": "v1.34.3"}})
    assert wanted(control_plane(tmp_path), newer)["cp-2"].kubeadm_pause_image == "registry.k8s.io/pause:3.10"


def test_a_bare_minor_says_which_patch_it_assumed(tmp_path):
    report = audit(control_plane(tmp_path), target_version="1.34")
    assert report["target_version"].startswith("1.34.")
    assert any(report["target_version"] in note and "assumed" in note for note in report["notes"])


def test_one_cluster_has_one_target(tmp_path):
    with pytest.raises(BadInput, match=r"1\.34\.3 for cp-1 and 1\.34\.1 for worker-1"):
        audit(control_plane(tmp_path, target_version="1.34.3"), tree(tmp_path, target_version="1.34.1"))


def test_a_host_that_has_not_joined_gets_the_clusters_repository(tmp_path):
    private = control_plane(tmp_path, files={MANIFEST: {"registry.k8s.io": "a.example/k8s"}})
    joining = tree(tmp_path, files=NOT_JOINED | {"/etc/containerd/config.toml": {"pause:3.10.1": "pause:3.9"}})
    assert wanted(private, joining)["worker-1"].pause_image == "a.example/k8s/pause:3.10"


@pytest.mark.parametrize(("given", "kept"), [("a.example/k8s", "a.example/k8s"), ("k8s.gcr.io", "registry.k8s.io")])
def test_with_no_cluster_a_repository_given_by_hand_is_kept(tmp_path, given, kept):
    alone = tree(tmp_path, files={**NOT_JOINED, CONFIG: {"registry.k8s.io": given}})
    assert wanted(alone, target_version="1.34.3")["worker-1"].pause_image == f"{kept}/pause:3.10.1"


def test_kubeadm_1_25_moves_the_old_default_repository_itself(tmp_path):
    old = control_plane(tmp_path, files={MANIFEST: {"registry.k8s.io/kube-apiserver:v1.33.4": "k8s.gcr.io/a:v1.24.3"}})
    assert wanted(old, target_version="1.25.4")["cp-1"].pause_image == "registry.k8s.io/pause:3.8"


def test_hosts_that_share_a_finding_are_grouped(tmp_path):
    report = audit(control_plane(tmp_path, files=OLD_PAUSE), tree(tmp_path, files=OLD_PAUSE), target_version="1.34.3")
    assert [finding["hosts"] for finding in findings(report)] == [["cp-1", "worker-1"]]


@pytest.mark.parametrize(
    ("waiver", "waived"),
    [({}, True), ({"hosts": ["cp-*"]}, True), ({"hosts": ["worker-1"]}, False), ({"until": "2020-01-01"}, False)],
)
def test_a_waived_finding_stays_and_does_not_count(tmp_path, waiver, waived):
    ignore = [{"check": "upgrade-path", **waiver}]
    report = audit(control_plane(tmp_path), target_version="1.32.3", ignore=[*ignore, "kubeadm-version"])
    assert [finding["waived"] for finding in findings(report, "upgrade-path")] == [waived]
    assert report["verdict"] == ("ready" if waived else "blocked")


@pytest.mark.parametrize(("fail_on", "failed"), [("blocker", False), ("warning", True), ("never", False)])
def test_fail_on(tmp_path, fail_on, failed):
    report = audit(control_plane(tmp_path, files=OLD_PAUSE), fail_on=fail_on)
    assert (report["verdict"], report["failed"]) == ("ready", failed)


def test_no_kubernetes_host_is_never_ready(tmp_path):
    report = audit(tree(tmp_path, "bastion", base=None, versions={}))
    assert (report["verdict"], report["failed"], report["notes"]) == ("unknown", True, [NO_HOST])
    assert report["nodes"]["bastion"]["role"] is None


def test_an_unread_host_makes_its_cluster_unknown(tmp_path):
    members = [(control_plane(tmp_path).node(), Options()), (Node("lost", unreachable="no route"), Options())]
    report = build_report(judge(build_fleet(members, time.time(), ["left-out"])))
    assert (report["verdict"], report["clusters"][0]["verdict"], report["complete"]) == ("unknown", "unknown", False)
    assert report["skipped"][0]["hosts"] == ["left-out"]


def test_a_node_is_saved_whole(tmp_path):
    node = control_plane(tmp_path).node()
    assert decode(Node, encode(node)) == node
