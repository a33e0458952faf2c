import json

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._model import codec
from plugins.plugin_utils._model.base import Flag, Setting, Source
from plugins.plugin_utils._model.kubespray import Kubespray
from plugins.plugin_utils._model.node import Machine
from tests.support.kubespray import CLUSTER_VARS, HOSTS, joined, new_checkout, old_checkout, read, write


def test_the_checkout_supplies_what_the_inventory_leaves_out(tmp_path, checkout):
    found = read(tmp_path, "", checkout)
    assert (found.release, found.version, found.runtime) == ("2.31.0", Setting("1.34.3"), Setting("containerd"))
    assert found.pause_image == Setting("registry.k8s.io/pause:3.10.1")
    assert found.variables == {}


def test_an_old_checkout_spells_versions_with_a_v(tmp_path):
    found = read(tmp_path / "inventory", "kubeadm_image_repo: not.yet.read\n", old_checkout(tmp_path / "old"))
    assert (found.release, found.version.value, found.repository.value) == ("2.25.0", "v1.29.5", "registry.k8s.io")
    assert found.pause_image.value == "registry.k8s.io/pause:3.9"


def test_a_release_newer_than_the_data_is_read_from_its_files(tmp_path):
    found = read(tmp_path / "inventory", "kube_version: 1.33.4\n", new_checkout(tmp_path / "next", "2.99.0"))
    assert (found.release, found.pause_image.value) == ("2.99.0", "registry.k8s.io/pause:3.10")


def test_a_lagging_galaxy_version_gives_way_to_kube_version(tmp_path):
    files = {"galaxy.yml": "version: 2.22.1", "roles/kubespray-defaults/defaults/main.yaml": "kube_version: v1.27.5"}
    directory = write(tmp_path / "old", {"cluster.yml": "", **files})
    assert read(tmp_path / "inventory", "", directory).release == "2.23.0"


def test_without_a_checkout_no_default_is_claimed(tmp_path):
    found = read(tmp_path, "kube_version: 1.33.4\n")
    assert (found.release, found.repository, found.pause_image, found.runtime, found.images) == (None,) * 5


def test_the_working_directory_is_recognised_unless_anybody_can_write_to_it(tmp_path, checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    assert read(tmp_path, "").release == "2.31.0"
    monkeypatch.setattr("ansible.constants.DEFAULT_LOCAL_TMP", str(tmp_path))
    checkout.chmod(0o777)
    assert read(tmp_path, "").release is None


@pytest.mark.parametrize(
    ("variables", "belongs"), [("kube_version: 1.33.4", False), ("kube_image_repo: mirror.example", True)]
)
def test_group_names_alone_do_not_make_a_kubeadm_node_kubesprays(tmp_path, variables, belongs):
    assert (read(tmp_path, variables, node=joined(layout="kubeadm")) is not None) == belongs


def test_an_etcd_host_does_not_get_the_default_version(tmp_path, checkout):
    node = joined("etcd-1", role="etcd", kubelet=None)
    found = read(
        tmp_path, {"hosts.ini": HOSTS + "[etcd]\netcd-1\n[all:vars]\n_lockstep_kubespray_run=True"}, checkout, node
    )
    assert (found.release, found.gating, found.version, found.future) == ("2.31.0", True, None, None)


@pytest.mark.parametrize("at_hand", [True, False])
def test_a_template_may_use_kubesprays_defaults(tmp_path, checkout, at_hand):
    text = '---\nkube_image_repo: "{{ gcr_image_repo }}/google-containers"\n'
    found = read(tmp_path, text, checkout if at_hand else None)
    assert found.repository == Setting("gcr.io/google-containers", Source(str(tmp_path / CLUSTER_VARS), 2))


def test_a_role_var_cannot_be_overridden(tmp_path, checkout):
    found = read(tmp_path, "pod_infra_supported_versions: {'1.34': '3.3'}", checkout)
    assert found.pause_image.value == "registry.k8s.io/pause:3.10.1"


PLACES = {
    "yaml": ({CLUSTER_VARS: "---\n\npod_infra_version: 3.10\n"}, CLUSTER_VARS, 3),
    "crlf-and-bom": ({CLUSTER_VARS: "\ufeff# é\r\na: 1\r\npod_infra_version: 3.10"}, CLUSTER_VARS, 3),
    "json": ({"group_vars/all.json": '{\n\t"a": 1,\n\t"pod_infra_version": 3.10\n}'}, "group_vars/all.json", 3),
    "ini-host": ({"hosts.ini": "[kube_node]\nw pod_infra_version=3.10\ncp-1 pod_infra_version=3.10"}, "hosts.ini", 3),
    "ini-group": ({"hosts.ini": HOSTS + "[all:vars]\npod_infra_version = 3.10\n"}, "hosts.ini", 8),
    "yaml-inventory": (
        {"hosts.yml": "kube_node:\n  hosts:\n    w: {pod_infra_version: 3.10}\n    cp-1: {pod_infra_version: 3.10}\n"},
        "hosts.yml",
        4,
    ),
    "the-winner": (
        {"group_vars/all.yml": "pod_infra_version: 3.10", "host_vars/cp-1/x.yml": "\npod_infra_version: 3.10"},
        "host_vars/cp-1/x.yml",
        2,
    ),
}


@pytest.mark.parametrize(("files", "file", "line"), PLACES.values(), ids=PLACES)
def test_a_float_has_its_file_and_line(tmp_path, files, file, line):
    variable = read(tmp_path, files).variables["pod_infra_version"]
    assert (variable.kind, variable.value, variable.source) == ("float", "3.1", Source(str(tmp_path / file), line))


@pytest.mark.parametrize(
    ("manager", "image"), [("containerd", "pause:3.7"), ("crio", "pause:3.10.1"), ("docker", "pause:3.10.1")]
)
def test_only_containerd_takes_pod_infra_image_tag(tmp_path, checkout, manager, image):
    found = read(tmp_path, f"container_manager: {manager}\npod_infra_image_tag: '3.7'", checkout)
    assert found.pause_image.value == f"registry.k8s.io/{image}"


def test_images_are_kubesprays_own(tmp_path, checkout):
    text = "kube_image_repo: m.example\nkubeadm_image_repo: k.example\netcd_deployment_type: kubeadm\n"
    assert read(tmp_path, text + "kube_proxy_remove: true", checkout).images == [
        *(f"k.example/kube-{name}:v1.34.3" for name in ("apiserver", "controller-manager", "scheduler")),
        "m.example/coredns/coredns:v1.12.0",
        "quay.io/coreos/etcd:v3.5.29",
    ]


def test_a_components_own_gates_replace_the_shared_ones(tmp_path):
    text = "kube_feature_gates:\n  - A=true\nkubelet_feature_gates:\n  - B=false\n  - C=True\n"
    gates = {(gate.component, gate.name, gate.enabled, gate.source.line) for gate in read(tmp_path, text).gates}
    others = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")
    assert gates == {("kubelet", "B", False, 4), ("kubelet", "C", True, 5), *((c, "A", True, 2) for c in others)}
    assert {gate.component for gate in read(tmp_path, text, node=joined("worker-1")).gates} == {"kubelet"}


def test_an_entry_of_the_custom_flags_may_hold_a_spaced_value(tmp_path):
    text = "kubelet_custom_flags:\n  - --max_pods 50\n  - --feature-gates=D=true\n"
    found = read(tmp_path, text)
    assert found.kubelet_flags[0] == Flag("max-pods", "50", Source(str(tmp_path / CLUSTER_VARS), 2))
    assert [(gate.name, gate.source.line) for gate in found.gates] == [("D", 3)]


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("u:hunter2@{{ nowhere }}", "kube_image_repo uses nowhere, which is undefined"),
        ("hunter2{{ oops(", "kube_image_repo cannot be evaluated"),
        ("{{ kube_image_repo }}/hunter2", "kube_image_repo is defined by itself"),
    ],
)
def test_a_broken_template_is_named_and_not_quoted(tmp_path, checkout, template, message):
    found = read(tmp_path, f'kube_image_repo: "{template}"', checkout)
    assert [(problem.message, problem.source.line) for problem in found.unresolved] == [(message, 1)]
    assert found.repository is None
    assert "hunter2" not in repr(found)


def test_no_credential_is_kept_or_looked_up(tmp_path, checkout):
    text = (
        "containerd_registry_auth: [{password: hunter2}]\nkube_api_pwd: hunter2\n"
        f"containerd_registries: \"{{{{ lookup('password', '{tmp_path}/made') }}}}\"\n"
        "kubelet_custom_flags: [--cloud-token hunter2]\nkube_kubeadm_apiserver_extra_args: {oidc-x: hunter2}\n"
    )
    found = read(tmp_path, text, checkout)
    saved = json.dumps(codec.encode(found))
    assert "hunter2" not in saved
    assert not (tmp_path / "made").exists()
    assert codec.decode(Kubespray, json.loads(saved)) == found


@pytest.mark.parametrize(("arch", "unfetchable"), [("amd64", []), ("arm64", ["kube_version"])])
def test_a_checksum_must_exist_for_the_hosts_architecture(tmp_path, checkout, arch, unfetchable):
    node = joined(machine=Machine("cp-1", arch, "6.1"))
    assert read(tmp_path, "kube_version: 1.33.4", checkout, node).unfetchable == unfetchable


def test_a_directory_that_is_no_checkout_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"lockstep_kubespray_dir: .* is not a kubespray checkout"):
        read(tmp_path, "", tmp_path)


def test_a_broken_checkout_names_its_file(tmp_path, checkout):
    write(checkout, {"roles/kubespray_defaults/defaults/main/main.yml": "a: 1\n<<<<<<< HEAD\nb: 2\n"})
    with pytest.raises(BadInput, match=r"main\.yml:\d: .* not valid YAML"):
        read(tmp_path, "", checkout)


def test_a_flags_value_may_use_facts(tmp_path):
    text = "kubelet_custom_flags:\n  - --node-labels=h={{ ansible_hostname }}\n  - \"{{ ['--v=2'] if 1 else [] }}\"\n"
    found = read(tmp_path, text)
    assert [(flag.name, flag.source.line) for flag in found.kubelet_flags] == [("node-labels", 2), ("v", 3)]
    assert found.unresolved == []


def test_a_default_version_that_cannot_be_evaluated_is_not_passed_over(tmp_path, checkout):
    write(checkout, {"roles/kubespray_defaults/defaults/main/version.yml": "kube_version: '{{ elsewhere }}'"})
    found = read(tmp_path, "", checkout)
    assert [problem.message for problem in found.unresolved] == ["kube_version uses elsewhere, which is undefined"]


def test_a_vault_that_cannot_be_opened_is_named(tmp_path):
    vault = "!vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3031\n"
    found = read(tmp_path, f"kube_image_repo: {vault}kube_api_pwd: {vault}")
    assert [problem.message for problem in found.unresolved] == ["kube_image_repo cannot be evaluated"]


def test_a_checksum_may_come_from_a_second_variable_that_the_checkout_has(tmp_path, checkout):
    text = "containerd_version: 2.1.9\ncontainerd_checksum: sha256:c3"
    write(checkout, {"roles/kubespray_defaults/defaults/main/more.yml": "containerd_checksum: none"})
    assert read(tmp_path / "a", text, checkout).unfetchable == []
    assert read(tmp_path / "b", text, new_checkout(tmp_path / "older")).unfetchable == ["containerd_version"]


def test_extra_variables_outrank_a_role_var(tmp_path, checkout, monkeypatch):
    table = {"containerd_archive_checksums": {"amd64": {"2.1.9": "c3"}}}
    monkeypatch.setattr("ansible.utils.vars.load_extra_vars.extra_vars", table, raising=False)
    assert read(tmp_path, "containerd_version: 2.1.9", checkout).unfetchable == []
