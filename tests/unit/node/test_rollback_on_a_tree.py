# SPDX-License-Identifier: GPL-3.0-or-later
"""Rollback, from the journal alone."""

import hashlib
import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from plugins.module_utils._change._apply import apply
from plugins.module_utils._change._rollback import last_run, undo
from plugins.module_utils._host import _journal
from plugins.plugin_utils._plan.rollback import choose_run
from tests.support.edits import journal, picture, plant, request

MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
FILES = {
    "/etc/a.toml": b"\xef\xbb\xbfa = 1\r\n\xff",
    "/etc/b.d/old.bak": b"stray",
    "/etc/b.d/link": Path("/opt/target"),
    "/opt/target": b"target",
    MANIFEST: b"spec:\n  containers:\n  - image: registry.k8s.io/kube-apiserver:v1.33.4\n",
}
EDITS = {"/etc/a.toml": b"a = 2", "/etc/b.d/old.bak": None, "/etc/b.d/link": None, "/etc/new/deep.d/10.conf": b"new"}
FORMAT_1 = Path(__file__).parents[2] / "data/journal-format-1"


@pytest.fixture
def root(tmp_path):
    plant(tmp_path, FILES)
    (tmp_path / "etc/b.d/old.bak").chmod(0o640)
    return tmp_path


def roll_back(root, check=False):
    return undo({"root": str(root), "check": check})


def test_files_come_back_byte_for_byte_with_their_modes_and_times(root):
    before = picture(root)
    apply(request(root, EDITS))
    reply = roll_back(root)
    assert (reply["outcome"], reply["paths"]) == ("repaired", list(EDITS))
    assert picture(root) == before


def test_it_undoes_all_of_the_last_run_and_never_goes_further_back(root):
    apply(request(root, {"/etc/a.toml": b"first"}, run="run-1"))
    after_first = picture(root)
    for number in range(_journal.KEPT + 2):
        apply(request(root, {"/etc/a.toml": b"%d" % number, f"/etc/{number}": b"x"}, run="run-2"))
    assert [roll_back(root)["outcome"] for _ in range(3)] == ["repaired", "unchanged", "unchanged"]
    assert picture(root) == after_first


def test_a_reconcile_after_a_rollback_can_be_rolled_back(root):
    before = picture(root)
    for run in ("run-1", "run-2"):
        apply(request(root, EDITS, run=run))
        assert (roll_back(root)["outcome"], picture(root)) == ("repaired", before)


def test_a_host_that_was_never_changed_gets_no_file(root):
    assert roll_back(root)["outcome"] == "unchanged"
    assert not (root / "var/lib/lockstep").exists()


def test_check_mode_predicts_and_writes_nothing(root):
    apply(request(root, EDITS))
    before = picture(root), journal(root)
    predicted = roll_back(root, check=True)
    assert (picture(root), journal(root)) == before
    real = roll_back(root)
    assert predicted == real


SINCE = {
    "edited": ({"/etc/a.toml": b"theirs"}, "somebody has changed /etc/a.toml"),
    "made-again": ({"/etc/b.d/old.bak": b"theirs"}, "somebody has changed /etc/b.d/old.bak"),
    "upgrade-apply": ({MANIFEST: FILES[MANIFEST].replace(b"33.4", b"34.3")}, "from v1.33.4 to v1.34.3"),
    "upgrade-node": ({"/etc/kubernetes/tmp/kubeadm-kubelet-config-1/config.yaml": b""}, "`kubeadm upgrade` has run"),
    "joined": ({"/etc/kubernetes/kubelet.conf": b""}, "has joined"),
}


@pytest.mark.parametrize(("written", "said"), SINCE.values(), ids=SINCE)
def test_it_refuses_after_a_foreign_change_or_an_upgrade(root, written, said):
    apply(request(root, EDITS))
    plant(root, written)
    before = picture(root)
    reply = roll_back(root)
    assert (reply["outcome"], said in reply["message"]) == ("refused", True)
    assert picture(root) == before


def test_it_refuses_after_an_upgrade_of_our_own(root):
    apply(request(root, EDITS))
    apply(request(root, {"/etc/apt/k8s.list": b"v1.34"}, kind="upgrade"))
    assert "has been upgraded" in roll_back(root)["message"]


def test_an_upgrade_before_the_last_reconcile_or_a_dry_run_after_it_is_no_obstacle(root):
    apply(request(root, {"/etc/apt/k8s.list": b"v1.34"}, kind="upgrade", run="run-0"))
    plant(root, {"/etc/kubernetes/tmp/kubeadm-backup-etcd-1/x": b""})
    apply(request(root, EDITS))
    plant(root, {"/etc/kubernetes/tmp/kubeadm-upgrade-dryrun1/x": b"", MANIFEST: FILES[MANIFEST] + b"# note\n"})
    assert roll_back(root)["paths"] == list(EDITS)


def test_a_file_that_was_put_back_by_hand_is_passed_over_and_a_new_mode_is_kept(root):
    apply(request(root, EDITS))
    (root / "etc/b.d/old.bak").write_bytes(b"stray")
    (root / "etc/a.toml").chmod(0o600)
    assert "/etc/b.d/old.bak" not in roll_back(root)["paths"]
    assert (root / "etc/a.toml").read_bytes() == FILES["/etc/a.toml"]
    assert stat.S_IMODE((root / "etc/a.toml").stat().st_mode) == 0o600


def test_a_damaged_backup_is_not_restored(root):
    apply(request(root, EDITS))
    (root / "var/lib/lockstep/journal/000001.done" / hashlib.sha256(b"stray").hexdigest()).write_bytes(b"st")
    before = picture(root)
    assert "is damaged" in roll_back(root)["message"]
    assert picture(root) == before


def test_a_journal_of_format_1_is_rolled_back(tmp_path, monkeypatch):
    """A lab node wrote it, and later releases must open it: never regenerate it. On a tree, no program may run."""
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **_: pytest.fail(f"ran {argv}"))
    root = shutil.copytree(FORMAT_1 / "after", tmp_path / "root")
    plan = root / "var/lib/lockstep/journal/000001.done/plan.json"
    plan.write_text(
        plan.read_text().replace('"uid": 0', f'"uid": {os.getuid()}').replace('"gid": 0', f'"gid": {os.getgid()}')
    )
    reply = roll_back(root)
    assert (reply["outcome"], reply["warnings"]) == (
        "repaired",
        ["There is no API server under lockstep_root, so test of /api/v1/nodes/cp1 stays."],
    )
    restored, wanted = (
        {path: entry[0] for path, entry in picture(tree).items()} for tree in (root, FORMAT_1 / "before")
    )
    assert restored == wanted


def run_id(number):
    return f"{number}-{'0' * 32}"


@pytest.fixture
def fleet(tmp_path):
    return [plant(tmp_path / name, FILES) for name in ("one", "two", "three")]


def chosen(fleet):
    return choose_run({host.name: last_run({"root": str(host)}) for host in fleet})


def roll_back_all(fleet):
    runs = chosen(fleet)
    return [undo({"root": str(host), "runs": runs})["outcome"] for host in fleet]


def alter(host, number, state="done", **fields):
    """Make an entry look as a kill, or another clock, would have left it."""
    entry = _journal.Entry(str(host), number, "done")
    entry.save(entry.plan() | fields)
    entry.move(state)


def test_only_the_last_run_of_the_fleet_is_undone_however_often_it_is_asked(fleet):
    for host in fleet[:2]:
        apply(request(host, {"/etc/a.toml": b"first"}, run=run_id(9)))
    after_first = [picture(host) for host in fleet]
    apply(request(fleet[1], EDITS, run=run_id(10)))
    alter(fleet[0], 1, started="2999-01-01T00:00:00Z")
    assert roll_back_all(fleet) == ["unchanged", "repaired", "unchanged"]
    assert roll_back_all(fleet) == ["unchanged"] * 3
    assert [picture(host) for host in fleet] == after_first


def test_a_rollback_that_reached_some_hosts_goes_on_with_the_others(fleet):
    for host in fleet:
        apply(request(host, EDITS, run=run_id(1)))
    roll_back_all(fleet[:1])
    assert roll_back_all(fleet) == ["unchanged", "repaired", "repaired"]


def test_runs_of_0_1_1_are_ordered_by_their_start_and_come_before_any_other(fleet):
    for host, run, year in zip(fleet, ("f" * 32, "a" * 32, run_id(1)), (2025, 2026, 2000), strict=True):
        apply(request(host, EDITS, run=run))
        alter(host, 1, started=f"{year}-01-01T00:00:00Z")
    assert (chosen(fleet[:2]), chosen(fleet)) == (["a" * 32], [run_id(1)])


def test_a_journal_outranks_a_controller_whose_clock_is_behind(fleet):
    for host in fleet:
        apply(request(host, {"/etc/a.toml": b"first"}, run=run_id(9)))
    apply(request(fleet[0], EDITS, run=run_id(1)))
    assert roll_back_all(fleet) == ["repaired", "unchanged", "unchanged"]


@pytest.mark.parametrize("more", [{}, {"/etc/more": b"x"}], ids=["only-finished", "and-its-own-edit"])
def test_a_run_includes_the_cut_off_run_that_it_finished(fleet, more):
    before = [picture(host) for host in fleet]
    for host in fleet[:2]:
        apply(request(host, EDITS, run=run_id(1)))
    alter(fleet[1], 1, "applying")
    apply(request(fleet[1], more, run=run_id(2)))
    apply(request(fleet[2], EDITS, run=run_id(2)))
    assert roll_back_all(fleet) == ["repaired"] * 3
    assert [picture(host) for host in fleet] == before


def test_an_older_run_that_was_cut_off_is_left_alone_and_told(fleet):
    apply(request(fleet[0], EDITS, run=run_id(1)))
    alter(fleet[0], 1, "applying")
    apply(request(fleet[1], EDITS, run=run_id(2)))
    reply = undo({"root": str(fleet[0]), "runs": chosen(fleet)})
    assert (reply["outcome"], len(reply["warnings"]), journal(fleet[0])) == ("unchanged", 1, ["000001.applying"])


def test_after_an_upgrade_no_older_run_is_undone_on_the_hosts_that_it_did_not_reach(fleet):
    for host in fleet:
        apply(request(host, EDITS, run=run_id(1)))
    apply(request(fleet[0], {"/etc/apt/k8s.list": b"v1.34"}, kind="upgrade", run=run_id(2)))
    assert roll_back_all(fleet) == ["refused", "unchanged", "unchanged"]


def test_a_run_that_came_after_the_choice_refuses_it(root):
    apply(request(root, EDITS, run=run_id(1)))
    runs = chosen([root])
    apply(request(root, {"/etc/more": b"x"}, run=run_id(2)))
    assert undo({"root": str(root), "runs": runs})["outcome"] == "refused"


def test_pruning_keeps_what_was_removed_and_what_a_file_first_held(root):
    steps = [{"/etc/b.d/old.bak": b"edited"}, EDITS, *({"/etc/a.toml": b"%d" % n} for n in range(_journal.KEPT + 2))]
    for number, edits in enumerate(steps):
        apply(request(root, edits, run=run_id(number)))
    originals = root / "var/lib/lockstep/originals"
    kept = {
        (str(path.parent.relative_to(originals)), path.read_bytes()) for path in originals.rglob("*") if path.is_file()
    }
    assert kept == {
        ("etc/a.toml", FILES["/etc/a.toml"]),
        ("etc/b.d/old.bak", b"stray"),
        ("etc/b.d/old.bak", b"edited"),
        ("etc/b.d/link", b"/opt/target"),
    }
    assert len(_journal.entries(str(root))) == _journal.KEPT
