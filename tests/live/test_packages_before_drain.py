# SPDX-License-Identifier: GPL-3.0-or-later
"""Through the upgrade playbook: what can fail about packages fails before the drain, and a drain can be interrupted."""

import json
import os
import signal
import subprocess

import pytest

from tests.support import playbooks
from tests.support.live import wait_for
from tests.support.packages import SLOW_PACKAGE

pytestmark = pytest.mark.slow
VARIABLES = {"lockstep_target_version": "1.33.4", "lockstep_drain_options": ["--force"]}


@pytest.fixture(scope="module")
def lab(new_module_lab):
    """Only the worker's kubelet is left to upgrade. A pod there takes a long time to be evicted."""
    lab = new_module_lab(init=True)
    lab.lab("install", "worker1", "kubelet=1.32.3", "--restart")
    wait_for("the old kubelet", lambda: kubelet(lab) == "v1.32.3")
    spec = json.dumps({"metadata": {"finalizers": ["example.com/slow"]}, "spec": {"nodeName": "worker1"}})
    lab.kubectl("run", "guest", "--image=registry.k8s.io/placeholder:1", "--overrides", spec)
    return lab


def kubelet(lab):
    return lab.kubectl("get", "node", "worker1", "-o", "jsonpath={.status.nodeInfo.kubeletVersion}")


def cordoned(lab):
    return bool(lab.kubectl("get", "node", "worker1", "-o", "jsonpath={.spec.unschedulable}"))


def evicted(lab):
    return bool(lab.kubectl("get", "pod", "guest", "-o", "jsonpath={.metadata.deletionTimestamp}"))


def test_a_cache_with_no_room_stops_the_upgrade_before_the_drain(lab):
    lab.run("worker1", "mkdir -p /var/cache/lockstep && mount -t tmpfs -o size=20m tmpfs /var/cache/lockstep")
    try:
        run = lab.playbook("kubeadm_upgrade", **VARIABLES)
    finally:
        lab.run("worker1", "umount /var/cache/lockstep")
    assert run.status, run.output
    assert "no room for the new packages" in run.output, run.output
    assert (cordoned(lab), evicted(lab)) == (False, False)


def test_the_drain_waits_for_a_dpkg_at_work_and_ends_at_ctrl_c(lab, tmp_path):
    lab.run("worker1", SLOW_PACKAGE.format("until test -e /tmp/slow/go; do sleep 0.2; done"))
    variables = json.dumps(VARIABLES | {"lockstep_report_dir": str(tmp_path)})
    with subprocess.Popen(
        ["ansible-playbook", "-i", lab.inventory, "--become", "-e", variables, "lockstep.k8s.kubeadm_upgrade"],
        env=playbooks.environment(),
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    ) as playbook:
        try:
            # The fetch holds the journal's lock while it waits.
            probe = "test -e /var/lib/lockstep/lock && ! flock -ns /var/lib/lockstep/lock true"
            wait_for("the fetch", lambda: not lab.attempt("worker1", f"{probe} && sleep 4 && {probe}").returncode, 300)
            assert not cordoned(lab)
            lab.run("worker1", "touch /tmp/slow/go")
            wait_for("the eviction", lambda: evicted(lab), 200)
        finally:
            os.killpg(playbook.pid, signal.SIGINT)
    wait_for("the cordon to be lifted", lambda: not cordoned(lab), 30)
    assert lab.attempt("cp1", "pgrep", "-f", "kubectl .* drain worker1").returncode
    assert kubelet(lab) == "v1.32.3"
