# SPDX-License-Identifier: GPL-3.0-or-later
"""The kubelet_version repair on a node that has joined, through the playbook."""

import pytest

from tests.support.live import wait_for
from tests.support.packages import NAMES


def reported(cluster):
    """The version that the Node reports, and `true` if it is cordoned."""
    return cluster.kubectl(
        "get", "node", "worker1", "-ojsonpath={.status.nodeInfo.kubeletVersion}{.spec.unschedulable}"
    )


@pytest.mark.slow
def test_a_kubelet_that_was_left_behind_is_drained_and_brought_up(cluster):
    cluster.lab("install", "worker1", *(f"{name}=1.32.3" for name in NAMES), "--restart")
    try:
        wait_for("the older kubelet", lambda: reported(cluster) == "v1.32.3")
        refused = cluster.playbook("reconcile", lockstep_fix="kubelet-version-drift")
        assert "lockstep_drain" in refused.output
        assert set(refused.changed.values()) == {0}

        run = cluster.playbook("reconcile", lockstep_fix="kubelet-version-drift", lockstep_drain=True)
        assert run.status == 0, run.output
        assert [one for one in run.report["findings"] if one["check"].startswith(("kubelet-", "package-"))] == []
        assert reported(cluster) == "v1.33.4"
        assert set(NAMES) <= set(cluster.run("worker1", "apt-mark", "showhold").split())
    finally:
        if reported(cluster) != "v1.33.4":
            cluster.lab("install", "worker1", *(f"{name}=1.33.4" for name in NAMES), "--restart")
            cluster.kubectl("uncordon", "worker1")
