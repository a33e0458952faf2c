"""The role rehearse where no program can be run. tests/live/test_rehearse.py has the trials."""

from tests.support.playbooks import inventory_of, play, playbook_of
from tests.support.trees import control_plane


def test_a_tree_is_unknown_and_a_later_audit_in_the_play_rehearses_nothing(tmp_path):
    tasks = [
        {"ansible.builtin.import_role": {"name": "lockstep.k8s.rehearse"}},
        {"ansible.builtin.assert": {"that": "lockstep_report.verdict == 'unknown'"}},
        {"ansible.builtin.import_role": {"name": "lockstep.k8s.audit"}},
    ]
    inventory = inventory_of(tmp_path, control_plane(tmp_path))
    run = play(playbook_of(tmp_path, *tasks), inventory, lockstep_target_version="1.34.3", lockstep_fail_on="never")
    assert (run.status, run.report["verdict"], run.report["nodes"]["cp-1"]["rehearsal"]) == (0, "ready", None)
    assert "could not be tried: lockstep_root is set" in " ".join(run.output.split())
