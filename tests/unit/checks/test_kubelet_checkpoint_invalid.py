# SPDX-License-Identifier: GPL-3.0-or-later
from dataclasses import replace

import pytest

from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.kubeadm import Drift
from tests.support.kubelets import CONFIG, NOT_JOINED, diagnostics, extra, host_of, pair, with_node

CHECK = "kubelet-checkpoint-invalid"
CPU, MEMORY = "/var/lib/kubelet/cpu_manager_state", "/var/lib/kubelet/memory_manager_state"
STATIC = {CONFIG: {"kind:": "cpuManagerPolicy: static\nkind:"}}


def state(policy):
    return f'{{"policyName":"{policy}","checksum":1}}'


CASES = {
    "defaults": ({CPU: state("none"), MEMORY: state("None")}, []),
    "no-checkpoint": (STATIC, []),
    "to-static": ({**STATIC, CPU: state("none")}, ["static"]),
    "back-to-the-default": ({CPU: state("static"), MEMORY: state("Static")}, ["none", "None"]),
    "flag-wins": ({**STATIC, **extra("--cpu-manager-policy=none"), CPU: state("none")}, []),
    "memory": ({**extra("--memory-manager-policy Static"), MEMORY: state("None")}, ["Static"]),
    "root-dir": ({**extra("--root-dir=/data"), "/data/cpu_manager_state": state("static")}, ["none"]),
    "left-in-the-old-root-dir": ({**extra("--root-dir=/data"), CPU: state("static")}, []),
    "empty": ({CPU: ""}, [None]),
    "zeroed": ({MEMORY: b"\0" * 60}, [None]),
    "config-not-yet-written": ({**NOT_JOINED, CONFIG: None, CPU: state("static")}, []),
}


@pytest.mark.parametrize(("files", "found"), CASES.values(), ids=CASES)
def test_a_fault_blocks_and_forbids_a_restart(tmp_path, files, found):
    seen = [
        (one.severity, one.found, one.blocks_restart_of) for one in diagnostics(CHECK, host_of(pair(tmp_path, files)))
    ]
    assert seen == [("blocker", policy, "kubelet") for policy in found]


@pytest.mark.parametrize(
    ("files", "target", "severities"),
    [({}, "1.34.3", ["blocker"]), ({}, None, ["warning"]), (extra("--cpu-manager-policy=none"), "1.34.3", [])],
)
def test_the_policy_that_an_upgrade_writes(tmp_path, files, target, severities):
    host = host_of(pair(tmp_path, {**files, CPU: state("none")}), target_version=target)
    drift = Drift("kubelet", "cpuManagerPolicy", None, "static", Source(CONFIG))
    found = diagnostics(CHECK, with_node(host, kubeadm=replace(host.node.kubeadm, drift=[drift])))
    assert [(one.severity, one.source.kind, one.blocks_restart_of) for one in found] == [
        (severity, "ConfigMap", None) for severity in severities
    ]
