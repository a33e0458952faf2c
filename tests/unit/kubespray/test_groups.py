import pytest

from plugins.plugin_utils._kubespray.groups import any_to_join, groups_to_join
from tests.support.kubespray import host_variables, old_checkout, write

HYPHENS = "[kube-master]\nh\n[kube-node]\nh\n[k8s-cluster:children]\nkube-node\n"
CASES = {
    "new-names": ("[kube_node]\nh\n", ["k8s_cluster"], []),
    "declared": ("[kube_node]\nh\n[k8s_cluster:children]\nkube_node\n", [], []),
    "hyphens": (HYPHENS, ["kube_control_plane", "kube_node"], ["kube_control_plane", "kube_node", "k8s_cluster"]),
    "etcd": ("[etcd]\nh\n[no-floating]\nh\n", ["no_floating"], ["no_floating"]),
    "other": ("[workers]\nh\n", [], []),
}


@pytest.mark.parametrize(("hosts", "new", "old"), CASES.values(), ids=CASES)
def test_each_release_has_its_rule(tmp_path, checkout, hosts, new, old):
    directory = write(tmp_path / "inventory", {"hosts.ini": hosts})
    for release, expected in ((checkout, new), (None, new), (old_checkout(tmp_path / "old"), old)):
        variables, templar = host_variables(directory, "h", release, join=False)
        assert groups_to_join(variables, templar) == expected
    assert any_to_join(variables["groups"]) == bool(new or old)


def test_a_version_that_only_old_releases_install_picks_their_rule(tmp_path):
    write(tmp_path, {"hosts.ini": HYPHENS + "[all:vars]\nkube_version=v1.19.7\n"})
    assert "k8s_cluster" in groups_to_join(*host_variables(tmp_path, "h", join=False))


def test_a_second_audit_does_not_derive_from_what_the_first_added(tmp_path):
    variables, templar = host_variables(write(tmp_path, {"hosts.ini": HYPHENS}), "h")
    assert "kube_node" in variables["group_names"]
    assert groups_to_join(variables, templar) == []
