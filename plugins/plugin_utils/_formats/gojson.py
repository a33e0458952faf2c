# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether Go's JSON decoder would take a parsed document as a given type, to any depth.

A schema is data. It is a mapping of a struct's fields to their schemas, or one of these texts:

    string, bool, float, int, int32, uint16 and the like, any
    duration, quantity, time, int or string, duration or int    types that decode themselves
    list of SCHEMA, map of SCHEMA, optional SCHEMA              `optional` is a pointer, which takes null
    the name of a struct in `types`
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .govalues import fits_flag

Schema = str | Mapping[str, Any]
Path = tuple[str | int, ...]

_INTEGER = re.compile(r"(u?)int(8|16|32|64)?")
_QUANTITY = re.compile(r"(?=.)[-+]?[0-9]*(?:\.[0-9]*)?(?:[KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:\d\d)")


def _is_integer(value: Any, kind: str = "int") -> bool:
    bits = int(kind.lstrip("uint") or 64)
    low = 0 if kind.startswith("u") else -(2 ** (bits - 1))
    # YAML's 1.0 and 1e3 reach the decoder as 1 and 1000.
    return (type(value) is int or (type(value) is float and value.is_integer())) and low <= value < low + 2**bits


def _is_duration(value: Any) -> bool:
    return isinstance(value, str) and fits_flag("duration", value)


_SCALARS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "string": ("text (quote a number, true or false)", lambda value: isinstance(value, str)),
    "bool": ("true or false, without quotes", lambda value: type(value) is bool),
    "float": ("a number, without quotes", lambda value: type(value) in (int, float)),
    "duration": ("a duration with its unit, such as 30s", _is_duration),
    "duration or int": ("a duration with its unit, such as 30s", lambda it: _is_duration(it) or _is_integer(it)),
    "int or string": ("a whole number or text", lambda value: isinstance(value, str) or _is_integer(value, "int32")),
    "quantity": (
        "a quantity, such as 100m or 64Mi",
        lambda value: type(value) in (int, float) or (isinstance(value, str) and _QUANTITY.fullmatch(value.strip())),
    ),
    "time": ("a time, such as 2030-01-31T00:00:00Z", lambda value: isinstance(value, str) and _TIME.fullmatch(value)),
    "any": ("anything", lambda _: True),
}


@dataclass(frozen=True)
class Misfit:
    path: Path  # as `Document.source` takes it
    wanted: str | None  # what the value must be, in words; None if the struct has no such field

    @property
    def name(self) -> str:
        """Such as `spec.containers[0].ports`."""
        return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path).removeprefix(".")

    def message(self, file: str) -> str:
        """It never quotes the value."""
        where = f"{self.name} in {file}" if self.path else file
        return f"{where} must be {self.wanted}" if self.wanted else f"{where} is not a known field"


@dataclass(frozen=True)
class Decoder:
    """The defaults are those of Kubernetes' decoder. Go's own `encoding/json` ignores case."""

    types: Mapping[str, Schema]
    ignore_case: bool = False
    strict: bool = False  # a field that the struct lacks is a misfit

    def misfits(self, value: Any, schema: Schema, path: Path = ()) -> Iterator[Misfit]:
        """In the order of the document. Null leaves a field as it is, except that a duration refuses it."""
        if value is None and schema != "duration":
            return
        if not isinstance(schema, str):
            yield from self._struct(value, schema, path)
        elif schema in self.types:
            yield from self.misfits(value, self.types[schema], path)
        elif schema.startswith("optional "):
            yield from self.misfits(value, schema.removeprefix("optional "), path)
        elif schema.startswith(("list of ", "map of ")):
            outer, _, inner = schema.partition(" of ")
            if not isinstance(value, list if outer == "list" else dict):
                yield Misfit(path, "a list" if outer == "list" else "a mapping")
                return
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from self.misfits(each, inner, (*path, key))
        elif _INTEGER.fullmatch(schema):
            if not _is_integer(value, schema):
                is_whole = type(value) is int
                yield Misfit(path, f"within the range of {schema}" if is_whole else "a whole number, without quotes")
        elif not _SCALARS[schema][1](value):
            yield Misfit(path, _SCALARS[schema][0])

    def _struct(self, value: Any, fields: Mapping[str, Schema], path: Path) -> Iterator[Misfit]:
        if not isinstance(value, dict):
            yield Misfit(path, "a mapping")
            return
        folded = {name.lower(): schema for name, schema in fields.items()} if self.ignore_case else {}
        for key, each in value.items():
            schema = fields.get(key, folded.get(key.lower()))
            if schema is not None:
                yield from self.misfits(each, schema, (*path, key))
            elif self.strict:
                yield Misfit((*path, key), None)
