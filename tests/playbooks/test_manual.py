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


def test_the_demo_finds_five_faults_and_repairs_those_in_files(tmp_path):
    output = shell(f"{sys.executable} tools/demo.py {tmp_path}/demo", PROJECT)
    first, _, last = (set(re.findall(r"^(?:blocker|warning)\[(\S+)\]", run, re.M)) for run in output.split("\n$ ")[1:])
    assert last == {"kubelet-too-new", "image-repository-retired"}
    assert first - last == {"pause-image-mismatch", "kubelet-unit-overridden"}
    assert '+  pause_image = "registry.example.com/k8s/pause:3.10.1"' in output
    assert report_in(tmp_path / "demo/report")["verdict"] == "blocked"
