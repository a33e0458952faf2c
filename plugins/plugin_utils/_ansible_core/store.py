# SPDX-License-Identifier: GPL-3.0-or-later
"""What Ansible's forks hand to each other. Each task on each host is a process of its own, so memory does not last.

Going through `hostvars` would cost six times a ping for 1,000 hosts, and would put raw evidence into task results.
So values are kept in Ansible's private temporary directory. A killed run leaves that behind, and evidence holds
passwords, so each value is encrypted with a key that exists only in the memory of this run's processes.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import pickle
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar, cast

from ansible import constants

from ...module_utils._common._envelope import xor

T = TypeVar("T")

# Ansible imports an action plugin in its main process, before it forks for the hosts.
_KEY = os.urandom(32).hex()
_NONCE_BYTES = 16


@dataclass(frozen=True)
class Key(Generic[T]):
    """The name and the type of a value that is kept for each host, or once for the play."""

    name: str


class Store:
    def __init__(self, name: str) -> None:
        self._directory = Path(constants.DEFAULT_LOCAL_TMP, "lockstep", name)

    def put(self, key: Key[T], value: T, host: str = "") -> None:
        path, nonce = self._path(key, host), os.urandom(_NONCE_BYTES)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        aside = path.with_suffix(f".{os.getpid()}")
        aside.write_bytes(nonce + xor(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), _KEY + nonce.hex()))
        aside.replace(path)

    def get(self, key: Key[T], host: str = "") -> T | None:
        try:
            data = self._path(key, host).read_bytes()
        except FileNotFoundError:
            return None
        value: T = pickle.loads(xor(data[_NONCE_BYTES:], _KEY + data[:_NONCE_BYTES].hex()))
        return value

    def clear(self, *keys: Key[T]) -> None:
        """Forget these keys for all hosts, or everything if no key is given."""
        for name in [key.name for key in keys] or [""]:
            shutil.rmtree(self._directory / name, ignore_errors=True)

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep the other forks waiting, to read a value and write it back."""
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self._directory / ".lock", "w", encoding="ascii") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _path(self, key: Key[T], host: str) -> Path:
        return self._directory / key.name / hashlib.sha256(os.fsencode(host)).hexdigest()


_RESULT = Key[tuple[object]]("result")  # in a tuple, because a result may be None
_IN_THIS_FORK: dict[tuple[str, str], object] = {}


def once(name: str, compute: Callable[[], T]) -> T:
    """Compute a value once for all plays of this run."""
    key = (constants.DEFAULT_LOCAL_TMP, name)
    if key not in _IN_THIS_FORK:
        store = Store("run")
        kept = store.get(_RESULT, name)
        if kept is None:
            kept = (compute(),)
            store.put(_RESULT, kept, name)
        _IN_THIS_FORK[key] = kept[0]
    return cast(T, _IN_THIS_FORK[key])
