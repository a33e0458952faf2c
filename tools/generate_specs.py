# SPDX-License-Identifier: GPL-3.0-or-later
"""Write each role's meta/argument_specs.yml from role_specs.yml."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parents[1]
HEADER = "---\n# `make docs` writes this file from tools/role_specs.yml.\n"


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # as yamllint wants lists


def specs() -> dict[Path, str]:
    source = yaml.safe_load(Path(__file__).with_name("role_specs.yml").read_text("utf-8"))
    return {
        ROOT / "roles" / name / "meta" / "argument_specs.yml": HEADER + _spec(role, source["variables"])
        for name, role in source["roles"].items()
    }


def _spec(role: dict[str, Any], variables: dict[str, dict[str, Any]]) -> str:
    main = {
        "short_description": role["short_description"],
        "description": role["description"],
        "author": ["The lockstep.k8s contributors"],
        "options": {name: option for group in role["takes"] for name, option in variables[group].items()},
    }
    return yaml.dump({"argument_specs": {"main": main}}, Dumper=_Dumper, sort_keys=False, width=110)


if __name__ == "__main__":
    for path, text in specs().items():
        path.write_text(text, "utf-8")
