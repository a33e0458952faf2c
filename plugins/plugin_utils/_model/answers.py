# SPDX-License-Identifier: GPL-3.0-or-later
"""What the API server answered to the questions that are asked ahead of an upgrade."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Problem


@dataclass(frozen=True)
class Answers:
    """A field for each question. It is None if this host did not ask, or if the question is in `errors`."""

    errors: dict[str, Problem] = field(default_factory=dict)
