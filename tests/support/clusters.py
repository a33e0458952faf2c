"""Trees that are read as live hosts, with a lab API server's recorded answers and a test's changes to them."""

import base64
import copy
import datetime
import json
import time
from dataclasses import replace
from pathlib import Path

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._fixes.diagnostic import Diagnostic
from plugins.plugin_utils._model import codec
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.kubeadm.kubeadm import read_kubeadm
from tests.support.checks import run_check

MANIFESTS = "/etc/kubernetes/manifests"
API_SERVER = f"{MANIFESTS}/kube-apiserver.yaml"
KUBELET_CONF = "/etc/kubernetes/kubelet.conf"
ROTATED = "/var/lib/kubelet/pki/kubelet-client-current.pem"
NOT_JOINED = {KUBELET_CONF: None, ROTATED: None, "/var/lib/kubelet/kubeadm-flags.env": None}
REFUSED = "the API server at 192.0.2.11:6443 does not answer: Connection refused"

_RECORDED = json.loads((Path(__file__).resolve().parents[1] / "data/cluster/api-reply.json").read_text())
_ADMIN_PARTS = ("nodes", "pods", "proxy_config", "coredns", "corefile")


def reply(stored=None, kubelet=None, **parts):
    """cp-1's answer. `stored` and `kubelet` replace top-level keys in the two ConfigMaps."""
    answer = copy.deepcopy(_RECORDED)
    for part, changes in (("kubeadm_config", stored), ("kubelet_config", kubelet)):
        answer[part]["text"] = yaml.safe_dump({**yaml.safe_load(answer[part]["text"]), **(changes or {})})
    return {**answer, **parts}


def worker_reply(**parts):
    answer = {name: part for name, part in reply().items() if name not in _ADMIN_PARTS}
    return {**answer, "kubeconfig": KUBELET_CONF, "admin": False, "local": None, "node": api_node("worker-1"), **parts}


def no_reply(local=None):
    return {"kubeconfig": KUBELET_CONF, "admin": False, "denied": [], "error": REFUSED, "down": True, "local": local}


def api_node(name, **changes):
    like = _RECORDED["nodes"][0 if name.startswith("cp") else 1]
    return {**like, "name": name, "addresses": [], **changes}


def live(tree, answer):
    return (tree, answer)


def live_evidence(tree, answer, kubeconfig=""):
    machine = {"hostname": tree.text("/etc/hostname").strip()}
    return replace(tree.evidence(), live=True, answers={"api": {kubeconfig: answer}, "machine": {"": machine}})


def member(host, **options):
    """A tree, or `live(tree, answer)`, as a Node that has been through a saved report."""
    tree, answer = host if isinstance(host, tuple) else (host, None)
    node, parsed = tree.node(**options), tree.parsed_options(**options)
    if answer is not None:
        evidence = live_evidence(tree, answer, parsed.kubeconfig or "")
        node = replace(node, live=True, kubeadm=read_kubeadm(evidence, node.kubelet, parsed))
    return codec.decode(Node, json.loads(json.dumps(codec.encode(node)))), parsed


def verdicts(check_id, *hosts, left_out=(), **options):
    """What one check says. A host check's issues are given their host."""
    fleet = build_fleet([member(host, **options) for host in hosts], time.time(), left_out)
    check = all_checks()[check_id]
    if check.scope == "cluster":
        return [verdict for cluster in fleet.clusters for verdict in run_check(check, cluster)]
    return [
        replace(verdict, hosts=(host.name,)) if isinstance(verdict, Diagnostic) else verdict
        for host in fleet.judged
        for verdict in run_check(check, host)
    ]


def diagnostics(check_id, *hosts, **options):
    return [verdict for verdict in verdicts(check_id, *hosts, **options) if isinstance(verdict, Diagnostic)]


def at(version):
    """The differences of a control plane whose API server is at another version."""
    return {API_SERVER: {"v1.33.4": f"v{version}"}}


def certificate(name="test", days=365, age=300, key=None, hosts=()):
    """A self-signed certificate that was made `age` days ago and ends in `days`, as PEM text."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now = datetime.datetime.now(datetime.timezone.utc)
    start, end = now - datetime.timedelta(days=age), now + datetime.timedelta(days=days)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, start, end)
    if hosts:
        builder = builder.add_extension(x509.SubjectAlternativeName(hosts), critical=False)
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def embedded(pem):
    return base64.b64encode(pem.encode()).decode()


def kubeconfig(user, server="https://a.example.com:6443", **cluster):
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "c", "cluster": {"server": server, **cluster}}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "u@c", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "u@c",
    }


def kubeconfig_with(pem):
    return yaml.safe_dump(kubeconfig({"client-certificate-data": embedded(pem), "client-key-data": "AAAA"}))
