# SPDX-License-Identifier: GPL-3.0-or-later
"""What the apt and the dnf code share."""

import contextlib
import fcntl
import os
import re
import shutil
import struct
import tempfile
from typing import Callable, Dict, Iterator, Optional, Sequence, TypeVar

from .._common._polling import attempts
from .._common._process import NodeError, Result

ASK_SECONDS = 30
DOWNLOAD_SECONDS = 600
INSTALL_SECONDS = 600
LOCK_SECONDS = 120

T = TypeVar("T")
Edits = Dict[str, bytes]  # by path, what a transaction is going to write

_FLOCK = struct.Struct("hhqqi0q")


def one_line(text: str) -> str:
    """A tool's output, shortened at a space: the controller masks credentials only in a complete URL."""
    line = " ".join(text.split())
    return line if len(line) <= 500 else line[:500].rpartition(" ")[0] + " ..."


def with_retries(attempt: Callable[[], Result], busy: str) -> Result:
    """Try again while the error matches `busy`: another package manager has the lock."""
    for _ in attempts(LOCK_SECONDS, pause=1):
        result = attempt()
        if not result.status or not re.search(busy, result.err):
            break
    return result


def holder(locks: Sequence[str]) -> Optional[str]:
    """The process that has one of a package manager's lock files. Asking takes no lock, so it fails nobody."""
    for path in locks:
        with contextlib.suppress(OSError), open(path, "rb") as stream:
            answer = fcntl.fcntl(stream, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
            kind, _, _, _, pid = _FLOCK.unpack(answer)
            if kind != fcntl.F_UNLCK:
                with contextlib.suppress(OSError), open(f"/proc/{pid}/comm", errors="replace") as name:
                    return f"process {pid} ({name.read().strip()})"
                return "another process"
    return None


def when_idle(locks: Sequence[str], read: Callable[[], T], seconds: float = LOCK_SECONDS) -> T:
    """What `read` gives while nobody has the lock. A package manager at work looks like one that was cut off."""
    for _ in attempts(seconds, pause=0.5):
        busy = holder(locks)
        if not busy:
            found = read()
            busy = holder(locks)
            if not busy:
                return found
    raise NodeError(f"after {seconds:g} s, {busy} still has the package manager's lock: let it finish first")


def edited(path: str, edits: Edits) -> str:
    """A file's text as it will be. An edit may name the file by another link."""
    for target, content in edits.items():
        if os.path.realpath(target) == os.path.realpath(path):
            return content.decode("utf-8", "replace")
    if not os.path.isfile(path):
        return ""
    with disk_errors(f"read {path}"), open(path, encoding="utf-8", errors="replace") as stream:
        return stream.read()


def edited_directory(directory: str, edits: Edits) -> Dict[str, str]:
    """By name, the texts of a directory's files as they will be."""
    names = os.listdir(directory) if os.path.isdir(directory) else []
    names += [os.path.basename(path) for path in edits if os.path.dirname(path) == directory]
    return {name: edited(f"{directory}/{name}", edits) for name in names}


@contextlib.contextmanager
def disk_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NodeError(f"cannot {doing}: {error.strerror or error}") from None


@contextlib.contextmanager
def scratch(source_set: Dict[str, str]) -> Iterator[str]:
    """A temporary directory that apt's download user can enter. Its private `sources` holds the source set."""
    with disk_errors("write a temporary directory"):
        directory = tempfile.mkdtemp(prefix="lockstep-packages-", dir="/var/tmp")
        try:
            os.chmod(directory, 0o711)
            os.mkdir(f"{directory}/sources", 0o700)
            for name, text in source_set.items():
                with open(f"{directory}/sources/{name}", "wb") as stream:
                    stream.write(text.encode("utf-8", "replace"))
            yield directory
        finally:
            shutil.rmtree(directory, ignore_errors=True)
