import socket
import time
from dataclasses import replace

import pytest

from plugins.module_utils._host import _presence
from plugins.plugin_utils._checks.kubeadm_preflight import kubeadm_preflight
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support.trees import audit, findings, tree

API = "apiVersion: kubeadm.k8s.io/v1beta4\n"
INIT = f"{API}kind: InitConfiguration\n"
JOIN = f"{API}kind: JoinConfiguration\n"
UNJOINED = dict.fromkeys(("/etc/kubernetes/kubelet.conf", "/var/lib/kubelet/pki/kubelet-client-current.pem"))
LOST = {"/var/lib/etcd/lost+found/a": ""}
PROXY = "/etc/systemd/system.conf.d/proxy.conf"
ENDPOINT = f"{API}kind: ClusterConfiguration\ncontrolPlaneEndpoint: 192.0.2.10:6443\n"


@pytest.mark.parametrize(
    ("config", "files", "live", "words"),
    [
        (INIT, {}, {"forwards": True, "ports": [22], "absent_programs": ["conntrack", "iptables"]}, None),
        (INIT, LOST, {}, "/var/lib/etcd"),
        (INIT + "nodeRegistration: {ignorePreflightErrors: [DirAvailable--var-lib-etcd]}", LOST, {}, None),
        (f"{API}kind: ClusterConfiguration\netcd: {{external: {{endpoints: [a]}}}}", LOST, {"ports": [2379]}, None),
        (INIT, {"/etc/kubernetes/manifests/kube-scheduler.yaml": ""}, {}, "kube-scheduler.yaml"),
        (INIT, {}, {"forwards": False}, "ip_forward"),
        (INIT, {}, {"ports": [6443]}, "6443"),
        (INIT + "localAPIEndpoint: {bindPort: 8443}", {}, {"ports": [6443]}, None),
        (INIT, {}, {"absent_programs": ["mount"]}, "mount"),
        (JOIN, LOST, {"ports": [6443]}, "ca.crt"),
        (JOIN + "controlPlane: {}", {}, {}, None),
        (ENDPOINT, {PROXY: "[Manager]\nDefaultEnvironment=https_proxy=http://p:1\n"}, {}, "NO_PROXY"),
        (ENDPOINT, {PROXY: "[Manager]\nDefaultEnvironment=https_proxy=http://p:1 no_proxy=192.0.2.0/24\n"}, {}, None),
    ],
)
def test_what_stops_init_and_join(tmp_path, config, files, live, words):
    host = tree(tmp_path, files={**UNJOINED, "/kubeadm.yaml": config, **files}, kubeadm_config="/kubeadm.yaml")
    node = host.node()
    node = replace(node, kubeadm=replace(node.kubeadm, preflight=replace(node.kubeadm.preflight, **live)))
    (judged,) = build_fleet([(node, host.parsed_options())], time.time()).judged
    assert [words in one.summary for one in kubeadm_preflight.run(judged)] == ([True] if words else [])


def test_a_port_that_is_bound_to_one_address_is_not_listed():
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert server.getsockname()[1] not in _presence.preflight()["ports"]


def test_a_worker_that_is_given_the_file_for_init_is_not_judged_by_it(tmp_path):
    config = ENDPOINT + "etcd: {external: {endpoints: [a], caFile: /srv/ca.pem}}"
    files = {**UNJOINED, "/etc/kubernetes/pki/ca.crt": None, "/kubeadm.yaml": config}
    files["/etc/kubernetes/manifests/kube-scheduler.yaml"] = ""
    hosts = [tree(tmp_path, role, files, role=role) for role in ("control_plane", "worker")]
    report = audit(*hosts, kubeadm_config="/kubeadm.yaml")
    for check in ("kubeadm-preflight", "path-missing"):
        assert [finding["hosts"] for finding in findings(report, check)] == [["control_plane"]]
