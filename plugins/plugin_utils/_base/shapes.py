# SPDX-License-Identifier: GPL-3.0-or-later
"""Take a value of a parsed document in the shape that is expected, or as empty if it has another."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: Any) -> list[Json]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def texts(value: Any) -> list[str]:
    return [item for item in sequence(value) if isinstance(item, str)]


def fields(value: Any) -> Json:
    """A mapping with its keys in lower case, as Go ignores their case when it decodes into a struct."""
    return {name.lower(): item for name, item in mapping(value).items()}
