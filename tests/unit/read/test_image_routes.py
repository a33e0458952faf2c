"""The way that each runtime takes to an image, from its files. tests/live compares containerd's with real pulls."""

import base64
import json

import pytest

from plugins.plugin_utils._model.runtime import Runtime
from plugins.plugin_utils._read.registries import routes
from tests.support import trees

CONTAINERD = Runtime("containerd", "1.7.24", "containerd")
CRIO = Runtime("cri-o", "1.33.0", "crio")
DOCKERSHIM = Runtime("docker", "20.10.9", "kubelet")
CONFIG_PATH = {
    "/etc/containerd/config.toml": 'version = 2\n[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/c"\n'
}
REGISTRIES = "/etc/containers/registries.conf"


def router(directory, runtime, files):
    return routes.router(trees.tree(directory, files=files).evidence(), runtime)


def urls(route):
    return [f"{one['scheme']}://{one['host']}{one['root']}/{one['name']}" for one in route["endpoints"]]


def logins(**by_key):
    auths = {key: {"auth": base64.b64encode(f"{user}:secret".encode()).decode()} for user, key in by_key.items()}
    return json.dumps({"auths": auths})


def test_containerd_tells_a_mirror_the_namespace_and_pushes_to_none(tmp_path):
    files = {**CONFIG_PATH, "/c/docker.io/hosts.toml": '[host."https://m.example/cache/"]\n'}
    route = router(tmp_path, CONTAINERD, files).route("pause:3")
    assert urls(route) == ["https://m.example/cache/v2/library/pause", "https://registry-1.docker.io/v2/library/pause"]
    assert [one["namespace"] for one in route["endpoints"]] == ["docker.io", None]
    credentials = {"username": "u", "password": "p"}
    assert [(one["host"], one["credentials"]) for one in routes.for_push(route, credentials)["endpoints"]] == [
        ("registry-1.docker.io", credentials)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "x = " + "[" * 5000,
        "".join(f'[host."https://m{n}.example"]\n' for n in range(99)),
        '[host."http://u:secret@"]',
    ],
    ids=["deep", "many", "no-url"],
)
def test_a_hosts_file_that_cannot_be_followed_is_unknown(tmp_path, text):
    route = router(tmp_path, CONTAINERD, {**CONFIG_PATH, "/c/_default/hosts.toml": text}).route("a.example/pause:3")
    assert route["status"] == "unknown"
    assert "secret" not in route["detail"]


def test_crio_takes_the_longest_prefix_of_the_last_file(tmp_path):
    files = {
        REGISTRIES: '[[registry]]\nlocation = "a.example"\nblocked = true\n'
        '[[registry]]\nprefix = "a.example/k8s"\nlocation = "old.example"\n',
        f"{REGISTRIES}.d/1.conf": '[[registry]]\nprefix = "a.example/k8s"\nlocation = "b.example/moved"\n'
        '[[registry.mirror]]\nlocation = "m.example:5000/m"\ninsecure = true\n'
        '[[registry.mirror]]\nlocation = "d.example"\npull-from-mirror = "digest-only"\n',
        f"{REGISTRIES}.d/2.conf.bak": '[[registry]]\nprefix = "a.example/k8s"\nlocation = "backup.example"\n',
        "/etc/containers/certs.d/b.example/ca.crt": "",
    }
    way = router(tmp_path, CRIO, files)
    route = way.route("a.example/k8s/pause:3")
    assert urls(route) == ["https://m.example:5000/v2/m/pause", "https://b.example/v2/moved/pause"]
    assert [(one["or_plain"], one["cas"]) for one in route["endpoints"]] == [
        (True, []),
        (False, ["/etc/containers/certs.d/b.example/ca.crt"]),
    ]
    assert "https://d.example/v2/pause" in urls(way.route(f"a.example/k8s/pause@sha256:{'0' * 64}"))
    assert way.route("a.example/k8s-not/pause:3")["status"] == "refused"
    assert way.route("pause:3")["status"] == "unknown"


def test_crio_gives_each_endpoint_its_own_login(tmp_path):
    files = {
        "/etc/crio/crio.conf": '[crio.image]\nglobal_auth_file = "/auth.json"\n',
        "/auth.json": logins(wide="a.example", narrow="a.example/k8s"),
        "/root/.docker/config.json": logins(unread="m.example"),
        REGISTRIES: '[[registry]]\nprefix = "*.example"\n[[registry.mirror]]\nlocation = "m.example"\n',
    }
    mirror, own = router(tmp_path, CRIO, files).route("a.example/k8s/pause:3")["endpoints"]
    assert (mirror["host"], mirror["credentials"], own["credentials"]["username"]) == ("m.example", None, "narrow")


def test_docker(tmp_path):
    settings = {
        "registry-mirrors": ["https://m.example"],
        "insecure-registries": ["192.0.2.0/24"],
        "proxies": {"https-proxy": "http://file.example"},
    }
    files = {
        "/etc/docker/daemon.json": json.dumps(settings),
        "/etc/systemd/system/docker.service": "[Service]\nEnvironment=HTTPS_PROXY=http://unit.example no_proxy=x\n"
        "ExecStart=/usr/bin/dockerd --insecure-registry flag.example\n",
        "/root/.docker/config.json": logins(hub="https://index.docker.io/v1/"),
    }
    way = router(tmp_path, DOCKERSHIM, files)
    mirror, hub = way.route("pause:3")["endpoints"]
    assert (mirror["host"], mirror["credentials"], hub["credentials"]["username"]) == ("m.example", None, "hub")
    for host, insecure in (("a.example", False), ("flag.example", True), ("192.0.2.7:5000", True)):
        assert [one["or_plain"] for one in way.route(f"{host}/pause:3")["endpoints"]] == [insecure]
    assert (way.environment["HTTPS_PROXY"], way.environment["NO_PROXY"]) == ("http://file.example", "x")


def test_a_broken_file_of_logins_is_named_and_not_quoted(tmp_path):
    route = router(tmp_path, DOCKERSHIM, {"/root/.docker/config.json": '{"auths": secret'}).route("a.example/pause:3")
    assert route == {"status": "unknown", "detail": "/root/.docker/config.json is not JSON"}
