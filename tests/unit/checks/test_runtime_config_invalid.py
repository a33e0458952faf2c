# SPDX-License-Identifier: GPL-3.0-or-later
"""runtime-config-invalid."""

import os

import pytest

from plugins.plugin_utils._model.base import Source
from tests.support import trees
from tests.support.runtimes import CONFIG, CRI, DAEMON_JSON, containerd_node, crio_node, docker_node, unit, verdicts

CHECK = "runtime-config-invalid"
MIRROR = f'[{CRI}.registry.mirrors."docker.io"]\nendpoint = ["https://mirror.example.com"]\n'


@pytest.mark.parametrize(
    ("config", "summary", "line"),
    [
        ("version = 3\n", "would not start: the config version is 3", 1),
        ("version = 2\n\n[plugins.cri]\n", "would not start: a plugin's table has a short", 3),
        ('version = 2\nimports = ["x.toml"]', "would not start: it imports /etc/containerd/x.toml", 2),
        ({"= true": '= "true"'}, "could start no pod: SystemdCgroup must be true or false", 10),
        (f'version = 2\n[{CRI}.registry]\nconfig_path = "/a"\n{MIRROR}', "would run without CRI: registry.mirrors", 5),
    ],
)
def test_containerd(tmp_path, config, summary, line):
    [diagnostic] = verdicts(CHECK, containerd_node(tmp_path, config))
    assert diagnostic.summary.startswith(f"containerd {summary}")
    assert (diagnostic.severity, diagnostic.source, diagnostic.blocks_restart_of, diagnostic.fix) == (
        "blocker",
        Source(CONFIG, line),
        "runtime",
        None,
    )


@pytest.mark.parametrize(
    ("config", "coming", "fires"),
    [
        ({"# Looked": "\ufeff# Looked"}, "2.0.0", True),
        ({"runc.v2": "runc.v1"}, "2.0.0", True),
        (f"version = 2\n{MIRROR}", "2.2.1", True),
        (f"version = 2\n{MIRROR}", "2.2.2", False),
    ],
)
def test_what_an_upgrade_of_containerd_would_break(tmp_path, config, coming, fires):
    node = containerd_node(tmp_path, config)
    assert not verdicts(CHECK, node)
    diagnostics = verdicts(CHECK, node, target_runtime_version=coming)
    assert [(diagnostic.summary.split()[1], diagnostic.blocks_restart_of) for diagnostic in diagnostics] == [
        (coming, None)
    ] * fires


def test_a_release_newer_than_the_data_is_unknown(tmp_path):
    assert [diagnostic.severity for diagnostic in verdicts(CHECK, containerd_node(tmp_path, containerd="2.99.0"))] == [
        "unknown"
    ]


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path.name)])
def test_what_is_no_file(tmp_path, make):
    node = containerd_node(tmp_path, files={CONFIG: None})
    make(node.path(CONFIG))
    assert [(diagnostic.severity, diagnostic.source) for diagnostic in verdicts(CHECK, node)] == [
        ("blocker", Source(CONFIG))
    ]


def test_one_cause_gives_one_finding_and_no_secret(tmp_path):
    node = containerd_node(tmp_path, f'version = 2\n[{CRI}.registry.configs."a".auth]\npassword = hunter2\n')
    report = trees.audit(trees.control_plane(tmp_path), node, target_version="1.34.3")
    assert [finding["check"] for finding in trees.findings(report)] == [CHECK]
    assert "hunter2" not in str(report)


@pytest.mark.parametrize(("crio", "fires"), [("1.32.4", True), ("1.33.0", False)])
def test_crio_with_cgroupfs_and_the_built_in_slice(tmp_path, crio, fires):
    node = crio_node(tmp_path, {"/etc/crio/crio.conf": 'crio.runtime.cgroup_manager = "cgroupfs"'}, crio)
    assert len(verdicts(CHECK, node)) == fires


@pytest.mark.parametrize(
    ("text", "line"),
    [('{\n"a": 1,\n"b"}', 3), ('{\n"hosts": []}', 2), ('{"exec-opts": ["native.cgroupdriver=Systemd"]}', 1), ("[]", 1)],
)
def test_docker(tmp_path, text, line):
    files = {DAEMON_JSON: text, "/etc/systemd/system/docker.service": unit("/usr/bin/dockerd -H fd://")}
    [diagnostic] = verdicts(CHECK, docker_node(tmp_path, "1.22.4", files=files))
    assert (diagnostic.severity, diagnostic.source) == ("blocker", Source(DAEMON_JSON, line))


def test_quiet_about_a_containerd_that_the_kubelet_does_not_use(tmp_path):
    assert not verdicts(CHECK, crio_node(tmp_path, {CONFIG: "["}))
