# SPDX-License-Identifier: GPL-3.0-or-later
"""Paths, addresses and small utilities."""

from __future__ import annotations

import hashlib
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

NAME = os.environ.get("LAB_NAME") or "lab"
HOME = Path(os.environ.get("LAB_HOME") or "/var/tmp/lab").resolve()
CACHE = HOME / "cache"
RUN = HOME / "run" / NAME
FILES = Path(__file__).resolve().parent / "files"

ROOTFS = CACHE / "rootfs"
KEYS = CACHE / "keys"
NETNS = RUN / "net"

# These addresses exist only inside the lab's own network namespaces.
SUBNET = "10.77.0"
GATEWAY = f"{SUBNET}.1"
UPSTREAM = "registry.k8s.io"
REGISTRIES = {UPSTREAM: f"{SUBNET}.2", "registry.lab": f"{SUBNET}.3"}

KUBERNETES = ["1.32.3", "1.33.4", "1.34.3"]
FIRST_VERSION = "1.33.4"  # what nodes start with: one minor can be left behind, and one upgraded to
CONTAINERD = {"1.6": "bookworm", "1.7": "trixie", "2.1": "forky"}


class LabError(Exception):
    """A failure that is shown as a message, without a traceback."""


def say(message: str) -> None:
    sys.stderr.write(f"lab: {message}\n")


def run(*argv: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    """Run a command and return its output; raise LabError if it fails."""
    words = [str(word) for word in argv]
    try:
        done = subprocess.run(words, cwd=cwd, input=stdin, capture_output=True, text=True)
    except FileNotFoundError:
        raise LabError(f"{words[0]} is not installed") from None
    if done.returncode:
        tail = (done.stdout + done.stderr)[-4000:]
        raise LabError(f"exit {done.returncode} from {shlex.join(words)[-300:]}\n{tail}")
    return done.stdout


def write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def wait_for(what: str, ready: Callable[[], object], seconds: float, step: float = 0.1) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            raise LabError(f"waited {seconds:.0f} s for {what}")
        time.sleep(step)


def each(action: Callable[[T], object], items: Iterable[T], width: int = 4) -> None:
    """Apply action to the items in parallel and raise the first failure."""
    with ThreadPoolExecutor(width) as pool:
        list(pool.map(action, items))
