"""A kubelet setting that was put right on the node alone comes back from the ConfigMap at the upgrade."""

import time
from dataclasses import replace

import pytest

from plugins.plugin_utils._checks.host_unsupported import host_unsupported
from plugins.plugin_utils._formats.yaml import yamlfile
from plugins.plugin_utils._judge.judge import judge_host
from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.kubeadm import Drift, Kubeadm, KubeadmConfig
from plugins.plugin_utils._model.node import Machine
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.kubeadm.kubelet_drift import kubelet_drift
from tests.support.checks import run_check
from tests.support.runtimes import KUBELET_CONFIG
from tests.support.trees import control_plane


def blockers(tree, key, found, stored, **options):
    node = tree.node()
    drift = Drift("kubelet", key, found, stored, Source(KUBELET_CONFIG, 1))
    machine = Machine("cp-1", "amd64", "6.1.0", cgroup_version=2, swap=key == "failSwapOn")
    node = replace(node, machine=machine, kubeadm=replace(node.kubeadm, drift=[drift]))
    [host] = build_fleet([(node, tree.parsed_options(**options))], time.time()).judged
    return [seen.check.id for seen in judge_host(host) if seen.diagnostic.severity == "blocker"]


@pytest.mark.parametrize(
    ("key", "found", "stored", "check"),
    [
        ("cgroupDriver", "systemd", "cgroupfs", "cgroup-driver-mismatch"),
        ("failSwapOn", "false", None, "host-unsupported"),
    ],
)
def test_it_blocks_an_upgrade_and_nothing_before(tmp_path, key, found, stored, check):
    tree = control_plane(tmp_path, files={KUBELET_CONFIG: {"cgroupDriver:": "failSwapOn: false\ncgroupDriver:"}})
    assert blockers(tree, key, found, stored) == []
    assert blockers(tree, key, found, stored, target_version="1.34.3") == [check]


def test_a_flag_outlasts_the_upgrade(tmp_path):
    tree = control_plane(tmp_path, files={"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--cgroup-driver=systemd\n"})
    assert blockers(tree, "cgroupDriver", "systemd", "cgroupfs", target_version="1.34.3") == []


def test_a_switch_whose_default_turns_differs_from_an_absent_one(tmp_path):
    tree = control_plane(tmp_path)
    stored = yamlfile.load(tree.path(KUBELET_CONFIG).read_bytes() + b"failCgroupV1: true\n", "ConfigMap")
    [drift] = kubelet_drift(tree.evidence().files, stored)
    assert (drift.setting, drift.found, drift.stored) == ("failCgroupV1", None, "true")


def test_config_drift_reports_it_when_the_other_check_is_waived(tmp_path):
    options = {"target_version": "1.34.3", "ignore": "cgroup-driver-mismatch"}
    assert "config-drift" in blockers(control_plane(tmp_path), "cgroupDriver", "systemd", "cgroupfs", **options)


@pytest.mark.parametrize(("switches", "count"), [({}, 1), ({"failSwapOn": False}, 0)])
def test_before_init_the_file_for_kubeadm_decides_about_swap(tmp_path, switches, count):
    tree = control_plane(tmp_path)
    node = tree.node()
    kubeadm = Kubeadm(given=KubeadmConfig(source=Source("/root/kubeadm.yaml"), kubelet_switches=switches))
    machine = Machine("cp-1", "amd64", "6.1.0", cgroup_version=2, swap=True)
    node = replace(node, machine=machine, kubeadm=kubeadm, kubelet=replace(node.kubelet, config={}))
    [host] = build_fleet([(node, tree.parsed_options())], time.time()).judged
    assert [one.subject for one in run_check(host_unsupported, host)] == ["failSwapOn"] * count
