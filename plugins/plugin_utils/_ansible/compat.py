# SPDX-License-Identifier: GPL-3.0-or-later
"""The names that Ansible keeps private and that we cannot do without. A test notices when one of them moves."""

from __future__ import annotations

from typing import Any


def play_id(play: Any) -> str:
    """The same in every fork of one play, and different for each play."""
    return str(play._uuid)
