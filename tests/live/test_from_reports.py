# SPDX-License-Identifier: GPL-3.0-or-later
"""Slices of a real cluster, each audited with only its share of the inventory."""

import pytest

from tests.support.playbooks import play
from tests.support.trees import findings

pytestmark = pytest.mark.slow
TARGET = {"lockstep_target_version": "1.34.3"}


@pytest.fixture(scope="module")
def slices(cluster, tmp_path_factory):
    directory = tmp_path_factory.mktemp("slices")
    for host in ("cp1", "worker1"):
        # Unlike --limit, this pattern leaves the other host out of the saved inventory, as AWX does.
        run = cluster.playbook("audit", lockstep_hosts=host, lockstep_fail_on="never", **TARGET)
        assert run.report["inventory"] == [host]
        (directory / f"{host}.json").write_bytes(run.files["report.json"])
    return directory


def test_merged_slices_give_what_one_run_gives(cluster, slices):
    whole = cluster.playbook("audit", **TARGET).report
    merged = cluster.playbook("audit", lockstep_from_reports=[slices / "*.json"]).report
    for key in ("verdict", "findings", "skipped", "images"):
        assert merged[key] == whole[key]


@pytest.mark.parametrize("kept", ["cp1", "worker1"])
def test_with_no_inventory_a_missing_slice_is_still_no_pass(slices, kept):
    run = play("audit", "localhost,", lockstep_from_reports=[slices / f"{kept}.json"])
    assert (run.report["verdict"], run.report["complete"], run.status) == ("unknown", False, 2), run.output
    assert findings(run.report)
