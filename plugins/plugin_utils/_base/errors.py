# SPDX-License-Identifier: GPL-3.0-or-later
"""Errors whose message is meant for the operator."""

from typing import TypeVar

T = TypeVar("T")


class BadInput(Exception):
    """A variable, option or file of the user's cannot be used. The message names it."""


class CannotRepair(Exception):
    """A repair would be unsafe or is impossible. It is reported as a refusal, and stops no other host."""


def present(value: T | None) -> T:
    """A value that the caller has made sure of. Unlike `assert`, this holds under `python -O` too."""
    if value is None:
        raise AssertionError("a value that must be there is None")
    return value
