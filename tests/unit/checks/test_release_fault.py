"""Every row of the table of release faults is well formed, and has an example that fires and one that stays quiet."""

import re
import string
from dataclasses import replace

import pytest
import yaml
from packaging.specifiers import SpecifierSet

from plugins.plugin_utils._checks._faults import FACTS, NOT_COLLECTED, known_faults
from plugins.plugin_utils._data.faults import HELPERS, names, table
from plugins.plugin_utils._model import codec
from plugins.plugin_utils._model.base import Flag, Gate, Setting, Source
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._model.kubeadm import Api, ApiNode, Kubeadm, KubeadmStep, StaticPod
from plugins.plugin_utils._model.kubelet import Kubelet
from plugins.plugin_utils._model.node import Machine, Node
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._model.runtime import Runtime
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.faults import read_fault_files, read_helpers
from tests.support import kubespray as spray

ROWS = {fault.id: fault for fault in table().faults}
HOSTS = "[kube_control_plane]\ncp-1\ncp-2\n[etcd]\ncp-1\ncp-2\n[kube_node]\nworker-1\n" + spray.DECLARED
VIP = "etc/kubernetes/manifests/vip.yaml"
CILIUM_DS, CILIUM_VALUES = {"etc/kubernetes/cilium-ds.yml": ""}, {"etc/kubernetes/cilium-values.yaml": ""}
RESIZE, DRA = "var/lib/kubelet/pod_status_manager_state", "var/lib/kubelet/dra_manager_state"
CILIUM, CALICO = {"kube_network_plugin": "cilium"}, {"kube_network_plugin": "calico"}
INIT = {"joined": False, "others": 0}
WORKER = {"name": "worker-1"}


def host_of(directory, *, name="cp-1", release=None, target="1.33.4", running="1.32.3", joined=True, others=1, **rest):
    """A host beside other control planes, as a saved report gives it back. Other keys are kubespray's variables."""
    flags = [Flag(*flag) for flag in rest.pop("flags", {}).items()]
    gates = [Gate("kubelet", gate, True) for gate in rest.pop("gates", [])]
    kubelet = Kubelet(running, flags=flags, gates=gates)
    (directory / "node").mkdir()
    files = Files.of_tree(str(spray.write(directory / "node", rest.pop("files", {}))))
    server = StaticPod("kube-apiserver", Source("api.yaml"), Setting(f"registry.k8s.io/kube-apiserver:v{running}"))
    member = Kubeadm(joined=True, ca="ca", pods=[server])
    is_plane = name.startswith("cp")
    kubeadm = replace(member, pods=[server] * is_plane) if joined else Kubeadm()
    node = Node(
        name,
        role="control_plane" if is_plane else "worker",
        kubelet=kubelet,
        kubeadm=replace(kubeadm, **rest.pop("kubeadm", {})),
        runtime=Runtime(*rest.pop("runtime", ("containerd", "1.7.24"))),
        machine=rest.pop("machine", None),
        helpers=rest.pop("helpers", {}),
        fault_files=read_fault_files(files, kubelet),
    )
    if release:
        inventory = {"hosts.ini": HOSTS, spray.CLUSTER_VARS: yaml.safe_dump(rest)}
        checkout = spray.new_checkout(directory / "checkout", release)
        node = replace(node, kubespray=spray.read(directory / "inventory", inventory, checkout, node))
    node = codec.decode(Node, codec.encode(node))
    nodes = [node, *[Node("cp-9", role="control_plane", kubelet=kubelet, kubeadm=member)] * others]
    fleet = build_fleet([(each, Options(target_version=target)) for each in nodes], now=0)
    return next(host for host in fleet.hosts if host.name == name)


def verdicts(directory, row, **case):
    found = known_faults(host_of(directory, **case), ROWS[row].check)
    return [verdict for verdict in found if verdict is NOT_COLLECTED or verdict.subject == row]


def kube_vip(kubeconfig="admin.conf", control_plane="true", mount="/etc/kubernetes/admin.conf"):
    container = {
        "image": "ghcr.io/kube-vip/kube-vip:v0.8.0",
        "env": [{"name": "cp_enable", "value": control_plane}],
        "volumeMounts": [{"mountPath": mount}],
    }
    volumes = [{"emptyDir": {}}, {"hostPath": {"path": f"/etc/kubernetes/{kubeconfig}"}}]
    spec = {"containers": [container], "volumes": volumes, "hostAliases": [{"hostnames": ["kubernetes"]}]}
    return {VIP: yaml.safe_dump({"spec": spec})}


def admin(*cordoned, **fields):
    return {
        "api": Api(
            "admin.conf", True, version="1.29.4", nodes=[ApiNode("n", cordoned=each) for each in cordoned], **fields
        )
    }


def early_etcd(tag):
    return {"pods": [StaticPod("etcd", Source("etcd.yaml"), Setting(f"registry.k8s.io/etcd:{tag}"), defaulted=True)]}


def on(release, *parts, **case):
    return {"release": release, **{key: value for part in parts for key, value in part.items()}, **case}


# By row: a host that meets it, and the one change with which it does not.
EXAMPLES = {
    "kubeadm-waits-for-etcd": ({"target": "1.28.4", "kubeadm": early_etcd("3.5.9-0")}, {"target": "1.28.15"}),
    "kubeadm-all-cordoned": ({"target": "1.30.0", "kubeadm": admin(True, True)}, {"kubeadm": admin(True, False)}),
    "kubeadm-loses-kubelet-config": ({"target": "1.30.0", "kubeadm": admin(kubelet_tuned=True)}, {"kubeadm": admin()}),
    "kubeadm-renamed-worker": (
        {**WORKER, "target": "1.34.1", "kubeadm": {"node_name": "a.example.com", "hostname": "a"}},
        {"kubeadm": {"node_name": "a", "hostname": "A"}},
    ),
    "kube-vip-admin-conf": ({**INIT, "files": kube_vip()}, {"files": kube_vip("super-admin.conf")}),
    "kube-vip-host-aliases": (
        {**INIT, "target": "1.29.0", "files": kube_vip(), "flags": {"cloud-provider": "external"}},
        {"files": kube_vip(mount="/etc/hosts")},
    ),
    "resize-checkpoint": (
        {"running": "1.31.4", "target": "1.32.3", "gates": ["InPlacePodVerticalScaling"], "files": {RESIZE: "{}"}},
        {"files": {RESIZE: '{"data": "{}", "checksum": 1}'}},
    ),
    "dra-checkpoint": (
        {"running": "1.30.4", "target": "1.31.1", "gates": ["DynamicResourceAllocation"], "files": {DRA: '"ClaimUID"'}},
        {"gates": []},
    ),
    "crio-with-old-crun": (
        {"runtime": ("cri-o", "1.30.7"), "helpers": {"crun": "1.8.1"}},
        {"helpers": {"crun": "1.21"}},
    ),
    "containerd-with-old-crun": (
        {"runtime": ("containerd", "2.0.5"), "helpers": {"crun": "1.14.1"}},
        {"helpers": {"runc": "1.1.12"}},
    ),
    "crictl-needs-cri-v1": (
        {"target": "1.25.0", "runtime": ("containerd", "1.5.9"), "helpers": {"crictl": "1.26.0"}},
        {"helpers": {"crictl": "1.25.0"}},
    ),
    "runc-misc-cgroup": (
        {"target": "1.26.4", "helpers": {"runc": "1.1.7"}, "machine": Machine("a", "amd64", "5.15.0-91-generic", 1)},
        {"target": "1.26.5"},
    ),
    "crio-policy-key-paths": (
        {"runtime": ("cri-o", "1.24.2"), "files": {"etc/containers/policy.json": '{"keyPaths": []}'}},
        {"files": {"etc/containers/policy.json": '{"keyPath": "/a"}'}},
    ),
    "second-upgrade-apply": (on("2.27.0"), {"others": 0}),
    "anonymous-access-upgrade": (on("2.29.1", remove_anonymous_access=True), {"running": "1.33.4"}),
    "anonymous-access-join": (on("2.28.0", INIT, name="cp-2", remove_anonymous_access=True), {"name": "cp-1"}),
    "ignore-all-preflight-errors": (
        on("2.28.1", WORKER, joined=False, kubeadm_ignore_preflight_errors=["all"]),
        {"joined": True},
    ),
    "load-balancer-name-undefined": (
        on("2.30.0", loadbalancer_apiserver_localhost=False),
        {"loadbalancer_apiserver": {"address": "192.0.2.1"}},
    ),
    "empty-pod-security-file": (
        on(
            "2.27.1",
            kube_apiserver_admission_control_config_file=True,
            kube_apiserver_enable_admission_plugins=["PodSecurity"],
        ),
        {"kube_pod_security_use_default": True},
    ),
    "overridden-hostname": (
        on("2.29.1", kube_override_hostname="{{ inventory_hostname }}.example.com"),
        {"kube_override_hostname": "{{ inventory_hostname }}"},
    ),
    "kube-proxy-phase": (on("2.28.0", kube_proxy_remove=True), {"kube_proxy_remove": "false"}),
    "kubespray-kube-vip-admin-conf": (
        on("2.25.0", INIT, target="1.29.5", kube_vip_enabled=True, kube_vip_controlplane_enabled=True),
        {"target": "1.28.10"},
    ),
    "etcd-access-address": (
        on("2.28.0", ip="192.0.2.1", access_ip="192.0.2.2", etcd_access_address="192.0.2.1"),
        {"etcd_access_address": "{{ access_ip }}"},
    ),
    "etcd-access-name": (on("2.25.1", etcd_access_address="a.example.com"), {"etcd_access_address": "192.0.2.1"}),
    "kube-vip-masquerade": (
        on("2.27.1", kube_vip_enabled=True, kube_vip_lb_fwdmethod="masquerade"),
        {"kube_vip_lb_fwdmethod": "local"},
    ),
    "reserved-slice-undefined": (
        on("2.26.0", INIT, kube_reserved=True),
        {"kube_reserved_cgroups_for_service_slice": "kube.slice"},
    ),
    "crio-registry-path": (
        on("2.24.3", container_manager="crio", crio_registries=[{"location": "example.com/mirror"}]),
        {"crio_registries": [{"prefix": "docker.io", "location": "example.com/mirror"}]},
    ),
    "nodelocaldns-ipv6": (
        on("2.30.0", enable_nodelocaldns=True, nodelocaldns_ip="fd00::10"),
        {"nodelocaldns_ip": "169.254.25.10"},
    ),
    "etcd-member-quotes": (on("2.28.0", name="cp-2", joined=False), {"others": 0}),
    "etcd-archive-skipped": (
        on("2.29.1", etcd_deployment_type="kubeadm", ansible_skip_tags=["download"]),
        {"etcd_deployment_type": "host"},
    ),
    "debian-13-package": (
        on("2.28.1", files={"etc/os-release": 'PRETTY_NAME="Debian GNU/Linux 13 (trixie)"\n'}),
        {"files": {"etc/os-release": 'PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"\n'}},
    ),
    "crio-runc-to-crun": (
        on("2.27.0", container_manager="crio", files={"etc/crio/crio.conf": 'default_runtime = "runc"\n'}),
        {"crio_default_runtime": "runc"},
    ),
    "crio-registry-auth": (
        on("2.29.1", container_manager="crio", crio_registry_auth=[{"registry": "a"}, {"registry": "b"}]),
        {"crio_registry_auth": [{"registry": "a"}]},
    ),
    "haproxy-ipv6": (
        on(
            "2.29.1",
            WORKER,
            loadbalancer_apiserver_type="haproxy",
            loadbalancer_apiserver_localhost=True,
            ipv6_stack=True,
        ),
        {"ipv6_stack": False},
    ),
    "no-proxy-as-characters": (on("2.29.1", https_proxy="http://proxy.example.com"), {"no_proxy": "localhost"}),
    "cilium-to-helm": (on("2.28.1", CILIUM, files=CILIUM_DS), {"cilium_remove_old_resources": True}),
    "cilium-to-helm-begun": (on("2.28.1", CILIUM, files=CILIUM_DS | CILIUM_VALUES), {"files": CILIUM_VALUES}),
    "cilium-installed-again": (on("2.28.0", CILIUM, files=CILIUM_VALUES), {"ansible_skip_tags": ["cilium"]}),
    "cilium-kube-owner": (on("2.29.1", CILIUM, kube_owner="kube"), {"kube_owner": "root"}),
    "cilium-default-owner": (on("2.29.1", CILIUM, INIT), {"kube_owner": "root"}),
    "cilium-encryption": (on("2.28.0", CILIUM, cilium_encryption_enabled=True), CALICO),
    "cilium-behind-proxy": (on("2.28.1", CILIUM, http_proxy="http://proxy.example.com"), {"http_proxy": ""}),
    "cilium-identity-mode-undefined": (
        on("2.30.0", CILIUM, WORKER, etcd_deployment_type="kubeadm"),
        {"cilium_identity_allocation_mode": "crd"},
    ),
    "cilium-bgp-labels": (
        on("2.30.0", CILIUM, cilium_enable_bgp_control_plane=True, cilium_bgp_advertisements=[{"name": "a"}]),
        {"cilium_bgp_advertisements": [{"name": "a", "labels": {}}]},
    ),
    "cilium-gateway-api": (
        on(
            "2.31.0",
            CILIUM,
            {"cilium_gateway_api_enabled": True, "gateway_api_enabled": True, "gateway_api_channel": "standard"},
            {"gateway_api_version": "1.5.1", "cilium_version": "1.19.3"},
        ),
        {"gateway_api_version": "1.4.1"},
    ),
    "calico-api-server-rights": (on("2.29.0", CALICO, calico_apiserver_enabled=True), {"target": "1.32.9"}),
    "calico-advertised-cluster-ips": (on("2.28.0", CALICO, calico_advertise_cluster_ips=True), CILIUM),
    "calico-typha-host-local": (
        on("2.27.1", CALICO, typha_enabled=True, typha_secure=True, calico_ipam_host_local=True),
        {"typha_secure": False},
    ),
    "cni-archive-skipped": (on("2.27.0", ansible_run_tags=["network"]), {"ansible_run_tags": ["network", "download"]}),
    "multus-with-limit": (on("2.22.1", ansible_limit="cp-1"), {"ansible_skip_tags": ["multus"]}),
    "multus-without-container-manager": (on("2.21.0"), {"container_manager": "containerd"}),
    "coredns-too-new": (on("2.21.0", target="1.24.10", coredns_version="v1.9.3"), {"coredns_version": "v1.8.6"}),
    "coredns-dual": (on("2.24.3", dns_mode="coredns_dual"), {"dns_mode": "coredns"}),
    "dns-template-names": (on("2.27.0", enable_nodelocaldns_secondary=True), {"release": "2.27.1"}),
    "ingress-nginx-ports": (
        on("2.28.1", ingress_nginx_enabled=True, ingress_nginx_configmap_tcp_services={9000: "default/a:80"}),
        {"ingress_nginx_configmap_tcp_services": {}},
    ),
    "cinder-snapshot-class": (on("2.30.0", INIT, cinder_csi_enabled=True), {"release": "2.31.0"}),
    "oci-cloud-controller": (
        on("2.30.0", cloud_provider="external", external_cloud_provider="oci"),
        {"external_cloud_provider": "openstack"},
    ),
    "csr-approver-without-network": (
        on("2.26.0", INIT, kube_network_plugin="cni", kubelet_rotate_server_certificates=True),
        {"kubelet_csr_approver_enabled": False},
    ),
}


@pytest.mark.parametrize("row", ROWS)
def test_a_row_is_well_formed(row):
    fault = ROWS[row]
    assert fault.severity in ("blocker", "warning")
    assert fault.check in (None, "kubeadm-version")
    assert re.fullmatch(r"https://\S+", fault.source)
    assert fault.remedy.endswith(".")
    assert set(fault.releases) <= {"kubespray", "kubernetes", "containerd", "cri-o", "docker", *HELPERS}
    assert all(len(SpecifierSet(each)) for ranges in fault.releases.values() for each in ranges)
    assert {name for _, name, _, _ in string.Formatter().parse(fault.summary) if name} <= set(fault.releases)
    assert {name for condition in fault.when for name in names(condition)} <= {*FACTS, "files"}
    assert set(re.findall(r"\bfiles\.(\w+)", " ".join(fault.when))) <= set(table().files)
    assert all(names(condition) for condition in fault.variables)
    assert "kubespray" in fault.releases or not fault.variables


@pytest.mark.parametrize("row", ROWS)
def test_a_row_fires(tmp_path, row):
    assert [verdict.severity for verdict in verdicts(tmp_path, row, **EXAMPLES[row][0])] == [ROWS[row].severity]


@pytest.mark.parametrize("row", ROWS)
def test_a_row_stays_quiet(tmp_path, row):
    assert verdicts(tmp_path, row, **EXAMPLES[row][0] | EXAMPLES[row][1]) == []


@pytest.mark.parametrize("release", ["2.24.3", "2.25.1", "2.26.1", "2.27.1", "2.28.1", "2.29.1", "2.30.0", "2.31.0"])
@pytest.mark.parametrize("case", [{}, INIT, {**WORKER, "joined": False}])
def test_an_inventory_that_sets_nothing_meets_no_row(tmp_path, release, case):
    assert list(known_faults(host_of(tmp_path, release=release, **case))) == []


@pytest.mark.parametrize(
    ("row", "case", "expected"),
    [
        ("cilium-encryption", on("2.28.0", CILIUM, cilium_encryption_enabled="{{ lost }}"), ["unknown"]),
        ("cilium-encryption", on("2.28.1", CILIUM, cilium_encryption_enabled="{{ lost }}"), []),
        ("cilium-encryption", on("2.28.0", CALICO, cilium_encryption_enabled="{{ lost }}"), []),
        ("anonymous-access-upgrade", on("2.29.1", remove_anonymous_access="{{ lost }}"), []),
        ("crio-with-old-crun", {"runtime": ("cri-o", "1.30.7"), "helpers": {"crun": None}}, ["unknown"]),
        ("crio-with-old-crun", {"runtime": ("cri-o", "1.29.7"), "helpers": {"crun": None}}, []),
    ],
)
def test_an_undecided_row_is_unknown_only_if_it_would_block(tmp_path, row, case, expected):
    assert [verdict.severity for verdict in verdicts(tmp_path, row, **case)] == expected


def test_a_report_from_before_a_fact_was_collected_says_so(tmp_path):
    assert verdicts(tmp_path, "crio-with-old-crun", runtime=("cri-o", "1.30.7"), helpers=None) == [NOT_COLLECTED]


def test_a_finding_names_the_variable_and_saves_none_of_its_value(tmp_path):
    host = host_of(tmp_path, **on("2.29.1", https_proxy="http://me:hunter2@proxy.example.com"))
    [finding] = known_faults(host)
    assert str(finding.source).endswith(f"{spray.CLUSTER_VARS}:1")
    assert "hunter2" not in str(codec.encode(host.node))


@pytest.mark.parametrize(
    "change",
    [
        {"others": 1},  # it joins, and its admin.conf will have rights
        {"files": kube_vip(control_plane="false")},
        {"files": {"etc/kubernetes/manifests/.vip.yaml": kube_vip()[VIP]}},
        {"files": {VIP: "kube-vip: ["}},
        {"files": {VIP: "kube-vip"}},
    ],
)
def test_look_alikes_of_kube_vip_before_init(tmp_path, change):
    assert verdicts(tmp_path, "kube-vip-admin-conf", **EXAMPLES["kube-vip-admin-conf"][0] | change) == []


def test_only_the_oci_runtime_that_pods_get_is_read():
    answers = {
        "which": {"crictl": None, "crun": "/usr/bin/crun"},
        "program": {"/usr/bin/crun": {"version": "1.8.1"}, "/usr/bin/crio-crun": {"version": "1.21"}},
    }
    evidence = Evidence(Files({}), live=True, answers=answers)
    assert read_helpers(evidence, Runtime("cri-o", oci_runtime="/usr/bin/crio-crun")) == {"crun": "1.21"}
    assert read_helpers(evidence, Runtime("cri-o", oci_runtime="crun")) == {"crun": "1.8.1"}
    assert not evidence.lacks_something


def test_etcd_is_not_waited_for_once_kubeadm_is_told_to_leave_it(tmp_path):
    told = {**early_etcd("3.5.9-0"), "steps": {"apply": KubeadmStep(["--etcd-upgrade=false"], leaves=["etcd"])}}
    assert list(known_faults(host_of(tmp_path, target="1.28.4", kubeadm=told), "kubeadm-version")) == []
