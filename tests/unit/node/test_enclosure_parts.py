# SPDX-License-Identifier: GPL-3.0-or-later
"""What the lab does not show of a rehearsal's enclosure: cgroup v2, automounts, lockstep_programs_dir."""

import hashlib

import pytest

from plugins.module_utils._common._process import Result
from plugins.module_utils._rehearsal import _self_test
from plugins.plugin_utils._ansible.programs import local_program
from plugins.plugin_utils._base.errors import BadInput

UNIT = "/system.slice/lockstep-rehearsal-0.service"
CAPPED = {"memory.max": "536870912\n", "cpu.max": "100000 100000\n", "pids.max": "512\n"}


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        ({}, []),
        ({"memory.max": "max\n"}, ["its memory is not capped"]),
        ({"memory.max": None}, ["its memory is not capped"]),
        ({"cpu.max": "max 100000\n"}, ["its CPU time is not capped"]),
        ({"cpu.max": None}, ["its CPU time is not capped"]),
        ({"pids.max": "4915\n"}, ["its number of tasks is not capped"]),
    ],
)
def test_the_caps_are_read_under_cgroup_v2(monkeypatch, changed, faults):
    files = {f"/sys/fs/cgroup/{UNIT}/{name}": text for name, text in (CAPPED | changed).items()}
    files |= {"/proc/self/cgroup": f"1:net_cls:/\n0::{UNIT}\n", "/proc/self/oom_score_adj": "1000\n"}

    def read(path):
        if files.get(path) is None:
            raise FileNotFoundError(path)
        return files[path]

    monkeypatch.setattr(_self_test, "_read", read)
    monkeypatch.setattr(
        _self_test, "run", lambda *_, **__: Result(0, "RuntimeMaxUSec=1min\nKillMode=control-group", "")
    )
    assert list(_self_test.of_unit({"host": True, "memory": 512 << 20, "name": "x"})) == faults


def test_an_automount_point_is_not_asked_whether_it_is_writable(monkeypatch):
    mounts = (
        "40 22 0:35 / /proc/sys/fs/binfmt_misc rw,relatime shared:13 - autofs systemd-1 rw,fd=29\n"
        "41 22 8:1 / /srv/a\\040b rw,relatime - ext4 /dev/sda1 rw\n"
        "42 22 8:2 / /boot ro,relatime master:2 - ext4 /dev/sda2 rw\n"
    )
    monkeypatch.setattr(_self_test, "_read", lambda _: mounts)
    monkeypatch.setattr(_self_test, "_is_writable", lambda _: True)
    assert _self_test._writable_mounts() == ["/srv/a b"]


def test_a_binary_on_the_controller_is_found_by_version_and_architecture_and_verified(tmp_path):
    binary, digest = tmp_path / "v1.34.3/arm64/kubeadm", hashlib.sha256(b"binary").hexdigest()
    binary.parent.mkdir(parents=True)
    binary.write_bytes(b"binary")
    binary.with_suffix(".sha256").write_text(f"{digest.upper()}  kubeadm\n")
    assert local_program(str(tmp_path), "1.34.3", "arm64", "kubeadm") == (str(binary), f"sha256:{digest}")
    with pytest.raises(BadInput, match=r"lockstep_programs_dir: cannot read .*/v1.34.3/amd64/kubeadm: No such file"):
        local_program(str(tmp_path), "1.34.3", "amd64", "kubeadm")
    binary.write_bytes(b"cut off")
    with pytest.raises(BadInput, match=r"does not have the checksum in kubeadm\.sha256"):
        local_program(str(tmp_path), "1.34.3", "arm64", "kubeadm")
