# SPDX-License-Identifier: GPL-3.0-or-later
"""Reading reports back for lockstep_from_reports."""

import json
import os
from pathlib import Path

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._report import saved
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._report.run import NodeRecord, RunRecord, with_run
from tests.support.reports import READ_AT, node, report

HOUR = 3600
FORMAT_1 = Path(__file__).parents[2] / "data/reports/format-1.json"


def save(path, *entries, **changes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(report(nodes={entry["facts"]["name"]: entry for entry in entries}, **changes)))
    return str(path)


def with_facts(**facts):
    entry = node("a")
    return json.dumps(report(nodes={"a": entry | {"facts": entry["facts"] | facts}}))


@pytest.mark.parametrize("paths", [["."], ["*"], ["*/report.json"], ["**/*.json"], ["1/report.json", "[2]", "."]])
def test_files_directories_and_globs(tmp_path, paths):
    save(tmp_path / "1/report.json", node("a"), inventory=["a", "left-out"])
    save(tmp_path / "[2]/report.json", node("b"))
    found = saved.load([f"{tmp_path}/{path}" for path in paths])
    assert sorted(found.nodes) == ["a", "b"]
    assert sorted(found.inventory) == ["a", "b", "left-out"]
    assert "2 saved reports" in found.notes[0]


@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_attempt_counts(tmp_path, order):
    old = save(tmp_path / "old", node("a"), node("b"), node("c", unreachable="down"), node("d"))
    later = {"read_at": READ_AT + 70 * HOUR}
    new = save(tmp_path / "new", node("a", **later), node("b", unreachable="down", **later), node("c", **later))
    found = saved.load([old, new][::order], now=READ_AT + 73 * HOUR)
    assert {name: (one.read_at - READ_AT) / HOUR for name, (one, _) in found.nodes.items()} == {
        **dict.fromkeys("abc", 70),
        "d": 0,
    }
    assert unknown(found) == ["b"]
    assert found.notes == [
        "Judged from 2 saved reports, with no host contacted. "
        "The oldest reading is 3 days old (d, 2026-01-31 02:00 UTC), the newest 3 hours."
    ]


def unknown(found):
    return sorted(name for name, (one, _) in found.nodes.items() if one.unreachable)


@pytest.mark.parametrize("state", ["running", "failed"])
def test_a_host_that_was_changed_and_not_read_again_is_unknown_until_it_is(tmp_path, state):
    records = {
        "a": NodeRecord("upgraded", after={"kubelet": "1.34.3"}),
        "b": NodeRecord("upgraded"),
        "c": NodeRecord("unfinished" if state == "running" else "failed"),
        "d": NodeRecord("not-attempted"),
    }
    run = with_run(report(), RunRecord("kubeadm_upgrade", state, nodes=records))["run"]
    paths = [save(tmp_path / "run", *map(node, "abcd"), run=run), save(tmp_path / "same-time", node("b"))]
    assert unknown(saved.load(paths)) == ["b", "c"]
    assert unknown(saved.load([*paths, save(tmp_path / "later", node("c", read_at=READ_AT + 5))])) == ["b"]


@pytest.mark.parametrize(("inventory", "expected"), [([], ["a", "b"]), (["a", "c"], ["a"])])
def test_a_run_that_read_no_host_lets_no_older_reading_pass(tmp_path, inventory, expected):
    older = save(tmp_path / "older", node("a", read_at=READ_AT - HOUR), node("b", read_at=READ_AT + 0.5))
    newer = save(tmp_path / "newer", node("c", read_at=READ_AT + HOUR))
    assert unknown(saved.load([older, save(tmp_path / "stopped", inventory=inventory), newer])) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_went_through_windows(tmp_path, encoding):
    (tmp_path / "r").write_text(json.dumps(report(), indent=2), encoding=encoding, newline="\r\n")
    assert len(saved.load([str(tmp_path / "r")]).nodes) == 3


def test_a_report_of_format_1_can_always_be_judged():
    """It was saved from a real cluster. If this fails, mend the model: users' reports cannot be written again."""
    found = saved.load([str(FORMAT_1)])
    worker, options = found.nodes["worker1"]
    assert (worker.kubelet.version, options.target_version) == ("1.33.4", "1.34.3")
    judged = build_report(judge(build_fleet(list(found.nodes.values()), worker.read_at)))
    (mismatch,) = (finding for finding in judged["findings"] if finding["check"] == "pause-image-mismatch")
    assert (mismatch["hosts"], mismatch["found"]) == (["cp1", "worker1"], "registry.k8s.io/pause:3.10")
    assert mismatch["source"] == {"file": "/etc/containerd/config.toml", "line": 67}


def test_a_saved_lockstep_fail_on_does_not_disarm_the_run(tmp_path):
    path = save(tmp_path / "r", node("a", options=Options(fail_on="never", target_version="1.34.3")))
    assert saved.load([path]).nodes["a"][1] == Options(target_version="1.34.3")


BROKEN = {
    "empty": ("", ":1: not valid JSON"),
    "cut-short": (json.dumps(report(), indent=1)[:900], "cut short"),
    "deep": ("[" * 200_000, "nested too deeply"),
    "a-list": ("[]", "not a report.json"),
    "other-json": ('{"nodes": {}}', "not a report.json"),
    "newer": ('{"schema_version": 2}', "format 2.*update the collection"),
    "inventory": (json.dumps(report(inventory=[{}])), "not a list of host names"),
    "no-facts": ('{"schema_version": 1, "nodes": {"a": {}}}', "node a has no saved facts"),
    "wrong-type": (with_facts(kubelet={"args": 3}), "node a are damaged .Node.kubelet.args"),
    "required-field": (with_facts(runtime={}), "node a are damaged"),
    "other-name": (with_facts(name="b"), "node a is damaged"),
    "run": (json.dumps(report(run={"state": 3})), "record of the run is damaged"),
    "time": (with_facts(read_at=float("nan")), "node a is damaged"),
}


@pytest.mark.parametrize(("text", "message"), BROKEN.values(), ids=BROKEN)
def test_a_broken_report_is_named(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(BadInput, match=f"^lockstep_from_reports: .*bad.json.*{message}"):
        saved.load([save(tmp_path / "good.json", node("a")), str(tmp_path / "bad.json")])


REFUSED = {"gone.json": "no such file", "x*": "no such file", "empty": "holds no report.json", "pipe": "not a regular"}


@pytest.mark.parametrize(("name", "message"), [*REFUSED.items(), ("huge", "larger than 256 MiB")])
def test_whatever_is_named_must_be_a_report(tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "huge", "wb") as stream:
        stream.truncate(saved.MAX_BYTES + 1)
    with pytest.raises(BadInput, match=message):
        saved.load([save(tmp_path / "good.json", node("a")), str(tmp_path / name)])
