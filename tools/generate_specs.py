# SPDX-License-Identifier: GPL-3.0-or-later
"""Write each role's meta/argument_specs.yml and README.md from role_specs.yml."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parents[1]
HEADER = "---\n# `make docs` writes this file from tools/role_specs.yml.\n"


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # as yamllint wants lists

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _dump(document: object) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=110)


def _source() -> Any:
    return yaml.safe_load(Path(__file__).with_name("role_specs.yml").read_text("utf-8"))


def specs() -> dict[Path, str]:
    source = _source()
    return {
        ROOT / "roles" / name / "meta" / "argument_specs.yml": HEADER + _spec(name, role, source["variables"])
        for name, role in source["roles"].items()
    }


def readmes() -> dict[Path, str]:
    return {ROOT / "roles" / name / "README.md": _readme(name, role) for name, role in _source()["roles"].items()}


def _example(name: str, role: dict[str, Any]) -> str:
    play = {"name": role["short_description"], "hosts": "all", "become": True, "gather_facts": False}
    return _dump([{**play, "vars": role["example"], "roles": [f"lockstep.k8s.{name}"]}])


def _readme(name: str, role: dict[str, Any]) -> str:
    return (
        "<!-- `make docs` writes this file from tools/role_specs.yml. -->\n\n"
        f"# lockstep.k8s.{name}\n\n{role['short_description']}.\n\n```yaml\n{_example(name, role)}```\n\n"
        f"`ansible-doc -t role lockstep.k8s.{name}` and [the variables](../../docs/variables.md) say what it takes.\n"
    )


def _spec(name: str, role: dict[str, Any], variables: dict[str, dict[str, Any]]) -> str:
    main = {
        "short_description": role["short_description"],
        "description": role["description"],
        "author": ["The lockstep.k8s contributors"],
        "options": {key: option for group in role["takes"] for key, option in variables[group].items()},
        "examples": _example(name, role),
    }
    return _dump({"argument_specs": {"main": main}})


if __name__ == "__main__":
    for path, text in (specs() | readmes()).items():
        path.write_text(text, "utf-8")
