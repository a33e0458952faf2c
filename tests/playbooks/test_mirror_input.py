"""What the playbook `mirror` refuses before it asks any registry. tests/live/test_mirror.py has the copying."""

from tests.support.playbooks import BIN, play


def test_without_skopeo_it_says_so_and_reads_no_host():
    run = play("mirror", "away.invalid,", env={"PATH": str(BIN)}, lockstep_mirror_from="registry.invalid")
    assert run.status == 2
    assert "skopeo does the copying, and is not installed on the controller" in run.output
    assert "Read the hosts" not in run.output
