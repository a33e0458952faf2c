"""CONTRIBUTING's two recipes, followed as printed on a copy of the project."""

import ast
import re
import shutil
import sys
import textwrap

from tests.support.playbooks import PROJECT, inventory_of, play, shell
from tests.support.trees import tree

# Of `make unit`, the tests that look at every check or variable.
AFFECTED = "tests/unit/tools tests/unit/model/test_stored_format.py"


def recipe(title):
    """Each file that the section's steps begin by naming, with the code that follows."""
    section = (PROJECT / "CONTRIBUTING.md").read_text().partition(f"## {title}\n")[2].partition("\n## ")[0]
    assert "Run `make docs unit`." in section
    steps = re.findall(r"^\d\. [^\n]*?`(\S+\.py)`.*?```python\n(.*?)^ *```", section, re.S | re.M)
    return [(path, textwrap.dedent(code)) for path, code in steps]


def append_field(path, code):
    lines = path.read_text().splitlines(keepends=True)
    [end] = [node.end_lineno for node in ast.parse("".join(lines)).body if getattr(node, "name", "") == "Options"]
    path.write_text("".join([*lines[:end], textwrap.indent(code, "    "), *lines[end:]]))


def test_a_check_and_a_variable_can_be_added_as_printed(tmp_path):
    copy = tmp_path / "ansible_collections/lockstep/k8s"
    shutil.copytree(PROJECT, copy, ignore=lambda at, names: [n for n in names if at == str(PROJECT) and n[0] == "."])
    check, test = recipe("Add a check")
    for path, code in (check, test):
        (copy / path).write_text(code)
    [(path, code)] = recipe("Add a variable")
    append_field(copy / path, code)

    shell(f"make --old-file=setup VENV={sys.prefix} docs", copy)
    shell(f"{sys.executable} -m pytest -q {test[0]} {AFFECTED}", copy, ANSIBLE_COLLECTIONS_PATH=str(tmp_path))
    assert "can list its pods" in (copy / "docs/checks/kubelet-read-only-port.md").read_text()
    for page in ("docs/variables.md", "roles/audit/meta/argument_specs.yml", "roles/audit/defaults/main.yml"):
        assert "lockstep_max_pods" in (copy / page).read_text()

    worker = tree(tmp_path, files={"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--read-only-port=10255\n"})
    collection = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path)}
    run = play("audit", inventory_of(tmp_path, worker), env=collection, lockstep_max_pods="250")
    assert "warning[kubelet-read-only-port]: the read-only port is open" in run.output
    assert run.report["nodes"]["worker-1"]["options"]["max_pods"] == 250
