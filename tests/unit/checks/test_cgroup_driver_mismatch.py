# SPDX-License-Identifier: GPL-3.0-or-later
"""cgroup-driver-mismatch."""

import pytest

from plugins.plugin_utils._fixes.diagnostic import ON_A_TREE
from plugins.plugin_utils._model.base import Source
from tests.support import trees
from tests.support.runtimes import (
    CONFIG,
    CRI,
    DAEMON_JSON,
    KUBELET_CONFIG,
    containerd_node,
    crio_node,
    docker_node,
    verdicts,
)

CHECK = "cgroup-driver-mismatch"
CGROUPFS = {"= true": "= false"}
EXTRA = "/etc/default/kubelet"


def test_names_the_side_that_is_not_systemd(tmp_path):
    [runtime] = verdicts(CHECK, containerd_node(tmp_path / "a", CGROUPFS))
    assert (runtime.found, runtime.expected, runtime.source, runtime.blocks_restart_of) == (
        "cgroupfs",
        "systemd",
        Source(CONFIG, 10),
        "runtime",
    )
    [kubelet] = verdicts(
        CHECK, containerd_node(tmp_path / "b", files={EXTRA: "KUBELET_EXTRA_ARGS=--cgroup-driver=cgroupfs"})
    )
    assert kubelet.source == Source(EXTRA, 1)


def test_quiet_with_cgroupfs_on_both_sides(tmp_path):
    assert not verdicts(CHECK, containerd_node(tmp_path, CGROUPFS, files={KUBELET_CONFIG: {"systemd": "cgroupfs"}}))


@pytest.mark.parametrize(
    ("kubelet", "gate", "fires"),
    [("1.30.3", None, True), ("1.30.3", "true", False), ("1.31.4", None, False), ("1.31.4", "false", True)],
)
def test_a_kubelet_that_takes_the_runtimes_driver(tmp_path, kubelet, gate, fires):
    files = {EXTRA: f"KUBELET_EXTRA_ARGS=--feature-gates=KubeletCgroupDriverFromCRI={gate}"} if gate else {}
    node = containerd_node(tmp_path, CGROUPFS, "2.1.9", kubelet, files)
    assert len(verdicts(CHECK, node, target_version="1.31.5")) == fires


def test_containerd_2_may_tell_another_driver_than_pods_get(tmp_path):
    plain = f'[{CRI}.containerd]\ndefault_runtime_name = "x"\nruntimes.x.runtime_type = "io.containerd.runc.v2"\n'
    node = containerd_node(
        tmp_path, {"= true\n": "= true\n" + plain.replace("runtimes.x.", f"[{CRI}.containerd.runtimes.x]\n")}, "2.1.9"
    )
    assert [diagnostic.summary for diagnostic in verdicts(CHECK, node)] == [
        "containerd gives pods the cgroupfs cgroup driver, but tells the kubelet to use systemd"
    ]


@pytest.mark.parametrize("versions", [{"kubelet": "1.33.4"}, {"containerd": "2.1.9"}])
def test_a_missing_version_leaves_it_open(tmp_path, versions):
    [verdict] = verdicts(CHECK, trees.tree(tmp_path, files={CONFIG: CGROUPFS}, versions=versions))
    assert verdict.reason.startswith("lockstep_versions does not name")


def test_crio_is_systemd_by_default(tmp_path):
    node = crio_node(tmp_path, {KUBELET_CONFIG: {"systemd": "cgroupfs"}}, "1.27.1", "1.27.3")
    assert [diagnostic.found for diagnostic in verdicts(CHECK, node)] == ["systemd"]


def test_the_upgrade_to_1_22_turns_an_unset_driver_into_systemd(tmp_path):
    node = docker_node(
        tmp_path,
        "1.21.2",
        files={KUBELET_CONFIG: {"cgroupDriver: systemd\n": ""}, DAEMON_JSON: "{}"},
        docker="19.03.15",
    )
    assert not verdicts(CHECK, node, target_version="1.21.14")
    assert [
        (diagnostic.expected, diagnostic.blocks_restart_of)
        for diagnostic in verdicts(CHECK, node, target_version="1.22.4")
    ] == [("systemd", None)]


def test_dockers_default_depends_on_the_cgroup_mode(tmp_path):
    node = docker_node(tmp_path, "1.22.4", files={DAEMON_JSON: "{}"})
    machines = [{"hostname": "a", "arch": "amd64", "kernel": "6.1", "cgroup_version": mode} for mode in (1, 2)]
    assert verdicts(CHECK, node) == [ON_A_TREE]
    assert [len(verdicts(CHECK, node, live={"machine": {"": machine}})) for machine in machines] == [1, 0]


@pytest.mark.parametrize(("driver", "fires"), [("", True), ("cgroupDriver: cgroupfs", False)])
def test_before_init_kubeadms_default_applies(tmp_path, driver, fires):
    given = (
        "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.33.4\n---\n"
        f"apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n{driver}\n"
    )
    node = trees.tree(tmp_path, files={"/init.yaml": given}, base=None, kubeadm_config="/init.yaml")
    assert [diagnostic.blocks_restart_of for diagnostic in verdicts(CHECK, node)] == [None] * fires
