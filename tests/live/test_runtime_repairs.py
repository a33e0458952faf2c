# SPDX-License-Identifier: GPL-3.0-or-later
"""The runtime checks and their repairs on a lab node, whose containerd runs under systemd."""

import time

import pytest

from plugins.plugin_utils._fixes.pause_image import SetPauseImage
from plugins.plugin_utils._fixes.runtime import EnableCri, RestartRuntime
from plugins.plugin_utils._judge.judge import judge_host
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support.live import wait_for
from tests.support.repairs import CONFIG, ENDPOINT, NEW, OLD, Repairs

RESTART = "systemctl reset-failed containerd; systemctl restart containerd"
PENDING = ("runtime-restart-pending", "warning")


@pytest.fixture(scope="module", params=["1.7", pytest.param("2.1", marks=pytest.mark.slow)])
def lab(request, new_module_lab):
    return new_module_lab(control_planes=0, containerd=request.param)


@pytest.fixture
def node(lab):
    with lab.preserved("worker1", "/etc/containerd", then=RESTART):
        wait_for("CRI", lambda: "error" not in lab.call("worker1", "_cri.describe", ENDPOINT))
        yield Repairs(lab)


def found(node):
    read, _ = node.lab.survey(node.node)
    [host] = build_fleet([(read, Options())], time.time()).hosts
    ours = (seen for seen in judge_host(host) if seen.check.id.startswith(("runtime-", "cgroup-", "pause-image-mis")))
    return [(seen.check.id, seen.diagnostic.severity) for seen in ours]


def repair(node, fix):
    reply = node.call("_apply.apply", node.plan(fix) | {"check": False})
    assert reply["outcome"] == "repaired", reply


def test_an_edit_is_pending_until_the_restart(node):
    assert found(node) == []
    node.sh(f"touch {CONFIG}")
    assert found(node) == [PENDING] * ("version = 3" in node.sh(f"cat {CONFIG}"))
    node.sh(f"sed -i 's,{OLD},{NEW},' {CONFIG}")
    assert found(node) == [PENDING]
    repair(node, RestartRuntime())
    assert found(node) == []
    repair(node, SetPauseImage(OLD))
    assert found(node) == []


@pytest.mark.parametrize(
    "edit", ["s/max_concurrent_downloads = 3/max_concurrent_downloads = 5/", "s,/var/lib/containerd,/data,"]
)
def test_an_edit_of_another_setting_is_pending_too(node, edit):
    node.sh(f"sed -i '{edit}' {CONFIG}")
    assert found(node) == [PENDING]


def test_cri_is_switched_on(node):
    original = node.sh(f"cat {CONFIG}")
    node.sh(
        f"""sed -i 's/^disabled_plugins = .*/disabled_plugins = ["io.containerd.grpc.v1.cri"]/' {CONFIG}; {RESTART}"""
    )
    assert found(node) == [("runtime-cri-disabled", "blocker")]
    repair(node, EnableCri())
    assert (found(node), node.sh(f"cat {CONFIG}")) == ([], original)


def test_a_cri_that_fails_for_a_reason_of_the_machine_is_a_blocker(node):
    node.sh(f"""sed -i -E 's/snapshotter = .overlayfs./snapshotter = "absent"/' {CONFIG}; {RESTART}""")
    assert found(node) == [("runtime-config-invalid", "blocker")]


def test_a_stopped_daemon_is_unknown(node):
    node.sh("systemctl stop containerd")
    assert found(node) == [("runtime-restart-pending", "unknown")]
