# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from plugins.module_utils._rehearsal import _pod_files
from plugins.module_utils._rehearsal._enclosure import Volume


def pod(source, kind=""):
    mount = {"name": "one", "defined": True, "path": "/in", "writable": False, "type": kind}
    return {"mounts": [{**mount, "source": str(source), "host_path": str(source)}], "files": {}, "edits": []}


@pytest.mark.parametrize(
    ("name", "kind", "mounts"),
    [
        ("file", "File", True),
        ("file", "FileOrCreate", True),
        ("file", "DirectoryOrCreate", False),
        ("file", "Socket", False),
        ("file", "Folder", False),
        (".", "File", False),
        ("gone", "", True),
        ("gone", "Directory", False),
        ("gone", "FileOrCreate", True),
        ("gone/too", "FileOrCreate", False),
        ("gone/too", "DirectoryOrCreate", True),
    ],
)
def test_host_path_types(tmp_path, name, kind, mounts):
    (tmp_path / "file").touch()
    assert (_pod_files.mount_failure(pod(tmp_path / name, kind)) is None) == mounts


def test_a_file_that_the_kubelet_would_create_is_empty(tmp_path):
    assert _pod_files.files(pod(tmp_path / "gone", "FileOrCreate")) == {"/in": ""}


@pytest.mark.parametrize("name", ["lib/etcd", "lib/etcd/member", "link"])
def test_a_volume_of_etcds_data_is_empty(tmp_path, name):
    (tmp_path / "lib/etcd/member").mkdir(parents=True)
    (tmp_path / "link").symlink_to("lib/etcd")
    assert _pod_files.volumes(pod(tmp_path / name), [f"{tmp_path}/lib/etcd"])[1:] == [Volume("/in")]


def test_etcds_data_is_hidden_in_a_volume_above_it(tmp_path):
    (tmp_path / "lib/etcd").mkdir(parents=True)
    volumes = _pod_files.volumes(pod(tmp_path), [f"{tmp_path}/lib/etcd", f"{tmp_path}-other"])
    assert volumes[1:] == [Volume("/in", str(tmp_path)), Volume("/in/lib/etcd", None, True)]
