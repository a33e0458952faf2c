"""The node's probe and alias against servers of this process that misbehave."""

import base64
import contextlib
import hashlib
import http.server
import json
import ssl
import threading
from dataclasses import asdict
from urllib.parse import parse_qs, urlsplit

import pytest

from plugins.module_utils._common._process import NodeError
from plugins.module_utils._registries import _image_probe, _images, _registry_http
from plugins.module_utils._registries._registry_link import proxy_for
from plugins.plugin_utils._read.registries.endpoint import Endpoint
from tests.support.authority import Authority

LOGIN = {"username": "user", "password": "hunter2"}
BASIC = "Basic " + base64.b64encode(b"user:hunter2").decode()
CONFIG = b'{"os": "linux", "architecture": "amd64"}'
MANIFEST = json.dumps({"config": {"digest": f"sha256:{hashlib.sha256(CONFIG).hexdigest()}"}, "layers": []}).encode()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, self.path, dict(self.headers)))
        with contextlib.suppress(OSError):
            self.server.behave(self)

    do_PUT = do_POST = do_HEAD = do_GET  # noqa: N815

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {**headers, "Content_Length": len(body)}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(behave, context=None):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.behave, server.seen, server.over = behave, [], threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.over.set()
        server.shutdown()
        server.server_close()


def route(*servers, tag="1", scheme="http", **settings):
    return {"reference": tag, "endpoints": [asdict(Endpoint(scheme, one.host, "app", **settings)) for one in servers]}


def probe(way, count=1, **more):
    images = [{"image": "example.test/app:1", "route": way, "always": False}] * count
    reply = _image_probe.probe({"runtime": None, "arch": "amd64", "environment": {}, "images": images, **more})
    assert "hunter2" not in json.dumps(reply)
    return reply


def statuses(way, count=1, **more):
    return [answer["status"] for answer in probe(way, count, **more)["images"]]


def healthy(request):
    request.reply(200, CONFIG if "/blobs/" in request.path else MANIFEST)


def hang(request):
    request.server.over.wait()


def drip(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
    while not request.server.over.wait(0.05):
        request.wfile.write(b" ")


def endless(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        request.wfile.write(b" " * 65536)


def index_of_itself(request):
    request.reply(200, b'{"manifests": [{"digest": "sha256:%s"}]}' % (b"0" * 64))


@pytest.mark.parametrize("behave", [hang, drip])
def test_a_registry_that_does_not_finish_is_asked_once(serve, monkeypatch, behave):
    monkeypatch.setattr(_registry_http, "REQUEST_SECONDS", 0.5)
    server = serve(behave)
    assert statuses(route(server), 7) == ["unreachable"] * 7
    assert len(server.seen) <= 1


MISBEHAVIOURS = {
    "endless": (endless, "malformed"),
    "not-http": (lambda request: request.wfile.write(b"SSH-2.0-hunter2\r\n"), "malformed"),
    "html": (lambda request: request.reply(200, b"<html>hunter2"), "malformed"),
    "deep-json": (lambda request: request.reply(200, b"[" * 200_000), "malformed"),
    "wrong-shape": (lambda request: request.reply(200, b'{"manifests": [1]}'), "malformed"),
    "path-as-digest": (lambda request: request.reply(200, b'{"config": {"digest": "../x"}}'), "malformed"),
    "wrong-content": (index_of_itself, "malformed"),
    "redirect-to-file": (lambda request: request.reply(302, Location="file:///none"), "malformed"),
    "redirect-to-nonsense": (lambda request: request.reply(302, Location="http://[hunter2"), "malformed"),
    "no-realm": (lambda request: request.reply(401, WWW_Authenticate="Bearer"), "malformed"),
    "no-challenge": (lambda request: request.reply(401), "refused"),
    "forbidden": (lambda request: request.reply(403, b"hunter2"), "refused"),
    "broken": (lambda request: request.reply(500), "unreachable"),
    "hangs-up": (lambda request: setattr(request, "close_connection", True), "unreachable"),
}


@pytest.mark.parametrize(("behave", "status"), MISBEHAVIOURS.values(), ids=MISBEHAVIOURS)
def test_a_bad_reply_is_never_certain(serve, behave, status):
    assert statuses(route(serve(behave), credentials=LOGIN)) == [status]


def test_a_redirect_loop_is_followed_once(serve):
    server = serve(lambda request: request.reply(307, Location=request.path))
    assert statuses(route(server), 7) == ["malformed"] * 7
    assert len(server.seen) == 11


@pytest.mark.parametrize(("header", "seconds"), [("120", 120), ("soon", 30), ("Fri, 01 Jan 2100 00:00:00 GMT", 86400)])
def test_a_long_retry_after_ends_the_asking(serve, header, seconds):
    server = serve(lambda request: request.reply(429, Retry_After=header))
    reply = probe(route(server), 3)
    assert ({one["status"] for one in reply["images"]}, reply["retry_after"]) == ({"rate-limited"}, seconds)
    assert statuses(route(server), held_back=True) == ["rate-limited"]
    assert len(server.seen) == 1


def test_a_short_retry_after_is_waited_for(serve, monkeypatch):
    waits = []
    monkeypatch.setattr(_registry_http.time, "sleep", waits.append)
    server = serve(lambda request: healthy(request) if waits else request.reply(429, Retry_After="2"))
    assert (statuses(route(server)), waits) == (["pullable"], [2])
    assert statuses(route(serve(lambda request: request.reply(429, Retry_After="0")))) == ["rate-limited"]
    assert waits == [2, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(("refusals", "status"), [(1, "pullable"), (5, "pullable"), (6, "rate-limited")])
def test_a_429_that_names_no_wait_is_tried_again_at_once(serve, refusals, status):
    server = serve(lambda request: request.reply(429) if len(request.server.seen) <= refusals else healthy(request))
    reply = probe(route(server))
    assert (reply["images"][0]["status"], "retry_after" in reply) == (status, status != "pullable")


def digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


LAYERS = [digest(b"%d" % number) for number in range(15)]
FOREIGN = {"digest": digest(b"elsewhere"), "urls": ["https://example.test/layer"]}
LAYERED = json.dumps({**json.loads(MANIFEST), "layers": [FOREIGN, *({"digest": one} for one in LAYERS)]}).encode()
INDEX = json.dumps({"manifests": [{"digest": digest(LAYERED), "platform": json.loads(CONFIG)}]}).encode()


def layered(without=None):
    parts = {"1": INDEX, **{digest(one): one for one in (INDEX, LAYERED, CONFIG)}, **dict.fromkeys(LAYERS, b"layer")}

    def answer(request):
        name = request.path.rpartition("/")[2]
        if name == without or name not in parts:
            return request.reply(404)
        return request.reply(200, parts[name], Docker_Content_Digest=digest(parts[name]))

    return answer


def test_each_layer_costs_one_head(serve):
    server = serve(layered())
    assert statuses(route(server)) == ["pullable"]
    asked = [(method, path.rpartition("/")[2]) for method, path, _ in server.seen if "/blobs/" in path]
    assert sorted(asked) == sorted([("GET", digest(CONFIG)), *(("HEAD", one) for one in LAYERS)])


@pytest.mark.parametrize("part", [digest(CONFIG), LAYERS[0], LAYERS[-1]], ids=["config", "first", "last"])
def test_a_blob_that_is_missing_below_an_index(serve, part):
    lacking = serve(layered(without=part))
    (answer,) = probe(route(lacking))["images"]
    assert (answer["status"], part[:19] in answer["detail"]) == ("missing", True)
    assert statuses(route(lacking, serve(layered()))) == ["pullable"]


def redirecting(store):
    def answer(request):
        blob = "/blobs/" in request.path
        return request.reply(307, Location=f"http://{store.host}{request.path}") if blob else layered()(request)

    return answer


def test_a_blob_store_that_is_barred(serve):
    assert statuses(route(serve(redirecting(serve(lambda request: request.reply(403)))))) == ["refused"]


def test_a_blob_store_that_refuses_head_and_ignores_ranges(serve):
    def store(request):
        if request.command == "HEAD":
            return request.reply(403)
        return endless(request) if request.headers["Range"] == "bytes=0-0" else layered()(request)

    assert statuses(route(serve(redirecting(serve(store))))) == ["pullable"]


@pytest.mark.parametrize(
    ("runtime", "head", "status"),
    [("containerd", 404, "missing"), ("containerd", 405, "pullable"), ("cri-o", 404, "pullable")],
)
def test_only_containerd_begins_with_head(serve, monkeypatch, runtime, head, status):
    monkeypatch.setattr(_image_probe, "_look_up", lambda *_: [(False, {})])
    server = serve(lambda request: request.reply(head) if request.command == "HEAD" else healthy(request))
    assert statuses(route(server), runtime={"name": runtime, "endpoint": None}) == [status]


def test_the_scope_of_a_challenge_is_asked_for(serve):
    scope = "repository:project/app:pull"

    def grant(request):
        request.reply(200, b'{"token": "%r"}' % (scope in parse_qs(urlsplit(request.path).query)["scope"]))

    def registry(request):
        challenge = f'Bearer realm="http://{tokens.host}/",service="s",scope="{scope}"'
        allowed = request.headers.get("Authorization") == "Bearer True"
        return healthy(request) if allowed else request.reply(401, WWW_Authenticate=challenge)

    tokens = serve(grant)
    assert statuses(route(serve(registry))) == ["pullable"]


def test_missing_is_certain_only_if_every_endpoint_says_so(serve):
    empty, broken = serve(lambda request: request.reply(404)), serve(lambda request: request.reply(502))
    assert statuses(route(empty, empty)) == ["missing"]
    assert statuses(route(empty, broken)) == ["unreachable"]
    assert statuses(route(broken, empty, serve(healthy))) == ["pullable"]


def guarded(behave):
    def answer(request):
        allowed = request.headers.get("Authorization") == BASIC
        return behave(request) if allowed else request.reply(401, WWW_Authenticate='Basic realm="x"')

    return answer


@pytest.mark.parametrize(("behave", "status"), [(healthy, "pullable"), (guarded(healthy), "refused")])
def test_a_login_does_not_follow_a_redirect(serve, behave, status):
    other = serve(behave)
    first = serve(guarded(lambda request: request.reply(307, Location=f"http://{other.host}{request.path}")))
    assert statuses(route(first, credentials=LOGIN, headers={"X-Key": "k"})) == [status]
    assert "Authorization" not in first.seen[0][2]
    assert other.seen
    assert not any({"Authorization", "X-Key"} & headers.keys() for _, _, headers in other.seen)


def test_a_wrong_login_is_tried_once(serve):
    server = serve(guarded(healthy))
    way = route(server, credentials={**LOGIN, "password": "wrong"})
    assert statuses(way, 5) == ["refused"] * 5
    assert sum("Authorization" in headers for _, _, headers in server.seen) == 1


def test_an_identity_token_is_exchanged(serve):
    tokens = serve(lambda request: request.reply(200 if b"=hunter2" in request.body else 401, b'{"access_token": "t"}'))

    def registry(request):
        challenge = f'Bearer realm="http://{tokens.host}/",service="s"'
        allowed = request.headers.get("Authorization") == "Bearer t"
        return healthy(request) if allowed else request.reply(401, WWW_Authenticate=challenge)

    assert statuses(route(serve(registry), credentials={"username": "", "password": "hunter2"}), 2) == ["pullable"] * 2
    assert len(tokens.seen) == 1


def test_trust(serve, tmp_path):
    authority, context = Authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (tmp_path / "server.pem").write_text(authority.diagnostic())
    (tmp_path / "ca.crt").write_text(authority.pem)
    context.load_cert_chain(tmp_path / "server.pem")
    server, ca = serve(healthy, context), str(tmp_path / "ca.crt")
    assert statuses(route(server, scheme="https")) == ["untrusted"]
    assert statuses(route(server, scheme="https", cas=[ca])) == ["pullable"]
    assert statuses(route(server, scheme="https"), environment={"SSL_CERT_FILE": ca}) == ["pullable"]
    assert statuses(route(server, scheme="https", verify=False)) == ["pullable"]


@pytest.mark.parametrize(
    ("url", "no_proxy", "proxied"),
    [
        ("https://a.example", "", True),
        ("http://a.example", "", False),
        ("https://a.example", "example", False),
        ("https://a.example", "b, .example", False),
        ("https://a.example", ".a.example", True),
        ("https://aa.example", "a.example", True),
        ("https://a.example:5000", "a.example:443", True),
        ("https://a.example", "*", False),
        ("https://192.0.2.7:5000", "192.0.2.0/24", False),
        ("https://192.0.2.7", "192.0.3.0/24", True),
        ("https://localhost:5000", "", False),
    ],
)
def test_the_choice_of_a_proxy(url, no_proxy, proxied):
    assert bool(proxy_for(urlsplit(url), {"HTTPS_PROXY": "proxy.test:3128", "NO_PROXY": no_proxy})) == proxied


def alias(server, any_will_do=False):
    step = {"action": "alias", "image": "example.test/app:new", "source": "example.test/app:1", "environment": {}}
    return _images.perform({**step, "route": route(server, tag="new"), "any_will_do": any_will_do})


@pytest.mark.parametrize("status", [200, 401, 403, 500])
def test_an_alias_is_made_only_where_the_tag_is_surely_absent(serve, status):
    server = serve(lambda request: request.reply(status, b"{}") if request.path.endswith("new") else healthy(request))
    with pytest.raises(NodeError, match=r"cannot alias example\.test/app:new"):
        alias(server)
    if status == 200:
        assert alias(server, any_will_do=True) is False
    assert {method for method, _, _ in server.seen} == {"GET"}
