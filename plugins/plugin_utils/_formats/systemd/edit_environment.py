# SPDX-License-Identifier: GPL-3.0-or-later
"""Set a variable of a systemd service, in the file that it comes from."""

from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import CannotRepair
from ..._model.files import Edits, Files
from . import edit_service as editing
from . import envfile
from .systemd import Service


def set_variable(files: Files, service_name: str, name: str, value: str) -> Edits:
    """A variable that nothing sets yet goes into a drop-in. Raises CannotRepair."""
    if not envfile.is_name(name):
        raise CannotRepair(f"{name} is not a name that a variable can have")
    service = editing.open_service(files, service_name)
    before = editing.values(service)
    if before.get(name) == value:
        return {}
    return editing.first_that(
        files,
        service_name,
        _candidates(files, service, name, value),
        lambda after: editing.values(after) == {**before, name: value},
        f"{name} cannot be set for {service_name}.service without changing something else: set it by hand",
    )


def _candidates(files: Files, service: Service, name: str, value: str) -> Iterator[editing.Edit]:
    if old := service.variables.get(name):
        yield from editing.replacements(old.value, value)
        if place := editing.span(old.extent):
            origin, start, end = place
            # An empty value has no place of its own: it is before the closing quote, or at the very end.
            for each in editing.spellings(value):
                for at in () if old.value.value else (end - 1, end):
                    yield {origin.path: origin.replaced(at, at, each)}
                yield {origin.path: origin.replaced(start, end, f"{name}={each}")}
    else:
        for each in editing.spellings(f"{name}={value}"):
            yield editing.new_drop_in(service, files, f"Environment={each}\n")
