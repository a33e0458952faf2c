"""kubeadm_upgrade on real clusters."""

import os
import re
import signal
import subprocess

import pytest

from tests.support.live import wait_for
from tests.support.playbooks import environment, role_example

TARGET = {"lockstep_target_version": "1.34.3"}
# The lab's nodes have the host's kernel and its two cores.
OPTIONS = {**TARGET, "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU"}


def versions(lab):
    columns = "custom-columns=V:.status.nodeInfo.kubeletVersion,U:.spec.unschedulable"
    return [line.split() for line in lab.kubectl("get", "nodes", "--no-headers", "-o", columns).splitlines()]


def test_check_mode_prints_the_plan(cluster):
    run = cluster.playbook("kubeadm_upgrade", "--check", **TARGET)
    assert run.status == 0, run.output
    assert re.findall(r"^ +\d\. (\w+): .*?(apply|node|drain)", run.output, re.M) == [
        ("cp1", "apply"),
        ("cp1", "drain"),
        ("worker1", "node"),
    ]
    assert "1.33.4" in cluster.run("cp1", "kubeadm version -o short")


def test_the_roles_example_runs(cluster, tmp_path):
    run = cluster.playbook(role_example(tmp_path, "kubeadm_upgrade"), "--check")
    assert (run.status, run.report["target_version"]) == (0, "1.34.3"), run.output
    assert re.search(r"^ +1\. cp1: .*apply", run.output, re.M), run.output


def test_a_blocker_that_cannot_be_repaired_stops_it_before_any_repair(cluster):
    copy = "/etc/kubernetes/manifests/kube-scheduler.yaml.bak"
    with cluster.preserved("cp1", copy):
        cluster.run("cp1", "cp", copy.removesuffix(".bak"), copy)
        run = cluster.playbook("kubeadm_upgrade", **TARGET, lockstep_fail_on="never")
    assert (run.status, run.report["verdict"], run.changed) == (2, "blocked", {"cp1": 0, "worker1": 0}), run.output
    assert "pause-image-mismatch" in run.output


@pytest.mark.slow
def test_cut_off_twice_an_upgrade_of_two_control_planes_still_finishes(new_lab, tmp_path):
    lab = new_lab(init=True, control_planes=2)
    command = ["ansible-playbook", "-i", lab.inventory, "--become", "lockstep.k8s.kubeadm_upgrade"]
    command += [f"-e{name}='{value}'" for name, value in OPTIONS.items()]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.DEVNULL, start_new_session=True) as first:
        changed = "grep -q v1.34.3 /etc/kubernetes/manifests/kube-apiserver.yaml"
        wait_for("kubeadm to be half-way", lambda: lab.attempt("cp1", changed).returncode == 0, 600)
        os.killpg(first.pid, signal.SIGKILL)

    hook = tmp_path / "hook.yml"
    hook.write_text(
        "- ansible.builtin.debug: {msg: 'VISIT {{ inventory_hostname }} {{ lockstep_upgrade_phase }}'}\n"
        "- ansible.builtin.fail:\n"
        "  when: inventory_hostname == stop_at and lockstep_upgrade_phase == 'kubelet'\n"
    )
    second = lab.playbook("kubeadm_upgrade", **OPTIONS, lockstep_after_node=hook, stop_at="cp2", timeout=2400)
    assert (second.status, "The upgrade stopped at cp2" in second.output) == (2, True), second.output
    assert re.findall(r"VISIT (\w+ \w+)\"", second.output) == [
        *(f"cp{number} control_plane" for number in (1, 2)),
        *(f"cp{number} kubelet" for number in (1, 2)),
    ]
    assert [version for version, _ in versions(lab)] == ["v1.34.3", "v1.34.3", "v1.33.4"]

    third = lab.playbook("kubeadm_upgrade", **OPTIONS, lockstep_after_node=hook, stop_at="", timeout=1800)
    assert third.status == 0, third.output
    assert re.findall(r"VISIT (\w+) kubelet\"", third.output) == ["cp2", "worker1"]
    assert versions(lab) == [["v1.34.3", "<none>"]] * 3
    assert lab.playbook("rollback").status != 0
