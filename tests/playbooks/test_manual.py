"""The commands of the README and of docs/audit.md, and the demo."""

import re
import sys

from tests.support.playbooks import PROJECT, commands_of, inventory_of, play, shell
from tests.support.schema import report_in
from tests.support.trees import control_plane, tree

CONFIG = "/etc/containerd/config.toml"


def test_the_commands_of_the_audit_page_run(tmp_path):
    worker = tree(tmp_path, files={CONFIG: {"pause:3.10.1": "pause:3.9"}})
    inventory = inventory_of(tmp_path, control_plane(tmp_path), worker, ansible_become=False)
    for block in commands_of("audit.md"):
        output = shell(block.replace("hosts.ini", str(inventory)), tmp_path)
    assert report_in(tmp_path / "report")["target_version"] == "1.34.3"
    assert "rolled back: worker-1" in output
    assert "pause:3.9" in worker.text(CONFIG)

    (tmp_path / "own.yml").write_text(commands_of("audit.md", "yaml")[0])
    assert "ready, with 1 findings" in play(tmp_path / "own.yml", inventory).output


def test_the_demo_is_short_shows_five_faults_once_and_ends_ready(tmp_path):
    output = shell(f"{sys.executable} -m tools.demo {tmp_path}/demo", PROJECT)
    assert re.findall(r"^(?:blocker|warning)\[(\S+)\]", output, re.M) == [
        *("image-repository-retired", "kubelet-too-new", "kubelet-unit-overridden"),
        *("pause-image-mismatch", "pause-image-mismatch"),
    ]
    assert len(output.splitlines()) <= 105
    assert output.splitlines()[-1].startswith("READY for Kubernetes 1.34.3")
    counts = report_in(tmp_path / "demo/report")["counts"]
    assert (counts["blocker"], counts["warning"], counts["unknown"]) == (0, 0, 0)
    assert "pause:3.10.1" in (tmp_path / "demo/nodes/worker-2/etc/containerd/config.toml").read_text()
