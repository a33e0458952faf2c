# SPDX-License-Identifier: GPL-3.0-or-later
"""Keep a result for the rest of this run. Each host's action is a fork of its own, so memory does not last."""

from __future__ import annotations

import hashlib
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from ansible import constants

T = TypeVar("T")

_IN_THIS_FORK: dict[Path, object] = {}


def once(key: str, compute: Callable[[], T]) -> T:
    """Ansible makes the directory for this run alone, readable by its user alone, and removes it on exit."""
    path = Path(constants.DEFAULT_LOCAL_TMP, f"lockstep-kubespray-{hashlib.sha256(os.fsencode(key)).hexdigest()}")
    if path not in _IN_THIS_FORK:
        _IN_THIS_FORK[path] = pickle.loads(path.read_bytes()) if path.exists() else _keep(path, compute())
    return cast(T, _IN_THIS_FORK[path])


def _keep(path: Path, value: T) -> T:
    aside = path.with_suffix(f".{os.getpid()}")
    aside.write_bytes(pickle.dumps(value))
    aside.replace(path)
    return value
