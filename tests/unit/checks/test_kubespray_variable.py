import pytest

from plugins.plugin_utils._checks._kubespray import NO_CHECKOUT
from plugins.plugin_utils._checks.kubespray_variable import kubespray_variable
from plugins.plugin_utils._fixes.diagnostic import Diagnostic, Skip
from plugins.plugin_utils._model.kubelet import Kubelet
from plugins.plugin_utils._model.node import Machine
from tests.support.checks import run_check
from tests.support.kubespray import cluster_of, joined, new_checkout, old_checkout, read

CHECKOUTS = {"new": new_checkout, "old": old_checkout, None: lambda directory: None}
PREFLIGHT = "_lockstep_kubespray_run: true\n"


def verdicts(directory, variables, checkout, **options):
    found = read(directory / "inventory", variables, checkout)
    return list(run_check(kubespray_variable, cluster_of([(joined(), found)], **options).hosts[0]))


def diagnostics(directory, variables, release, **options):
    found = verdicts(directory, variables, CHECKOUTS[release](directory / "kubespray"), **options)
    return [verdict for verdict in found if isinstance(verdict, Diagnostic)]


FIRING = {
    "no-checksum": ("kube_version: 1.33.99", "new", "blocker", "no checksum in kubespray 2.31.0"),
    "float": ("kube_version: 1.30", None, "blocker", "not a full version"),
    "containerd": ("containerd_version: 1.6.4", "new", "blocker", "containerd_version has no checksum"),
    "manager": ("container_manager: cri-o", None, "blocker", "not a runtime"),
    "url": ("kube_image_repo: https://m.example/", None, "blocker", "not an image repository"),
    "empty": ("kube_image_repo:", "new", "blocker", "not an image repository"),
    "crio": ("crio_version: 1.31.0\ncontainer_manager: crio", "new", "warning", "target's minor, 1.34"),
    "old-pause": ("pod_infra_version: '3.3'", "new", "warning", "older tag"),
    "old-pause-alone": ("pod_infra_version: '3.3'\nkube_version: 1.33.4", None, "warning", "older tag"),
    "float-pause": ("pod_infra_version: 3.10", "new", "warning", "without quotes"),
    "dropped": ("containerd_registries: {a: b}", "new", "warning", "since kubespray 2.24"),
    "dropped-in-all-that-fit": ("kubeadm_version: x\nkube_version: 1.33.4", None, "warning", "since kubespray 2.26"),
    "flags-as-text": ("kubelet_custom_flags: --v=2", "new", "blocker", "must be a list"),
    "patches-as-mapping": ("kubeadm_patches:\n  enabled: false", "new", "blocker", "must be a list"),
    "undefined": ("kube_version: '{{ site_version }}'", "new", "unknown", "uses site_version"),
}


@pytest.mark.parametrize(("variables", "release", "severity", "words"), FIRING.values(), ids=FIRING)
def test_it_fires_once_at_the_variable(tmp_path, variables, release, severity, words):
    (diagnostic,) = diagnostics(tmp_path, variables, release)
    assert (diagnostic.severity, diagnostic.source.line) == (severity, 1)
    assert words in diagnostic.summary


QUIET = {
    "nothing-set": ("", "new"),
    "pins-that-fit": ("kube_version: 1.33.4\ncontainerd_version: 2.0.5\npod_infra_version: '3.10'", "new"),
    "own-checksum": ("containerd_version: 2.1.9\ncontainerd_archive_checksum: sha256:0", "new"),
    "unused-pin": ("containerd_version: 1.6.4\ncontainer_manager: crio", "new"),
    "own-pause": ("pod_infra_image_repo: m.example/custom\npod_infra_version: '3.2'", "new"),
    "still-in-the-sample": ("docker_container_storage_setup: false", "new"),
    "read-again": ("crio_insecure_registries: [a]", "new"),
    "not-dropped-yet": ("kubeadm_version: v1.29.5\nkubelet_custom_flags: --v=2\nkubeadm_patches: {a: b}", "old"),
    "templated-list": ("kubelet_custom_flags: \"{{ ['--v=2'] }}\"", "new"),
    "spelling-needs-a-checkout": ("kube_version: v1.31.4", None),
}


@pytest.mark.parametrize(("variables", "release"), QUIET.values(), ids=QUIET)
def test_it_stays_quiet(tmp_path, variables, release):
    assert diagnostics(tmp_path, variables, release) == []


def test_what_needs_a_checkout_or_newer_data_is_skipped(tmp_path):
    assert verdicts(tmp_path, "", None) == [NO_CHECKOUT]
    (skip,) = verdicts(tmp_path, "", new_checkout(tmp_path / "next", "2.99.0"))
    assert isinstance(skip, Skip)
    assert "2.99.0" in skip.reason


@pytest.mark.parametrize(
    ("variables", "target", "expected"),
    [(PREFLIGHT, "1.33.4", ["blocker"]), ("", "1.33.4", ["info"]), (PREFLIGHT, "1.34", [])],
)
def test_a_gate_must_judge_the_version_that_will_be_installed(tmp_path, variables, target, expected):
    assert [
        diagnostic.severity for diagnostic in diagnostics(tmp_path, variables, "new", target_version=target)
    ] == expected


@pytest.mark.parametrize(("release", "expected"), [("new", ["blocker"]), ("old", [])])
def test_an_inventory_with_only_the_old_group_names(tmp_path, release, expected):
    files = {"hosts.ini": "[kube-master]\ncp-1\n[k8s-cluster:children]\nkube-master\n"}
    assert [diagnostic.severity for diagnostic in diagnostics(tmp_path, files, release)] == expected


@pytest.mark.parametrize(("variables", "count"), [("", 1), ("kubelet_fail_cgroup_v1: false", 0)])
def test_a_hand_made_allowance_for_cgroup_v1_would_be_lost(tmp_path, variables, count):
    kubelet = Kubelet(layout="kubespray", config={"failCgroupV1": False})
    node = joined(machine=Machine("cp-1", "amd64", "6.1", cgroup_version=1), kubelet=kubelet)
    host = cluster_of([(node, read(tmp_path, f"kube_version: 1.35.4\n{variables}", node=node))]).hosts[0]
    assert len([each for each in run_check(kubespray_variable, host) if isinstance(each, Diagnostic)]) == count
