"""The fleets of tests/data/fleets, through the real playbooks and the modules that run on nodes."""

import getpass
import sys

import pytest

from tests.support import fleets
from tests.support.playbooks import NODE_PYTHON, play
from tests.support.trees import findings

# With `become` a tree is read by the modules. Ansible runs no sudo to become the user that it is.
THROUGH_THE_MODULES = {
    "ansible_become": True,
    "ansible_user": getpass.getuser(),
    "ansible_become_user": getpass.getuser(),
    "ansible_python_interpreter": NODE_PYTHON or sys.executable,
    "ansible_pipelining": True,
}


@pytest.mark.parametrize("name", fleets.for_playbooks())
def test_a_fleet_gives_what_it_must(tmp_path, name):
    expected = fleets.description(name)["expected"]
    inventory = fleets.lay_out(name, tmp_path)

    def run(playbook, *args):
        done = play(playbook, inventory, *expected.get("options", ()), *args, cwd=tmp_path, **THROUGH_THE_MODULES)
        assert done.report, done.output
        # A run that breaks off leaves a report with no finding, which must not pass for a repair.
        assert not any("interrupted" in note for note in done.report["notes"]), done.output
        assert done.report.get("run", {}).get("state") != "running", done.output
        shown = {**done.files, "the output": done.output.encode()}
        assert [where for where, text in shown.items() if b"hunter" in text.lower()] == [], done.output
        return done

    before = fleets.files(tmp_path)
    audit = run("audit")
    assert fleets.faults(audit.report, expected) == [], audit.output
    assert (audit.status == 0) == (audit.report["verdict"] == "ready"), audit.output
    assert fleets.files(tmp_path) == before

    # Reconcile repairs only what the audit calls fixable, as tests/unit/judge/test_fleets.py verifies.
    must_be_tried = can_be_repaired(audit) or expected.keys() & {"repaired", "untouched", "keeps"}
    if not (must_be_tried and expected.get("reconcile", True)):
        return
    foreseen = run("reconcile", "--check", "--diff")
    assert fleets.files(tmp_path) == before
    real = run("reconcile")
    assert (foreseen.status == 0) == (real.status == 0), foreseen.output + real.output
    after = fleets.files(tmp_path)
    assert fleets.faults_after_reconcile(real.report, expected, before, after) == [], real.output

    if after != before and can_be_repaired(real):
        assert not any(run("reconcile").changed.values())
        assert fleets.files(tmp_path) == after


def can_be_repaired(run):
    return any(finding["fixable"] for finding in findings(run.report))
