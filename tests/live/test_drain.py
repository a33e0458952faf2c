# SPDX-License-Identifier: GPL-3.0-or-later
"""Drains of a real worker, through the real kubectl."""

import json
import os
import signal
import subprocess

import pytest

from plugins.module_utils._common._envelope import wrap_request
from tests.support import playbooks
from tests.support.live import wait_for
from tests.support.repairs import Repairs
from tests.support.trees import findings

REQUEST = {"kubeconfig": "/etc/kubernetes/admin.conf", "node": "worker1", "options": ["--force"], "timeout": 60}
MARK = "lockstep.k8s/cordoned"
# Only the test's own pod is evicted, so that the cluster stays as it was.
OWN_POD = {"options": ["--force", "--pod-selector=app=drained"]}


@pytest.fixture
def cp(cluster):
    yield Repairs(cluster, "cp1")
    cluster.kubectl("delete", "pod,pdb", "-l", "app=drained", "--force", "--grace-period=0")
    cluster.kubectl("patch", "node", "worker1", "-p", json.dumps({"metadata": {"annotations": {MARK: None}}}))
    cluster.kubectl("uncordon", "worker1")


@pytest.fixture
def pod(cluster, cp):
    placed = json.dumps({"spec": {"nodeName": "worker1", "terminationGracePeriodSeconds": 600}})
    cluster.kubectl("run", "guest", "--image=registry.k8s.io/placeholder:1", "-l", "app=drained", "--overrides", placed)
    cluster.kubectl("wait", "--for=condition=Ready", "pod/guest", "--timeout=90s")


def drain(cp, **more):
    return cp.call("_drain.drain", REQUEST | OWN_POD | more)


def uncordon(cp, **more):
    return cp.call("_drain.uncordon", REQUEST | more)


def state(cp):
    """Whether the worker is cordoned, whether it has our mark, and whether the pod is there."""
    node = json.loads(cp.lab.kubectl("get", "node", "worker1", "-o", "json"))
    pods = cp.lab.kubectl("get", "pod", "-l", "app=drained", "-o", "name")
    return (node["spec"].get("unschedulable", False), MARK in node["metadata"]["annotations"], bool(pods))


def test_a_budget_blocks_it_and_without_one_the_node_is_drained_and_uncordoned(cp, pod):
    cp.lab.kubectl("create", "pdb", "keep-guest", "--selector=app=drained", "--min-available=1")
    cp.lab.kubectl("label", "pdb", "keep-guest", "app=drained")
    for check in (True, False):
        reply = drain(cp, timeout=2, check=check)
        assert reply["outcome"] == "restored"
        assert "PodDisruptionBudget default/keep-guest allows no eviction" in reply["message"]
        assert "default/guest" in reply["message"]
        assert state(cp) == (False, False, True)
    cp.lab.kubectl("delete", "pdb", "keep-guest")

    reply = drain(cp, options=["--pod-selector=app=drained"])
    assert reply["outcome"] == "restored"
    for words in ("Pod default/guest has no controller", "--force", "lockstep_drain_options"):
        assert reply["message"].count(words) == 1, reply["message"]
    assert (drain(cp, check=True)["outcome"], state(cp)) == ("repaired", (False, False, True))
    assert (drain(cp)["outcome"], state(cp)) == ("repaired", (True, True, False))

    reply = uncordon(cp, version="1.34.3", timeout=1)
    assert (reply["outcome"], "reports v1.33.4 and not 1.34.3" in reply["message"]) == ("failed", True)
    assert (uncordon(cp, version="1.33.4")["outcome"], state(cp)) == ("repaired", (False, False, False))


@pytest.mark.slow
def test_the_audit_names_a_budget_and_a_drain_says_that_it_waits_for_it(cp, pod, tmp_path):
    cp.lab.kubectl("create", "pdb", "keep-guest", "--selector=app=drained", "--min-available=1")
    cp.lab.kubectl("label", "pdb", "keep-guest", "app=drained")
    waiver = {"check": "drain-blocked", "object": "default/guest"}
    report = cp.lab.playbook("audit", lockstep_target_version="1.34.3", lockstep_ignore=[waiver]).report
    assert [(one["object"], one["hosts"], one["waived"]) for one in findings(report, "drain-blocked")] == [
        ("PodDisruptionBudget default/keep-guest", ["worker1"], False),
        ("Pod default/guest", ["worker1"], True),
    ]

    role = {"ansible.builtin.include_role": {"name": "lockstep.k8s.kubelet_version"}}
    given = {"lockstep_drain": True, "lockstep_drain_timeout": 35, "lockstep_drain_options": OWN_POD["options"]}
    cp.lab.lab("install", "worker1", "kubelet=1.32.3", "--restart")
    try:
        output = cp.lab.playbook(playbooks.playbook_of(tmp_path, role), **given).output
    finally:
        cp.lab.lab("install", "worker1", "kubelet=1.33.4", "--restart")
    assert output.count("The drain of worker1 is waiting: PodDisruptionBudget default/keep-guest") == 1, output
    assert ("is blocked: after 35 s" in output, state(cp)) == (True, (False, False, True))


@pytest.mark.slow
def test_somebody_elses_cordon_stays(cp):
    cp.lab.kubectl("cordon", "worker1")
    assert (drain(cp)["outcome"], uncordon(cp)["outcome"], state(cp)) == ("repaired", "unchanged", (True, False, False))


@pytest.mark.slow
def test_a_cordon_that_replaced_ours_stays(cp):
    drain(cp)
    cp.lab.kubectl("uncordon", "worker1")
    cp.lab.kubectl("cordon", "worker1")
    assert (uncordon(cp)["outcome"], state(cp)) == ("unchanged", (True, False, False))


@pytest.mark.slow
def test_the_cordon_of_a_killed_run_is_still_ours_in_the_next(cp):
    assert cp.killed("kubectl", REQUEST | OWN_POD, "_drain.drain")
    assert state(cp) == (True, True, False)
    assert (drain(cp, options=["--no-such-flag"])["outcome"], state(cp)) == ("failed", (True, True, False))
    assert (drain(cp)["outcome"], uncordon(cp)["outcome"], state(cp)) == ("repaired", "repaired", (False, False, False))


def test_a_node_that_the_cluster_lacks_is_named(cp):
    reply = drain(cp, node="absent")
    assert (reply["outcome"], 'nodes "absent" not found' in reply["message"]) == ("restored", True)


@pytest.mark.slow
def test_a_dead_kubelet_does_not_hang_it(cp, pod):
    cp.lab.run("worker1", "systemctl stop kubelet")
    try:
        reply = drain(cp, timeout=300)
    finally:
        cp.lab.run("worker1", "systemctl start kubelet")
    assert (reply["outcome"], "is not Ready" in reply["warnings"][0]) == ("repaired", True)
    assert uncordon(cp)["outcome"] == "repaired"


@pytest.mark.slow
def test_uncordon_rides_out_an_api_server_that_is_away(cp):
    drain(cp)
    manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml"
    cp.sh(f"mv {manifest} /root/away.yaml")
    cp.sh(f"systemd-run --on-active=30 --timer-property=AccuracySec=1 mv /root/away.yaml {manifest}")
    wait_for("the API server to stop", lambda: cp.lab.attempt("cp1", "kubectl get --raw /readyz").returncode)
    assert uncordon(cp)["message"] == "Uncordoned worker1."
    assert state(cp) == (False, False, False)


@pytest.mark.slow
def test_a_ready_that_a_dead_kubelet_left_behind_lifts_no_cordon(cp):
    drain(cp)
    cp.lab.run("worker1", "systemctl stop kubelet")
    try:
        reply = uncordon(cp, version="1.33.4", timeout=12)
    finally:
        cp.lab.run("worker1", "systemctl start kubelet")
    assert (reply["outcome"], "has not renewed its Lease" in reply["message"]) == ("failed", True)
    assert state(cp) == (True, True, False)
    assert uncordon(cp)["outcome"] == "repaired"


# An action that calls the module as the roles' steps do.
ACTION = """
from ansible.plugins.action import ActionBase
from ansible_collections.lockstep.k8s.plugins.plugin_utils._ansible.orphan import ending_with_playbook

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        with ending_with_playbook():
            return self._execute_module("lockstep.k8s.node_change", self._task.args, task_vars=task_vars)
"""


@pytest.mark.slow
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
@pytest.mark.parametrize("become", [True, False], ids=["sudo", "no-sudo"])
@pytest.mark.parametrize("pipelining", [True, False], ids=["pipelining", "terminal"])
def test_when_the_controller_goes_away_the_drain_stops_and_lifts_its_cordon(cp, pod, tmp_path, pipelining, become, how):
    cp.lab.kubectl("create", "pdb", "keep-guest", "--selector=app=drained", "--min-available=1")
    cp.lab.kubectl("label", "pdb", "keep-guest", "app=drained")
    cp.sh("install -o lab -m 600 /etc/kubernetes/admin.conf /tmp/admin.conf")
    request = REQUEST | OWN_POD | {"operation": "drain", "kubeconfig": "/tmp/admin.conf", "timeout": 120}
    (tmp_path / "action_plugins").mkdir()
    (tmp_path / "action_plugins/drain.py").write_text(ACTION)
    task = {"drain": {"request": wrap_request(request)[0]}}
    book = playbooks.playbook_of(tmp_path, task, hosts="cp1", become=become, vars={"ansible_pipelining": pipelining})

    def at_work():
        return cp.lab.attempt("cp1", "pgrep", "-f", "kubectl .* drain worker1").returncode == 0

    with subprocess.Popen(
        ["ansible-playbook", "-i", cp.lab.inventory, book],
        env=playbooks.environment(),
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    ) as playbook:
        wait_for("kubectl to start", at_work)
        os.killpg(playbook.pid, signal.SIGINT) if how == "ctrl-c" else playbook.kill()
    wait_for("the cordon to be lifted", lambda: state(cp) == (False, False, True), seconds=30)
    assert not at_work()
    cp.sh("rm /tmp/admin.conf")
