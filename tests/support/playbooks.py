"""Run the real ansible-playbook on the checkout's collection."""

import getpass
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.schema import validate

PROJECT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
NODE_PYTHON = os.environ.get("LOCKSTEP_NODE_PYTHON")  # the Python that runs the node code, if not this one


@dataclass
class Run:
    status: int
    output: str
    report: dict | None  # report.json, validated
    files: dict  # the report directory's files, as bytes by name

    @property
    def changed(self):
        """The recap's count of changed tasks, by host."""
        return {host: int(count) for host, count in re.findall(r"^(\S+) +: ok=\d+ +changed=(\d+)", self.output, re.M)}

    @property
    def failed(self):
        """The hosts that failed, by the recap."""
        return re.findall(r"^(\S+) +: ok=.* failed=[1-9]", self.output, re.M)


def environment(**more):
    """Stock settings, whatever the developer's are."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHONDONT"))}
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    ours = {"ANSIBLE_COLLECTIONS_PATH": str(PROJECT / ".build"), "ANSIBLE_NOCOLOR": "1", "PATH": path}
    return {**kept, **ours, "PYTHONWARNINGS": "ignore", **more}


def play(playbook, inventory, *args, env=None, cwd=None, timeout=900, **variables):
    """`playbook` is a file, or one of ours such as "audit". `variables` go to -e, by their full names."""
    name = f"lockstep.k8s.{playbook}" if re.fullmatch(r"\w+", str(playbook)) else str(playbook)
    with tempfile.TemporaryDirectory() as directory:
        extra = json.dumps({"lockstep_report_dir": directory, **variables}, default=str)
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
        files = {path.name: path.read_bytes() for path in Path(directory).iterdir()}
    assert "Traceback" not in done.stdout, done.stdout
    report = json.loads(files["report.json"]) if "report.json" in files else None
    if report:
        validate(report)
    return Run(done.returncode, done.stdout, report, files)


def inventory_of(directory, *trees, **variables):
    """Write an inventory of `tests.support.trees` trees, and return its path."""
    hosts = {
        tree.name: {"lockstep_root": str(tree.root), **{f"lockstep_{key}": v for key, v in tree.options.items()}}
        for tree in trees
    }
    shared = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable, **variables}
    if NODE_PYTHON:
        # With `become` a tree is read by the modules. Ansible runs no sudo to become the user that it is.
        shared = {**shared, "ansible_python_interpreter": NODE_PYTHON, "ansible_become": True}
        shared |= {"ansible_user": getpass.getuser(), "ansible_become_user": getpass.getuser()}
    path = Path(directory, "inventory.yml")
    path.write_text(yaml.safe_dump({"all": {"vars": shared, "hosts": hosts}}, sort_keys=False))
    return path


def playbook_of(directory, *tasks, **keywords):
    """Write a playbook of one play on all hosts, and return its path."""
    path = Path(directory, "playbook.yml")
    path.write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, **keywords, "tasks": list(tasks)}]))
    return path


def examples(module):
    """The tasks in a module's documentation."""
    return yaml.safe_load(runpy.run_path(str(PROJECT / f"plugins/modules/{module}.py"))["EXAMPLES"])


def role_example(directory, role):
    """Write the example on a role's `ansible-doc` page as a playbook, and return its path."""
    [page] = json.loads(shell(f"ansible-doc --json -t role lockstep.k8s.{role} 2>/dev/null", PROJECT)).values()
    path = Path(directory, "example.yml")
    path.write_text(page["entry_points"]["main"]["examples"])
    return path


def commands_of(page, language="sh"):
    """The code blocks of a page in docs/."""
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / "docs" / page).read_text(), re.M | re.S)


def shell(script, cwd, **env):
    """Run a script that must succeed, and return its output."""
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=cwd,
        env=environment(**env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1800,
    )
    assert done.returncode == 0, done.stdout[-12000:]
    return done.stdout


def molecule(scenario, inventory):
    """Run a scenario of extensions/molecule: prepare, converge, idempotence and verify."""
    with tempfile.TemporaryDirectory() as state:
        command = f"molecule --base-config extensions/molecule/config.yml test -s {scenario}"
        output = shell(command, PROJECT, LOCKSTEP_INVENTORY=str(inventory), MOLECULE_EPHEMERAL_DIRECTORY=state)
    assert output.count("PLAY RECAP") == 4, output
