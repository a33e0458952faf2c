"""The cluster checks on real nodes: a healthy cluster is quiet, and each planted fault is named."""

import contextlib
import json
import time

import pytest

from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._fixes.diagnostic import Diagnostic
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._variables.options import parse_options
from tests.support.checks import run_check
from tests.support.clusters import MANIFESTS, certificate, kubeconfig_with
from tests.support.live import CACHE, wait_for

CHECKS = (
    *("upgrade-path", "kubeadm-version", "kubeadm-config-api", "config-drift", "static-pod-duplicate"),
    *("certificate-expiry", "cluster-unhealthy", "node-name-mismatch", "node-not-in-inventory"),
)
SYSTEM = ("-n", "kube-system")
IDLE_POD = """
apiVersion: v1
kind: Pod
metadata: {name: idle}
spec: {hostNetwork: true, containers: [{name: idle, image: "registry.k8s.io/pause:3.10"}]}
"""


def found(lab, hosts=("cp1", "worker1"), target="1.34.3"):
    """The issues of the cluster checks, by check and severity."""
    options = parse_options({"target_version": target}, "all")
    [cluster] = build_fleet([(lab.survey(name)[0], options) for name in hosts], time.time()).clusters
    return {
        (check.id, diagnostic.severity): diagnostic
        for check in map(all_checks().get, CHECKS)
        for subject in ([cluster] if check.scope == "cluster" else cluster.hosts)
        for diagnostic in run_check(check, subject)
        if isinstance(diagnostic, Diagnostic)
    }


@contextlib.contextmanager
def config_map_edit(lab, name, key, old, new):
    def write(text):
        lab.kubectl(*SYSTEM, "patch", "configmap", name, "-p", json.dumps({"data": {key: text}}))

    before = json.loads(lab.kubectl(*SYSTEM, "get", "configmap", name, "-o", "json"))["data"][key]
    assert old in before
    write(before.replace(old, new))
    try:
        yield
    finally:
        write(before)


@contextlib.contextmanager
def undone(lab, *kubectl):
    try:
        yield
    finally:
        lab.kubectl(*kubectl)


def test_a_healthy_cluster_is_quiet(cluster):
    assert found(cluster) == {}


def test_no_key_leaves_the_node(cluster):
    reply = json.dumps(cluster.call("cp1", "_kube.collect", ""))
    key = cluster.read("cp1", "/etc/kubernetes/admin.conf").partition("client-key-data: ")[2].strip()
    assert '"nodes"' in reply
    assert key[100:140] not in reply
    assert "PRIVATE KEY" not in reply


def test_faults_in_files(cluster):
    config = "/var/lib/kubelet/config.yaml"
    # Even an exact copy of a manifest restarts its pod, so the pod is one of the test's own.
    manifest = f"{MANIFESTS}/idle.yaml"
    with (
        cluster.preserved("cp1", manifest, f"{manifest}.bak", "/etc/kubernetes/super-admin.conf"),
        cluster.preserved("worker1", config, then="hostname worker1"),
    ):
        cluster.put("cp1", manifest, IDLE_POD)
        cluster.put("cp1", f"{manifest}.bak", IDLE_POD)
        cluster.put("cp1", "/etc/kubernetes/super-admin.conf", kubeconfig_with(certificate(days=-1)))
        cluster.run("worker1", f"echo 'maxPods: 250' >>{config} && hostname renamed")
        diagnostics = found(cluster)
    assert {key: diagnostic.found for key, diagnostic in diagnostics.items() if key[0] != "certificate-expiry"} == {
        ("static-pod-duplicate", "blocker"): f"{manifest}.bak",
        ("config-drift", "blocker"): "maxPods: 250",
        ("node-name-mismatch", "blocker"): "renamed",
    }
    assert "super-admin.conf" in diagnostics["certificate-expiry", "warning"].summary


def test_faults_in_the_api(cluster):
    stored = ("kubeadm-config", "ClusterConfiguration")
    with config_map_edit(cluster, *stored, "dataDir: /var/lib/etcd", "dataDir: /var/lib/before-the-restore"):
        diagnostics = found(cluster, ["cp1"])
    assert {key: diagnostic.found.split(" (")[0] for key, diagnostic in diagnostics.items()} == {
        ("config-drift", "blocker"): "data folder: /var/lib/etcd",
        ("node-not-in-inventory", "warning"): "worker1",
    }


def test_a_host_that_cannot_reach_the_api_is_never_ready(cluster):
    rule = "OUTPUT -p tcp --dport 6443 --syn -j REJECT --reject-with tcp-reset"
    cluster.run("worker1", f"iptables -I {rule}")
    try:
        diagnostics = found(cluster, ["worker1"])
    finally:
        cluster.run("worker1", f"iptables -D {rule}")
    assert "Connection refused" in diagnostics["cluster-unhealthy", "unknown"].found


@pytest.fixture
def preflight(cluster):
    """Run the preflight of the target's real kubeadm."""
    [package] = CACHE.glob("kubernetes/1.34.3/kubeadm_*.deb")
    config = {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "UpgradeConfiguration"}
    config["apply"] = {"kubernetesVersion": "v1.34.3", "forceUpgrade": True, "imagePullPolicy": "Never"}
    with cluster.preserved("cp1", "/root/next"):
        cluster.put("cp1", "/root/next/kubeadm.deb", package.read_bytes())
        cluster.put("cp1", "/root/next/config.yaml", json.dumps(config))
        cluster.run("cp1", "cd /root/next && dpkg-deb -x kubeadm.deb .")
        command = "/root/next/usr/bin/kubeadm upgrade apply phase preflight --config /root/next/config.yaml"
        yield lambda: cluster.attempt("cp1", command).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "check", "refusal"),
    [
        (("coredns", "Corefile", "ready", "ready\n    whoami"), "kubeadm-version", "CoreDNSUnsupportedPlugins"),
        (("kubeadm-config", "ClusterConfiguration", "v1.33.4", "v1.32.3"), "upgrade-path", "only supports"),
        (
            ("kubeadm-config", "ClusterConfiguration", "scheduler: {}", "scheduler: {extraArgs: {v: x}}"),
            "kubeadm-config-api",
            "cannot unmarshal",
        ),
    ],
    ids=["corefile", "stale-version", "mistyped"],
)
def test_kubeadm_stops_where_we_block(cluster, preflight, edit, check, refusal):
    with config_map_edit(cluster, *edit):
        assert list(found(cluster)) == [(check, "blocker")]
        assert refusal in preflight()


@pytest.mark.slow
def test_kubeadm_stops_when_every_node_is_tainted(cluster, preflight):
    cluster.kubectl("taint", "nodes", "--all", "dedicated=x:NoSchedule")
    with undone(cluster, "taint", "nodes", "--all", "dedicated-"):
        assert list(found(cluster)) == [("cluster-unhealthy", "blocker")]
        assert "CreateJob" in preflight()


@contextlib.contextmanager
def api_server_frozen(lab, node):
    process = lab.run(node, "grep -lx kube-apiserver /proc/[0-9]*/comm || true").split("/")[2]
    lab.run(node, f"kill -STOP {process}")
    try:
        yield
    finally:
        lab.attempt(node, f"kill -CONT {process}")  # the kubelet may have replaced it


@pytest.mark.slow
def test_an_api_server_that_hangs(cluster):
    with api_server_frozen(cluster, "cp1"):
        run = cluster.playbook("audit", lockstep_probe_images=False)
    wait_for("the cluster to recover", lambda: not found(cluster), 180)
    assert run.report["verdict"] == "blocked"
    assert "only the files were judged" in run.output


@pytest.mark.slow
def test_two_control_planes_stay_quiet_through_an_upgrade(new_lab):
    hosts = ("cp1", "cp2")
    lab = new_lab(control_planes=2, workers=0, init=True)
    wait_for("a quiet cluster", lambda: not found(lab, hosts), 90)
    # The cluster's address is cp1's, and hides this.
    with api_server_frozen(lab, "cp2"):
        assert found(lab, hosts)["cluster-unhealthy", "blocker"].hosts == ("cp2",)

    lab.lab("install", "cp1", "kubeadm=1.34.3")
    lab.run("cp1", "kubeadm upgrade apply v1.34.3 --yes")
    wait_for("a quiet half-done upgrade", lambda: not found(lab, hosts), 180)
    assert list(found(lab, hosts, "1.33.4")) == [("upgrade-path", "blocker"), ("kubeadm-version", "blocker")]
