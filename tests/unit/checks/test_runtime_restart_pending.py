# SPDX-License-Identifier: GPL-3.0-or-later
"""runtime-restart-pending. tests/live/test_runtime_repairs.py has it against real daemons."""

import time

import pytest

from plugins.plugin_utils._fixes.diagnostic import ON_A_TREE
from tests.support.runtimes import CONFIG, containerd_node, docker_node, verdicts

CHECK = "runtime-restart-pending"
ENDPOINT = "unix:///run/containerd/containerd.sock"
PAUSE = "registry.k8s.io/pause:3.10.1"
RUNC = {"runc": {"runtimeType": "io.containerd.runc.v2", "options": {"SystemdCgroup": True}}}
TOLD_BY_1 = {
    "info": {
        "sandboxImage": PAUSE,
        "containerd": {"defaultRuntimeName": "runc", "runtimes": RUNC},
        "registry": {"configPath": ""},
    }
}
TOLD_BY_2 = {"info": {"containerd": TOLD_BY_1["info"]["containerd"]}, "cgroup_driver": "systemd"}
NO_CRI = {"error": "unknown service", "unimplemented": True}


def running(told, edited, version="1.7.24", args=(), unit="containerd"):
    binary = f"/usr/bin/{unit}"
    process = {
        "started_at": 0 if edited else time.time() + 60,
        "binary": binary,
        "argv": [binary, *args],
        "version": version,
    }
    return {"service": {unit: process}, "cri": {ENDPOINT: told}}


def summaries(node, live, check=CHECK):
    return [f"{diagnostic.severity}: {diagnostic.summary}" for diagnostic in verdicts(check, node, live=live)]


def test_a_tree_does_not_show_it(tmp_path):
    assert verdicts(CHECK, containerd_node(tmp_path)) == [ON_A_TREE]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"3.10.1": "3.9"}, f"runs with the pause image {PAUSE}"),
        ({"= true": "= false"}, "runs with the cgroup driver systemd"),
        ({"  # keep": '\nregistry.config_path = "/a" #'}, "another config_path"),
        ({"runc.v2": "runc.v1"}, "another runtime_type"),
    ],
)
def test_containerd_1_tells_what_it_runs(tmp_path, config, words):
    [summary] = summaries(containerd_node(tmp_path, config), running(TOLD_BY_1, edited=True))
    assert words in summary


def test_a_touched_file_alarms_only_where_the_daemon_cannot_be_asked(tmp_path):
    assert not summaries(containerd_node(tmp_path / "a"), running(TOLD_BY_1, edited=True))
    node = containerd_node(tmp_path / "b", containerd="2.1.9")
    assert not summaries(node, running(TOLD_BY_2, False, "2.1.9"))
    assert summaries(node, running(TOLD_BY_2, True, "2.1.9")) == [
        f"warning: {CONFIG} was changed after containerd started"
    ]


def test_a_default_that_the_distribution_changed_is_taken_from_the_daemon(tmp_path):
    node = containerd_node(tmp_path, {"sandbox_image": "# sandbox_image"})
    live = running(TOLD_BY_1, edited=False)
    assert not summaries(node, live)
    assert not verdicts("pause-image-mismatch", node, live=live, pause_image=PAUSE)
    assert summaries(node, running(TOLD_BY_1, edited=True))


def test_another_program_or_other_flags(tmp_path):
    node = containerd_node(tmp_path)
    assert summaries(node, running(TOLD_BY_1, False, "1.6.20")) == [
        "warning: containerd 1.6.20 is running, and 1.7.24 is installed"
    ]
    assert summaries(node, running(TOLD_BY_1, False, args=["-l", "debug"])) == [
        "warning: containerd runs with other flags than its unit has"
    ]


def test_a_daemon_that_does_not_serve_is_never_ready(tmp_path):
    node = containerd_node(tmp_path)
    assert summaries(node, {"cri": {ENDPOINT: {"error": "refused"}}}) == ["unknown: containerd is not running"]
    assert summaries(node, running({"error": "timed out"}, False))[0].startswith("unknown: containerd does not answer")
    assert summaries(node, running(NO_CRI, True))[-1] == "unknown: containerd runs, but does not serve CRI"
    assert summaries(node, running(NO_CRI, False), "runtime-config-invalid")[0].startswith("blocker")


def test_docker_is_never_restarted(tmp_path):
    [diagnostic] = verdicts(CHECK, docker_node(tmp_path, "1.22.4"), live=running({}, True, "20.10.12", unit="docker"))
    assert (diagnostic.severity, diagnostic.fix, "restart docker" in diagnostic.remedy) == ("warning", None, True)
