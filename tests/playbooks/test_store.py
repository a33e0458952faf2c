"""The store's key exists only in memory, so every fork must inherit it from ansible-playbook."""

from tests.support.playbooks import inventory_of, play, playbook_of
from tests.support.trees import control_plane, tree


def test_one_action_reads_what_the_forks_of_another_stored(tmp_path):
    tasks = [{"lockstep.k8s.node_info": {}}, {"lockstep.k8s.fleet_audit": {}, "run_once": True}]
    inventory = inventory_of(tmp_path, control_plane(tmp_path), tree(tmp_path))
    run = play(playbook_of(tmp_path, *tasks), inventory, "--forks", "2")
    assert (run.status, run.report["verdict"], len(run.report["nodes"])) == (0, "ready", 2), run.output
