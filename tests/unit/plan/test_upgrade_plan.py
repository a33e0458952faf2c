"""The order of an upgrade, and where it goes on after it was cut off."""

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._model.base import Process, Setting, Source
from plugins.plugin_utils._model.kubeadm import Api, ApiNode, Kubeadm, KubeadmConfig, StaticPod
from plugins.plugin_utils._model.kubelet import Kubelet
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._model.packages import Packages
from plugins.plugin_utils._plan.upgrade import node_upgrades, require_upgradable
from plugins.plugin_utils._policy.fleet import build_fleet

OLD, NEW = "1.33.4", "1.34.3"
HERE = Source("/x")
APPLIED = {"apply": "done", "control_plane": "done"}


def cluster(stored=OLD, servers=(OLD, OLD), kubelets=(OLD, OLD, OLD), others=()):
    api = Api("admin.conf", True, version=OLD, stored=KubeadmConfig(HERE, version=Setting(stored)), nodes=list(others))
    nodes = []
    for name, server, version in zip(("cp1", "cp2", "a-worker"), (*servers, None), kubelets, strict=True):
        pods = [StaticPod("kube-apiserver", HERE, Setting(f"a.example/kube-apiserver:v{server}"))] if server else []
        nodes.append(
            Node(
                name,
                live=True,
                role="control_plane" if server else "worker",
                kubelet=Kubelet(version, running=Process(0, "kubelet", version=version)),
                kubeadm=Kubeadm(joined=True, ca="ca", node_name=name, pods=pods, api=api if server else None),
                packages=Packages("apt", {"kubeadm": OLD, "kubelet": OLD}),
            )
        )
    return build_fleet([(node, Options(target_version=NEW)) for node in nodes], 0).clusters[0]


def steps(fleet, **progress):
    noted = {host.name: progress.get(host.name.replace("a-", ""), {}) for host in fleet.hosts}
    return [
        f"{node_upgrade.host.name} {node_upgrade.phase} {node_upgrade.kubeadm or ''}".strip()
        for node_upgrade in node_upgrades(fleet, noted)
    ]


KUBELETS = ["cp1 kubelet", "cp2 kubelet", "a-worker kubelet node"]


def test_every_control_plane_goes_before_any_kubelet():
    assert steps(cluster()) == ["cp1 control_plane apply", "cp2 control_plane node", *KUBELETS]


def test_an_apply_that_was_cut_off_is_run_again_on_its_host():
    cut = cluster(stored=NEW, servers=(OLD, NEW))
    assert steps(cut, cp2={"apply": "begun"})[:2] == ["cp2 control_plane apply", "cp1 control_plane node"]


def test_a_finished_control_plane_is_not_visited_again():
    assert steps(cluster(stored=NEW, servers=(NEW, OLD)), cp1=APPLIED) == ["cp2 control_plane node", *KUBELETS]


def test_a_visit_that_was_cut_off_after_the_install_is_finished():
    nearly = cluster(NEW, (NEW, NEW), (NEW, NEW, NEW))
    assert steps(nearly, worker={"node": "done", "kubelet": "begun"}) == ["a-worker kubelet"]


def test_an_upgrade_by_hand_is_taken_up():
    assert steps(cluster(NEW, (NEW, NEW), (NEW, NEW, OLD))) == ["a-worker kubelet node"]
    assert steps(cluster(NEW, (NEW, NEW), (NEW, NEW, NEW))) == []


def test_notes_do_not_outrank_a_cluster_that_was_restored():
    assert steps(cluster(), cp1=APPLIED)[0] == "cp1 control_plane apply"


def test_a_control_plane_that_is_left_out_must_be_done():
    require_upgradable(cluster(others=[ApiNode("cp3", control_plane=True, kubelet_version=f"v{NEW}")]))
    with pytest.raises(BadInput, match="leaves out cp3"):
        require_upgradable(cluster(others=[ApiNode("cp3", control_plane=True, kubelet_version=f"v{OLD}")]))
