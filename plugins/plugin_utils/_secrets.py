# SPDX-License-Identifier: GPL-3.0-or-later
"""Mask credentials in text that is about to be shown."""

from __future__ import annotations

import re
from collections.abc import Iterable

MASK = "********"

_WORDS = "password|passwd|secret|token|authorization|credentials?|api[_-]?key|access[_-]?key|auth|header"
_NAME = rf"[\w.-]{{0,64}}(?:{_WORDS})"
_IN_URL = re.compile(r"""(?<=://)[^/\s"']{1,512}@|(?<=proxy=)(?![a-z0-9]+://)[^/\s"']{1,512}@""", re.I)
_ASSIGNED = re.compile(
    rf"""(?<![\w.-])({_NAME}["']?[ \t]*[=:][ \t]*\[?)("[^"\n]*"|'[^'\n]*'|(?:Basic |Bearer )?[^\s"',}}]+)""", re.I
)
_SECRET_FLAG = re.compile(rf"--?{_NAME}", re.I)
_SPACED_FLAG = re.compile(rf"""(?<![\w.-])(--{_NAME}[ \t]+)([^\s"'\\-][^\s"']*)""", re.I)
_SWITCHES = ("true", "false")


def mask(text: str) -> str:
    """Hide logins in URLs, and the values of names such as `password` and `token`."""

    def hide(match: re.Match[str]) -> str:
        return match[0] if match[2].strip("\"'").lower() in _SWITCHES else match[1] + MASK

    return _SPACED_FLAG.sub(hide, _ASSIGNED.sub(hide, _IN_URL.sub(MASK + "@", text)))


def mask_value(name: str, value: str) -> str:
    """The value of a flag or key, as it may be shown."""
    return MASK if _SECRET_FLAG.fullmatch(f"--{name.lstrip('-')}") and value.lower() not in _SWITCHES else mask(value)


def mask_args(args: Iterable[str]) -> list[str]:
    masked: list[str] = []
    previous = ""
    for arg in args:
        name, equals, value = arg.partition("=")
        if arg.startswith("-"):
            masked.append(f"{name}={mask_value(name, value)}" if equals else arg)
        else:
            masked.append(mask_value(previous, arg))
        previous = arg if arg.startswith("-") and not equals else ""
    return masked
