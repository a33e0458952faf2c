"""The molecule scenario of each role, and the provisioning example, on lab nodes."""

import pytest

from tests.support.playbooks import PROJECT, commands_of, molecule, shell


@pytest.fixture(scope="module")
def node(new_module_lab):
    """One node that has not joined. Each scenario plants its own fault on it."""
    lab = new_module_lab(control_planes=0)
    lab.lab("push", "registry.lab/k8s", "--kubernetes", "1.33.4")
    return lab


@pytest.mark.parametrize(
    "role", ["audit", "pause_image", "kubelet_config", "reconcile", "image_repository", "kubelet_version"]
)
def test_a_role_converges_rests_and_verifies(node, role):
    molecule(role, node.inventory)


@pytest.mark.slow
def test_rehearse_converges_rests_and_verifies(new_lab):
    molecule("rehearse", new_lab(control_planes=0).inventory)


def test_the_provisioning_example_makes_a_node_that_kubeadm_accepts(node):
    node.lab("install", "worker1", "kubelet=1.34.3", "kubeadm=1.34.3")
    # An earlier scenario has moved the pause image to registry.lab, which would be kept as chosen by hand.
    old_pause = 's|sandbox_image = .*|sandbox_image = "registry.k8s.io/pause:3.9"|'
    node.run("worker1", "sed", "-i", old_pause, "/etc/containerd/config.toml")
    node.run("worker1", "sleep 2; systemctl reset-failed containerd; systemctl restart containerd")
    shell(commands_of("molecule.md")[0], PROJECT, LOCKSTEP_INVENTORY=str(node.inventory))
    ignored = "--ignore-preflight-errors=SystemVerification,NumCPU,Swap"
    preflight = node.attempt("worker1", "kubeadm", "init", "phase", "preflight", "--config=/etc/kubeadm.yaml", ignored)
    assert preflight.returncode == 0, preflight.stderr
    assert "sandbox image" not in preflight.stderr


@pytest.mark.slow
def test_kubeadm_upgrade_converges_rests_and_verifies(new_lab):
    """With a wrong pause image, a registry that lacks a tag, a removed flag and an overriding drop-in."""
    molecule("kubeadm_upgrade", new_lab(init=True, without=["pause:3.10.1"]).inventory)
