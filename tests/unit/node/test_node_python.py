# SPDX-License-Identifier: GPL-3.0-or-later
"""Node code runs on Python 3.6, with nothing but the standard library."""

import ast
import sys
from pathlib import Path

import pytest

PLUGINS = Path(__file__).parents[3] / "plugins"
NODE_CODE = sorted([*PLUGINS.glob("module_utils/**/*.py"), *PLUGINS.glob("modules/node_*.py")])

NEWER_MODULES = {"__future__", "contextvars", "dataclasses", "graphlib", "tomllib", "zoneinfo"}
NEWER_NAMES = {"Annotated", "Final", "Literal", "NotRequired", "Protocol", "TypeAlias", "TypedDict", "final"}


def imports_that_run(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_that_run(child)


def unavailable_imports(source):
    found = set()
    for node in imports_that_run(ast.parse(source, feature_version=(3, 6))):
        names = {alias.name for alias in node.names}
        modules = names if isinstance(node, ast.Import) else {node.module or ""}
        if getattr(node, "level", 0):
            found |= {part for name in modules | names for part in name.split(".")} & {"_protocol", "plugin_utils"}
        elif modules != {"ansible.module_utils.basic"}:
            found |= {name.partition(".")[0] for name in modules} - (sys.stdlib_module_names - NEWER_MODULES)
            found |= names & NEWER_NAMES
    return found


def annotations_that_run(tree):
    """Python evaluates those of functions, classes and modules, but not those of a function's own variables."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.returns
        elif isinstance(node, ast.arg):
            yield node.annotation
        elif isinstance(node, ast.Module | ast.ClassDef):
            yield from (line.annotation for line in node.body if isinstance(line, ast.AnnAssign))


def newer_annotations(source):
    parts = (part for each in filter(None, annotations_that_run(ast.parse(source))) for part in ast.walk(each))
    return [
        ast.unparse(part)
        for part in parts
        if isinstance(part, ast.BinOp) or (isinstance(part, ast.Subscript) and ast.unparse(part.value).islower())
    ]


@pytest.mark.parametrize("path", NODE_CODE, ids=lambda path: path.stem)
def test_node_code_keeps_to_python_3_6(path):
    source = path.read_text()
    assert unavailable_imports(source) == set()
    assert newer_annotations(source) == []


def test_what_python_3_6_lacks_is_noticed():
    source = "import yaml, os\nfrom typing import Literal\nfrom .._common._protocol import Plan\nimport dataclasses"
    assert unavailable_imports(source) == {"yaml", "Literal", "_protocol", "dataclasses"}
    assert newer_annotations("def f(a: list[str], b: List[str]) -> int | None: ...") == ["int | None", "list[str]"]
    with pytest.raises(SyntaxError):
        unavailable_imports("if (a := 1): pass")
