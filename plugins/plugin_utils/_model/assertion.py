# SPDX-License-Identifier: GPL-3.0-or-later
"""What became of one of kubespray's own assertions."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Source


@dataclass(frozen=True)
class Assertion:
    """An `assert` or `fail` task of the checkout that would stop the run, or that cannot be evaluated before it."""

    task: str
    source: Source  # relative to the checkout
    message: str | None = None  # with which it fails; None if it was not checked
    condition: str | None = None  # that would have to hold
    variables: dict[str, Source] = field(default_factory=dict)  # the inventory's that it rests on, nearest first
