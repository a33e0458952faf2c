# SPDX-License-Identifier: GPL-3.0-or-later
"""What counts as a change since a process started, and what is quoted from a service's log."""

import subprocess
import time

import pytest

from plugins.module_utils._change import _guards
from plugins.module_utils._host import _fs, _service_log

PATH = "/etc/app/main.conf"
PREPARE = """
mkdir -p etc/app/conf.d etc/other real; echo a >etc/app/main.conf; echo b >etc/other/main.conf
echo c >etc/app/conf.d/1.conf; echo d >real/linked.conf; ln -s ../../real/linked.conf etc/app/linked.conf
"""
EDITS = {
    "nothing": ("true", []),
    "a-neighbour": ("echo >etc/app/main.conf.bak; echo >etc/hosts", []),
    "in-place": ("echo b >etc/app/main.conf", [PATH]),
    "mv": ("mv etc/other/main.conf etc/app", [PATH]),
    "cp-p": ("cp -p etc/other/main.conf etc/app", [PATH]),
    "link": ("ln -sf ../other/main.conf etc/app", [PATH]),
    "null": ("ln -sf /dev/null etc/app/main.conf", [PATH]),
    "behind-a-link": ("cp -p etc/other/main.conf real/linked.conf", ["/etc/app/linked.conf"]),
    "directory": ("mv etc/app etc/old; mv etc/other etc/app", [PATH]),
    "link-to-a-directory": ("mv etc/app etc/old; ln -s other etc/app", [PATH]),
    "new-drop-in": ("mv etc/other/main.conf etc/app/conf.d", ["/etc/app/conf.d"]),
    "removed-drop-in": ("rm etc/app/conf.d/1.conf", ["/etc/app/conf.d"]),
}
SERVICE = {"guards": dict.fromkeys([PATH, "/etc/app/linked.conf", "/etc/app/conf.d"])}


def unloaded(root, edit, service=SERVICE, **process):
    subprocess.run(["sh", "-ec", PREPARE], cwd=root, check=True)
    process["started_at"] = time.time()
    time.sleep(2 * _guards.CLOCK_TICKS)
    subprocess.run(["sh", "-ec", edit], cwd=root, check=True)
    return _guards.unloaded(service, process, lambda path: _fs.read_record(str(root), path))


@pytest.mark.parametrize(("edit", "paths"), EDITS.values(), ids=EDITS)
def test_a_change_shows_however_it_came(tmp_path, edit, paths):
    assert unloaded(tmp_path, edit) == paths


@pytest.mark.parametrize(("content", "paths"), [("a", []), ("b", [PATH])])
def test_a_content_that_the_process_is_known_to_have_loaded_may_be_younger(tmp_path, content, paths):
    assert unloaded(tmp_path, f"echo {content} >etc/app/main.conf", loaded={PATH: _fs.digest(b"a\n")}) == paths


@pytest.mark.parametrize(("content", "paths"), [("b", []), ("c", [PATH])])
def test_a_plan_accepts_one_content_and_no_later_one(tmp_path, content, paths):
    service = SERVICE | {"accepted": {PATH: _fs.digest(b"b\n")}}
    assert unloaded(tmp_path, f"echo {content} >etc/app/main.conf", service) == paths


def test_a_reason_is_quoted_without_secrets():
    lines = [
        'time="2026-01-01T00:00:00Z" level=info msg="Start cri plugin with config {Password:hunter2}"',
        "containerd: cannot reach https://me:pass/word@proxy.example/x?sig=abc with opensesame",
        "containerd.service: Main process exited, code=exited, status=1/FAILURE",
    ]
    assert _service_log.quote(lines, {"KEY": "opensesame"}) == (
        "containerd: cannot reach https://********proxy.example/x?******** with ********"
    )
    assert _service_log.quote(lines[:1], {}) == ""


@pytest.mark.parametrize(
    "start", [b"client-key-data:", b"client-key-data: |", b"kind: x\n", b"PRIVATE KEY -----BEGIN "]
)
@pytest.mark.parametrize("filler", [b" ", b"\n", b" \n"])
def test_a_megabyte_of_blanks_is_read(start, filler):
    """In quadratic time, this would never end."""
    content = start + filler * (1 << 20)
    assert _fs.blank_keys(content) == content
