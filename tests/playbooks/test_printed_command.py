# SPDX-License-Identifier: GPL-3.0-or-later
"""The command that a finding prints does repair it."""

import shlex

from tests.support import fleets
from tests.support.playbooks import play
from tests.support.trees import findings


def test_a_worker_is_repaired_toward_what_only_its_control_plane_knows(tmp_path):
    inventory = fleets.lay_out("pause-not-from-mirror", tmp_path)
    printed = play("audit", inventory).output.partition("run:")[2].partition("then again")[0]
    program, playbook, *arguments = shlex.split(printed.replace("\\\n", ""))
    assert program == "ansible-playbook"
    arguments.remove("--check")

    repaired = play(playbook, inventory, *arguments).report
    assert repaired["nodes"]["worker-1"]["runtime"]["sandbox_image"] == "mirror.example.com:5000/k8s/pause:3.9"
    assert findings(repaired) == []
