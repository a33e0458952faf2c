# SPDX-License-Identifier: GPL-3.0-or-later
"""Edit a word of a systemd service through the layers of quoting that lie between it and its file.

An edit is a list of candidates, the tidiest first. The service is read again with each, and the first that gives
exactly the intended result is taken. So an odd file leads to a refusal, never to a wrong edit. Where that candidate
edits a vendor's file, a drop-in under /etc with the same result is taken instead.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from ..._base.errors import CannotRepair, present
from ..._base.text import encode
from ..._model.files import Files
from ..vendor import vendor_paths
from . import unitfile
from .systemd import Service, read_service
from .traced import Origin, Traced

Edit = dict[str, bytes | None]

_GAP = re.compile(r"(?:[ \t]|\\\r?\n)*")
_GAP_BACKWARDS = re.compile(r"(?:[ \t]|\n\r?\\)*")


def open_service(files: Files, name: str) -> Service:
    service = read_service(files, name)
    if service is None:
        raise CannotRepair(f"there is no {name}.service")
    if service.problem:
        raise CannotRepair(service.problem.message)
    return service


def first_that(
    files: Files, name: str, candidates: Iterable[Edit], is_right: Callable[[Service], bool], refusal: str
) -> Edit:
    for edit in candidates:
        after = read_service(files.with_edits(edit), name)
        if not after or after.problem or not is_right(after):
            continue
        if not vendor_paths(files, edit):
            return edit
        overrides = (each for each in _overrides(files, after) if not vendor_paths(files, each))
        return first_that(files, name, overrides, is_right, refusal)
    raise CannotRepair(refusal)


def _overrides(files: Files, wanted: Service) -> Iterator[Edit]:
    """Drop-ins that set only what differs in `wanted`, so that the rest still follows the vendor's updates."""
    service = open_service(files, wanted.name)
    before = values(service)
    changed = {name: value for name, value in values(wanted).items() if before.get(name) != value}
    if not changed:
        yield new_drop_in(service, files, f"ExecStart=\nExecStart={written_command(wanted)}\n")
    for name, value in changed.items():
        for each in spellings(f"{name}={value}"):
            yield new_drop_in(service, files, f"Environment={each}\n")
        # Only a later environment file beats an environment file.
        path = f"{unitfile.LOCAL_DIRECTORY}/{service.name}.service.d/lockstep-{name}.env"
        for each in spellings(value):
            content = encode(f"{name}={each}\n")
            yield {**new_drop_in(service, files, f"EnvironmentFile={path}\n"), path: content}


def written_command(service: Service) -> str:
    """The command in force, as its file has it."""
    words = present(service.command).words
    first, last = words[0].extent.pieces[0], words[-1].extent.pieces[-1]
    return first.origin.text[first.start : last.end].replace("\r\n", "\n")


def values(service: Service) -> dict[str, str]:
    return {name: each.value.text for name, each in service.variables.items()}


def spellings(text: str) -> list[str]:
    """Ways to write a text, from plain to twice quoted, for a unit file and for an environment file."""
    if re.search(r"[\0-\x1f\x7f]", text):
        raise CannotRepair("a value with a control character cannot be written to a service's files")

    def escaped(inner: str) -> str:
        return re.sub(r"""(["\\])""", r"\\\1", inner)

    once = [text, escaped(text), f'"{escaped(text)}"', f"'{text}'", re.sub(r"""(["'\\ ])""", r"\\\1", text)]
    twice = [*once, *map(escaped, once), *(each.replace("'", "\\'") for each in map(escaped, once))]
    in_unit = [each.replace("%", "%%") for each in twice]
    return list(dict.fromkeys([*twice, *in_unit, *(each.replace("$", "$$") for each in in_unit)]))


def span(text: Traced) -> tuple[Origin, int, int] | None:
    """The one stretch of one file that holds the text, if there is one."""
    if not text.pieces or text.pieces[0].origin is not text.pieces[-1].origin:
        return None
    first, last = text.pieces[0], text.pieces[-1]
    return (first.origin, first.start, last.end) if first.start < last.end else None


def replacements(old: Traced, new: str) -> Iterator[Edit]:
    if place := span(old):
        origin, start, end = place
        for each in spellings(new):
            yield {origin.path: origin.replaced(start, end, each)}
            if len(old.pieces) > 1:
                yield {origin.path: _piecewise(old, each)}


def insertions(after: Traced, new: str) -> Iterator[Edit]:
    """Another word after this one."""
    last = after.pieces[-1]
    for each in spellings(new):
        yield {last.origin.path: last.origin.replaced(last.end, last.end, f" {each}")}


def removals(old: Traced) -> Iterator[Edit]:
    """The text with the blanks, or the line continuation, on one side of it."""
    if place := span(old):
        origin, start, end = place
        before = _length(_GAP_BACKWARDS, origin.text[:start][::-1])
        after = _length(_GAP, origin.text[end:])
        if before:
            yield {origin.path: origin.replaced(start - before, end, "")}
        yield {origin.path: origin.replaced(start, end + after, "")}
        yield {origin.path: origin.replaced(start, end, "")}
        yield {origin.path: _piecewise(old, "")}


def _length(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0


def _piecewise(old: Traced, new: str) -> bytes:
    """Keeps what lies between the pieces, such as a quote that closes outside them."""
    origin = old.pieces[0].origin
    kept = [origin.text[left.end : right.start] for left, right in zip(old.pieces, old.pieces[1:], strict=False)]
    return origin.replaced(old.pieces[0].start, old.pieces[-1].end, new + "".join(kept))


def new_drop_in(service: Service, files: Files, lines: str) -> Edit:
    """Add lines to our own drop-in, which is named to come after the service's others."""
    others = [name for name in map(posixpath.basename, service.files) if name.endswith(".conf")]
    name = next((name for name in ("99-lockstep.conf", "zz-lockstep.conf") if max(others, default="") <= name), None)
    path = f"{unitfile.LOCAL_DIRECTORY}/{service.name}.service.d/{name or max(others) + '-lockstep.conf'}"
    old = files.get(path).data or b"[Service]\n"
    return {path: old + b"\n" * (not old.endswith(b"\n")) + encode(lines)}
