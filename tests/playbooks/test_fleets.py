"""Every fleet of tests/data/fleets, through the real playbooks."""

import pytest

from tests.support import fleets
from tests.support.playbooks import play
from tests.support.trees import contents, findings


@pytest.mark.parametrize("name", fleets.NAMES)
def test_a_fleet_gives_what_it_must(tmp_path, name):
    expected = fleets.description(name)["expected"]
    inventory = fleets.lay_out(name, tmp_path)
    before = contents(tmp_path)
    audit = play("audit", inventory)
    assert fleets.faults(audit.report, expected) == [], audit.output
    assert (audit.status == 0) == (expected["verdict"] == "ready")
    assert contents(tmp_path) == before

    known = {wanted["check"] for wanted in expected["findings"]}.union(expected.get("may", ()))
    reconcile = play("reconcile", inventory)
    left = {finding["check"] for finding in findings(reconcile.report)}
    assert left <= known - set(expected.get("repaired", ())), reconcile.output
    if contents(tmp_path) != before:
        assert known, "a healthy fleet was changed"
        repaired = contents(tmp_path)
        assert not any(play("reconcile", inventory).changed.values())
        assert contents(tmp_path) == repaired
