# SPDX-License-Identifier: GPL-3.0-or-later
"""A run that is killed, before each thing that it does, and the run after it."""

import itertools
import json

import pytest

from plugins.module_utils._change._apply import apply
from plugins.module_utils._change._rollback import undo
from plugins.module_utils._host import _journal
from tests.support.edits import journal, picture, plant, request
from tests.support.kills import killed

FILES = {"/etc/a.toml": b"a = 1\n", "/etc/b.d/old.bak": b"stray"}
EDITS = {"/etc/a.toml": b"a = 2\n", "/etc/b.d/old.bak": None, "/etc/new.d/10.conf": b"new"}
HALF_WAY = r"os.remove \S+/old.bak"


@pytest.fixture
def repaired(tmp_path):
    root = plant(tmp_path / "repaired", FILES)
    apply(request(root, EDITS))
    return picture(root, times=False)


@pytest.fixture
def half_way(tmp_path):
    root = plant(tmp_path / "half", FILES)
    assert killed(HALF_WAY, apply, request(root, EDITS))
    return root


def _killed_at_each_step(tmp_path, work):
    for step in itertools.count(1):
        root = plant(tmp_path / str(step), FILES)
        before = picture(root)
        if not work(step, root):
            assert step > 15
            return
        yield root, before


def _repair(step, root):
    return killed(step, apply, request(root, EDITS))


def test_the_next_reconcile_ends_fully_repaired_and_can_be_rolled_back(tmp_path, repaired):
    for root, before in _killed_at_each_step(tmp_path, _repair):
        now = picture(root, times=False)
        # Files are whole at every moment, and no daemon could find a temporary one.
        assert all(
            entry in (repaired.get(path), (*before.get(path, ())[:3], False)) for path, entry in now.items() if entry[0]
        )
        assert now == repaired or picture(root) == before or _journal.collect(str(root))
        assert apply(request(root, EDITS, run="run-2"))["outcome"] in ("repaired", "unchanged")
        assert picture(root, times=False) == repaired
        assert [name.partition(".")[2] for name in journal(root)] == ["done"]
        assert undo({"root": str(root)})["outcome"] == "repaired"
        assert picture(root) == before


def test_a_rollback_undoes_it(tmp_path):
    for root, before in _killed_at_each_step(tmp_path, _repair):
        assert undo({"root": str(root)})["outcome"] in ("repaired", "unchanged")
        assert picture(root) == before
        assert not _journal.collect(str(root))


def test_a_killed_rollback_is_finished_by_the_next(tmp_path):
    def roll_back(step, root):
        apply(request(root, EDITS))
        return killed(step, undo, {"root": str(root)})

    for root, before in _killed_at_each_step(tmp_path, roll_back):
        assert undo({"root": str(root)})["outcome"] in ("repaired", "unchanged")
        assert picture(root) == before
        assert not _journal.collect(str(root))


def test_a_killed_recovery_is_taken_up_again(tmp_path, repaired):
    for step in itertools.count(1):
        root = plant(tmp_path / str(step), FILES)
        assert killed(HALF_WAY, apply, request(root, EDITS))
        was_killed = killed(step, apply, request(root, {}))
        apply(request(root, {}))
        assert (picture(root, times=False), journal(root)) == (repaired, ["000001.done"])
        if not was_killed:
            break


def test_check_mode_says_so_and_leaves_it(half_way):
    before = picture(half_way), journal(half_way)
    assert apply(request(half_way, {}, check=True))["message"].startswith("Would finish the repair that was cut off")
    assert undo({"root": str(half_way), "check": True})["message"].startswith("Would undo the repair")
    assert (picture(half_way), journal(half_way)) == before


def test_the_next_run_makes_its_own_changes_too_and_a_rollback_undoes_both(tmp_path, half_way):
    assert apply(request(half_way, {"/etc/c": b"c"}, run="run-2"))["paths"] == [*EDITS, "/etc/c"]
    undo({"root": str(half_way)})
    assert picture(half_way) == picture(plant(tmp_path / "fresh", FILES))


def test_a_plan_made_from_half_way_files_is_not_laid_over_the_finished_repair(half_way, repaired):
    reply = apply(request(half_way, {"/etc/b.d/old.bak": b"edited"}, run="run-2"))
    assert "run it again" in reply["warnings"][0]
    assert picture(half_way, times=False) == repaired


def test_a_second_rollback_does_not_go_back_past_it(tmp_path):
    root = plant(tmp_path, FILES)
    apply(request(root, {"/etc/c": b"c"}, run="run-0"))
    before = picture(root)
    assert killed(HALF_WAY, apply, request(root, EDITS))
    assert [undo({"root": str(root)})["outcome"] for _ in range(2)] == ["repaired", "unchanged"]
    assert picture(root) == before


def test_what_somebody_changed_since_is_not_overwritten(half_way):
    (half_way / "etc/a.toml").write_bytes(b"theirs")
    before = picture(half_way)
    for reply in (apply(request(half_way, {})), undo({"root": str(half_way)})):
        assert reply["outcome"] == "refused"
        assert "/etc/a.toml" in reply["message"]
        assert "000001.applying" in reply["message"]
    assert picture(half_way) == before


def test_a_repair_that_needed_a_drain_is_not_finished_without_one(tmp_path):
    root = plant(tmp_path, FILES)
    assert killed(HALF_WAY, apply, request(root, EDITS, drained=True))
    assert _journal.collect(str(root))["drained"]
    assert apply(request(root, {}))["outcome"] == "refused"
    assert apply(request(root, {}, drained=True))["outcome"] == "repaired"


def test_an_audit_tells_a_run_at_work_from_one_that_died(half_way):
    assert not _journal.collect(str(half_way))["running"]
    with _journal.lock(str(half_way)):
        assert _journal.collect(str(half_way))["running"]


@pytest.mark.parametrize(
    ("text", "said"), [("{", "is damaged"), ("[]", "is damaged"), (json.dumps({"format": 2}), "a newer release")]
)
def test_a_plan_that_cannot_be_read_is_refused(half_way, text, said):
    (half_way / "var/lib/lockstep/journal/000001.applying/plan.json").write_text(text)
    reply = apply(request(half_way, {}))
    assert (reply["outcome"], said in reply["message"]) == ("refused", True)
