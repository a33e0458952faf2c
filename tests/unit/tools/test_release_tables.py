# SPDX-License-Identifier: GPL-3.0-or-later
"""How a release's answers enter the data. tests/live/test_add_release.py asks the real programs."""

import json

import pytest

from plugins.plugin_utils._base.version import Version, known
from plugins.plugin_utils._data.kubeadm import newest_minor_version
from tools.add_release import DATA, add_release, rewrite
from tools.release import tables
from tools.release.binaries import ReleaseError


def span(first, last, gone=None, **more):
    return {"first": first, "last": last, "gone": gone, **more}


def minor(*run):
    return tables.Minor.among(known("1.38.0"), run)


NAMES = {
    "stays": (span("1.20", "1.37"), True, ["1.37.0"], span("1.20", "1.38")),
    "goes": (span("1.20", "1.37"), False, ["1.37.0"], span("1.20", "1.37", "1.38")),
    "long-gone": (span("1.20", "1.22", "1.23"), False, ["1.37.0"], span("1.20", "1.22", "1.23")),
    "new": (None, True, ["1.37.0"], span("1.38", "1.38")),
    "new-since-the-last-run": (None, True, ["1.34.3"], span("1.35", "1.38")),
    "not-yet": (span("1.39", "1.39"), False, ["1.37.0"], span("1.39", "1.39")),
    "later-than-assumed": (span("1.38", "1.40"), False, ["1.40.0"], span("1.39", "1.40")),
    "sooner-than-the-notes-said": (
        span("1.20", "1.39", "1.40", source=["gone"]),
        False,
        [],
        span("1.20", "1.37", "1.38"),
    ),
    "the-notes-were-wrong": (span("1.20", "1.37", "1.38", source=["gone"]), True, [], span("1.20", "1.38")),
}


@pytest.mark.parametrize(("before", "accepted", "run", "after"), NAMES.values(), ids=NAMES)
def test_names(before, accepted, run, after):
    table = {"a": dict(before)} if before else {}
    tables.enter_names(table, ["a"] if accepted else [], minor(*run))
    assert table == {"a": after}


LOCKS = {
    "newly": ({}, False, {"locked": False, "locked_from": "1.38"}),
    "already": ({"locked": True, "locked_from": "1.30"}, True, {"locked": True, "locked_from": "1.30"}),
    "later": ({"locked": True, "locked_from": "1.39"}, None, {"locked": True, "locked_from": "1.39"}),
    "after-all-not": ({"locked": True, "locked_from": "1.37", "source": ["locked_from"]}, None, {}),
}


@pytest.mark.parametrize(("before", "lock", "after"), LOCKS.values(), ids=LOCKS)
def test_locks(before, lock, after):
    table = {"A": dict(before)}
    tables.enter_locks(table, {"A": lock}, minor("1.37.0"))
    assert table == {"A": after}


ROWS = {
    "inside": ("1.38.2", "a", [("1.38.0", "1.38.4", "a")]),
    "next-patch": ("1.38.5", "a", [("1.38.0", "1.38.5", "a")]),
    "next-patch-with-another-etcd": ("1.38.5", "b", [("1.38.0", "1.38.4", "a"), ("1.38.5", "1.38.5", "b")]),
    "contradicted": ("1.38.2", "b", [("1.38.0", "1.38.1", "a"), ("1.38.2", "1.38.2", "b"), ("1.38.3", "1.38.4", "a")]),
    "next-minor": ("1.39.0", "a", [("1.38.0", "1.38.4", "a"), ("1.39.0", "1.39.0", "a")]),
}


@pytest.mark.parametrize(("version", "etcd", "after"), ROWS.values(), ids=ROWS)
def test_kubeadm_rows(version, etcd, after):
    rows = tables.enter_kubeadm([{"from": "1.38.0", "to": "1.38.4", "etcd": "a"}], known(version), {"etcd": etcd})
    assert [(row["from"], row["to"], row["etcd"]) for row in rows] == after


@pytest.mark.parametrize("name", ["kubeadm-images.json", "component-flags.json"])
def test_one_changed_fact_changes_one_line(name):
    text = (DATA / name).read_text()
    document = json.loads(text)
    (document["releases"][0] if "releases" in document else document["flags"]["kubelet"]["address"])["x"] = 1
    new = rewrite(text, document)
    assert json.loads(new) == document
    assert sum(one != other for one, other in zip(text.split("\n"), new.split("\n"), strict=True)) == 1


def test_a_minor_may_not_be_skipped(tmp_path):
    major, newest = newest_minor_version()
    with pytest.raises(ReleaseError, match=f"add {major}.{newest + 1} first"):
        add_release(Version(major, newest + 2), tmp_path)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(ReleaseError, match=r"cannot run .*/kubeadm"):
        add_release(known("1.34.3"), tmp_path)
