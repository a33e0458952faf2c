# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether Go would take a value as a given type, in a flag or in a config file."""

from __future__ import annotations

import re
from typing import Any

from .flags import BOOLEANS

_INTEGER = re.compile(r"[-+]?(?:0[xX](?:_?[0-9a-fA-F])+|0[bB](?:_?[01])+|0[oO]?(?:_?[0-7])+|0|[1-9](?:_?[0-9])*)")
_DURATION = re.compile(r"[-+]?(?:0|(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:ns|us|\u00b5s|\u03bcs|ms|s|m|h))+)")
_WORDS = {
    "bool": "true or false",
    "int": "a whole number",
    "duration": "a duration with its unit, such as 30s",
    "string": "text (quote a number)",
    "list": "a list",
    "list of string": "a list of texts",
    "map": "a mapping",
    "map of string": "a mapping to texts (quote numbers)",
    "map of bool": "a mapping to true or false",
}


def describe(kind: str) -> str:
    return _WORDS[kind]


def fits_flag(kind: str, text: str) -> bool:
    if kind == "bool":
        return text in BOOLEANS
    pattern = {"int": _INTEGER, "duration": _DURATION}.get(kind)
    return pattern is None or bool(pattern.fullmatch(text))


def fits_field(kind: str, value: Any) -> bool:
    outer, _, inner = kind.partition(" of ")
    if value is None:
        return kind != "duration"
    if outer in ("list", "map"):
        if not isinstance(value, list if outer == "list" else dict):
            return False
        return not inner or all(
            fits_field(inner, each) for each in (value.values() if isinstance(value, dict) else value)
        )
    if kind == "int":
        return type(value) is int or (type(value) is float and value.is_integer())
    return isinstance(value, bool) if kind == "bool" else isinstance(value, str) and fits_flag(kind, value)
