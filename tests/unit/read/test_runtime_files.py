"""hosts.toml, registries.conf and daemon.json, against the recorded answers of the real programs."""

import json
from pathlib import Path

import pytest

from plugins.plugin_utils._read.registries import routes
from tests.support import trees

ANSWERS = json.loads((Path(__file__).parents[2] / "data/runtime-files.json").read_text())
CONFIG = "/etc/containerd/config.toml"
CRI = '[plugins."io.containerd.grpc.v1.cri"'
CONFIG_PATH = {CONFIG: f'version = 2\n{CRI}.registry]\nconfig_path = "/c"\n'}
DAEMON_JSON = "/etc/docker/daemon.json"
REGISTRIES = "/etc/containers/registries.conf"


def by_release(name):
    return [(row["text"], key, row[key]) for row in ANSWERS[name] for key in row if key != "text"]


def bare(directory, files, **versions):
    return trees.tree(directory, files=files, base=None, versions=versions)


def docker(directory, text, version):
    return bare(directory, {DAEMON_JSON: text}, docker=version, **{"cri-dockerd": "0.3.16"}).node().runtime


def hosts(tree, image):
    route = routes.router(tree.evidence(), tree.node().runtime).route(image)
    return [one["host"] for one in route["endpoints"]]


@pytest.mark.parametrize(("text", "version", "answer"), by_release("hosts.toml"))
def test_hosts_toml(tmp_path, text, version, answer):
    tree = bare(tmp_path, {**CONFIG_PATH, "/c/a.example/hosts.toml": text}, containerd=version)
    assert ("m.example" in hosts(tree, "a.example/x:1")) == (answer == "mirror")
    problem = tree.node().runtime.hosts_problem("a.example")
    assert bool(problem) == (answer != "mirror" and "m.example" in text and "[host.m.example]" not in text)


@pytest.mark.parametrize(
    ("files", "version", "dropped"),
    [
        ({"/c/a.example:5000/hosts.toml": 'server = "https://a.example:5000"\n'}, "1.7.24", False),
        ({"/c/a.example_5000_/hosts.toml": "x"}, "1.7.24", True),
        ({"/c/_default/hosts.toml": "x"}, "1.7.24", True),
        ({"/c/_default/hosts.toml": "x", "/c/a.example:5000/ca.crt": ""}, "1.7.24", False),
        ({"/c/_default/hosts.toml": '[host.m]\ncapabilities = ["referrers"]\n'}, "2.2.0", False),
    ],
)
def test_the_hosts_file_that_counts_for_a_registry(tmp_path, files, version, dropped):
    runtime = bare(tmp_path, CONFIG_PATH | files, containerd=version).node().runtime
    assert bool(runtime.hosts_problem("a.example:5000")) == dropped


@pytest.mark.parametrize("row", ANSWERS["registries.conf"], ids=lambda row: row["text"])
def test_registries_conf(tmp_path, row):
    path = f"{REGISTRIES}.d/1.conf" if row["drop_in"] else REGISTRIES
    runtime = bare(tmp_path, {path: row["text"]}, **{"cri-o": "1.33.0"}).node().runtime
    assert runtime.loads == row["loads"]
    assert row["loads"] or runtime.problem.source.file == path


def test_a_fault_in_a_later_registry_has_its_own_line(tmp_path):
    text = '[[registry]]\nlocation = "a.example"\n[[registry.mirror]]\nlocation = "m.example"\n' * 2
    text += '[[registry.mirror]]\nlocation = "https://m.example"\n' + text
    assert bare(tmp_path, {REGISTRIES: text}, **{"cri-o": "1.33.0"}).node().runtime.problem.source.line == 10


@pytest.mark.parametrize(("version", "plain"), [("1.34.0", True), ("1.35.0", False)])
@pytest.mark.parametrize("host", ["a.example", "192.0.2.7:5000", "127.0.0.1:5000"])
def test_crio_heeds_insecure_registries_before_1_35(tmp_path, version, plain, host):
    files = {"/etc/crio/crio.conf": '[crio.image]\ninsecure_registries = ["a.example", "192.0.2.0/24"]\n'}
    tree = bare(tmp_path, files, **{"cri-o": version})
    runtime = tree.node().runtime
    assert routes.router(tree.evidence(), runtime).route(f"{host}/x:1")["endpoints"][0]["or_plain"] == plain
    assert bool(runtime.ignored) != plain


@pytest.mark.parametrize(("text", "version", "loads"), by_release("daemon.json"))
def test_daemon_json(tmp_path, text, version, loads):
    assert docker(tmp_path, text, version).loads == loads


@pytest.mark.parametrize(
    ("settings", "version", "loads"),
    [
        ({"new-option": 1}, "30.0.0", True),
        ({"new-option": 1}, "18.09.9", True),
        ({"new-option": 1}, "19.03.15", False),
        ({"mtu": "1"}, "30.0.0", False),
        ({"graph": "/x"}, "23.0.0", False),
        ({"registry-mirrors": ["m.example"]}, "20.10.24", False),
        ({"registry-mirrors": ["https://m.example/v2/x"]}, "20.10.24", False),
        ({"registry-mirrors": ["https://m.example/v2/x"]}, "27.3.1", True),
        ({"insecure-registries": ["a.example/x"]}, "27.3.1", False),
        ({"log-opts": {"max_size": "1m"}}, "27.3.1", False),
        ({"log-driver": "fluentd", "log-opts": {"fluentd-async": "true"}}, "27.3.1", True),
    ],
)
def test_daemon_json_as_the_source_has_it(tmp_path, settings, version, loads):
    assert docker(tmp_path, json.dumps(settings), version).loads == loads


def test_docker_reads_utf_16(tmp_path):
    assert docker(tmp_path, "{}".encode("utf-16"), "26.1.5").loads


def test_a_worker_pulls_through_the_image_shim_and_kubeadm_does_not(tmp_path):
    files = {
        "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--image-service-endpoint=unix:///var/run/image-cri-shim.sock\n",
        "/etc/image-cri-shim.yaml": "shim: /var/run/image-cri-shim.sock\naddress: http://hub.example:5000\nauth: u:p\n",
    }
    worker, image = trees.tree(tmp_path, files=files), "registry.k8s.io/kube-proxy:v1.34.3"
    assert hosts(worker, image) == ["hub.example:5000", "registry.k8s.io"]
    assert hosts(worker, "registry.k8s.io/pause:3.10.1") == ["registry.k8s.io"]
    assert hosts(trees.control_plane(tmp_path, files=files), image) == ["registry.k8s.io"]
    assert hosts(worker.change({"/etc/image-cri-shim.yaml": None}), image) == ["registry.k8s.io"]


@pytest.mark.parametrize(
    ("name", "proxy", "version", "enabled"),
    [
        ("aufs", False, "1.7.24", True),
        ("aufs", False, "2.1.9", False),
        ("aufs", True, "2.1.9", True),
        ("overlay2", False, "1.7.24", False),
        ("nydus", True, "1.7.24", True),
    ],
)
def test_snapshotter(tmp_path, name, proxy, version, enabled):
    text = f'version = 2\n{CRI}.containerd]\nsnapshotter = "{name}"\n'
    text += f'{CRI}.containerd.runtimes.runc]\nruntime_type = "io.containerd.runc.v2"\n'
    text += f'[proxy_plugins.{name}]\ntype = "snapshot"\naddress = "/run/x.sock"\n' if proxy else ""
    assert bare(tmp_path, {CONFIG: text}, containerd=version).node().runtime.cri_enabled == enabled


def test_old_registry_settings_are_named_and_hosts_toml_is_offered(tmp_path):
    worker = trees.tree(tmp_path)
    old = f'{CRI}.registry.mirrors."a.example"]\nendpoint = ["https://m.example"]\n'
    old += f'{CRI}.registry.configs."m.example".tls]\nca_file = "/ca.crt"\n'
    worker.change({CONFIG: worker.text(CONFIG) + old})
    today = trees.findings(trees.audit(worker), "runtime-setting-ignored")
    assert [one["severity"] for one in today] == ["info", "info"]
    later = trees.findings(trees.audit(worker, target_runtime_version="2.1.4"), "runtime-setting-ignored")
    assert sorted(one["severity"] for one in later) == ["info", "warning"]
    assert all("hosts.toml" in one["remedy"] for one in later)
    assert any(f'ca_file in {CRI}.registry.configs."m.example".tls]' in one["summary"] for one in later)
