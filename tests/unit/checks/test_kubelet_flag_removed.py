# SPDX-License-Identifier: GPL-3.0-or-later

import pytest

from plugins.plugin_utils._model.base import Flag, Source
from plugins.plugin_utils._model.kubespray import Kubespray
from tests.support import kubelets
from tests.support.kubelets import EXTRA, PAUSE_FLAG, SOCKET_FLAG, diagnostics, extra, host_of, kubeadm_flags, pair

CHECK = "kubelet-flag-removed"
REMOTE = "--container-runtime=remote"
CASES = {
    "at-the-target": (extra("--cloud-config=x"), "1.33.4", "1.34.3", ["blocker"]),
    "today": (extra("--network_plugin cni"), "1.33.4", None, ["blocker"]),
    "one-minor-later": (extra(PAUSE_FLAG), "1.33.4", "1.34.3", ["warning"]),
    "one-minor-later-with-no-target": (extra(PAUSE_FLAG), "1.34.3", None, ["warning"]),
    "two-minors-later": (extra(PAUSE_FLAG), "1.33.4", None, []),
    "kubeadm-takes-it-out": ({}, "1.34.3", "1.35.1", []),
    "kubeadm-leaves-the-copy": (extra(PAUSE_FLAG), "1.34.3", "1.35.1", ["blocker"]),
    "kubeadm-has-missed-it": ({}, "1.35.1", None, ["blocker"]),
    "kubeadm-1.26-takes-it-out": (kubeadm_flags(f"{SOCKET_FLAG} {REMOTE}"), "1.25.3", "1.26.4", []),
    "kubeadm-1.27-does-not": (kubeadm_flags(f"{SOCKET_FLAG} {REMOTE}"), "1.26.4", "1.27.1", ["blocker"]),
    "a-removed-value": (extra("--container-runtime=docker"), "1.23.6", "1.24.3", ["blocker"]),
    "newer-than-the-kubelet": (extra("--fail-cgroupv1=false"), "1.30.3", None, ["blocker"]),
    "not-in-the-data": (extra("--a-vendors-flag=1"), "1.33.4", "1.34.3", []),
    "target-beyond-the-data": (kubeadm_flags(SOCKET_FLAG), "1.37.0", "1.38.0", ["unknown"]),
}


@pytest.mark.parametrize(("files", "version", "target", "expected"), CASES.values(), ids=CASES)
def test_severity(tmp_path, files, version, target, expected):
    assert kubelets.severities(CHECK, pair(tmp_path, files, version), target_version=target) == expected


def test_a_kubelet_of_unknown_version_is_taken_to_be_its_clusters(tmp_path):
    host = host_of(pair(tmp_path), target_version="1.34.3")
    assert diagnostics(CHECK, kubelets.with_kubelet(host, version=None)) == []


def test_only_a_flag_that_bites_today_forbids_a_restart(tmp_path):
    host = host_of(pair(tmp_path, extra("--cloud-config=x --network-plugin=cni")), target_version="1.34.3")
    assert {each.found: each.blocks_restart_of for each in diagnostics(CHECK, host)} == {
        "--cloud-config": None,
        "--network-plugin": "kubelet",
    }


def test_the_repair_takes_every_copy(tmp_path):
    nodes = pair(tmp_path, extra("--cloud-config x --node-ip=a") | kubeadm_flags(f"--cloud-config=x {SOCKET_FLAG}"))
    worker = kubelets.repaired(CHECK, nodes, target_version="1.34.3")
    assert worker.text(EXTRA) == extra("--node-ip=a")[EXTRA]


@pytest.mark.parametrize(
    ("words", "kubelet", "fixable"),
    [("", "1.23.6", False), ("", "1.24.3", False), (REMOTE, "1.23.6", True)],
    ids=["dockershim", "dockershim-after-going-back", "another-runtime"],
)
def test_what_the_kubelet_depends_on_stays(tmp_path, words, kubelet, fixable):
    nodes = pair(tmp_path, extra(f"--network-plugin=cni {words}"), "1.23.6", kubelet)
    [diagnostic] = diagnostics(CHECK, host_of(nodes, target_version="1.24.3"))
    assert (diagnostic.fix is not None) == fixable


def test_the_inventory_is_judged_and_not_repaired(tmp_path):
    source = Source("group_vars/all.yml", 3)
    host = host_of(pair(tmp_path), target_version="1.34.3")
    [diagnostic] = diagnostics(
        CHECK, kubelets.with_node(host, kubespray=Kubespray(kubelet_flags=[Flag("cloud-config", "x", source)]))
    )
    assert (diagnostic.severity, diagnostic.source, diagnostic.fix) == ("blocker", source, None)


def test_a_flag_that_the_binary_itself_refuses(tmp_path):
    host = kubelets.with_kubelet(host_of(pair(tmp_path, extra("--node-pi=a"))), unknown_flags=["node-pi"])
    [diagnostic] = diagnostics(CHECK, host)
    assert (diagnostic.found, diagnostic.source, diagnostic.blocks_restart_of, diagnostic.fix) == (
        "--node-pi",
        Source(EXTRA, 1),
        "kubelet",
        None,
    )


def test_kubeadms_file_before_joining(tmp_path):
    given = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: JoinConfiguration\n"
    given += "nodeRegistration:\n  kubeletExtraArgs:\n    cni-bin-dir: x\n"
    nodes = pair(tmp_path, {**kubelets.NOT_JOINED, "/join.yaml": given}, kubeadm_config="/join.yaml")
    [diagnostic] = diagnostics(CHECK, host_of(nodes))
    assert (diagnostic.severity, diagnostic.source) == ("blocker", Source("/join.yaml", 5))
