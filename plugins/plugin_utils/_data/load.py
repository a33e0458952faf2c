# SPDX-License-Identifier: GPL-3.0-or-later
"""Open the release data that ships beside this file."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

TABLES = Path(__file__).with_name("tables")
HOW_TO_ADD = "update the collection, or add the release with `make add-release` (docs/releases.md)"


@cache
def load(name: str) -> Any:
    return json.loads((TABLES / f"{name}.json").read_bytes())
