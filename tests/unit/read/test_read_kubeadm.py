"""Reading kubeadm's files, and editing its stored configuration."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._fixes.change_set import ChangeSet
from plugins.plugin_utils._fixes.stored_config import set_stored_repository, with_value
from plugins.plugin_utils._formats.yaml import yamlfile
from plugins.plugin_utils._model.base import Flag, Gate, Setting, Source
from plugins.plugin_utils._model.fleet import Cluster, Host, Wanted
from plugins.plugin_utils._read.kubeadm import kubeadm_config
from plugins.plugin_utils._read.kubeadm.kubeadm import has_joined, read_kubeadm
from plugins.plugin_utils._read.kubeadm.manifest_drift import manifest_drift
from plugins.plugin_utils._read.kubeadm.manifests import read_manifests
from tests.support.clusters import API_SERVER, MANIFESTS, NOT_JOINED, live, live_evidence, member, reply, worker_reply
from tests.support.trees import BASES, Tree, control_plane, tree

HEADER = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
INIT = """\
apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
bootstrapTokens: [{token: abcdef.0123456789abcdef}]
skipPhases: [addon/kube-proxy]
nodeRegistration:
  criSocket: unix:///run/crio/crio.sock
  kubeletExtraArgs: {node_ip: 192.0.2.1}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.30.3
imageRepository: registry.example/k8s
apiServer:
  extraArgs:
    feature-gates: A=true
etcd: {external: {endpoints: ["https://e:2379"]}}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
failSwapOn: false
featureGates: {B: false}
"""


@pytest.mark.parametrize("saved", [INIT, "\ufeff" + INIT.replace("\n", "\r\n"), INIT + "---\n"])
def test_a_file_for_init(saved):
    def line(number):
        return Source("f", number)

    config = kubeadm_config.parse(saved.encode(), "f").config
    assert (config.problem, config.api_version, config.version) == (None, "v1beta3", Setting("1.30.3", line(11)))
    assert config.repository == Setting("registry.example/k8s", line(12))
    assert config.cri_socket == Setting("unix:///run/crio/crio.sock", line(6))
    assert config.extra_args["kubelet"] == [Flag("node-ip", "192.0.2.1", line(7))]
    assert config.gates == [Gate("kube-apiserver", "A", True, line(15)), Gate("kubelet", "B", False, line(22))]
    assert (config.kubelet_cgroup_driver.value, config.kubelet_switches) == ("cgroupfs", {"failSwapOn": False})
    assert (config.external_etcd, config.proxy_disabled, config.dns_disabled) == (True, True, False)
    assert "abcdef" not in repr(config)


@pytest.mark.parametrize(
    "text",
    [
        "apiVersion: kubeadm.k8s.io/v1alpha2\nkind: MasterConfiguration\napiServerExtraArgs: {v: '2'}",
        "apiVersion: kubeadm.k8s.io/v1beta2\nkind: ClusterConfiguration\napiServer: {extraArgs: {v: '2'}}",
        HEADER + "apiServer: {extraArgs: [{name: v, value: '2'}]}",
    ],
)
def test_extra_args_of_every_api_version(text):
    assert kubeadm_config.parse(text, "f").config.extra_args == {"kube-apiserver": [Flag("v", "2", Source("f", 3))]}


def test_a_control_plane(tmp_path):
    gates = {"    - kube-apiserver\n": "    - kube-apiserver\n    - --feature-gates=A=true\n"}
    kubeadm = control_plane(tmp_path, files={API_SERVER: gates}).node().kubeadm
    assert (kubeadm.joined, kubeadm.server, kubeadm.node_name) == (True, "a.example.com:6443", "cp-1")
    assert kubeadm.pod("kube-apiserver").image.value == "registry.k8s.io/kube-apiserver:v1.33.4"
    assert [(gate.name, gate.source.file) for gate in kubeadm.pod("kube-apiserver").gates] == [("A", API_SERVER)]


def test_the_ca_is_the_same_from_its_file_and_from_kubelet_conf(tmp_path):
    without_file = tree(tmp_path, files={"/etc/kubernetes/pki/ca.crt": None})
    assert without_file.node().kubeadm.ca == control_plane(tmp_path).node().kubeadm.ca is not None


def test_a_standalone_etcd_host_has_not_joined(tmp_path):
    etcd = f"{MANIFESTS}/etcd.yaml"
    assert not has_joined(tree(tmp_path, base=None, files={etcd: control_plane(tmp_path).text(etcd)}).evidence().files)


def test_a_file_for_join_names_the_cluster(tmp_path):
    join = HEADER.replace("Cluster", "Join") + "discovery: {bootstrapToken: {apiServerEndpoint: 'b.example.com:443'}}"
    kubeadm = tree(tmp_path, files={**NOT_JOINED, "/j.yaml": join}, kubeadm_config="/j.yaml").node().kubeadm
    assert (kubeadm.joined, kubeadm.server, kubeadm.ca) == (False, "b.example.com:443", None)


def test_no_key_file_is_asked_for(tmp_path):
    host = control_plane(tmp_path)
    evidence = live_evidence(host, reply())
    from_tree = read_kubeadm(evidence, None, host.parsed_options())
    assert from_tree.certificates
    assert not [path for path in evidence.files.records if path.endswith(".key")]


def test_gates_of_the_config_maps(tmp_path):
    proxy = {"name": "kube-proxy", "text": "apiVersion: a\nkind: b\nfeatureGates: {B: false}"}
    node, _ = member(live(control_plane(tmp_path), reply(kubelet={"featureGates": {"A": True}}, proxy_config=proxy)))
    assert [(gate.component, gate.name, gate.source.file) for gate in node.kubeadm.api.gates] == [
        ("kubelet", "A", "ConfigMap kube-system/kubelet-config"),
        ("kube-proxy", "B", "ConfigMap kube-system/kube-proxy"),
    ]


KEYS = ["apiServer", "etcd", "local", "external", "endpoints", "extraArgs", "extraVolumes", "name", "value", "dns"]
SHAPES = st.recursive(
    st.sampled_from([None, True, 1, "", "a", "/a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=8,
)
BASE_MANIFESTS = read_manifests(Tree("cp-1", BASES / "control_plane").evidence().files, None).own


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(["apiServer", "etcd", "dns", "networking", "certificatesDir"]), SHAPES))
def test_a_configuration_of_any_shape_is_read_or_named(fields):
    text = HEADER + yaml.safe_dump(fields) * bool(fields)
    config = kubeadm_config.parse(text, "f").config
    assert config.api_version == "v1beta4"
    for manifest in BASE_MANIFESTS.values():
        assert all(drift.component == manifest.name for drift in manifest_drift(manifest, yamlfile.load(text, "f")))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("imageRepository: old  # why\n", "imageRepository: r.example:5000/k8s  # why\n"),
        ("imageRepository: 'old'\r\n", "imageRepository: 'r.example:5000/k8s'\r\n"),
        ("# é\nimageRepository:\ndns: {}\n", "# é\nimageRepository: r.example:5000/k8s\ndns: {}\n"),
    ],
)
def test_only_the_repository_changes(before, after):
    assert with_value(HEADER + before, ("imageRepository",), "r.example:5000/k8s") == HEADER + after


@pytest.mark.parametrize("dns", ["dns: {}\n", "dns:\n  imageTag: v1\n", "dns: {imageTag: v1}\n"])
def test_a_missing_key_is_added(dns):
    before = yaml.safe_load(HEADER + dns)
    for text in (HEADER + dns, json.dumps(before)):
        assert yaml.safe_load(with_value(text, ("imageRepository",), "r")) == {**before, "imageRepository": "r"}
        edited = yaml.safe_load(with_value(text, ("dns", "imageRepository"), "r"))
        assert edited == {**before, "dns": {**before["dns"], "imageRepository": "r"}}


def test_a_value_that_others_refer_to_is_left_alone():
    with pytest.raises(CannotRepair):
        with_value(HEADER + "imageRepository: &r old\ndns: {imageRepository: *r}\n", ("imageRepository",), "new")


def draft_of(host, answer):
    node, options = member(live(host, answer))
    seen = Host(node, options, Cluster("c"), Wanted())
    return ChangeSet(seen, live_evidence(host, answer), lambda _: node, seen)


def test_edits_of_the_stored_configuration_add_up(tmp_path):
    change_set = draft_of(control_plane(tmp_path), reply())
    set_stored_repository(change_set, "registry.k8s.io")
    assert change_set.api_edits == []
    for section in ((), ("dns",), ()):
        set_stored_repository(change_set, "r.example", section)
    [edit] = change_set.api_edits
    assert edit.old == reply()["kubeadm_config"]["text"]
    wanted = {"imageRepository": "r.example", "dns": {"imageRepository": "r.example"}}
    assert yaml.safe_load(edit.new) == {**yaml.safe_load(edit.old), **wanted}


def test_a_kubelet_may_not_edit_it(tmp_path):
    with pytest.raises(CannotRepair, match=r"admin\.conf"):
        set_stored_repository(draft_of(tree(tmp_path), worker_reply()), "r.example")
