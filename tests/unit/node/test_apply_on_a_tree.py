# SPDX-License-Identifier: GPL-3.0-or-later
"""A transaction's writes, refusals and restores, on real files."""

import errno
import os
import signal
import stat
from pathlib import Path

import pytest

from plugins.module_utils._change._apply import apply
from plugins.module_utils._host import _journal
from plugins.plugin_utils._plan.wire import to_request
from tests.support.edits import LONG_AGO, empty_change_set, journal, picture, plant, request

FILES = {"/etc/a.toml": b"a = 1\r\n", "/etc/b.d/old.bak": b"stray", "/etc/b.d/kept.conf": b"kept"}
EDITS = {"/etc/a.toml": b"a = 2\r\n", "/etc/b.d/old.bak": None, "/etc/new/deep.d/10.conf": b"new"}


@pytest.fixture
def root(tmp_path):
    return plant(tmp_path / "root", FILES)


def test_files_are_changed_removed_and_made(root):
    reply = apply(request(root, EDITS))
    assert (reply["outcome"], reply["paths"]) == ("repaired", list(EDITS))
    assert {path: entry[0] for path, entry in picture(root).items() if entry[0]} == {
        "etc/a.toml": b"a = 2\r\n",
        "etc/b.d/kept.conf": b"kept",
        "etc/new/deep.d/10.conf": b"new",
    }
    assert journal(root) == ["000001.done"]


def test_backups_are_private_and_new_files_readable_whatever_the_umask(root):
    former = os.umask(0o077)
    try:
        apply(request(root, EDITS))
    finally:
        os.umask(former)
    paths = ("var/lib/lockstep", "etc/new", "etc/new/deep.d/10.conf")
    assert [stat.S_IMODE((root / path).stat().st_mode) for path in paths] == [0o700, 0o755, 0o644]


def test_mode_owner_and_attributes_are_kept(root):
    path = root / "etc/a.toml"
    try:
        os.setxattr(path, "user.note", b"\xffkept")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    if os.geteuid() == 0:
        os.chown(path, 12, 34)
    path.chmod(0o2440)
    before = path.stat()
    assert apply(request(root, EDITS))["outcome"] == "repaired"
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert os.getxattr(path, "user.note") == b"\xffkept"
    assert after.st_mtime_ns > LONG_AGO


def test_an_edit_goes_through_a_link_and_stays_in_the_tree(tmp_path):
    outside = tmp_path / "target"
    outside.write_bytes(b"outside")
    root = plant(tmp_path / "root", {"/etc/link": outside, str(outside): b"inside"})
    assert apply(request(root, {"/etc/link": b"edited"}))["outcome"] == "repaired"
    assert (root / "etc/link").readlink() == outside
    assert (outside.read_bytes(), Path(f"{root}{outside}").read_bytes()) == (b"outside", b"edited")


def test_the_journal_stays_in_the_tree(tmp_path):
    outside = tmp_path / "state"
    outside.mkdir()
    root = plant(tmp_path / "root", {**FILES, "/var/lib/lockstep": outside})
    assert apply(request(root, EDITS))["outcome"] == "repaired"
    assert not list(outside.iterdir())


def test_a_removal_takes_the_link_and_not_its_target(tmp_path):
    root = plant(tmp_path, {"/etc/link": Path("/opt/file"), "/opt/file": b"x"})
    apply(request(root, {"/etc/link": None}))
    assert list(picture(root)) == ["opt/file"]


def test_a_file_that_is_edited_by_two_names_is_written_once(tmp_path):
    root = plant(tmp_path, {"/etc/link": Path("/opt/file"), "/opt/file": b"0"})
    change_set = empty_change_set(root)
    for path in ("/etc/link", "/opt/file", "/etc/link"):
        change_set.edit({path: change_set.files.get(path).data + b"1"}, "append")
    assert apply(to_request(change_set, "run"))["paths"] == ["/opt/file"]
    assert (root / "opt/file").read_bytes() == b"0111"


def test_a_new_file_may_lie_in_a_linked_directory(tmp_path):
    root = plant(tmp_path, {"/etc/linked": Path("/opt"), "/opt/file": b""})
    change_set = empty_change_set(root)
    change_set.files.get("/etc/linked")  # its listing then answers for the new file
    change_set.edit({"/etc/linked/new": b"new"}, "add")
    assert apply(to_request(change_set, "run"))["paths"] == ["/opt/new"]


def test_a_draft_without_changes_gives_no_request(root):
    change_set = empty_change_set(root)
    change_set.edit({"/etc/a.toml": FILES["/etc/a.toml"]}, "nothing")
    assert change_set.empty
    assert to_request(change_set, "run") is None


def test_nothing_to_do_makes_no_file(root):
    assert apply(request(root, {}))["outcome"] == "unchanged"
    assert not (root / "var/lib/lockstep").exists()


def test_check_mode_predicts_and_writes_nothing(root):
    before = picture(root)
    predicted = apply(request(root, EDITS, check=True))
    assert picture(root) == before
    assert not (root / "var/lib/lockstep").exists()
    real = apply(request(root, EDITS))
    assert predicted == real


def _relink(root):
    (root / "etc/a.toml").rename(root / "etc/moved")
    (root / "etc/a.toml").symlink_to("moved")


MEDDLING = {
    "edited": ("/etc/a.toml", lambda root: (root / "etc/a.toml").write_bytes(b"a = 3\r\n")),
    "removed": ("/etc/a.toml", lambda root: (root / "etc/a.toml").unlink()),
    "made-a-link": ("/etc/a.toml", _relink),
    "created": ("/etc/new/deep.d/10.conf", lambda root: plant(root, {"/etc/new/deep.d/10.conf": b"theirs"})),
}


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize(("path", "meddle"), MEDDLING.values(), ids=MEDDLING)
def test_a_file_that_changed_since_it_was_read_is_refused(root, path, meddle, check):
    planned = request(root, EDITS, check=check)
    meddle(root)
    before = picture(root)
    reply = apply(planned)
    assert reply["outcome"] == "refused"
    assert f"{path} has changed since it was read" in reply["message"]
    assert (picture(root), journal(root)) == (before, [])


def test_a_second_run_is_refused_while_the_first_holds_the_lock(root, monkeypatch):
    monkeypatch.setattr(_journal, "LOCK_SECONDS", 0)
    with _journal.lock(str(root)):
        reply = apply(request(root, EDITS))
    assert (reply["outcome"], "another run" in reply["message"]) == ("refused", True)
    assert apply(request(root, EDITS))["outcome"] == "repaired"


def _failing(monkeypatch, name, nth, failure):
    """Fail the nth call of an os function. Returns the list of calls."""
    real, calls = getattr(os, name), []

    def call(*args, **more):
        if not str(args[0]).endswith("/."):
            calls.append(args)
            if len(calls) == nth:
                failure()
        return real(*args, **more)

    monkeypatch.setattr(os, name, call)
    return calls


def _no_space():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("name", ["rename", "fsync", "mkdir", "chmod", "link", "open"])
def test_whichever_call_fails_the_tree_is_whole_and_the_message_says_how(tmp_path, monkeypatch, name):
    repaired = plant(tmp_path / "repaired", FILES)
    apply(request(repaired, EDITS))
    for nth in range(1, 200):
        root = plant(tmp_path / str(nth), FILES)
        before, planned = picture(root), request(root, EDITS)
        with monkeypatch.context() as patch:
            calls = _failing(patch, name, nth, _no_space)
            reply = apply(planned)
        if reply["outcome"] == "repaired":
            assert picture(root, times=False) == picture(repaired, times=False)
        else:
            assert reply["message"].endswith(
                ("Nothing was changed.", "Its files, packages and services were restored.")
            )
            assert (picture(root), journal(root)) == (before, [])
        if len(calls) < nth:
            assert nth > 1
            return
    pytest.fail("the transaction never ran out of calls")


def test_a_restore_that_fails_says_what_is_left_and_the_next_run_ends_it(root, monkeypatch):
    before, real = picture(root), os.rename

    def rename(source, target):
        if str(source).endswith(".lockstep-0.old") or str(target).endswith("10.conf"):
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", rename)
        reply = apply(request(root, EDITS))
    assert reply["outcome"] == "failed"
    assert "/etc/a.toml is not restored" in reply["message"]
    assert "old.bak" not in reply["message"]
    assert "/var/lib/lockstep/journal/000001.restoring" in reply["message"]
    assert apply(request(root, {}))["message"].startswith("Undid the repair")
    assert (picture(root), journal(root)) == (before, [])


def test_a_hangup_does_not_end_it(root, monkeypatch):
    heard = []
    former = signal.signal(signal.SIGHUP, lambda *_: heard.append(True))
    try:
        _failing(monkeypatch, "rename", 3, lambda: os.kill(os.getpid(), signal.SIGHUP))
        assert (apply(request(root, EDITS))["outcome"], heard) == ("repaired", [])
    finally:
        signal.signal(signal.SIGHUP, former)


def test_old_backups_are_bounded(root):
    for number in range(_journal.KEPT + 3):
        apply(request(root, {"/etc/a.toml": b"%d" % number}, run=f"run-{number}"))
    assert journal(root) == [f"{number:06d}.done" for number in range(4, _journal.KEPT + 4)]
