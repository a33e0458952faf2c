"""Run the real ansible-playbook on the checkout's collection."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.schema import validate

PROJECT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent


@dataclass
class Run:
    status: int
    output: str
    report: dict | None  # report.json, validated
    files: dict  # the report folder's files, as bytes by name

    @property
    def changed(self):
        """The recap's count of changed tasks, by host."""
        return {host: int(count) for host, count in re.findall(r"^(\S+) +: ok=\d+ +changed=(\d+)", self.output, re.M)}


def environment(**more):
    """Stock settings, whatever the developer's are."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    ours = {"ANSIBLE_COLLECTIONS_PATH": str(PROJECT / ".build"), "ANSIBLE_NOCOLOR": "1", "PATH": path}
    return {**kept, **ours, "PYTHONWARNINGS": "ignore", **more}


def play(playbook, inventory, *args, env=None, cwd=None, timeout=900, **variables):
    """`playbook` is a file, or one of ours such as "audit". `variables` go to -e, by their full names."""
    name = f"lockstep.k8s.{playbook}" if re.fullmatch(r"\w+", str(playbook)) else str(playbook)
    with tempfile.TemporaryDirectory() as folder:
        extra = json.dumps({"lockstep_report_dir": folder, **variables}, default=str)
        done = subprocess.run(
            ["ansible-playbook", "-i", str(inventory), "-e", extra, name, *map(str, args)],
            env=environment(**(env or {})),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    assert "Traceback" not in done.stdout, done.stdout
    report = json.loads(files["report.json"]) if "report.json" in files else None
    if report:
        validate(report)
    return Run(done.returncode, done.stdout, report, files)


def inventory_of(folder, *trees, **variables):
    """Write an inventory of `tests.support.trees` trees, and return its path."""
    hosts = {
        tree.name: {"lockstep_root": str(tree.root), **{f"lockstep_{key}": v for key, v in tree.options.items()}}
        for tree in trees
    }
    shared = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable, **variables}
    path = Path(folder, "inventory.yml")
    path.write_text(yaml.safe_dump({"all": {"vars": shared, "hosts": hosts}}, sort_keys=False))
    return path


def playbook_of(folder, *tasks, **keywords):
    """Write a playbook of one play on all hosts, and return its path."""
    path = Path(folder, "playbook.yml")
    path.write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, **keywords, "tasks": list(tasks)}]))
    return path
