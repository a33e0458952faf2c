"""A target that is several minor versions ahead: the steps, and what stops each."""

import json
import time
from dataclasses import replace

import pytest

from plugins.module_utils._upgrading._route import PATH
from plugins.plugin_utils._ansible.steps.route import later_obstacles, require_walkable
from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._base.version import known
from plugins.plugin_utils._data import kubespray
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.base import Problem
from plugins.plugin_utils._model.packages import Offer, Packages
from plugins.plugin_utils._plan.planner import new_change_set
from plugins.plugin_utils._policy.fleet import Fleet, along_route, build_fleet
from plugins.plugin_utils._policy.probes import packages as package_probes
from plugins.plugin_utils._read.round_trips import of_local_tree
from plugins.plugin_utils._report import html, terminal
from plugins.plugin_utils._report.document import build_report
from tests.support import clusters, packages
from tests.support import kubespray as inventories
from tests.support.schema import validate
from tests.support.trees import VERSIONS, audit, control_plane, findings, fleet_of, plan, tree

API_SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"
DEFAULTS = "/etc/default/kubelet"
WALK = {"target_version": "1.34.3", "through_minors": True}
# kubelet 1.34 has no such flag, and 1.33 has.
GONE_IN_34 = {DEFAULTS: "KUBELET_EXTRA_ARGS=--register-schedulable=true\n"}


def at(version):
    return {"versions": {**VERSIONS, "kubelet": version, "kubeadm": version}}


def plane(directory, version="1.32.3", name="cp-1", stored=None):
    files = {API_SERVER: {"v1.33.4": f"v{version}"}}
    if stored:
        files[PATH] = json.dumps({"format": 1, "written_at": 1, **stored})
    return control_plane(directory, name, files, **at(version))


def worker(directory, version="1.32.3", files=None):
    return tree(directory, files=files, **at(version))


def offering(one, *versions, problem=None, **options):
    """A host whose package source has answered for 1.33."""
    offer = Offer("https://mirror.example/", {name: list(versions) for name in packages.NAMES}, problem)
    installed = Packages("apt", dict.fromkeys(packages.NAMES, "1.32.3-1.1"), offers={"1.33": offer})
    return replace(one.node(**options), packages=installed), one.parsed_options(**options)


def steps(fleet):
    return [(str(step), "done" if step.done else step.origin) for step in fleet.clusters[0].route]


def test_one_minor_has_no_route(tmp_path):
    fleet = fleet_of(plane(tmp_path, "1.33.4"), **WALK)
    assert (steps(fleet), fleet.clusters[0].at_steps, along_route(fleet.hosts[0])) == ([], [], fleet.hosts)


@pytest.mark.parametrize(
    ("first", "second", "problem", "step"),
    [
        (["1.33.2-1", "1.33.10-1", "1.33.11-1"], ["1.33.2-1", "1.33.10-1"], None, ("1.33.10", "package-source")),
        (["0:1.33.4-150500.1.1", "1.34.3-1.1"], ["1.33.4-1.1", "1.34.3-1.1"], None, ("1.33.4", "package-source")),
        (["1.33.0~rc.1-1.1"], ["1.33.0~rc.1-1.1"], None, ("1.33", "not-offered")),
        (["1.33.4-1.1"], ["1.33.5-1.1"], None, ("1.33", "not-offered")),
        (["1.33.4-1.1"], [], Problem("404"), ("1.33", "not-offered")),
        (["1.33.4-1.1"], [], Problem("timed out", certain=False), ("1.33", "not-asked")),
    ],
)  # fmt: skip
def test_a_step_is_the_newest_patch_that_all_hosts_are_offered(tmp_path, first, second, problem, step):
    members = [offering(plane(tmp_path), *first, **WALK), offering(worker(tmp_path), *second, problem=problem, **WALK)]
    fleet = build_fleet(members, time.time())
    assert steps(fleet) == [step, ("1.34.3", "target")]
    assert bool(findings(build_report(judge(fleet)), "upgrade-path")) == (step[1] == "not-offered")


def test_without_the_variable_upgrade_path_blocks_first_and_names_it(tmp_path):
    members = [offering(one, "1.33.4-1.1", target_version="1.34.3") for one in (plane(tmp_path), worker(tmp_path))]
    report = build_report(judge(build_fleet(members, time.time())))
    validate(report)
    [finding] = findings(report, "upgrade-path")
    assert (finding["severity"], finding["expected"]) == ("blocker", "1.33.4")
    assert "1.32.3 -> 1.33.4 -> 1.34.3" in finding["remedy"]
    assert "lockstep_through_minors=true" in finding["remedy"]
    assert terminal.render(report).split("\n\n")[1].startswith("Route from 1.32.3 to 1.34.3, in 2 steps:\n  1. 1.33.4")
    assert 'id="route"' in html.render(report)


def test_on_a_tree_no_patch_is_proposed(tmp_path):
    report = audit(plane(tmp_path), worker(tmp_path), target_version="1.34.3")
    assert "-> 1.33 ->" in findings(report, "upgrade-path")[0]["remedy"]
    assert "1. 1.33: the package source could not be asked" in terminal.render(report)


def test_a_healthy_cluster_is_ready_to_walk(tmp_path):
    report = audit(plane(tmp_path), worker(tmp_path), **WALK)
    assert (report["verdict"], report["target_version"]) == ("ready", "1.34.3"), findings(report)
    assert "Later steps are judged only on" in terminal.render(report)


def test_the_source_is_asked_for_every_step_before_anything_else(tmp_path):
    case = packages.worker(tmp_path, "1.32.3", api=["1.32.3"], **WALK)
    assert [need.release for need in package_probes.needs(case.host)] == ["1.33", "1.34.3"]
    assert package_probes.decide_route(case.host)


def test_a_fault_is_listed_once_before_the_step_that_it_stops(tmp_path):
    report = audit(plane(tmp_path), worker(tmp_path, files=GONE_IN_34), target_version="1.35.0")
    [finding] = findings(report, "kubelet-flag-removed")
    assert (finding["severity"], finding["before_step"]) == ("blocker", "1.34")


def test_a_later_step_s_repair_waits_for_that_step(tmp_path):
    hosts = plane(tmp_path), worker(tmp_path, files=GONE_IN_34)
    report = audit(*hosts, **WALK)
    [finding] = findings(report, "kubelet-flag-removed")
    assert (report["verdict"], finding["severity"], finding["before_step"]) == ("ready", "info", "1.34.3")
    assert "repaired on the way: kubelet 1.34 does not start" in terminal.render(report)
    assert DEFAULTS not in plan(*hosts, **WALK)["worker-1"].change_set.edits


@pytest.mark.parametrize(
    ("files", "options"),
    [(GONE_IN_34, {"fix": ["pause-image-mismatch"]}), ({DEFAULTS: GONE_IN_34[DEFAULTS].replace("true", "false")}, {})],
)
def test_what_is_not_repaired_on_the_way_blocks_today(tmp_path, files, options):
    report = audit(plane(tmp_path), worker(tmp_path, files=files), **WALK, **options)
    assert (report["verdict"], findings(report, "kubelet-flag-removed")[0]["before_step"]) == ("blocked", "1.34.3")


def test_what_kubeadm_takes_out_on_the_way_is_no_fault(tmp_path):
    flags = 'KUBELET_KUBEADM_ARGS="--node-ip=10.0.0.1 --pod-infra-container-image=registry.k8s.io/pause:3.10"\n'
    hosts = plane(tmp_path), worker(tmp_path, files={"/var/lib/kubelet/kubeadm-flags.env": flags})
    report = audit(*hosts, target_version="1.36.0", through_minors=True)
    assert [finding for finding in report["findings"] if finding["before_step"]] == []


def test_an_upgrade_assumes_no_patch(tmp_path):
    judgement = judge(fleet_of(plane(tmp_path), **WALK))
    obstacles = later_obstacles(judgement, lambda host: new_change_set(host, of_local_tree(host.options)))
    assert "lockstep_probe_packages" in obstacles["cp-1"]


@pytest.mark.parametrize("refused", [False, True])
def test_a_later_repair_that_would_be_refused_stops_the_run_now(tmp_path, refused):
    def empty_change_set(host):
        return new_change_set(host, of_local_tree(host.options))

    key = 'KEY="-----BEGIN PRIVATE KEY-----\nZm9v\n-----END PRIVATE KEY-----"\n'
    host = worker(tmp_path, files={DEFAULTS: GONE_IN_34[DEFAULTS] + key * refused})
    judgement = judge(fleet_of(plane(tmp_path, stored={"steps": FIXED, "done": 0}), host, **WALK))
    assert list(later_obstacles(judgement, empty_change_set)) == ["worker-1"] * refused


def test_a_flag_that_only_today_s_kubelet_needs_is_removed_on_the_way(tmp_path):
    host = worker(tmp_path, "1.23.17", {DEFAULTS: "KUBELET_EXTRA_ARGS=--container-runtime=remote\n"})
    report = audit(plane(tmp_path, "1.23.17"), host, target_version="1.27.16", through_minors=True)
    [finding] = findings(report, "kubelet-flag-removed")
    assert (finding["severity"], finding["before_step"]) == ("info", "1.27.16")


@pytest.mark.parametrize(("target", "stopped"), [("1.35.0", None), ("1.36.0", "1.36.0")])
def test_a_worker_that_is_left_out_must_suit_every_step(tmp_path, target, stopped):
    nodes = [clusters.api_node(name, kubelet_version="v1.32.3") for name in ("cp-1", "worker-1", "worker-2")]
    answer = clusters.reply({"kubernetesVersion": "v1.32.3"}, version="v1.32.3", nodes=nodes)
    hosts = clusters.live(plane(tmp_path), answer), worker(tmp_path)
    members = [clusters.member(host, target_version=target, through_minors=True) for host in hosts]
    found = findings(build_report(judge(build_fleet(members, time.time(), ["worker-2"]))), "kubelet-too-old")
    assert [(one["before_step"], "worker-2" in one["summary"]) for one in found] == [(stopped, True)] * bool(stopped)


def test_each_cluster_has_its_own_route(tmp_path):
    hosts = plane(tmp_path, "1.31.2"), plane(tmp_path, "1.33.4", "cp-2")
    members = [(host.node(**WALK), host.parsed_options(**WALK)) for host in hosts]
    members = [(replace(node, kubeadm=replace(node.kubeadm, ca=node.name)), options) for node, options in members]
    fleet = build_fleet(members, time.time())
    assert [(len(one.route), one.target.short) for one in fleet.clusters] == [(3, "1.32"), (0, "1.34")]


def test_kubespray_has_a_release_for_each_step_and_never_walks(tmp_path):
    members = [(inventories.joined(), inventories.read(tmp_path, "kube_version: 1.34.3\n"))]
    cluster = inventories.cluster_of(members, through_minors=True)
    report = build_report(judge(Fleet([cluster], [], [], 0)))
    assert "1. 1.33.7 with kubespray v2.29.1" in terminal.render(report)
    assert "2. 1.34.3 with kubespray v2.30.0" in terminal.render(report)
    assert "lockstep_through_minors" not in findings(report, "upgrade-path")[0]["remedy"]


def test_tags_cannot_leave_a_part_of_each_step_out(tmp_path):
    fleet, parts = fleet_of(plane(tmp_path), **WALK), ["lockstep_repair", "lockstep_control_plane", "lockstep_kubelet"]
    require_walkable(fleet, parts, parts)
    require_walkable(fleet, parts[:1], parts)
    with pytest.raises(BadInput, match="--tags"):
        require_walkable(fleet, parts[1:], parts)


FIXED = ["1.33.4", "1.34.3"]
TO_GO = [("1.33.4", "stored"), ("1.34.3", "target")]
STORED = {
    "a newer patch is offered": ("1.32.3", FIXED, 0, "1.34.3", TO_GO),
    "in the middle of a minor, or before the user's tasks": ("1.33.4", FIXED, 0, "1.34.3", TO_GO),
    "between two": ("1.33.4", FIXED, 1, "1.34.3", [("1.33.4", "done"), ("1.34.3", "target")]),
    "in the last minor": ("1.34.3", FIXED, 1, "1.34.3", [("1.33.4", "done"), ("1.34.3", "stored")]),
    "finished": ("1.34.3", FIXED, 2, "1.34.3", [("1.33.4", "done"), ("1.34.3", "done")]),
    "gone on by hand": ("1.33.9", FIXED, 0, "1.34.3", [("1.33.4", "done"), ("1.34.3", "target")]),
    "restored": ("1.32.3", FIXED, 1, "1.34.3", [("1.33.9", "package-source"), ("1.34.3", "target")]),
    "another target": ("1.32.3", FIXED, 0, "1.34.1", [("1.33.9", "package-source"), ("1.34.1", "target")]),
    "another target, half-way": ("1.33.4", FIXED, 0, "1.34.1", [("1.33.4", "stored"), ("1.34.1", "target")]),
    "a nearer target": ("1.33.4", FIXED, 0, "1.33.9", []),
    "an old route": ("1.33.4", ["1.32.3", "1.33.4"], 2, "1.34.3", []),
    "a damaged file": ("1.33.4", ["x"], 0, "1.34.3", []),
}


@pytest.mark.parametrize(("today", "route", "done", "target", "expected"), STORED.values(), ids=STORED)
def test_a_stored_route_is_kept_as_far_as_it_holds(tmp_path, today, route, done, target, expected):
    host = plane(tmp_path, today, stored={"steps": route, "done": done})
    fleet = build_fleet([offering(host, "1.33.9-1.1", target_version=target, through_minors=True)], time.time())
    assert steps(fleet) == expected
    assert str(fleet.hosts[0].wanted.target) == next((step for step, state in expected if state != "done"), target)


def test_the_latest_copy_of_the_route_counts(tmp_path):
    first = plane(tmp_path, "1.33.4", stored={"steps": FIXED, "done": 0})
    second = plane(tmp_path, "1.33.4", "cp-2", {"steps": FIXED, "done": 1, "written_at": 2})
    assert steps(fleet_of(first, second, **WALK))[0] == ("1.33.4", "done")


def test_a_patch_that_an_api_server_has_is_kept(tmp_path):
    fleet = fleet_of(plane(tmp_path, "1.33.2"), plane(tmp_path, name="cp-2"), **WALK)
    assert steps(fleet)[0] == ("1.33.2", "api-server")


def test_a_route_of_a_later_format_is_refused(tmp_path):
    with pytest.raises(BadInput, match="newer release"):
        plane(tmp_path, stored={"format": 2}).node(**WALK)


@pytest.mark.parametrize(
    ("minor", "patch", "releases"),
    [("1.32", None, ["2.28.1"]), ("1.33", "1.33.4", ["2.29.1"]), ("1.33", "1.33.11", ["2.29.1", "2.30.0", "2.31.0"])],
)
def test_kubespray_skips_no_release(minor, patch, releases):
    assert list(map(str, kubespray.leading_to(known(minor), patch and known(patch)))) == releases
