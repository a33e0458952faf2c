"""The journals and backups that release 0.1.1 wrote."""

import hashlib
import os

import pytest
import yaml

from tests.support import fleets
from tests.support.playbooks import play
from tests.support.stored import RELEASES
from tests.support.trees import contents, findings

FLEET = yaml.safe_load((RELEASES["0.1.1"] / "fleet.yml").read_text())


@pytest.fixture
def inventory(tmp_path):
    written = fleets.write(FLEET, tmp_path)
    for path in contents(tmp_path):
        path.chmod(0o644)
        if path.name == "plan.json":  # root wrote it
            text = path.read_text().replace('"uid": 0', f'"uid": {os.geteuid()}')
            path.write_text(text.replace('"gid": 0', f'"gid": {os.getegid()}'))
    return written


def digests(nodes):
    files = {str(path.relative_to(nodes)): data for path, data in contents(nodes).items()}
    return {name: hashlib.sha256(data).hexdigest() for name, data in files.items() if "/var/lib/lockstep/" not in name}


def test_a_repair_that_was_cut_off_is_found_and_finished(inventory, tmp_path):
    assert [found["hosts"] for found in findings(play("audit", inventory).report, "repair-interrupted")] == [
        ["worker-3"]
    ]
    run = play("reconcile", inventory)
    assert findings(run.report, "repair-interrupted") == [], run.output
    assert "pause:3.10.1" in (tmp_path / "nodes/worker-3/etc/containerd/config.toml").read_text()


def test_a_rollback_restores_every_file(inventory, tmp_path):
    wanted = {name: digest for name, digest in (digests(tmp_path / "nodes") | FLEET["restored"]).items() if digest}
    run = play("rollback", inventory)
    assert run.status == 0, run.output
    assert digests(tmp_path / "nodes") == wanted
