import os
import time
from dataclasses import replace

import pytest

from plugins.module_utils import _disk
from plugins.module_utils._cluster import _etcd_config
from plugins.module_utils._common._process import NodeError
from plugins.plugin_utils._checks.disk_space import disk_space
from plugins.plugin_utils._fixes.diagnostic import Skip
from plugins.plugin_utils._model.disk import Disks, Space
from plugins.plugin_utils._model.etcd import Etcd, EtcdMember
from plugins.plugin_utils._model.images import Images
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support.checks import run_check
from tests.support.clusters import at, live, member, reply
from tests.support.trees import control_plane

MIB = 1 << 20
TMP = "/etc/kubernetes/tmp"
CONFIG = "/var/lib/kubelet/config.yaml"
ETCD = Etcd([EtcdMember("a", "cp-1", "healthy", size=100 * MIB)])


def disks(free, *directories, size=10_000, **more):
    """etcd has 260 MiB. kubeadm's copy shares one file system with `directories`."""
    shared = {name: Space(f"/{name}", 1, size * MIB, free * MIB) for name in directories}
    return Disks(kubeadm_tmp=Space(TMP, 1, size * MIB, free * MIB), etcd_size=260 * MIB, **shared, **more)


def judged(directory, measured, files=None, held=(), **options):
    options = {"target_version": "1.34.3", **options}
    node, parsed = member(live(control_plane(directory, files=files), reply()), **options)
    node = replace(node, disks=measured, images=Images(held=list(held)), etcd=ETCD)
    return list(run_check(disk_space, build_fleet([(node, parsed)], time.time()).judged[0]))


def test_a_copy_that_would_fill_etcds_disk(tmp_path):
    old = {f"{TMP}/kubeadm-backup-etcd-1": 90 * MIB}
    [diagnostic] = judged(tmp_path, disks(141, "etcd", size=400, kubeadm_backups=old))
    assert (diagnostic.severity, diagnostic.summary) == (
        "blocker",
        f"{TMP} has no room for kubeadm's copy of etcd's data",
    )
    assert (diagnostic.found, diagnostic.expected.partition(":")[0]) == ("141 MiB free", "516 MiB")
    assert f"{TMP}/kubeadm-backup-etcd-1 (90 MiB)" in diagnostic.remedy


def configured(text):
    return {CONFIG: {"kind: KubeletConfiguration": f"kind: KubeletConfiguration\n{text}"}}


# The directories beside the copy, the node's files, and the MiB that are just enough on a disk of 10,000.
ENOUGH = {
    "alone": ((), None, 292),
    "etcd": (("etcd",), None, 516),
    "snapshot": (("snapshots",), None, 392),
    "snapshot-and-nodefs": (("snapshots", "kubelet"), None, 1360),
    "nodefs": (("etcd", "kubelet"), None, 1260),
    "six-images-and-imagefs": (("kubelet", "images"), None, 260 + 780 + 1500),
    "switched-off": (("kubelet",), configured("evictionHard: {nodefs.available: 100%}"), 292),
    "another-signal-only": (("kubelet",), configured("evictionHard: {memory.available: 1Gi}"), 292),
    "merged": (("kubelet",), configured("evictionHard: {}\nmergeDefaultEvictionSettings: true"), 1260),
    "soft": (("kubelet",), configured("evictionSoft: {nodefs.available: 2Gi}"), 2308),
    "flag": (("kubelet",), {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--eviction-hard=nodefs.available<5%\n"}, 760),
}


@pytest.mark.parametrize(("directories", "files", "enough"), ENOUGH.values(), ids=ENOUGH)
def test_the_room_that_is_needed(tmp_path, directories, files, enough):
    assert judged(tmp_path / "a", disks(enough, *directories), files) == []
    assert [diagnostic.severity for diagnostic in judged(tmp_path / "b", disks(enough - 1, *directories), files)] == [
        "blocker"
    ]


def test_an_image_that_is_there_needs_no_room(tmp_path):
    assert judged(tmp_path, disks(2410, "images"), held=["registry.k8s.io/kube-proxy:v1.34.3"]) == []


@pytest.mark.parametrize(
    "case", [{"kubeadm_options": "--etcd-upgrade=false"}, {"files": at("1.34.3")}, {"target_version": None}]
)
def test_where_kubeadm_makes_no_copy(tmp_path, case):
    assert judged(tmp_path, disks(10), **case) == []


def test_a_snapshot_that_is_turned_off_or_saved_already_needs_no_room(tmp_path):
    assert judged(tmp_path / "a", disks(292, "snapshots"), etcd_snapshot=False) == []
    assert judged(tmp_path / "b", disks(10, "snapshots"), at("1.34.3")) == []


def test_etcds_disk_is_watched_without_a_target(tmp_path):
    [diagnostic] = judged(tmp_path, disks(10, "etcd"), target_version=None)
    assert (diagnostic.severity, diagnostic.summary) == ("warning", "etcd's disk is nearly full")


def test_what_was_not_measured_is_no_pass(tmp_path):
    assert judged(tmp_path / "a", None) == [Skip("the saved report does not have the free disk space")]
    [diagnostic] = judged(tmp_path / "b", Disks(kubeadm_tmp=Space(TMP, error="denied"), etcd_size=1))
    assert diagnostic.severity == "unknown"


def test_on_the_node_needs_on_one_file_system_add_up(tmp_path, monkeypatch):
    monkeypatch.setattr(_etcd_config, "MANIFESTS", str(tmp_path))
    monkeypatch.setattr(_etcd_config, "ENVIRONMENT_FILE", str(tmp_path / "etcd.env"))
    usage = os.statvfs(tmp_path)
    most = usage.f_bavail * usage.f_frsize * 2 // 3
    _disk.require_room({str(tmp_path / "not/yet"): most})
    with pytest.raises(NodeError, match=f"no room for this step in {tmp_path}/not/yet and {tmp_path}: it needs"):
        _disk.require_room({str(tmp_path / "not/yet"): most, str(tmp_path): most})
