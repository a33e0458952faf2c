# SPDX-License-Identifier: GPL-3.0-or-later
"""runtime-unsupported."""

import pytest

from tests.support import trees
from tests.support.runtimes import containerd_node, crio_node, docker_node, verdicts

CHECK = "runtime-unsupported"
CRI_DOCKERD = "--container-runtime-endpoint=unix:///run/cri-dockerd.sock"


def severities(node, target=None, **options):
    return [
        (diagnostic.severity, diagnostic.blocks_restart_of)
        for diagnostic in verdicts(CHECK, node, target_version=target, **options)
    ]


@pytest.mark.parametrize(
    ("kubelet", "target", "expected"),
    [
        ("1.21.2", "1.22.4", []),
        ("1.22.4", "1.23.6", [("warning", None)]),
        ("1.23.6", "1.24.3", [("blocker", None)]),
        ("1.24.3", None, [("blocker", "kubelet")]),
    ],
)
def test_dockershim(tmp_path, kubelet, target, expected):
    assert severities(docker_node(tmp_path, kubelet), target) == expected


@pytest.mark.parametrize(
    ("containerd", "kubelet", "target", "expected"),
    [
        ("1.5.13", "1.25.3", "1.26.4", ["blocker"]),
        ("1.5.13", "1.24.3", "1.25.3", ["warning"]),
        ("1.6.20", "1.25.3", "1.26.4", []),
        ("1.7.24", "1.35.1", "1.36.0", []),
        ("1.7.24", "1.36.0", "1.37.0", ["warning"]),
        ("2.1.9", "1.36.0", "1.37.0", []),
    ],
)
def test_containerd(tmp_path, containerd, kubelet, target, expected):
    node = containerd_node(tmp_path, None, containerd, kubelet)
    assert [severity for severity, _ in severities(node, target)] == expected
    assert not severities(node, target, target_runtime_version="2.1.9")


@pytest.mark.parametrize(("version", "count"), [("0.2.6", 1), ("0.3.0", 0)])
def test_cri_dockerd(tmp_path, version, count):
    node = docker_node(tmp_path, "1.25.3", CRI_DOCKERD, **{"cri-dockerd": version})
    assert severities(node, "1.26.4") == [("blocker", None)] * count


@pytest.mark.parametrize(("crio", "count"), [("1.32.4", 1), ("1.33.0", 0), ("1.34.1", 0)])
def test_crio_of_another_minor(tmp_path, crio, count):
    assert severities(crio_node(tmp_path, crio=crio), "1.34.3") == [("warning", None)] * count


def test_a_running_host_without_a_runtime(tmp_path):
    node = trees.tree(tmp_path, base=None, versions={"kubelet": "1.33.4"})
    assert severities(node, live={}) == [("blocker", None)]
