# SPDX-License-Identifier: GPL-3.0-or-later
"""Which files that are younger than a service let a plan restart it. tests/live/test_pending_edits.py has the rest."""

import time
from dataclasses import replace

import pytest

from plugins.module_utils._change._guards import CLOCK_TICKS
from plugins.plugin_utils._fixes.kubelet import RemoveKubeletGate
from plugins.plugin_utils._fixes.unit_override import RetireOverride
from plugins.plugin_utils._formats.systemd.systemd import read_service
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._plan.planner import new_change_set
from plugins.plugin_utils._plan.upgrade import why_not_restart
from plugins.plugin_utils._plan.wire import to_request
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from tests.support.kubelets import CONFIG, EXTRA
from tests.support.repairs import NEW, OLD, writing
from tests.support.runtimes import DAEMON_JSON, crio_node, docker_node, unit, verdicts
from tests.support.trees import tree

CRIO = {"/usr/lib/systemd/system/crio.service": unit("/usr/bin/crio")}
DROP_IN = "/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf"
OVERRIDE = "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --address=127.0.0.1\n"
CRIO_IMAGE = "/etc/crio/crio.conf.d/10-image.conf"


def image(name):
    return f'[crio.image]\npause_image = "{name}"\n'


def started(node, name):
    """The process of a service that starts now."""
    argv = [word.value for word in read_service(node.evidence().files, name).words]
    process = {"argv": argv, "binary": argv[0], "started_at": time.time()}
    time.sleep(2 * CLOCK_TICKS)
    return process


def empty_change_set(node, services):
    answers = {"service": services, "program": {"/usr/bin/kubelet": {"version": "1.33.4"}}}
    answers["sockets"] = {"": ["unix:///run/containerd/containerd.sock"]}
    evidence, options = replace(node.evidence(), live=True, answers=answers), node.parsed_options()
    [host] = build_fleet([(read_node(node.name, evidence, options), options)], time.time()).judged
    return new_change_set(host, evidence)


def request(node, services, fix):
    change_set = empty_change_set(node, services)
    fix(change_set)
    return to_request(change_set, "run")


@pytest.mark.parametrize(
    ("more", "reloaded", "refused", "reload_only"),
    [("", False, True, False), ("", True, False, False), ("[crio.runtime]\nlog_size_max = 9000\n", True, False, True)],
    ids=["not-reloaded", "reloaded", "reloaded-in-part"],
)
def test_what_crio_has_reloaded(tmp_path, more, reloaded, refused, reload_only):
    node = crio_node(tmp_path, CRIO | {CRIO_IMAGE: image(NEW)})
    process = started(node, "crio")
    node.change({CRIO_IMAGE: image(OLD) + more})
    process["reloaded_at"] = time.time() if reloaded else process["started_at"]
    planned = request(node, {"crio": process}, writing(CRIO_IMAGE, image(NEW) + more))
    assert (CRIO_IMAGE in planned["unsafe"], planned["services"][0]["reload_only"]) == (refused, reload_only)


@pytest.mark.parametrize("by_kubeadm", [True, False])
def test_only_kubeadm_may_have_rewritten_the_kubelets_config(tmp_path, by_kubeadm):
    node = tree(tmp_path)
    process = started(node, "kubelet")
    if by_kubeadm:
        node.path("/etc/kubernetes/tmp/kubeadm-kubelet-config123").mkdir(parents=True)
    node.change({CONFIG: node.path(CONFIG).read_text() + "maxPods: 50\n"})
    planned = request(node, {"kubelet": process}, writing(EXTRA, "KUBELET_EXTRA_ARGS=--v=2\n", "kubelet"))
    assert (CONFIG in planned["unsafe"]) != by_kubeadm


@pytest.mark.parametrize(("gates", "refused"), [("WinDSR=false", False), ("WinDSR=false,NodeSwap=true", True)])
def test_taking_back_one_pending_gate_does_not_start_another(tmp_path, gates, refused):
    node = tree(tmp_path)
    process = started(node, "kubelet")
    node.change({EXTRA: f"KUBELET_EXTRA_ARGS=--feature-gates={gates}\n"})
    planned = request(node, {"kubelet": process}, RemoveKubeletGate("WinDSR", False).apply)
    assert ("--feature-gates" in planned["unsafe"], bool(planned["unsafe"])) == (refused, refused)
    assert planned["services"][0]["old"]["words"] == process["argv"]


@pytest.mark.parametrize("retired", [True, False])
def test_a_flag_that_comes_back_with_one_fix_may_go_with_the_next(tmp_path, retired):
    node = tree(tmp_path, files={EXTRA: "KUBELET_EXTRA_ARGS=--register-schedulable=true\n"})
    process = started(node, "kubelet")
    node.change({DROP_IN: OVERRIDE})

    def fixes(change_set):
        if retired:
            RetireOverride(DROP_IN).apply(change_set)
        writing(EXTRA, "KUBELET_EXTRA_ARGS=\n", "kubelet")(change_set)

    assert bool(request(node, {"kubelet": process}, fixes)["unsafe"]) != retired


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        ({DROP_IN: OVERRIDE}, "would trigger kubelet-unit-overridden"),
        ({EXTRA: "KUBELET_EXTRA_ARGS=--v=2\n"}, "`systemctl restart kubelet`"),
    ],
)
def test_the_upgrade_advises_no_restart_with_a_pending_fault(tmp_path, monkeypatch, edit, says):
    monkeypatch.setattr(Evidence, "lacks_something", False)  # a tree answers few of a live host's questions
    node = tree(tmp_path, target_version="1.34.3")
    process = started(node, "kubelet")
    node.change(edit)
    empty = empty_change_set(node, {"kubelet": process})
    assert says in why_not_restart(empty.host, lambda _: empty)


def test_an_edit_of_daemon_json_is_pending_though_cri_dockerd_tells_its_pause_image(tmp_path):
    endpoint = "unix:///run/cri-dockerd.sock"
    units = {
        "/usr/lib/systemd/system/docker.service": unit("/usr/bin/dockerd"),
        "/usr/lib/systemd/system/cri-docker.service": unit(f"/usr/bin/cri-dockerd --pod-infra-container-image={NEW}"),
    }
    node = docker_node(
        tmp_path, "1.33.4", f"--container-runtime-endpoint={endpoint}", units, **{"cri-dockerd": "0.3.17"}
    )
    services = {name: started(node, name) for name in ("docker", "cri-docker")}
    live = {"service": services, "cri": {endpoint: {"info": {"sandboxImage": NEW}}}}
    assert verdicts("runtime-restart-pending", node, live=live) == []
    node.change({DAEMON_JSON: {"{": '{"insecure-registries": ["a.example"],'}})
    [diagnostic] = verdicts("runtime-restart-pending", node, live=live)
    assert diagnostic.summary == f"{DAEMON_JSON} was changed after docker started"
