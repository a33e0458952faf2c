# SPDX-License-Identifier: GPL-3.0-or-later
"""The report in the terminal."""

from plugins.plugin_utils._report.terminal import render
from tests.support.reports import CONTROLS, finding, large_report, node, repair, report, report_saying
from tests.support.schema import validate


def lines(document):
    return render(validate(document)).split("\n")


def test_a_finding_says_what_where_why_and_what_to_do():
    assert lines(report(finding(["worker-1", "worker-2"]))) == [
        "READY for Kubernetes 1.34.3: 0 blockers, 1 warning, 0 unknown",
        "",
        "warning[pause-image-mismatch]: containerd starts pods with pause 3.8, but kubeadm 1.34 pulls 3.10.1",
        "  nodes: worker-1, worker-2",
        "  at:    /etc/containerd/config.toml:12",
        "  found: registry.k8s.io/pause:3.8",
        "  want:  registry.k8s.io/pause:3.10.1",
        "  why:   Every pod needs this image, and a mirror stocked for the target may lack the old one.",
        "  fix:   Set sandbox_image and restart containerd.",
        "  run:   ansible-playbook lockstep.k8s.reconcile --check",
        "         This previews the repair. To make it, run it again without --check.",
        "  docs:  docs/checks/pause-image-mismatch.md",
        "",
        "READY for Kubernetes 1.34.3: 0 blockers, 1 warning, 0 unknown",
        "3 nodes: 1 pass, 2 warn, 0 fail, 0 unknown",
    ]


def test_a_healthy_fleet_takes_two_lines_and_a_bastion_is_no_pass():
    assert lines(report(nodes={"w": node("w"), "bastion": node("bastion", None)}, target_version=None)) == [
        "READY: 0 blockers, 0 warnings, 0 unknown",
        "2 nodes: 1 pass, 0 warn, 0 fail, 0 unknown, 1 not judged",
    ]


def test_blockers_come_first_and_a_node_counts_by_its_worst_finding():
    shown = lines(
        report(
            finding(["cp-1"], "blocker", waived=True, waiver={"reason": "planned", "until": "2026-02-01"}),
            finding(["cp-1"], "info"),
            finding(["worker-1", "worker-2"]),
            finding(["worker-2"], "unknown"),
            finding(["worker-1"], "blocker"),
        )
    )
    levels = [line.partition("[")[0] for line in shown if "[pause" in line]
    assert levels == ["blocker", "unknown", "warning", "info", "waived"]
    assert "  waived until 2026-02-01: planned" in shown
    assert shown[-1] == "3 nodes: 1 pass, 0 warn, 1 fail, 1 unknown"


def test_a_thousand_nodes_fit_a_screen():
    shown = lines(large_report())
    assert "  nodes: worker-[001:900] (900 in all)" in shown
    assert len(shown) < 40
    assert max(map(len, shown)) <= 100


def test_one_finding_for_each_of_900_hosts_is_folded():
    shown = lines(report(*(finding([f"w-{n}"], found=str(n)) for n in range(900))))
    assert len(shown) < 100
    assert "  nodes: w-[8:899]" in shown


def test_a_command_in_a_remedy_is_never_split():
    remedy = f"{'Go on. ' * 10}Run `ctr -n k8s.io images label x io.cri-containerd.pinned=pinned`."
    assert "         `ctr -n k8s.io images label x io.cri-containerd.pinned=pinned`." in lines(
        report(finding(["cp-1"], remedy=remedy))
    )


def test_skips_are_told_once_for_each_reason():
    skipped = [{"check": check, "hosts": ["cp-1"], "reason": "lockstep_root is set"} for check in "abcde"]
    shown = lines(report(skipped=skipped))
    assert "(incomplete)" in shown[0]
    assert [line for line in shown if "skipped" in line] == ["skipped: lockstep_root is set (5 checks on cp-1)"]


def test_each_of_several_clusters_has_its_line():
    nodes = {"a": node("a", cluster="east:6443"), "b": node("b", cluster="west:6443")}
    assert lines(report(finding(["b"], "blocker"), nodes=nodes))[1:3] == [
        "  ready    east:6443 (1.33.4 to 1.34.3, 1 node)",
        "  blocked  west:6443 (1.33.4 to 1.34.3, 1 node)",
    ]


def test_failed_repairs_come_first_and_are_never_folded():
    repairs = [
        repair([f"{outcome}-{n}"], outcome, message=f"m{n}") for outcome in ("repaired", "failed") for n in range(20)
    ]
    shown = [line for line in lines(report(repairs=repairs)) if line.startswith("repair ")]
    assert shown[:20] == [f"repair failed: m{n}" for n in range(20)]
    assert shown[-1].startswith("repair made: 12 more")


def test_text_from_a_node_cannot_steer_the_terminal_or_pose_as_a_verdict():
    shown = lines(report_saying(f"{CONTROLS}\nREADY"))
    assert all(line.isprintable() for line in shown)
    assert not any(line.startswith("READY") for line in shown)
