# SPDX-License-Identifier: GPL-3.0-or-later
"""What each format says of a run that changes hosts."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._report import html, junit, saved, terminal
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._report.run import NodeRecord, RunRecord, versions, with_run
from plugins.plugin_utils._report.write import write_all
from tests.support import trees
from tests.support.playbooks import commands_of
from tests.support.reports import CONTROLS, MARKUP, finding, large_report, node, repair, report
from tests.support.schema import validate

OLD = {"kubelet": "1.33.4", "kubeadm": "1.33.4", "runtime": "containerd 2.1.4"}
NEW = {**OLD, "kubelet": "1.34.3", "kubeadm": "1.34.3"}
UPGRADED = NodeRecord("upgraded", OLD, NEW, ["install kubeadm", "kubeadm upgrade", "install the kubelet"])
WAITING = NodeRecord("not-attempted", OLD, OLD)
STUCK = NodeRecord("failed", OLD, None, ["drain"], "install the kubelet", "The kubelet did not start.", ["cordoned"])


def upgrade(state, worker, base=None, **more):
    nodes = {"cp-1": UPGRADED, "worker-1": worker, "worker-2": UPGRADED if state == "finished" else WAITING}
    return validate(with_run(base or report(), RunRecord("kubeadm_upgrade", state, nodes=nodes, **more)))


def texts(document):
    """Each format's words, on one line."""
    page = unescape(re.sub(r"<[^>]*>", "", html.render(document).partition("<body>")[2].partition("<script>")[0]))
    suite = "".join(fromstring(junit.render(document)).itertext())
    return [" ".join(text.split()) for text in (terminal.render(document), page, suite)]


def results(document):
    cases = fromstring(junit.render(document)).iter("testcase")
    return {case.get("name"): part.tag for case in cases for part in case if part.tag in ("failure", "error")}


@pytest.mark.parametrize(
    ("state", "worker", "verdict", "result", "word"),
    [
        ("failed", STUCK, "blocked", "failure", "failed"),
        ("running", replace(STUCK, outcome="unfinished"), "unknown", "error", "interrupted"),
    ],
)
def test_a_run_that_did_not_finish_is_never_ready_and_says_what_it_left(state, worker, verdict, result, word):
    document = upgrade(state, worker)
    assert (document["verdict"], document["clusters"][0]["verdict"], document["failed"]) == (verdict, verdict, True)
    assert results(document) == {"verdict": result, "run": result}
    first, *_, last = terminal.render(document).split("\n")
    assert first.startswith(verdict.upper())
    assert f"{word} on worker-1" in first
    assert f"{word} on worker-1" in last
    assert "cordoned" in last
    for text in texts(document):
        assert all(words in text for words in ("left on worker-1: cordoned", "install the kubelet", "not read since"))
        assert not re.search("READY|3 pass", text)


def test_a_report_written_in_mid_run_holds_no_facts_and_lets_no_host_pass(tmp_path):
    base = report(finding(["cp-1"]))
    write_all(tmp_path / "audit", base)
    base["nodes"] = {name: {**entry, "facts": None, "options": None} for name, entry in base["nodes"].items()}
    write_all(tmp_path / "upgrade", upgrade("running", WAITING, base))
    assert [bool(one.unreachable) for one, _ in saved.load([str(tmp_path)]).nodes.values()] == [True] * 3


def test_a_cluster_that_the_run_did_not_touch_keeps_its_verdict():
    nodes = {"a": node("a", cluster="east"), "b": node("b", cluster="west")}
    run = RunRecord("reconcile", "failed", nodes={"a": NodeRecord("unchanged"), "b": STUCK})
    assert [one["verdict"] for one in with_run(report(nodes=nodes), run)["clusters"]] == ["ready", "blocked"]


def test_a_finished_upgrade_says_so_with_the_versions_and_names_a_refused_repair():
    document = upgrade("finished", UPGRADED, report(repairs=[repair(["cp-1"], "refused", check="package-unheld")]))
    assert (document["verdict"], document["failed"], results(document)) == ("ready", False, {})
    shown = terminal.render(document).split("\n")
    assert shown[0].startswith("READY for Kubernetes 1.34.3: upgraded 3 nodes")
    assert shown[-1] == "Upgraded 3 nodes; repair refused (package-unheld) on cp-1."
    assert all("kubelet 1.33.4 -> 1.34.3" in text and "containerd 2.1.4" in text for text in texts(document))


@pytest.mark.parametrize("outcome", ["refused", "restored"])
def test_a_repair_that_was_not_made_fails_and_is_not_called_undone(outcome):
    base = report(repairs=[repair(["cp-1"], outcome, message="Nothing was changed.")])
    document = with_run(base, RunRecord("reconcile", "failed", nodes={"cp-1": NodeRecord(outcome, OLD, OLD)}))
    assert results(document) == dict.fromkeys(["verdict", "repairs", "run"], "failure")
    assert "on cp-1" in terminal.render(document).split("\n")[-1]
    assert not any("undone" in text or "restored" in text for text in texts(document))


def test_a_thousand_upgraded_nodes_fit_a_screen():
    base = report(nodes=large_report()["nodes"])
    records = dict.fromkeys(base["nodes"], UPGRADED) | {"worker-998": STUCK}
    shown = terminal.render(with_run(base, RunRecord("kubeadm_upgrade", "failed", nodes=records))).split("\n")
    assert "upgraded: cp-1, cp-2, cp-3, worker-[001:997] (1000 in all)" in shown
    assert len(shown) < 30


def test_check_mode_tells_today_from_what_the_real_run_would_leave():
    cleared, kept = finding(["worker-1"], "blocker", "runtime-cri-disabled", summary="no CRI"), finding(["cp-1"])
    after = report(finding(["cp-1", "worker-1"]))
    base = report(cleared, kept, repairs=[repair(["worker-1"], "planned")])
    base["after_repairs"] = {key: after[key] for key in ("verdict", "counts", "findings")}
    document = validate(
        with_run(base, RunRecord("reconcile", "finished", True, "", {"worker-1": NodeRecord("planned")}))
    )
    text = terminal.render(document)
    assert text.split("\n")[:2] == [
        "BLOCKED today for Kubernetes 1.34.3: 1 blocker, 1 warning, 0 unknown",
        "READY after the planned repairs: 0 blockers, 1 warning, 0 unknown",
    ]
    assert re.findall(r"after: (.*)", text) == ["the real run would clear this", "the real run would leave this"]
    assert re.findall(r"nodes: (.*)", text.partition("would uncover")[2])[0] == "worker-1"
    assert all("uncover" in one and "Check mode changed nothing" in one for one in texts(document))


def test_text_from_a_node_stays_text():
    said = f"{MARKUP}{CONTROLS}\nREADY"
    document = upgrade("failed", NodeRecord("failed", {"etcd": said}, {}, [said], said, said, [said]), message=said)
    assert all(line.isprintable() and not line.startswith("READY") for line in terminal.render(document).split("\n"))
    assert "<img" not in html.render(document)
    assert results(document)["run"] == "failure"


def test_versions_of_a_real_control_plane():
    found = saved.load([str(Path(__file__).parents[2] / "data/reports/format-1.json")])
    assert versions(found.nodes["cp1"][0]) == {
        "kubeadm": "1.33.4",
        "API server": "1.33.4",
        "etcd": "3.5.21-0",
        "pause image": "registry.k8s.io/pause:3.10",
    }


def test_a_clean_report_names_the_runtime_that_was_judged(tmp_path):
    document = trees.audit(trees.control_plane(tmp_path), target_version="1.34.3", target_runtime_version="2.1")
    assert all("for Kubernetes 1.34.3 and containerd 2.1" in text for text in texts(document))


def test_the_page_explains_a_check_and_keeps_a_tag_whole():
    page = html.render(report(finding(["cp-1"])))
    assert "pods keep running" in page
    assert '<span class="whole">pause:3.10.1</span>' in page


def test_the_manual_shows_real_output(tmp_path):
    worker = trees.tree(tmp_path, files={"/etc/containerd/config.toml": {"pause:3.10.1": "pause:3.8"}})
    fleet = trees.fleet_of(trees.control_plane(tmp_path), worker, target_version="1.34.3")
    real = [terminal.render(build_report(judge(fleet))), terminal.render(upgrade("failed", STUCK))]
    for sample, text in zip(commands_of("reports.md", "text"), real, strict=True):
        assert sample.removesuffix("  ...\n").strip() in text
