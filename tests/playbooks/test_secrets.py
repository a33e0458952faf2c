"""Planted secrets reach neither the terminal nor a report file, however verbose the run."""

from tests.support.playbooks import inventory_of, play, playbook_of
from tests.unit.report.test_planted_secrets import Planter, assert_clean, hosts


def test_a_verbose_run_shows_no_planted_secret(tmp_path):
    fleet = hosts(tmp_path / "nodes", Planter(0))[:3]
    inventory = inventory_of(tmp_path, *fleet, lockstep_target_version="1.34.3")
    run = play("reconcile", inventory, "--check", "--diff", "-vvv")
    assert "--container-runtime=remote" in run.output
    assert "+++ /etc/default/kubelet" in run.output
    assert {"report.json", "report.html", "junit.xml"} <= set(run.files)
    assert_clean("\n".join([run.output, *(data.decode() for data in run.files.values())]))

    task = {"lockstep.k8s.node_info": {"root": "{{ lockstep_root }}"}}
    info = play(playbook_of(tmp_path, task), inventory, "-vvv")
    assert (info.status, "--manifest-url=" in info.output) == (0, True)
    assert_clean(info.output)
