import pytest

from plugins.plugin_utils._checks._kubespray import NO_CHECKOUT
from plugins.plugin_utils._checks.kubespray_runtime_switch import kubespray_runtime_switch
from plugins.plugin_utils._model.kubeadm import Kubeadm
from tests.support.checks import run_check
from tests.support.kubespray import cluster_of, joined, new_checkout, read


def verdicts(directory, variables, *nodes, checkout=True):
    checkout = new_checkout(directory / "kubespray") if checkout else None
    members = [(node, read(directory / "inventory", variables, checkout, node)) for node in nodes]
    return list(run_check(kubespray_runtime_switch, cluster_of(members)))


def test_the_default_would_replace_docker(tmp_path):
    (diagnostic,) = verdicts(tmp_path, "", joined(runtime="docker"))
    assert (diagnostic.severity, diagnostic.found, diagnostic.expected, diagnostic.source) == (
        "blocker",
        "containerd",
        "docker",
        None,
    )


def test_the_edit_uses_kubesprays_name_for_the_runtime(tmp_path):
    (diagnostic,) = verdicts(tmp_path, "\ncontainer_manager: containerd", joined(runtime="cri-o"), checkout=False)
    assert (diagnostic.source.line, diagnostic.inventory_edit.new) == (2, "crio")


def test_a_setting_that_other_hosts_need_is_not_edited(tmp_path):
    (diagnostic,) = verdicts(tmp_path, "container_manager: containerd", joined(), joined("worker-1", "docker"))
    assert (diagnostic.hosts, diagnostic.inventory_edit) == (("worker-1",), None)


@pytest.mark.parametrize(("version", "diagnostics"), [("v1.20.7", 0), ("v1.26.5", 1)])
def test_without_a_checkout_only_a_default_that_all_fitting_releases_share_counts(tmp_path, version, diagnostics):
    skip, *rest = verdicts(tmp_path, f"kube_version: {version}", joined(runtime="docker"), checkout=False)
    assert (skip, len(rest)) == (NO_CHECKOUT, diagnostics)


QUIET = {
    "same": joined(runtime="cri-o"),
    "not-joined": joined(runtime="docker", kubeadm=Kubeadm()),
    "bare": joined(runtime=None, kubelet=None, kubeadm=Kubeadm()),
}


@pytest.mark.parametrize("node", QUIET.values(), ids=QUIET)
def test_it_stays_quiet(tmp_path, node):
    assert verdicts(tmp_path, "container_manager: crio", node) == []
