"""The example on each role's page, on a tree. A tree cannot be upgraded, so that of `kubeadm_upgrade` runs live."""

import pytest

from tests.support.playbooks import inventory_of, play, role_example
from tests.support.trees import control_plane, findings
from tools.generate_specs import readmes

CONFIG = "/etc/containerd/config.toml"
EXTRA = "/etc/default/kubelet"
OLD_PAUSE = {CONFIG: {"pause:3.10.1": "pause:3.9"}}
REPAIRS = {
    "reconcile": (OLD_PAUSE, CONFIG, '"registry.k8s.io/pause:3.10.1"'),
    "pause_image": (OLD_PAUSE, CONFIG, '"registry.k8s.io/pause:3.10.1"'),
    "image_repository": ({}, CONFIG, '"registry.example.com/k8s/pause:3.10"'),
    "kubelet_config": ({EXTRA: "KUBELET_EXTRA_ARGS=--network-plugin=cni --v=2\n"}, EXTRA, "ARGS=--v=2\n"),
}


def run_example(directory, role, host):
    return play(role_example(directory, role), inventory_of(directory, host, ansible_become=False))


@pytest.mark.parametrize("role", REPAIRS)
def test_an_example_repairs(tmp_path, role):
    files, path, wanted = REPAIRS[role]
    host = control_plane(tmp_path, files=files)
    run = run_example(tmp_path, role, host)
    assert (run.status, run.changed) == (0, {"cp-1": 1}), run.output
    assert wanted in host.text(path)


def test_the_audits_example_judges_for_its_target(tmp_path):
    run = run_example(tmp_path, "audit", control_plane(tmp_path, files=OLD_PAUSE))
    assert run.report["target_version"] == "1.34.3"
    assert [finding["check"] for finding in findings(run.report)] == ["pause-image-mismatch"]


def test_the_example_of_kubelet_version_leaves_a_right_kubelet_alone(tmp_path):
    """A tree has no packages to change."""
    run = run_example(tmp_path, "kubelet_version", control_plane(tmp_path))
    assert (run.status, run.changed, run.report["verdict"]) == (0, {"cp-1": 0}, "ready"), run.output


def test_the_readmes_are_up_to_date():
    assert [path for path, text in readmes().items() if path.read_text() != text] == [], "run `make docs`"
