# SPDX-License-Identifier: GPL-3.0-or-later
"""Which node is the odd one."""

import pytest

from plugins.plugin_utils._report.grid import grids
from tests.support.reports import OLD_PAUSE, PAUSE, finding, node, report

CASES = {
    "all-alike": ({"a": {}, "b": {}}, [], set()),
    "minority": ({"a": {}, "b": {}, "c": {"kubelet": "1.32.3"}}, [], {("c", "1.32.3")}),
    "spelling": ({"a": {"pause": "me/pause:1"}, "b": {"pause": "docker.io/me/pause:1"}}, [], set()),
    "digest-after-the-tag": ({"a": {}, "b": {"pause": f"{PAUSE}@sha256:{'0' * 64}"}}, [], set()),
    "not-known": ({"a": {}, "b": {}, "c": {"pause": None}}, [], set()),
    "version-not-known": ({"a": {"runtime": None}, "b": {}}, [], set()),
    "other-cluster": ({"a": {}, "b": {}, "c": {"cluster": "west", "pause": OLD_PAUSE}}, [], set()),
    "tie-goes-to-the-healthy": ({"a": {"pause": OLD_PAUSE}, "b": {}}, ["a"], {("a", OLD_PAUSE)}),
    "then-to-the-control-plane": ({"a": {}, "b": {"role": "control_plane", "kubelet": "1"}}, [], {("a", "1.33.4")}),
    "full-tie": ({"a": {}, "b": {"pause": OLD_PAUSE}}, [], {("a", PAUSE), ("b", OLD_PAUSE)}),
}


@pytest.mark.parametrize(("nodes", "faulty", "odd"), CASES.values(), ids=CASES)
def test_odd_cells(nodes, faulty, odd):
    document = report(finding(faulty), nodes={name: node(name, **changes) for name, changes in nodes.items()})
    rows = [row for grid in grids(document) for row in grid.rows]
    assert {(row.name, cell.text) for row in rows for cell in row.cells if cell.odd} == odd


def test_a_host_outside_every_cluster_is_listed_last():
    found = grids(report(nodes={"bastion": node("bastion", None), "a": node("a")}))
    assert [[(row.name, row.status) for row in grid.rows] for grid in found] == [
        [("a", "pass")],
        [("bastion", "unjudged")],
    ]
