# SPDX-License-Identifier: GPL-3.0-or-later
"""Set and remove a flag of a systemd service, in the file that it comes from. All raise CannotRepair."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ..._base.errors import CannotRepair, present
from ..._data import components
from ..._model.files import Edits, Files
from ..._model.kubelet import FLAGS_FILE, KUBEADM_VARIABLE
from ..flags import Token, flag_name, tokens
from . import edit_service as editing
from . import unitwords
from .edit_environment import set_variable
from .edit_service import Edit
from .systemd import Service

MAX_OCCURRENCES = 50

_PACKAGED = ("/usr/", "/lib/", "/run/")


def set_flag(files: Files, service_name: str, flag: str, value: str) -> Edits:
    """Give the occurrence that wins this value, or add the flag. `flag` may have its dashes or not."""
    name = flag_name(flag)
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name, re.ASCII):
        raise CannotRepair(f"{flag!r} is not the name of a flag")
    service = editing.open_service(files, service_name)
    if found := _occurrences(service, name):
        return _set(files, service, found[-1], value)
    word = f"--{name}={value}"
    for index, candidates in _places_to_add(files, service, word):
        try:
            return _verified(files, service, candidates, index, index, [word])
        except CannotRepair:
            continue
    raise CannotRepair(f"--{name} cannot be added to {service_name}.service in a safe way: add it by hand")


def remove_flag(files: Files, service_name: str, flag: str) -> Edits:
    """Remove every occurrence, with its value."""
    return change_flag(files, service_name, flag, lambda _value: None)


def rename_flag(files: Files, service_name: str, old: str, new: str) -> Edits:
    """For two names of one setting: the new one gets the value that wins today, and the old one goes."""
    service = editing.open_service(files, service_name)
    winner = max(_occurrences(service, old) + _occurrences(service, new), key=lambda token: token.first, default=None)
    edits: Edits = {}
    if winner and winner.name == old:
        edits = set_flag(files, service_name, new, "true" if winner.value is None else winner.value)
    return {**edits, **remove_flag(files.with_edits(edits), service_name, old)}


def change_flag(files: Files, service_name: str, flag: str, change: Callable[[str], str | None]) -> Edits:
    """Give each occurrence the value that `change` makes of its own, or remove it where that is None."""
    edits: Edit = {}
    for _ in range(2 * MAX_OCCURRENCES):
        now = files.with_edits(edits)
        service = editing.open_service(now, service_name)
        found = _occurrences(service, flag_name(flag))
        token = next((each for each in reversed(found) if change(each.value or "") != (each.value or "")), None)
        if token is None:
            return edits
        value = change(token.value or "")
        edits.update(_remove(now, service, token) if value is None else _set(now, service, token, value))
    raise CannotRepair(f"{service_name}.service has --{flag_name(flag)} more than {MAX_OCCURRENCES} times")


def add_to_flags_file(files: Files, word: str) -> Edits:
    """Add a word to a kubeadm-flags.env that is in kubeadm's form, whether or not a unit loads it."""
    data = files.get(FLAGS_FILE).data
    line = re.fullmatch(rb"(\s*" + KUBEADM_VARIABLE.encode() + rb'=("?)([^"\n\r]*))\2\s*', data)
    if line is None or not is_plain(word):
        raise CannotRepair(f"{FLAGS_FILE} is not in the form that kubeadm writes: add {word} by hand")
    added = (" " if line[3].strip() else "") + word
    return {FLAGS_FILE: line[1] + added.encode() + data[line.end(1) :]}


def is_plain(word: str) -> bool:
    """Whether a word needs no quoting, and so may stand in kubeadm-flags.env."""
    return word.isprintable() and not re.search(r"""[\s"'\\]""", word)


def _occurrences(service: Service, name: str) -> list[Token]:
    types = components.kubelet_flag_types() if service.name == "kubelet" else None
    return [token for token in tokens(_texts(service), types) if token.name == name]


def _texts(service: Service) -> list[str]:
    return [word.text.text for word in service.argv]


def _verified(files: Files, service: Service, candidates: Iterable[Edit], start: int, end: int, new: list[str]) -> Edit:
    """The first candidate that puts `new` in the place of the words from `start` to `end`, and does no more."""
    words, before = _texts(service), editing.values(service)

    def is_right(after: Service) -> bool:
        now = editing.values(after)
        changed = [name for name in before.keys() | now.keys() if before.get(name) != now.get(name)]
        same_files = set(service.files) <= set(after.files) and len(after.ignored) <= len(service.ignored)
        return _texts(after) == [*words[:start], *new, *words[end:]] and len(changed) <= 1 and same_files

    where = service.words[min(start, len(words) - 1)].source
    refusal = f"the flag at {where} cannot be edited without changing something else: edit it by hand"
    return editing.first_that(files, service.name, candidates, is_right, refusal)


def _set(files: Files, service: Service, token: Token, value: str) -> Edit:
    if token.value == value:
        return {}
    word = service.argv[token.last]
    head = "" if token.last > token.first else word.text.value.partition("=")[0] + "="
    if token.value is not None and head and not word.text.value.startswith(head):
        head = f"--{token.name}="  # as in -v2

    def candidates() -> Iterator[Edit]:
        yield from editing.replacements(word.text.cut(len(head)), value)
        yield from editing.replacements(word.text, head + value)
        yield from editing.replacements(word.extent, head + value)

    return _verified(files, service, candidates(), token.last, token.last + 1, [head + value])


def _remove(files: Files, service: Service, token: Token) -> Edit:
    edits: Edit = {}
    for index in range(token.last, token.first - 1, -1):
        now = files.with_edits(edits)
        service = editing.open_service(now, service.name)
        edits.update(_verified(now, service, editing.removals(service.argv[index].extent), index, index + 1, []))
    return edits


def _places_to_add(files: Files, service: Service, word: str) -> Iterator[tuple[int, Iterable[Edit]]]:
    """Where the word could stand, the best first: in a variable meant for flags, in ExecStart, in a new drop-in."""
    if service.command is None:
        return
    named = [name for name in map(unitwords.lone_variable, service.command.words) if name in service.variables]
    kubeadm_reads_it = is_plain(word)
    named.reverse()  # the last is the one meant for the user's own flags
    for name in sorted(named, key=lambda name: name not in (KUBEADM_VARIABLE, "KUBELET_ARGS")):
        source = service.variables[name].source if name else None
        if name and source and not source.file.startswith(_PACKAGED) and (kubeadm_reads_it or name != KUBEADM_VARIABLE):
            yield _end_of(service, name), _into_variable(files, service, name, word)
    last = service.command.words[-1].extent
    if not last.pieces[-1].origin.path.startswith(_PACKAGED):
        yield len(service.argv), editing.insertions(last, word)
    command = editing.written_command(service)
    lines = (f"ExecStart=\nExecStart={command} {each}\n" for each in editing.spellings(word))
    yield len(service.argv), (editing.new_drop_in(service, files, each) for each in lines)


def _end_of(service: Service, variable: str) -> int:
    """How many words there are up to the end of a `$VARIABLE`."""
    command = present(service.command)
    words = command.words
    position = max(index for index, word in enumerate(words) if unitwords.lone_variable(word) == variable)
    return len(service.expand(replace(command, words=words[: position + 1])))


def _into_variable(files: Files, service: Service, name: str, word: str) -> Iterator[Edit]:
    if present := [each for each in service.argv if each.variable == name]:
        yield from editing.insertions(present[-1].extent, word)
    else:
        yield from (dict(set_variable(files, service.name, name, each)) for each in editing.spellings(word))
