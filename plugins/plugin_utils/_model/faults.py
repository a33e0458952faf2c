# SPDX-License-Identifier: GPL-3.0-or-later
"""What was observed for the rows of the table of release faults."""

from __future__ import annotations

from dataclasses import dataclass

from .base import Source


@dataclass(frozen=True)
class Observation:
    """The answer to a row's question about files or variables. Their text, which may be secret, is not kept."""

    holds: bool | None = False  # None: it could not be read or evaluated
    source: Source | None = None
