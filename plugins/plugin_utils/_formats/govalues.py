# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether Go would take a value as a given type in a flag."""

from __future__ import annotations

import re

from .flags import BOOLEANS

_INTEGER = re.compile(r"[-+]?(?:0[xX](?:_?[0-9a-fA-F])+|0[bB](?:_?[01])+|0[oO]?(?:_?[0-7])+|0|[1-9](?:_?[0-9])*)")
_DURATION = re.compile(r"[-+]?(?:0|(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:ns|us|\u00b5s|\u03bcs|ms|s|m|h))+)")
_WORDS = {
    "bool": "true or false",
    "int": "a whole number",
    "duration": "a duration with its unit, such as 30s",
}


def describe(kind: str) -> str:
    return _WORDS[kind]


def fits_flag(kind: str, text: str) -> bool:
    if kind == "bool":
        return text in BOOLEANS
    pattern = {"int": _INTEGER, "duration": _DURATION}.get(kind)
    return pattern is None or bool(pattern.fullmatch(text))
