"""The files and the directories of snapshots. tests/live/test_real_etcd.py has etcd's data."""

import os
import shutil
import tarfile
from pathlib import Path

import pytest

from plugins.module_utils import _disk
from plugins.module_utils._cluster import _etcd_config
from plugins.module_utils._common._process import NodeError
from plugins.module_utils._upgrading import _snapshot
from tests.support.snapshots import snapshot_request

ETCD_MOVED = {"API server": "1.33.4", "etcd": "3.6.5-0"}


@pytest.fixture(autouse=True)
def kubernetes(tmp_path, monkeypatch):
    directory = tmp_path / "kubernetes"
    (directory / "tmp").mkdir(parents=True)
    monkeypatch.setattr(_snapshot, "_ALWAYS", (str(directory),))
    monkeypatch.setattr(_disk, "KUBEADM_TMP", str(directory / "tmp"))
    monkeypatch.setattr(_etcd_config, "MANIFESTS", str(directory / "manifests"))
    monkeypatch.setattr(_etcd_config, "ENVIRONMENT_FILE", str(tmp_path / "etcd.env"))
    return directory


@pytest.fixture
def save(tmp_path):
    return lambda day, **changes: Path(_snapshot.save(snapshot_request(tmp_path / "saved", day, **changes))["path"])


def days(tmp_path):
    return sorted(int(path.name[6:8]) for path in (tmp_path / "saved").glob("2*"))


def test_links_and_files_elsewhere_are_saved_and_only_the_owner_reads_them(tmp_path, kubernetes):
    for name in ("keys/ca.key", "encryption.yaml", "other", "kubernetes/tmp/copy"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (kubernetes / "pki").symlink_to("../keys")
    (kubernetes / "loop").symlink_to("loop")
    paths = [str(tmp_path / "encryption.yaml"), str(tmp_path / "missing")]
    former = os.umask(0)
    try:
        saved = Path(_snapshot.save(snapshot_request(kubernetes / "saved", paths=paths))["path"])
    finally:
        os.umask(former)
    with tarfile.open(saved / "files.tar") as archive:
        names = [os.path.relpath(f"/{name}", tmp_path) for name in archive.getnames()]
    assert names == ["encryption.yaml", "keys", "keys/ca.key", "kubernetes", "kubernetes/loop", "kubernetes/pki"]
    assert {path.stat().st_mode & 0o077 for path in (saved.parent, saved, *saved.iterdir())} == {0}


def test_pruning_spares_the_pinned_and_what_is_not_its_own(tmp_path, save):
    save(1, pinned=True)
    (save(2) / "snapshot.json").write_text('{"format": 2}')
    shutil.copytree(save(3), tmp_path / "saved/20270104T000000Z-another-host")
    for day in (5, 6, 7):
        save(day, keep=2)
    assert days(tmp_path) == [1, 2, 4, 6, 7]


def test_a_clock_that_went_back_does_not_cost_the_new_one(tmp_path, save):
    save(9)
    save(1, keep=1)
    assert days(tmp_path) == [1]


@pytest.mark.parametrize("moved", [{"versions": ETCD_MOVED}, {"begun": True}])
def test_the_one_from_before_the_upgrade_is_found_and_outlives_later_ones(tmp_path, save, moved):
    before = save(1)
    request = snapshot_request(tmp_path / "saved", 2, **moved)
    assert _snapshot.from_before(request, kubeadm_ran=True)["path"] == str(before)
    assert _snapshot.from_before({**request, "target": "1.35.0"}, kubeadm_ran=True) is None
    for day in (2, 3):
        save(day, keep=1, **moved)
    assert days(tmp_path) == [1, 3]
    save(4, keep=1, target="1.35.0")
    assert days(tmp_path) == [4]


def test_a_route_that_takes_over_an_upgrade_pins_its_snapshot(tmp_path, save):
    save(1)
    for _ in range(2):
        assert _snapshot.from_before(snapshot_request(tmp_path / "saved", 2, begun=True, pinned=True), True)["pinned"]
    save(3, keep=1, target="1.35.0")
    assert days(tmp_path) == [1, 3]


def test_an_attempt_that_changed_nothing_gets_a_fresh_one(tmp_path, save):
    save(1)
    assert _snapshot.from_before(snapshot_request(tmp_path / "saved", 2), kubeadm_ran=True) is None


def test_without_room_nothing_is_left_and_nothing_is_pruned(tmp_path, save):
    first = save(1)
    killed = first.with_name(first.name.replace("20270101T000000Z", ".partial"))
    shutil.copytree(first, killed)
    with pytest.raises(NodeError, match="no room for the snapshot"):
        save(2, keep=1, reserve=1 << 60)
    assert list(first.parent.iterdir()) == [first]
