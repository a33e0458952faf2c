# SPDX-License-Identifier: GPL-3.0-or-later
"""Every answer that was recorded from a running containerd or CRI-O, and a repair of each case."""

import difflib

import pytest

from tests.support import trees
from tests.support.runtimes import WANTED, answer_of, assert_agrees, cases

CASES = cases()


@pytest.mark.parametrize("case", CASES, ids=str)
def test_reads_as_the_daemon_does_and_repairs_only_the_pause_image(case, tmp_path):
    node = case.tree(tmp_path)
    before = node.node().runtime
    assert_agrees(before, case.answer)

    change_set = trees.plan(node, pause_image=WANTED, fix=["pause-image-mismatch"])[node.name].change_set
    if not case.answer["cri_enabled"]:
        assert change_set.edits == {}
        return
    driver = "systemd" if case.answer["sandbox_image"] == "" else case.answer["cgroup_driver"]  # pods start again
    assert answer_of(change_set.node.runtime) == answer_of(before) | {"sandbox_image": WANTED, "cgroup_driver": driver}
    [(path, content)] = [(path, content) for path, content in change_set.edits.items() if content is not None]
    old = change_set.original.files.get(path).data.decode().splitlines(keepends=True)
    changes = list(difflib.ndiff(old, content.decode().splitlines(keepends=True)))
    removed, added = ([line for line in changes if line.startswith(sign)] for sign in "-+")
    assert (len(removed), len(added)) in {(1, 1), (0, 1), (0, 2), (0, 3), (0, 4)}
    assert {line.endswith("\r\n") for line in added} == {"\r\n" in "".join(old)}
