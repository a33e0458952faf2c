from dataclasses import replace

import pytest

from plugins.plugin_utils._checks.kubeadm_version import kubeadm_version
from tests.support import kubespray
from tests.support.checks import run_check
from tests.support.clusters import MANIFESTS, NOT_JOINED, api_node, at, diagnostics, live, reply
from tests.support.trees import VERSIONS, control_plane, tree

CHECK = "kubeadm-version"
ETCD = f"{MANIFESTS}/etcd.yaml"


def severities(*hosts, **options):
    return [diagnostic.severity for diagnostic in diagnostics(CHECK, *hosts, **options)]


@pytest.mark.parametrize(
    ("kubeadm", "target", "expected"),
    [
        ("1.33.4", "1.34.3", []),
        ("1.31.4", "1.34.3", []),
        ("1.34.3", "1.34.2", []),
        ("1.34.3", None, []),
        ("1.34.3", "1.33.5", ["blocker"]),
        ("1.35.1", "1.34.3", ["blocker"]),
        ("1.35.1", None, ["warning"]),
    ],
)
def test_the_installed_kubeadm_of_a_control_plane(tmp_path, kubeadm, target, expected):
    host = control_plane(tmp_path, versions={**VERSIONS, "kubeadm": kubeadm})
    assert severities(host, target_version=target) == expected


@pytest.mark.parametrize(("kubeadm", "expected"), [("1.33.1", []), ("1.34.3", ["warning"]), ("1.35.1", ["blocker"])])
def test_the_installed_kubeadm_before_init(tmp_path, kubeadm, expected):
    host = tree(tmp_path, files=NOT_JOINED, versions={**VERSIONS, "kubeadm": kubeadm})
    assert severities(host, target_version="1.33.4") == expected


def test_a_file_for_init_that_names_another_minor(tmp_path):
    config = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.32.3\n"
    host = tree(tmp_path, files={**NOT_JOINED, "/root/init.yaml": config}, kubeadm_config="/root/init.yaml")
    [diagnostic] = diagnostics(CHECK, host, target_version="1.33.4")
    assert (diagnostic.found, str(diagnostic.source)) == ("1.32.3", "/root/init.yaml:3")


@pytest.mark.parametrize(("target", "hosts"), [("1.34.1", [("renamed",)]), ("1.34.2", [])])
def test_a_known_fault_names_only_the_hosts_that_meet_it(tmp_path, target, hosts):
    fleet = control_plane(tmp_path), tree(tmp_path), tree(tmp_path, "renamed", {"/etc/hostname": "short\n"})
    assert [diagnostic.hosts for diagnostic in diagnostics(CHECK, *fleet, target_version=target)] == hosts


def test_the_faults_of_1_30_0(tmp_path):
    host = control_plane(tmp_path, files=at("1.29.4"), versions={**VERSIONS, "kubeadm": "1.29.4"})
    plain = {"coredns": None}
    cordoned = reply(nodes=[api_node("cp-1", cordoned=True)], **plain)
    assert severities(live(host, reply(**plain)), target_version="1.30.0") == []
    assert severities(live(host, cordoned), target_version="1.30.0") == ["blocker"]
    assert severities(live(host, cordoned), target_version="1.30.3") == []
    assert severities(live(host, reply(kubelet={"maxPods": 50}, **plain)), target_version="1.30.0") == ["warning"]


@pytest.mark.parametrize(("target", "expected"), [("1.28.4", ["blocker"]), ("1.28.15", [])])
def test_an_etcd_manifest_of_early_1_28_hangs_only_if_etcd_stays(tmp_path, target, expected):
    etcd = {"3.5.21-0": "3.5.9-0\n    terminationMessagePath: /dev/termination-log"}
    host = control_plane(tmp_path, files={**at("1.28.1"), ETCD: etcd}, versions={**VERSIONS, "kubeadm": "1.28.1"})
    assert severities(host, target_version=target) == expected


# What the preflight of kubeadm 1.34.3 does with each.
@pytest.mark.parametrize(
    ("tag", "stops"),
    [
        *((tag, False) for tag in ("v1.12.0", "v1.12.1", "1.11.3", "v1.12.0@sha256:" + "4" * 64)),
        *((tag, True) for tag in ("v1.12.2", "v1.11.2", "v1.11.3-custom", "latest")),
    ],
)
def test_coredns_versions(tmp_path, tag, stops):
    host = live(control_plane(tmp_path), reply({"dns": {"disabled": True}}, coredns=f"registry.k8s.io/coredns:{tag}"))
    assert severities(host, target_version="1.34.3") == (["blocker"] if stops else [])


IGNORING = [
    ("NumCPU", True),
    ("CoreDNSMigration", True),
    ("corednsmigration,CoreDNSUnsupportedPlugins", False),
    ("all", False),
]


@pytest.mark.parametrize(("ignored", "stops"), IGNORING)
def test_a_cluster_without_coredns(tmp_path, ignored, stops):
    host = live(control_plane(tmp_path), reply({"dns": {"disabled": True}}, coredns=None, corefile=None))
    found = severities(host, target_version="1.34.3", kubeadm_options=f"--ignore-preflight-errors={ignored}")
    assert found == (["blocker"] if stops else [])


@pytest.mark.parametrize(("ignored", "stops"), IGNORING)
def test_a_kubespray_cluster_without_coredns(tmp_path, ignored, stops):
    node = kubespray.joined()
    api = replace(node.kubeadm.api, admin=True, absent=["corefile"])
    node = replace(node, kubeadm=replace(node.kubeadm, api=api))
    read = kubespray.read(tmp_path, f"kube_version: 1.33.4\nkubeadm_ignore_preflight_errors: [{ignored}]", node=node)
    found = run_check(kubeadm_version, kubespray.cluster_of([(node, read)]).hosts[0])
    assert [diagnostic.severity for diagnostic in found] == (["blocker"] if stops else [])


def test_corefile_plugins(tmp_path):
    corefile = """# a comment {
    .:53 {
        hosts {
            192.0.2.1 a.example.com
            fallthrough
        }
        route53 example.org:Z1 {
            aws_access_key ID hunter2
        }
        template IN A x { # }
            answer "{{ .Name }} 60 IN A 192.0.2.1"
        }
        forward . 192.0.2.53 {
            odd_option
        }
    }"""
    host = live(control_plane(tmp_path), reply(corefile={"name": "coredns", "text": corefile}))
    [diagnostic] = diagnostics(CHECK, host, target_version="1.34.3")
    assert (diagnostic.severity, diagnostic.found) == ("blocker", "route53, template, forward odd_option")
    assert diagnostics(CHECK, host, target_version="1.33.5") == []  # CoreDNS stays, so nothing is migrated


def test_a_pinned_etcd_stays_behind(tmp_path):
    host = live(control_plane(tmp_path), reply({"etcd": {"local": {"imageTag": "3.5.21-0"}}}))
    [diagnostic] = diagnostics(CHECK, host, target_version="1.34.3")
    assert (diagnostic.severity, diagnostic.found, diagnostic.expected) == ("warning", "3.5.21-0", "3.6.5-0")


def test_etcd_cannot_skip_a_minor(tmp_path):
    host = control_plane(tmp_path, files={ETCD: {"3.5.21-0": "3.4.13-0"}})
    assert severities(host, target_version="1.34.3") == ["blocker"]


def test_an_early_etcd_3_5_is_a_risk_only_with_several_members(tmp_path):
    hosts = [control_plane(tmp_path, name, {ETCD: {"3.5.21-0": "3.5.16-0"}}) for name in ("cp-1", "cp-2")]
    assert severities(hosts[0], target_version="1.34.3") == []
    assert severities(*hosts, target_version="1.34.3") == ["warning", "warning"]
