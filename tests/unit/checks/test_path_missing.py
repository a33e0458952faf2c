import pytest

from plugins.module_utils._host import _presence
from plugins.module_utils._host._prefetch import Prefetch
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._read.kubeadm.kubeadm_config import STORED, parse
from plugins.plugin_utils._read.kubeadm.manifests import read_manifests
from plugins.plugin_utils._read.kubeadm.paths import read_missing
from tests.support.trees import audit, control_plane, findings, tree

SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"
PKI = "/etc/kubernetes/pki"
CLUSTER = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"


def flag(text):
    edits = {
        "    - kube-apiserver\n": f"    - kube-apiserver\n    - {text}\n",
        "    volumeMounts:\n": "    volumeMounts:\n    - {name: own, mountPath: /inside}\n",
        "  volumes:\n": "  volumes:\n  - {name: own, hostPath: {path: /srv, type: DirectoryOrCreate}}\n",
    }
    return {SERVER: edits}


def summaries(host):
    return [finding["summary"] for finding in findings(audit(host), "path-missing")]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (flag("--encryption-provider-config=/inside/keys.yaml"), "does not exist"),
        ({**flag("--encryption-provider-config=/inside/keys.yaml"), "/srv/keys.yaml": ""}, None),
        ({**flag("--oidc-ca-file=/inside/oidc.crt"), "/srv/oidc.crt/a": ""}, "is a directory"),
        ({**flag("--audit-policy-file=/etc/audit.yaml"), "/etc/audit.yaml": ""}, "none of the pod's volumes"),
        (flag("--audit-log-path=/var/audit/log"), None),
        ({"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--tls-cert-file=/opt/a.crt\n"}, "/opt/a.crt"),
    ],
)
def test_a_path_in_a_flag(tmp_path, files, words):
    found = summaries(control_plane(tmp_path, files=files))
    assert [words in summary for summary in found] == ([True] if words else [])


def test_a_credential_provider_needs_its_binary(tmp_path):
    flags = "--image-credential-provider-config=/etc/providers.yaml --image-credential-provider-bin-dir=/opt/bin"
    files = {"/etc/providers.yaml": "providers: [{name: ecr}, {name: gcr}]", "/opt/bin/gcr": ""}
    (summary,) = summaries(tree(tmp_path, files={**files, "/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={flags}\n"}))
    assert "/opt/bin/ecr" in summary


@pytest.mark.parametrize(
    ("stored", "gone", "missing"),
    [
        ("etcd: {local: {dataDir: /var/lib/etcd}}", [f"{PKI}/ca.key", f"{PKI}/etcd/ca.key"], []),
        ("etcd: {local: {dataDir: /var/lib/etcd}}", [f"{PKI}/etcd/healthcheck-client.key"], None),
        ("etcd: {local: {dataDir: /var/lib/etcd}}", ["/etc/kubernetes/scheduler.conf"], None),
        (f"etcd: {{external: {{certFile: {PKI}/etcd/healthcheck-client.crt}}}}", [], []),
        (f"etcd: {{external: {{certFile: {PKI}/etcd/server.crt}}}}", [f"{PKI}/etcd/server.crt"], None),
    ],
)
def test_a_live_control_plane_is_judged_from_the_first_round_trip(tmp_path, stored, gone, missing):
    host = control_plane(tmp_path)
    fetched = Prefetch(str(host.root))
    fetched.usual()
    kinds = {path: "missing" if path in gone else "file" for path in _presence.named_paths(fetched.records)}
    evidence = Evidence(host.evidence().files, live=True, answers={"kind": kinds})
    manifests = read_manifests(evidence.files, None)
    found = read_missing(evidence, None, manifests, parse(CLUSTER + stored, STORED), None, joined=True)
    assert [each.path for each in found] == (gone if missing is None else missing)
    assert not evidence.lacks_something


def test_a_link_to_nothing_is_missing(tmp_path):
    (tmp_path / "link").symlink_to("nothing")
    assert [_presence.kind(str(path)) for path in (tmp_path, tmp_path / "link", __file__)] == [
        "directory",
        "missing",
        "file",
    ]
