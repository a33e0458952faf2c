"""The molecule scenario that needs no root."""

from tests.support.playbooks import inventory_of, molecule
from tests.support.trees import control_plane, tree


def test_reconcile_converges_rests_and_verifies_on_trees(tmp_path):
    hosts = control_plane(tmp_path), tree(tmp_path)
    molecule("trees", inventory_of(tmp_path, *hosts, ansible_remote_tmp=str(tmp_path / "tmp")))
    assert all("pause:3.10.1" in host.text("/etc/containerd/config.toml") for host in hosts)
