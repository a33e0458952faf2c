# SPDX-License-Identifier: GPL-3.0-or-later
"""Which runtime is read, and from which files."""

import pytest

from plugins.plugin_utils._model import codec
from plugins.plugin_utils._model.base import Setting, Source
from plugins.plugin_utils._model.runtime import Runtime
from plugins.plugin_utils._read.runtime.runtime import registry_settings
from tests.support import trees
from tests.support.runtimes import (
    CONFIG,
    CRI,
    DAEMON_JSON,
    FLAGS,
    IMAGES,
    answer_of,
    containerd_node,
    crio_node,
    docker_node,
    runtime_of,
    unit,
)

UNITS = "/etc/systemd/system"
ALL = {"kubelet": "1.33.4", "containerd": "1.7.24", "cri-o": "1.33.4", "docker": "27.3.1", "cri-dockerd": "0.3.16"}


@pytest.mark.parametrize(
    ("socket", "title"),
    [
        ("/run/containerd/containerd.sock", "containerd"),
        ("/var/run/crio/crio.sock", "CRI-O"),
        ("/run/cri-dockerd.sock", "cri-dockerd"),
    ],
)
def test_of_several_the_kubelets(tmp_path, socket, title):
    node = trees.tree(tmp_path, files={FLAGS: {"/run/containerd/containerd.sock": socket}}, versions=ALL)
    runtime = node.node().runtime
    assert (runtime.title, runtime.endpoint) == (title, "unix://" + socket.removeprefix("/var"))
    assert codec.decode(Runtime, codec.encode(runtime)) == runtime


def test_a_socket_of_any_name_is_found_by_who_listens_on_it(tmp_path):
    files = {
        FLAGS: {"containerd/containerd.sock": "cri.sock"},
        "/etc/crio/crio.conf": 'crio.api.listen = "/run/cri.sock"',
    }
    assert trees.tree(tmp_path, files=files, versions=ALL).node().runtime.name == "cri-o"


def test_the_socket_of_a_runtime_that_is_gone_leaves_the_one_that_is_there(tmp_path):
    node = trees.tree(tmp_path, files={FLAGS: {"containerd/containerd.sock": "crio/crio.sock"}})
    assert node.node().runtime.endpoint == "unix:///run/containerd/containerd.sock"


@pytest.mark.parametrize(
    ("kubelet", "args", "title"),
    [
        ("1.23.6", "", "dockershim"),
        ("1.24.3", "", "dockershim"),
        ("1.23.6", "--container-runtime-endpoint=/run/containerd/containerd.sock", "dockershim"),
        (
            "1.23.6",
            "--container-runtime=remote --container-runtime-endpoint=/run/containerd/containerd.sock",
            "containerd",
        ),
    ],
)
def test_dockershim_unless_the_kubelet_is_told_otherwise(tmp_path, kubelet, args, title):
    assert docker_node(tmp_path, kubelet, args).node().runtime.title == title


@pytest.mark.parametrize(
    ("versions", "socket", "title"),
    [
        (ALL, "unix:///run/containerd/containerd.sock", "containerd"),
        ({"kubelet": "1.33.4", "docker": "27.3.1", "containerd": "1.7.24"}, "", "containerd"),
        ({"kubelet": "1.21.0", "docker": "20.10.7", "containerd": "1.4.4"}, "", "dockershim"),
        ({"docker": "27.3.1", "containerd": "1.7.24", "cri-dockerd": "0.3.16"}, "", "cri-dockerd"),
    ],
)
def test_before_joining(tmp_path, versions, socket, title):
    given = (
        f"apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\nnodeRegistration: {{criSocket: '{socket}'}}\n"
    )
    node = trees.tree(tmp_path, files={"/join.yaml": given}, base=None, versions=versions, kubeadm_config="/join.yaml")
    assert node.node().runtime.title == title


def test_a_host_without_one():
    assert runtime_of({"/etc/hostname": "a"}, version=None) is None


@pytest.mark.parametrize(
    "command",
    [
        "/usr/bin/containerd --config /opt/c.toml",
        "/usr/bin/containerd -c=/opt/c.toml",
        "/usr/bin/env A=b /opt/bin/containerd -config ${FILE}",
        "/bin/sh -c 'exec containerd -c opt/c.toml'",
    ],
)
def test_config_flag(command):
    files = {
        f"{UNITS}/containerd.service": unit(command, "Environment=FILE=/opt/c.toml"),
        "/opt/c.toml": f'version = 2\n[{CRI}]\nsandbox_image = "a/b:1"',
    }
    assert runtime_of(files).sandbox_image == Setting("a/b:1", Source("/opt/c.toml", 3))
    del files["/opt/c.toml"]
    assert runtime_of(files).problem.message == "/opt/c.toml does not exist"


@pytest.mark.parametrize(
    ("version", "image"),
    [
        ("1.2.6", None),
        ("1.4.4", "k8s.gcr.io/pause:3.2"),
        ("1.6.8", "k8s.gcr.io/pause:3.6"),
        ("1.6.20~ds1", "registry.k8s.io/pause:3.6"),
        ("1.7.99", "registry.k8s.io/pause:3.8"),
    ],
)
def test_built_in_pause_image(version, image):
    assert answer_of(runtime_of({}, version=version))["sandbox_image"] == image


def test_without_a_version_only_what_all_releases_agree_on():
    assert (
        runtime_of({CONFIG: f'version = 2\n[{CRI}]\nsandbox_image = "a/b:1"'}, version=None).sandbox_image.value
        == "a/b:1"
    )
    assert runtime_of({CONFIG: "version = 2"}, version=None).sandbox_image is None
    assert runtime_of({CONFIG: "version = 2\n["}, version=None).loads is False


@pytest.mark.parametrize(("wanted", "versions"), [("2.1", ["2.1.9", None]), ("v1.34.2", [None, "1.34.2"])])
def test_a_target_runtime_version_is_for_the_runtime_that_has_it(tmp_path, wanted, versions):
    nodes = (containerd_node(tmp_path / "a"), crio_node(tmp_path / "b"))
    coming = [node.node(target_runtime_version=wanted).next_runtime for node in nodes]
    assert [runtime and runtime.version for runtime in coming] == versions


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({CONFIG: 'imports = ["d/*"]', **{f"/etc/containerd/d/{n}": "" for n in range(501)}}, "more than 500 files"),
        ({CONFIG: f"imports = {[f'{n}*' for n in range(501)]}"}, "more than 500 files"),
    ],
)
def test_too_many_imports_are_not_judged(files, message):
    runtime = runtime_of(files)
    assert (runtime.loads, message in runtime.problem.message) == (None, True)


def test_docker_takes_its_driver_from_the_unit_or_the_file():
    flagged = {f"{UNITS}/docker.service": unit("/usr/bin/dockerd --exec-opt native.cgroupdriver=systemd")}
    drivers = [
        runtime_of(files, "docker", version, **{"cri-dockerd": "0.3.16"}).cgroup_driver
        for files, version in [
            (flagged, "19.03.15"),
            ({DAEMON_JSON: '\ufeff{\r\n"exec-opts": ["native.cgroupdriver=cgroupfs"]}'}, "27.3.1"),
            ({}, "19.03.15"),
            ({}, "27.3.1"),  # by the cgroup mode, which a tree does not show
        ]
    ]
    unit_line, file_line = Source(f"{UNITS}/docker.service", 2), Source(DAEMON_JSON, 2)
    assert drivers == [Setting("systemd", unit_line), Setting("cgroupfs", file_line), Setting("cgroupfs"), None]


@pytest.mark.parametrize(
    ("version", "more", "local", "path"),
    [
        ("2.0.11", "", True, None),
        ("2.1.9", "", False, None),
        ("2.2.7", "use_local_image_pull = true", True, "/etc/containerd/certs.d:/etc/docker/certs.d"),
    ],
)
def test_registry_settings(tmp_path, version, more, local, path):
    node = containerd_node(tmp_path, f"version = 3\n[{IMAGES}]\n{more}", version)
    settings = registry_settings(node.evidence(), node.node().runtime)
    assert (settings["local_pull"], settings["registry"].get("config_path")) == (local, path)
