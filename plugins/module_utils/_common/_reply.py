# SPDX-License-Identifier: GPL-3.0-or-later
"""What an operation that changes a node or its cluster says of itself."""

from typing import Any, Dict, List, Optional

Json = Dict[str, Any]


def reply(outcome: str, message: str, warnings: Optional[List[str]] = None, paths: Optional[List[str]] = None) -> Json:
    """The message has what the list of changes does not tell, so a plain success has none."""
    return {"outcome": outcome, "message": message, "warnings": warnings or [], "paths": paths or []}


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
