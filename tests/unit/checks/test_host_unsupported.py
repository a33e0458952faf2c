# SPDX-License-Identifier: GPL-3.0-or-later
"""host-unsupported."""

import pytest

from plugins.plugin_utils._fixes.diagnostic import ON_A_TREE
from tests.support import trees
from tests.support.runtimes import KUBELET_CONFIG, containerd_node, verdicts

CHECK = "host-unsupported"


def found(node, target=None, **machine):
    machine = {"hostname": "worker-1", "arch": "amd64", "kernel": "6.1.0", "cgroup_version": 2, **machine}
    diagnostics = verdicts(CHECK, node, live={"machine": {"": machine}}, target_version=target)
    return [(diagnostic.severity, diagnostic.blocks_restart_of) for diagnostic in diagnostics]


def test_a_tree_does_not_show_it(tmp_path):
    assert verdicts(CHECK, containerd_node(tmp_path)) == [ON_A_TREE]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, [("blocker", "kubelet")]),
        ({KUBELET_CONFIG: {"memorySwap": "failSwapOn: false\nmemorySwap"}}, []),
        ({"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--fail-swap-on=false"}, []),
    ],
)
def test_swap(tmp_path, files, expected):
    assert found(containerd_node(tmp_path, files=files), swap=True) == expected


@pytest.mark.parametrize(
    ("kubelet", "target", "setting", "expected"),
    [
        ("1.33.4", None, "", []),
        ("1.33.4", "1.34.3", "", [("warning", None)]),
        ("1.34.3", "1.35.1", "", [("blocker", None)]),
        ("1.35.1", None, "", [("blocker", "kubelet")]),
        ("1.34.3", "1.35.1", "failCgroupV1: false", []),
        ("1.33.4", None, "failCgroupV1: true", [("blocker", "kubelet")]),
    ],
)
def test_cgroup_v1(tmp_path, kubelet, target, setting, expected):
    node = containerd_node(tmp_path, kubelet=kubelet, files={KUBELET_CONFIG: {"memorySwap": f"{setting}\nmemorySwap"}})
    assert found(node, target, cgroup_version=1) == expected
    assert not found(node, target)


@pytest.mark.parametrize(
    ("base", "target", "expected"),
    [
        (None, "1.32.3", ["blocker"]),
        ("worker", "1.31.4", []),
        ("worker", "1.32.3", ["warning"]),
        ("worker", "1.33.4", ["blocker"]),
        ("worker", "1.34.3", []),
    ],
)
def test_kernel_4_18(tmp_path, base, target, expected):
    node = trees.tree(tmp_path, base=base, versions={"kubelet": "1.31.4", "containerd": "1.7.24"})
    assert [severity for severity, _ in found(node, target, kernel="4.18.0-553.el8_10.x86_64")] == expected
    assert not found(node, target, kernel="5.14.0-427.el9.x86_64")
