"""The node's API client, against a TLS server of the test's own. tests/live has the real API server."""

import functools
import http.server
import ipaddress
import json
import ssl
import threading
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from plugins.module_utils._cluster import _dry_run, _kube, _kube_client, _kubeconfig
from plugins.module_utils._common._process import NodeError
from tests.support import clusters
from tests.support.clusters import certificate, embedded, kubeconfig
from tests.support.trees import control_plane

KEY = ec.generate_private_key(ec.SECP256R1())
KEY_PEM = KEY.private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
).decode()
NAMES = [x509.DNSName("kubernetes"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
CERTIFICATE = certificate("system:node:n1", key=KEY, hosts=NAMES)
USER = {"client-certificate-data": embedded(CERTIFICATE), "client-key-data": embedded(KEY_PEM)}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        self.server.seen.append((url.path, self.client_address[1]))
        answer = self.server.answers.get(url.path, lambda _: (404, {"message": "not found"}))
        status, body = (401, {}) if self.headers.get("Authorization") else answer(parse_qs(url.query))
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
        self.close_connection = url.path == "/last"

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    (tmp_path / "both.pem").write_text(CERTIFICATE + KEY_PEM)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "both.pem")
    context.load_verify_locations(cadata=CERTIFICATE)
    context.verify_mode = ssl.CERT_REQUIRED
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.socket = context.wrap_socket(served.socket, server_side=True)
        served.handle_error = lambda *_: None
        served.seen, served.answers = [], {"/version": lambda _: (200, {"gitVersion": "v1.23.6"})}

        def write(name, user=USER, authority=CERTIFICATE):
            address = f"https://127.0.0.1:{served.server_port}"
            config = kubeconfig(user, address, **{"certificate-authority-data": embedded(authority)})
            (tmp_path / name).write_text(yaml.safe_dump(config))
            return str(tmp_path / name)

        served.kubeconfig = write
        for name in ("ADMIN_CONF", "KUBELET_CONF", "API_SERVER_MANIFEST"):
            monkeypatch.setattr(_kube, name, str(tmp_path / name))
        monkeypatch.setattr(_kube, "Client", functools.partial(_kube_client.Client, timeout=60))
        write("KUBELET_CONF")
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def test_five_thousand_nodes_come_in_pages_over_one_connection(server, monkeypatch):
    def nodes(query):
        start = int(query.get("continue", ["0+"])[0][:-1])
        end = min(start + int(query["limit"][0]), 5000)
        items = [{"metadata": {"name": f"n{n}"}, "status": {"images": ["big"]}} for n in range(start, end)]
        return 200, {"items": items, "metadata": {"continue": f"{end}+" if end < 5000 else ""}}

    monkeypatch.setenv("https_proxy", "not a proxy")
    server.answers["/api/v1/nodes"] = nodes
    server.kubeconfig("ADMIN_CONF")
    reply = _kube.collect("")
    assert [node["name"] for node in reply["nodes"]] == [f"n{n}" for n in range(5000)]
    assert "big" not in json.dumps(reply)
    assert len({port for _, port in server.seen}) == 1


def test_a_kubelet_asks_only_for_what_it_may_read(server):
    maps = "/api/v1/namespaces/kube-system/configmaps"
    server.answers[f"{maps}/kubeadm-config"] = server.answers[f"{maps}/kubelet-config"] = lambda _: (403, {})
    server.answers[f"{maps}/kubelet-config-1.23"] = lambda _: (200, {"data": {"kubelet": "a: b"}})
    reply = _kube.collect("")
    assert (reply["admin"], reply["denied"], reply["node"]) == (False, ["kubeadm_config"], None)
    assert reply["kubelet_config"] == {"name": "kubelet-config-1.23", "text": "a: b"}
    assert [path for path, _ in server.seen if not path.startswith(maps)] == ["/version", "/api/v1/nodes/n1"]


def test_a_refused_admin_conf_gives_way_to_the_kubelets(server):
    server.kubeconfig("ADMIN_CONF", {**USER, "token": "hunter2"})
    reply = _kube.collect("/does/not/exist")
    assert (reply["admin"], reply["version"]) == (False, "v1.23.6")
    assert "401" in reply["admin_error"]
    assert "hunter2" not in json.dumps(reply)


def test_a_workers_admin_conf_for_another_cluster_is_not_used(server):
    server.kubeconfig("ADMIN_CONF", authority=CERTIFICATE + certificate())
    reply = _kube.collect("")
    assert (reply["kubeconfig"], reply["admin"]) == (_kube.KUBELET_CONF, False)


def test_a_server_that_hangs_is_asked_once(server, monkeypatch):
    released = threading.Event()
    server.answers["/version"] = lambda _: (released.wait(), {})
    server.kubeconfig("ADMIN_CONF")
    monkeypatch.setattr(_kube, "Client", lambda path: _kube_client.Client(path, timeout=0.5))
    reply = _kube.collect("")
    released.set()
    assert reply["down"]
    assert "did not answer within 0.5 s" in reply["error"]
    assert len(server.seen) <= 1


def test_the_hosts_own_server_names_its_failing_checks(server, tmp_path):
    manifest = f"command:\n- --secure-port={server.server_port}\n# - --bind-address=localhost\n"
    (tmp_path / "API_SERVER_MANIFEST").write_text(manifest)
    server.answers["/readyz"] = lambda _: (500, b"[+]ping ok\n[-]etcd failed: reason withheld\nreadyz check failed")
    assert _kube.collect("")["local"] == {"version": "v1.23.6", "failing": ["etcd"]}


@pytest.mark.parametrize("body", [b"<html>", b"[]", b"{}", b'{"gitVersion": 1}', b"[" * 100_000])
def test_something_that_is_no_api_server(server, body):
    server.answers["/version"] = lambda _: (200, body)
    assert "error" in _kube.collect("")


def test_a_huge_reply_is_refused(server, monkeypatch):
    monkeypatch.setattr(_kube_client, "MAX_REPLY_BYTES", 5)
    assert "is larger than" in _kube.collect("")["error"]


def test_another_clusters_server_is_not_trusted(server):
    with pytest.raises(NodeError, match="TLS with the API server"):
        _kube.Client(server.kubeconfig("other", authority=certificate())).get("/version")


def test_a_connection_that_the_server_closed_is_opened_again(server):
    server.answers["/last"] = lambda _: (200, {})
    client = _kube.Client(server.kubeconfig("by-path", {"client-certificate": "both.pem", "client-key": "both.pem"}))
    client.get("/last")
    assert client.get("/version") == {"gitVersion": "v1.23.6"}


CONFIG = kubeconfig({**USER, "token": "it's #1"}, "https://[2001:db8::1]:6443", extensions=[{"a": {"b": ["c"]}}])
STYLES = {
    "block": yaml.safe_dump(CONFIG),
    "indented": yaml.safe_dump(CONFIG, indent=6),
    "flow": yaml.safe_dump(CONFIG, default_flow_style=True),
    "mixed": yaml.safe_dump(CONFIG, default_flow_style=None),
    "single-quoted": yaml.safe_dump(CONFIG, default_style="'"),
    "double-quoted": yaml.safe_dump(CONFIG, default_style='"'),
    "json": json.dumps(CONFIG, indent="\t"),
    "windows": "\ufeff" + yaml.safe_dump(CONFIG).replace("\n", "\r\n"),
    "comments": "# top\n---\n" + yaml.safe_dump(CONFIG).replace("\n", "  # a: b\n\n"),
    "folded-key": yaml.safe_dump(CONFIG).replace("client-key-data: ", "client-key-data: >-\n      "),
}


@pytest.mark.parametrize("style", STYLES)
def test_kubeconfigs_in_every_style(tmp_path, style):
    (tmp_path / "config").write_bytes(STYLES[style].encode())
    credentials = _kubeconfig.load(str(tmp_path / "config"))
    assert (credentials.server, credentials.token, credentials.key) == (
        "https://[2001:db8::1]:6443",
        "it's #1",
        KEY_PEM.encode(),
    )


@pytest.mark.parametrize(
    "text",
    ["", "hunter2", "a: [hunter2", "- " * 5000, "[" * 100_000, yaml.safe_dump(kubeconfig({"exec": "hunter2"}))],
    ids=range(6),
)
def test_a_broken_kubeconfig_is_named_and_not_quoted(tmp_path, text):
    (tmp_path / "config").write_text(text)
    with pytest.raises(NodeError, match=str(tmp_path)) as error:
        _kube.Client(str(tmp_path / "config"))
    assert "hunter2" not in str(error.value)


def in_turn(server, monkeypatch, *replies):
    """A client, for which /turns has these replies. Throttling cannot be had from a real server on demand."""
    monkeypatch.setattr(_kube_client, "RETRY_PAUSE", 0)
    monkeypatch.setattr(_dry_run, "RETRY_PAUSE", 0)
    left = list(replies)
    server.answers["/turns"] = lambda _: left.pop(0)
    return _kube_client.Client(server.kubeconfig("ADMIN_CONF"), timeout=60), left


@pytest.mark.parametrize("status", [429, 500])
def test_one_429_or_500_is_retried_and_no_more(server, monkeypatch, status):
    busy, good = (status, b"Too many requests"), (200, {"a": 1})
    client, left = in_turn(server, monkeypatch, busy, good, busy, busy, busy, good, busy, busy)
    assert client.get("/turns") == {"a": 1}
    with pytest.raises(NodeError, match=f"with {status}"):
        client.get("/turns")
    dry_runs = _dry_run.DryRuns(client)
    assert dry_runs.send("POST", "/turns", {}) is None
    assert (dry_runs.send("POST", "/turns", {}).kind, left) == ("unanswered", [])


def test_a_budget_has_answered_and_is_not_asked_again(server, monkeypatch):
    cause = {"message": "The disruption budget db needs 1 healthy pods and has 1 currently"}
    client, _ = in_turn(server, monkeypatch, (429, {"details": {"causes": [cause]}}))
    assert _dry_run.DryRuns(client).send("POST", "/turns", {}).kind == "budget"


@pytest.mark.parametrize(
    "message",
    [
        'admission webhook "a.example.com" denied the request: x is forbidden: violates PodSecurity hunter2',
        'Internal error occurred: failed calling webhook "a.example.com": the server said hunter2',
        'pods "a" is forbidden: image policy webhook backend denied one or more images: hunter2',
        'Pod "a" is invalid: spec.containers[0].env[0].name: Invalid value: "hunter2"',
    ],
)
def test_the_words_of_a_refusal_stay_on_the_node(server, monkeypatch, message):
    client, _ = in_turn(server, monkeypatch, (403, {"message": message}))
    refusal = _dry_run.DryRuns(client).send("POST", "/turns", {})
    assert "hunter2" not in str(refusal._asdict())


def test_a_list_that_keeps_failing_costs_only_its_own_check(server, monkeypatch, tmp_path):
    monkeypatch.setattr(_kube_client, "RETRY_PAUSE", 0)
    server.answers["/api/v1/namespaces/kube-system/pods"] = lambda _: (500, {})
    server.kubeconfig("ADMIN_CONF")
    asked = _kube.collect("")
    assert (asked["admin"], list(asked["unread"]), "error" in asked) == (True, ["pods"], False)
    host = clusters.live(control_plane(tmp_path), clusters.reply(pods=None, unread=asked["unread"]))
    [found] = clusters.diagnostics("cluster-unhealthy", host)
    assert (found.severity, "with 500" in found.found) == ("unknown", True)
