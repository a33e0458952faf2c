# SPDX-License-Identifier: GPL-3.0-or-later
"""The images that a host holds, and those that it could pull."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Images:
    held: list[str] | None = None  # None: the runtime could not be asked
    pinned: list[str] = field(default_factory=list)
