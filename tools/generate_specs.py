# SPDX-License-Identifier: GPL-3.0-or-later
"""Write docs/variables.md, and each role's argument spec, defaults and README."""

from __future__ import annotations

import json
import re
import textwrap
from pathlib import Path
from typing import Any

import yaml

from plugins.plugin_utils._variables.options import PREFIX, VARIABLES, Variable
from plugins.plugin_utils._variables.parsers import KINDS

ROOT = Path(__file__).parents[1]
ROLES: dict[str, dict[str, Any]] = yaml.safe_load(Path(__file__).with_name("role_specs.yml").read_text("utf-8"))

_ORIGIN = "`make docs` writes this file from plugins/plugin_utils/_model/options.py and tools/role_specs.yml."
_NO_SERIAL = (
    "The play must use the linear strategy and no C(serial), because the hosts are judged together, and C(serial) "
    "would show the role only one batch at a time."
)
_NO_HANDLERS = (
    "The role orders the hosts itself, and C(lockstep_serial) sets how many workers it changes at one time. It has no "
    "handlers. A restart is part of the host's transaction, so that the files can be restored if the service does "
    "not come back, which a handler could not do."
)


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # as yamllint wants lists

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def ignore_aliases(self, data: object) -> bool:
        return True


def files() -> dict[Path, str]:
    defaults = {ROOT / "roles" / role / "defaults" / "main.yml": _defaults(role) for role in ROLES}
    return {**specs(), **readmes(), **defaults, ROOT / "docs" / "variables.md": _variables_page()}


def specs() -> dict[Path, str]:
    return {ROOT / "roles" / role / "meta" / "argument_specs.yml": _spec(role) for role in ROLES}


def readmes() -> dict[Path, str]:
    return {ROOT / "roles" / role / "README.md": _readme(role) for role in ROLES}


def _dump(document: object) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=110)


def _taken_by(role: str) -> dict[str, Variable]:
    return {PREFIX + name: each for name, each in VARIABLES.items() if each.roles is None or role in each.roles}


def _description(role: str) -> list[str]:
    changes_hosts = "lockstep_serial" in _taken_by(role)
    return [*ROLES[role]["description"], _NO_SERIAL, *([_NO_HANDLERS] if changes_hosts else [])]


def _example(role: str) -> str:
    play = {"name": ROLES[role]["short_description"], "hosts": "all", "become": True, "gather_facts": False}
    return _dump([{**play, "vars": ROLES[role]["example"], "roles": [f"lockstep.k8s.{role}"]}])


def _readme(role: str) -> str:
    return _page(
        f"lockstep.k8s.{role}",
        f"{ROLES[role]['short_description']}.",
        f"```yaml\n{_example(role)}```",
        *(textwrap.fill(_markdown(paragraph), 120) for paragraph in _description(role)),
        f"`ansible-doc -t role lockstep.k8s.{role}` and [the variables](../../docs/variables.md) say what it takes.",
    )


def _spec(role: str) -> str:
    main = {
        "short_description": ROLES[role]["short_description"],
        "description": _description(role),
        "author": ["The lockstep.k8s contributors"],
        "options": {name: _option(variable) for name, variable in _taken_by(role).items()},
        "examples": _example(role),
    }
    return f"---\n# {_ORIGIN}\n" + _dump({"argument_specs": {"main": main}})


def _option(variable: Variable) -> dict[str, Any]:
    default = {} if variable.default is None else {"default": variable.default}
    return {**KINDS[variable.kind].spec, **default, "description": variable.description}


def _defaults(role: str) -> str:
    parts = [
        f"---\n# {_ORIGIN}\n# Everything is commented out, because the role treats a variable that is set differently "
        "from one that is not.\n"
    ]
    for name, variable in _taken_by(role).items():
        about = textwrap.fill(_meaning(variable), 120, initial_indent="# ", subsequent_indent="# ")
        parts.append(f"{about}\n" + f"# {name}: {_default(variable)}".rstrip() + "\n")
    return "\n".join(parts)


def _variables_page() -> str:
    rows: dict[tuple[str, ...] | None, list[str]] = {}
    for name, variable in VARIABLES.items():
        default = f"`{_default(variable)}`" if variable.default is not None else ""
        rows.setdefault(variable.roles, []).append(f"| `{PREFIX}{name}` | {default} | {_meaning(variable)} |")
    parts = ["No variable is required. Each works from `-e key=value` as well as from YAML."]
    for roles in sorted(rows, key=lambda roles: -len(ROLES if roles is None else roles)):
        named = "every role" if roles is None else ", ".join(f"`{role}`" for role in sorted(roles))
        table = ["| Variable | Default | Meaning |", "| --- | --- | --- |", *rows[roles]]
        parts += [f"## For {named or 'the playbooks only'}", "\n".join(table)]
    summaries = [f"| `lockstep.k8s.{role}` | {ROLES[role]['short_description']} |" for role in sorted(ROLES)]
    return _page("Variables", *parts, "## Roles", "\n".join(["| Role | Does |", "| --- | --- |", *summaries]))


def _meaning(variable: Variable) -> str:
    choices = ", ".join(f"`{choice}`" for choice in KINDS[variable.kind].spec.get("choices", ()))
    return _markdown(variable.description) + (f" One of {choices}." if choices else "")


def _default(variable: Variable) -> str:
    if variable.default is None:
        return ""
    return variable.default if isinstance(variable.default, str) else json.dumps(variable.default)


def _markdown(text: str) -> str:
    """Turn Ansible's markup, such as V(1.34.3), into Markdown."""
    return re.sub(r"\b[CV]\(([^)]*)\)", r"`\1`", text)


def _page(title: str, *parts: str) -> str:
    return "\n\n".join([f"<!-- {_ORIGIN} -->", f"# {title}", *parts]) + "\n"


if __name__ == "__main__":
    for path, text in files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
