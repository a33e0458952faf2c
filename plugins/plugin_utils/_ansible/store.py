# SPDX-License-Identifier: GPL-3.0-or-later
"""What the forks of one play hand to each other.

It lies in Ansible's private temporary folder, which is removed on exit. Going through `hostvars` instead would
cost six times a ping for 1,000 hosts, and would put raw evidence into task results.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import shutil
from pathlib import Path
from typing import Any


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, kind: str, host: str, value: Any) -> None:
        """Keep a value for a host, or with `host` empty for the play."""
        path = self._path(kind, host)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        draft.replace(path)

    def get(self, kind: str, host: str = "") -> Any:
        try:
            return pickle.loads(self._path(kind, host).read_bytes())
        except FileNotFoundError:
            return None

    def clear(self, *kinds: str) -> None:
        """Forget these kinds, or with none everything."""
        for kind in kinds or ("",):
            shutil.rmtree(self._folder / kind, ignore_errors=True)

    def _path(self, kind: str, host: str) -> Path:
        return self._folder / kind / hashlib.sha256(host.encode("utf-8", "replace")).hexdigest()
