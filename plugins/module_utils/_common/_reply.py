# SPDX-License-Identifier: GPL-3.0-or-later
"""Build the reply of an operation that changes a node or its cluster."""

from typing import TYPE_CHECKING, List, Optional

if TYPE_CHECKING:
    from ._protocol import Outcome, Reply


def reply(
    outcome: "Outcome", message: str, warnings: Optional[List[str]] = None, paths: Optional[List[str]] = None
) -> "Reply":
    """The message only adds to the list of changes, so a plain success has none."""
    return {"outcome": outcome, "message": message, "warnings": warnings or [], "paths": paths or []}


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
