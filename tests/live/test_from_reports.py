# SPDX-License-Identifier: GPL-3.0-or-later
"""Slices of a real cluster, each audited with only its share of the inventory."""

import pytest

from tests.support.playbooks import play
from tests.support.trees import findings

pytestmark = pytest.mark.slow
TARGET = {"lockstep_target_version": "1.34.3"}


def save_slices(cluster, directory):
    for host in ("cp1", "worker1"):
        # Unlike --limit, this pattern leaves the other host out of the saved inventory, as AWX does.
        run = cluster.playbook("audit", lockstep_hosts=host, lockstep_fail_on="never", **TARGET)
        assert run.report["inventory"] == [host]
        (directory / f"{host}.json").write_bytes(run.files["report.json"])


@pytest.fixture(scope="module")
def slices(cluster, tmp_path_factory):
    directory = tmp_path_factory.mktemp("slices")
    save_slices(cluster, directory)
    return directory


def test_merged_slices_give_what_one_run_gives(cluster, slices):
    whole = cluster.playbook("audit", **TARGET).report
    merged = cluster.playbook("audit", lockstep_from_reports=[slices / "*.json"]).report
    for key in ("verdict", "findings", "skipped", "images"):
        assert merged[key] == whole[key]


def test_a_drain_is_judged_for_a_slice_that_has_no_control_plane(cluster, tmp_path):
    on_worker = '--overrides={"spec": {"nodeName": "worker1"}}'
    cluster.kubectl("run", "bare", "--image=registry.k8s.io/pause:3.10", on_worker)
    try:
        save_slices(cluster, tmp_path)
    finally:
        cluster.kubectl("delete", "pod", "bare")
    merged = cluster.playbook("audit", lockstep_from_reports=[tmp_path / "*.json"]).report
    [found] = findings(merged, "drain-blocked")
    assert (merged["verdict"], found["object"], found["hosts"]) == ("blocked", "Pod default/bare", ["worker1"])


@pytest.mark.parametrize("kept", ["cp1", "worker1"])
def test_with_no_inventory_a_missing_slice_is_still_no_pass(slices, kept):
    run = play("audit", "localhost,", lockstep_from_reports=[slices / f"{kept}.json"])
    assert (run.report["verdict"], run.report["complete"], run.status) == ("unknown", False, 2), run.output
    assert findings(run.report)
