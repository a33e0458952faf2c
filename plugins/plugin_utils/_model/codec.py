# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn the model's dataclasses into JSON values and back. A field at its default is left out."""

from __future__ import annotations

import dataclasses
import math
import types
import typing
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


def encode(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no such numbers
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {str(key): encode(item) for key, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return str(value)  # YAML's dates
    kind: Any = type(value)
    items = ((name, getattr(value, name), default) for name, default in _defaults(kind).items())
    return {name: encode(item) for name, item, default in items if item != default}


def decode(kind: type[T], value: Any) -> T:
    """Raise TypeError, naming the field, where `value` does not fit or has a key that `kind` lacks."""
    return typing.cast(T, _decode(kind, value, kind.__name__))


def _decode(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return value
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _decode(arguments[0], value, where)
    if origin is typing.Literal and value in arguments:
        return value
    if origin in (list, tuple) and isinstance(value, list):
        return origin(_decode(arguments[0], item, where) for item in value)
    if origin is dict and isinstance(value, dict):
        return {key: _decode(arguments[1], item, f"{where}.{key}") for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        hints = _hints(kind)
        if unknown := sorted(value.keys() - hints.keys()):
            raise TypeError(f"{where}.{unknown[0][:80]} is not known to this release of the collection")
        return kind(**{key: _decode(hints[key], item, f"{where}.{key}") for key, item in value.items()})
    if kind in (str, int, bool, float) and isinstance(value, (int, float) if kind is float else kind):
        return value
    raise TypeError(f"{where} cannot be {type(value).__name__}")


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return typing.get_type_hints(kind)


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    return {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(kind)
    }
