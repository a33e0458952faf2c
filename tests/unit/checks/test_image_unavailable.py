from dataclasses import replace

import pytest

from plugins.plugin_utils._fixes.images import PullImage
from plugins.plugin_utils._fixes.repository import VerifyRepository
from plugins.plugin_utils._model.base import Setting
from plugins.plugin_utils._model.images import Images, KubeadmTags
from plugins.plugin_utils._model.kubespray import Kubespray
from tests.support import trees
from tests.support.images import Live, brief

CHECK = "image-unavailable"
TARGET = {"target_version": "1.34.3"}
ETCD, PROXY = "registry.k8s.io/etcd:3.6.5-0", "registry.k8s.io/kube-proxy:v1.34.3"


@pytest.mark.parametrize(
    ("status", "found"),
    [
        ("missing", [("blocker", f"{ETCD}, {PROXY}", "cp-1", "worker-1")]),
        ("wrong-architecture", [("blocker", ETCD, "cp-1"), ("blocker", PROXY, "cp-1", "worker-1")]),
    ],
)
def test_blocks_the_hosts_that_need_the_image(tmp_path, status, found):
    live = Live(tmp_path, **TARGET).probe({"etcd": status, "kube-proxy": status})
    assert brief(live.findings(CHECK)) == found


@pytest.mark.parametrize("status", ["refused", "untrusted", "rate-limited", "unreachable", "malformed", "unknown"])
def test_a_registry_in_doubt_is_one_unknown_for_all_its_images(tmp_path, status):
    found = Live(tmp_path, **TARGET).probe(worker_1={"": status}).findings(CHECK)
    assert brief(found) == [("unknown", f"{PROXY}, registry.k8s.io/coredns/coredns:v1.12.1", "worker-1")]


def test_an_image_on_the_node_needs_no_registry(tmp_path):
    live = Live(tmp_path, held=[ETCD], **TARGET).probe({"etcd": "missing"})
    assert live.findings(CHECK) == []
    assert ETCD not in live.asked["cp-1"]


@pytest.mark.parametrize(
    ("status", "severity"),
    [("wrong-architecture", "blocker"), ("pullable", "unknown"), ("missing", "unknown"), (None, "unknown")],
)
def test_an_image_on_the_node_for_another_architecture_is_no_pass(tmp_path, status, severity):
    live = Live(tmp_path, probe_images=status is not None, **TARGET)
    live.change("cp-1", images=replace(live.nodes["cp-1"].images, foreign={ETCD: "arm64"})).probe({"etcd": status})
    assert brief(live.findings(CHECK)) == [(severity, ETCD, "cp-1")]
    assert "built for arm64" in live.findings(CHECK)[0]["summary"]


def test_without_a_next_step_no_registry_is_asked(tmp_path):
    live = Live(tmp_path).probe({"": "unreachable"})
    assert (live.findings(CHECK), live.asked) == ([], {"cp-1": [], "worker-1": []})


@pytest.mark.parametrize(
    ("part", "switch"), [("etcd", "external_etcd"), ("coredns", "dns_disabled"), ("kube-proxy", "proxy_disabled")]
)
def test_quiet_about_what_kubeadm_does_not_deploy(tmp_path, part, switch):
    assert Live(tmp_path, stored={switch: True}, **TARGET).probe({part: "missing"}).findings(CHECK) == []


def test_missing_is_not_certain_while_the_runtime_is_silent(tmp_path):
    live = Live(tmp_path, **TARGET).change("cp-1", images=Images()).probe({"etcd": "missing"})
    assert brief(live.findings(CHECK)) == [("unknown", ETCD, "cp-1")]


def test_tags_of_a_patch_past_the_data_are_never_a_blocker(tmp_path):
    live = Live(tmp_path, repository="mirror.example/k8s", target_version="1.34.99").probe({"etcd": "missing"})
    assert {one["severity"] for one in live.findings(CHECK)} == {"unknown", "info"}


def test_a_release_past_the_data_is_unknown_until_its_kubeadm_tells(tmp_path):
    live = Live(tmp_path, target_version="1.99.0")
    assert [one["severity"] for one in live.probe().findings(CHECK)] == ["unknown"]
    tags = KubeadmTags("1.99.0", "registry.k8s.io", "4.0", "9.0.0-0", "v2.0.0")
    live.change("cp-1", images=replace(live.nodes["cp-1"].images, kubeadm=tags)).probe({"coredns": "missing"})
    assert brief(live.findings(CHECK)) == [("blocker", "registry.k8s.io/coredns/coredns:v2.0.0", "cp-1", "worker-1")]
    assert "registry.k8s.io/pause:4.0" in live.asked["worker-1"]


def test_the_stored_repository_counts_until_the_cluster_has_moved(tmp_path):
    live = Live(tmp_path, image_repository="new.example", **TARGET).probe({ETCD: "missing"})
    assert brief(live.findings(CHECK)) == [("blocker", ETCD, "cp-1")]
    assert VerifyRepository("new.example") in live.fixes(CHECK)["cp-1"]


def test_kubespray_chooses_its_own_coredns(tmp_path):
    own = "registry.k8s.io/coredns/coredns:v1.11.9"
    kubespray = Kubespray(repository=Setting("registry.k8s.io"), images=[PROXY, own])
    live = Live(tmp_path, **TARGET).change("worker-1", kubespray=kubespray).probe(worker_1={"coredns": "missing"})
    assert brief(live.findings(CHECK)) == [("blocker", own, "worker-1")]


def test_pullable_images_are_pulled_only_when_asked_for(tmp_path):
    live = Live(tmp_path, **TARGET).probe()
    assert live.findings(CHECK) == []
    assert PullImage(PROXY) in live.fixes(CHECK)["worker-1"]


def test_what_was_not_asked_is_never_a_pass(tmp_path):
    assert {one["severity"] for one in Live(tmp_path / "a", **TARGET).findings(CHECK)} == {"unknown"}
    switched_off = Live(tmp_path / "b", probe_images=False, **TARGET).probe()
    assert switched_off.skipped(CHECK) == ["lockstep_probe_images is false"]
    report = trees.audit(trees.control_plane(tmp_path), **TARGET)
    assert {"check": CHECK, "hosts": ["cp-1"], "reason": "lockstep_root is set"} in report["skipped"]
