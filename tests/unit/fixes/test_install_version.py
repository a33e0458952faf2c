"""Planning a change of version."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._fixes.packages import HoldPackages, InstallVersion
from plugins.plugin_utils._model.kubeadm import Api, ApiNode
from plugins.plugin_utils._plan.planner import new_change_set, plan_host
from tests.support.packages import EXCLUDE, LINE, LIST, NAMES, REPO, SECTION, offer, worker

TO_CLUSTER = InstallVersion("1.33.4")


def test_a_change_of_minor_switches_the_source_drains_and_restarts(tmp_path):
    change_set = worker(tmp_path, "1.34.3", running="1.34.3").fixed(TO_CLUSTER)
    assert change_set.edits == {LIST: LINE.format("1.33").encode()}
    assert (change_set.needs_drain, change_set.restarts) == (True, {"kubelet"})
    assert change_set.package_change["previous"] == dict.fromkeys(NAMES, "1.34.3-1.1")
    assert change_set.package_change["earlier"] == [{"0.list": LINE.format("1.34")}]


def test_the_draft_shows_the_new_version_through_later_edits(tmp_path):
    change_set = worker(tmp_path, "1.34.3", running="1.34.3", held=False).fixed(TO_CLUSTER)
    change_set.edit({"/etc/motd": b"x"}, "something else")
    node, changes = change_set.node, list(change_set.changes)
    assert {node.kubelet.version, node.kubelet.running.version, node.kubeadm.version} == {"1.33.4"}
    assert change_set.package_change["hold"] == list(NAMES)
    TO_CLUSTER.apply(change_set)
    HoldPackages().apply(change_set)
    assert change_set.changes == changes


@pytest.mark.parametrize("host", [{"kubelet": "1.33.1"}, {"kubelet": "1.34.3", "joined": False}])
def test_no_drain_for_a_patch_or_before_joining(tmp_path, host):
    change_set = worker(tmp_path, **host).fixed(TO_CLUSTER)
    assert (change_set.needs_drain, change_set.restarts) == (False, {"kubelet"})


def test_the_planner_wants_consent_for_the_drain(tmp_path):
    case = worker(tmp_path, "1.34.3", probe_packages=False)
    plan = plan_host(new_change_set(case.host, case.evidence), [], "kubelet_version")
    assert plan.change_set.package_change is None
    assert any("lockstep_drain" in reason for _, reason in plan.refusals)


def test_kubeadm_alone_may_lead_and_the_kubelet_is_held_against_the_new_source(tmp_path):
    change_set = worker(tmp_path, held=False).fixed(InstallVersion("1.34.3", ("kubeadm",)))
    assert (change_set.needs_drain, change_set.restarts, list(change_set.package_change["previous"])) == (
        False,
        set(),
        ["kubeadm"],
    )
    assert "kubelet" in change_set.package_change["hold"]


def test_a_kubelet_that_is_installed_and_does_not_run_yet_is_only_restarted(tmp_path):
    change_set = worker(tmp_path, running="1.32.3").fixed(TO_CLUSTER)
    assert (change_set.needs_drain, change_set.restarts, change_set.package_change) == (True, {"kubelet"}, None)


def test_dnf_gets_an_exclude_where_it_had_none(tmp_path):
    change_set = worker(tmp_path, "1.32.3", manager="dnf", held=False).fixed(TO_CLUSTER)
    assert change_set.edits[REPO].decode() == SECTION.format("1.33") + EXCLUDE.replace(" cri-tools kubernetes-cni", "")
    assert change_set.package_change["lift"] == ["main", "kubernetes"]


def extra(args):
    return {"/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={args}\n"}


REFUSED = {
    "ahead of an API server at 1.33.4": ("1.34.3", {"api": ("1.34.3", "1.33.4")}),
    "1.33.5 would be ahead": ("1.33.5", {}),
    "version is not known": ("1.32.3", {"api": ()}),
    "lockstep_root": ("1.33.4", {"kubelet": "1.34.3", "live": False}),
    "not from the kubelet package": ("1.33.4", {"kubelet": "1.34.3", "manager": None}),
    "has not finished installing kubeadm": ("1.33.4", {"kubelet": "1.32.3", "packages": {"kubeadm": {"whole": False}}}),
    r"--container-runtime \(/etc/default/kubelet:1\)": (
        "1.27.3",
        {"kubelet": "1.26.4", "files": extra("--container-runtime=remote")},
    ),
    "feature gate CSIMigration ": (
        "1.27.3",
        {"kubelet": "1.26.4", "files": extra("--feature-gates=CSIMigration=true")},
    ),
}


@pytest.mark.parametrize(("words", "case"), REFUSED.items())
def test_refusals(tmp_path, words, case):
    version, host = case
    with pytest.raises(CannotRepair, match=words):
        worker(tmp_path, **host).fixed(InstallVersion(version))


def test_a_version_that_the_source_lacks_is_refused_and_one_it_was_silent_on_is_tried(tmp_path):
    case = worker(tmp_path, "1.32.3")
    with pytest.raises(CannotRepair, match="does not offer"):
        case.answered({"1.33": offer("1.33.5-1.1")}).fixed(TO_CLUSTER)
    assert case.answered({"1.33": offer(error="timed out")}).fixed(TO_CLUSTER).package_change["version"] == "1.33.4"


def test_a_control_plane_that_was_not_read_may_be_behind(tmp_path):
    case = worker(tmp_path, "1.32.3")
    unread = ApiNode("cp-9", control_plane=True, kubelet_version="1.32.3")
    case.host.cluster.api = Api("admin.conf", nodes=[unread])
    with pytest.raises(CannotRepair, match="cp-9 may be older"):
        case.fixed(TO_CLUSTER)
    case.host.cluster.api = Api("admin.conf", nodes=[replace(unread, kubelet_version="1.33.4")])
    assert case.fixed(TO_CLUSTER).needs_drain
