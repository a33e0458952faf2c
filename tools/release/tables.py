# SPDX-License-Identifier: GPL-3.0-or-later
"""Enter what one release's programs said into the tables of release facts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from plugins.plugin_utils._base.version import Version, known

Row = dict[str, Any]

_TYPES = {"": "bool", "duration": "duration", "float": "float", "float32": "float"}
_TYPES |= dict.fromkeys(("int", "int32", "int64", "uint", "Level"), "int")


def enter_kubeadm(rows: list[Row], version: Version, constants: Row) -> list[Row]:
    """Confirm the row that holds this patch, extend the one before it, or add a row."""
    minor = [
        row
        for row in rows
        if known(row["from"]).minor_version == version.minor_version and known(row["from"]) <= version
    ]
    row = max(minor, key=lambda row: known(row["from"]), default=None)
    others = [other for other in rows if other is not row]
    covers = row is not None and (row["to"] is None or version <= known(row["to"]))
    if row and all(row.get(key) == value for key, value in constants.items()):
        runs = sorted({*row.get("confirmed_by_run", []), str(version)}, key=known)
        new = [{**row, "to": row["to"] if covers else str(version), "confirmed_by_run": runs}]
    else:
        new = [{"from": str(version), "to": str(version), **constants, "method": "run"}]
        if row:
            new += _around(row, version) if covers else [row]
    return sorted([*others, *new], key=lambda row: known(row["from"]))


def _around(row: Row, version: Version) -> Iterator[Row]:
    """What is left of a row that the real program contradicts for one patch."""
    if known(row["from"]) < version:
        yield {**row, "to": str(replace(version, patch=version.patch - 1))}
    if row["to"] is None or version < known(row["to"]):
        yield {**row, "from": str(replace(version, patch=version.patch + 1))}


@dataclass(frozen=True)
class Minor:
    """The minor that is entered, among the others whose programs have been run."""

    name: str
    unchecked_since: str  # the minor after the last earlier one that was run
    next_run: str | None

    @classmethod
    def among(cls, version: Version, run: Iterable[str]) -> Minor:
        minors = sorted(known(other).minor_version for other in run)
        before = max((minor for minor in minors if minor < version.minor_version), default=(1, version.minor - 1))
        after = next((Version(*minor).short for minor in minors if minor > version.minor_version), None)
        return cls(version.short, _step(Version(*before).short, 1), after)

    def reached(self, minor: str | None) -> bool:
        return minor is not None and known(minor) <= known(self.name)

    def is_after(self, minor: str | None) -> bool:
        return self.reached(minor) and minor != self.name


def enter_names(table: dict[str, Row], accepted: Iterable[str], minor: Minor) -> None:
    """Bring the first, last and gone of flags or gates into line with the names that a program accepts."""
    accepted = set(accepted)
    for name in accepted:
        row = table.setdefault(name, {"first": None, "last": minor.name, "gone": None})
        if not minor.reached(row["first"]):
            # It may have come in a minor that nobody ran, and calling it absent there would be a false alarm.
            _set(row, "first", minor.unchecked_since)
        if minor.reached(row["last"]):
            _set(row, "last", minor.name)
        if minor.reached(row["gone"]):
            _set(row, "gone", minor.next_run)
    for name in table.keys() - accepted:
        _enter_rejected(table[name], minor)


def _enter_rejected(row: Row, minor: Minor) -> None:
    if not minor.reached(row["first"]) or minor.is_after(row["gone"]):
        return
    if minor.next_run and known(minor.next_run) <= known(row["last"]):
        # A later program took it, so it is not gone: it had not come yet.
        if row["first"] == minor.name:
            _set(row, "first", _step(minor.name, 1))
        return
    _set(row, "gone", minor.name)
    if not minor.is_after(row["last"]):
        _set(row, "last", _step(minor.name, -1))


def _step(minor: str, by: int) -> str:
    version = known(minor)
    return f"{version.major}.{version.minor + by}"


def enter_locks(table: dict[str, Row], locks: dict[str, bool | None], minor: Minor) -> None:
    for name, lock in locks.items():
        row = table[name]
        if lock is not None:
            if row.get("locked") != lock or not minor.is_after(row["locked_from"]):
                row["locked"] = lock
                _set(row, "locked_from", minor.name)
        elif minor.reached(row.get("locked_from")):
            _set(row, "locked_from", minor.next_run)
            if minor.next_run is None:
                del row["locked"], row["locked_from"]


def enter_types(table: dict[str, list[str]], listed: dict[str, str]) -> None:
    """Give the kubelet's new flags their types, which decide whether the next word is a flag's value."""
    for name in listed.keys() - {"help", "version"} - {name for names in table.values() for name in names}:
        kind = _TYPES.get(listed[name], "string")
        table[kind] = sorted([*table[kind], name])


def _set(row: Row, key: str, value: str | None) -> None:
    """The value now comes from a run, so it no longer counts among those read from source."""
    row[key] = value
    if others := [field for field in row.pop("source", []) if field != key]:
        row["source"] = others
