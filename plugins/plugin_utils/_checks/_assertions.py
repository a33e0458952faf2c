# SPDX-License-Identifier: GPL-3.0-or-later
"""Word kubespray's failed assertions, for the two checks that report them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._base import version as _version
from .._data import kubespray as releases
from .._fixes.diagnostic import Diagnostic, InventoryEdit
from .._model.assertion import Assertion
from .._model.base import Source
from .._model.kubespray import Kubespray


def failures(kubespray: Kubespray, role: str | None) -> Iterator[tuple[str | None, Diagnostic]]:
    """Each with the variable to report it under. One variable gives one finding, however many assertions it fails."""
    blamed: set[str] = set()
    for assertion in kubespray.assertions or _of_old_report(kubespray):
        name = next(iter(assertion.variables), None)
        if assertion.message is None or name in blamed:
            continue
        diagnostic = Diagnostic(
            "blocker",
            f'kubespray would stop at "{assertion.task}" ({assertion.source}): {assertion.message}',
            "Do as kubespray's message says.",
            expected=assertion.condition,
        )
        if name:
            blamed.add(name)
            diagnostic = _at_variable(kubespray, assertion, name, diagnostic)
        # kubespray-variable does not judge a host that runs only etcd.
        yield None if role == "etcd" else name, diagnostic


def _at_variable(kubespray: Kubespray, assertion: Assertion, name: str, diagnostic: Diagnostic) -> Diagnostic:
    source, variable = assertion.variables[name], kubespray.variables.get(name)
    others = [f"{other} ({place})" for other, place in assertion.variables.items() if other != name][:3]
    remedy, edit = f"Correct {' or '.join([name, *others])}.", None
    value, default = (variable.value or "", variable.default or "") if variable else ("", "")
    release = _version.parse(kubespray.release)
    if _version.parse(value) and _version.parse(default) and value.startswith("v") != default.startswith("v"):
        wanted = value[1:] if value.startswith("v") else f"v{value}"
        need = "not have" if value.startswith("v") else "have"
        remedy = f'{name} must {need} a leading v in kubespray {kubespray.release}. Set it to "{wanted}".'
        edit = InventoryEdit(source, name, wanted)
    elif release and releases.is_dropped(name, release):
        successor = releases.successor(name)
        remedy = f"Move the value of {name} to {successor}, whose form may differ." if successor else f"Delete {name}."
        edit = None if successor else InventoryEdit(source, name, None)
    found = f"{name}: {value}" if value else name
    return replace(diagnostic, remedy=remedy, found=found, source=source, inventory_edit=edit)


def _of_old_report(kubespray: Kubespray) -> list[Assertion]:
    """A report of 0.1.1 holds only the names of refused variables, and must stay blocked."""
    tasks = Source("roles/validate_inventory/tasks/main.yml")
    return [
        Assertion("Removed variables", tasks, f"{name} is set", None, {name: kubespray.variables[name].source})
        for name in kubespray.refused
    ]
