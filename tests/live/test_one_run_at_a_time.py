"""Two runs never change one cluster at once."""

import subprocess

import pytest

from tests.support.live import wait_for
from tests.support.playbooks import environment

PAUSE = {"lockstep_pause_image": "registry.k8s.io/pause:3.10.1"}
CONFIG = "/etc/containerd/config.toml"
WAITS = "[Service]\nExecStartPre=/bin/sh -c 'touch /run/waiting; while [ -e /run/hold ]; do sleep 1; done'\n"


@pytest.mark.slow
def test_a_second_run_changes_no_host_of_the_cluster(new_lab, tmp_path):
    lab = new_lab(init=True)
    lab.put("cp1", "/etc/systemd/system/containerd.service.d/wait.conf", WAITS)
    lab.run("cp1", "systemctl daemon-reload; sleep 2; systemctl restart containerd; rm /run/waiting; touch /run/hold")
    before = lab.read("worker1", CONFIG)
    command = ["ansible-playbook", "-i", lab.inventory, "--become", "lockstep.k8s.reconcile"]
    command += [f"-e{name}={value}" for name, value in PAUSE.items()]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.DEVNULL) as first:
        try:
            wait_for("cp1's containerd to be down", lambda: lab.exists("cp1", "/run/waiting"), 300)
            same_controller = lab.playbook("reconcile", "--limit", "worker1", **PAUSE)
            other_controller = lab.playbook("reconcile", env={"ANSIBLE_HOME": str(tmp_path)}, **PAUSE)
            assert lab.read("worker1", CONFIG) == before
        finally:
            lab.run("cp1", "rm /run/hold")
    for run in (same_controller, other_controller):
        assert (run.status, run.report["run"]["nodes"]["worker1"]["outcome"]) == (2, "refused"), run.output
        assert "Another run" in run.report["run"]["nodes"]["worker1"]["message"]
    assert "delete lease lockstep" in other_controller.report["run"]["message"]
    assert first.returncode == 0
    assert "pause:3.10.1" in lab.read("worker1", CONFIG)
    assert "lockstep" not in lab.kubectl("-n", "kube-system", "get", "leases")
