# SPDX-License-Identifier: GPL-3.0-or-later
"""One run of kubeadm: its log, its reason for failing, and the copy of etcd's data that it leaves."""

import contextlib
import glob
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from typing import IO, Any, List, Optional, Set, Tuple

from .. import _disk
from .._common._process import which
from .._host import _journal
from ._old_manifests import MANIFESTS

LOG = _journal.HOME + "/upgrade.log"
SECONDS = 3600

_CHATTER = re.compile(r"[IW]\d{4} \d\d:\d\d:\d\d\.\d+ |To see the stack trace of this error")


def run(argv: List[str]) -> Optional[str]:
    """Return why it failed, if it did."""
    copies, etcd = _etcd_copies(), _etcd_manifest()
    log = _Log()
    log.write(f"{time.ctime()}: {' '.join(argv)}\n".encode("utf-8", "replace"))
    reason = _follow(argv, log)
    if reason is None:
        return None
    notes = [f"kubeadm upgrade {argv[2]} failed: {reason}"]
    for path in sorted(_etcd_copies() - copies):
        # kubeadm changes etcd's manifest only once the copy is complete, and from then on the data may need it.
        notes.append(_remove(path) if _etcd_manifest() == etcd else f"Its whole copy of etcd's data is kept in {path}.")
    notes.append(f"{LOG} lacks some of its output: {log.error}." if log.error else f"All of its output is in {LOG}.")
    return "\n".join(notes)


class _Log:
    """A full disk costs the log, and nothing else."""

    def __init__(self) -> None:
        self.error: Optional[str] = None

    def write(self, line: bytes) -> None:
        try:
            with open(os.open(LOG, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as stream:
                stream.write(line)
        except OSError as error:
            self.error = error.strerror


def _follow(argv: List[str], log: _Log) -> Optional[str]:
    def copy(stream: IO[bytes], lines: List[str]) -> None:
        for line in stream:
            log.write(line)
            lines.append(line.decode("utf-8", "replace").rstrip())

    try:
        child = subprocess.Popen(
            [argv[0] if "/" in argv[0] else which(argv[0]) or argv[0], *argv[1:]],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "LC_ALL": "C"},
            cwd="/",
            start_new_session=True,
        )
    except OSError as error:
        return f"{argv[0]}: {error.strerror}"
    out: List[str] = []
    err: List[str] = []
    streams: List[Any] = [(child.stdout, out), (child.stderr, err)]
    readers = [threading.Thread(target=copy, args=pair, daemon=True) for pair in streams]
    for reader in readers:
        reader.start()
    try:
        status = child.wait(SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        return f"it did not finish within {SECONDS} s"
    for reader in readers:
        reader.join(5)
    if status == 0:
        return None
    if status < 0:
        return f"it was ended by signal {-status}, after: {''.join(out[-1:])}"
    return "\n".join(line for line in err if line and not _CHATTER.match(line)) or f"exit status {status}"


def _etcd_copies() -> Set[str]:
    return set(glob.glob(_disk.KUBEADM_TMP + "/kubeadm-backup-etcd-*"))


def _etcd_manifest() -> Optional[Tuple[int, int]]:
    """Changes too when the file is moved away and back."""
    with contextlib.suppress(OSError):
        status = os.stat(MANIFESTS + "/etcd.yaml")
        return status.st_ino, status.st_ctime_ns
    return None


def _remove(path: str) -> str:
    try:
        shutil.rmtree(path)
    except OSError as error:
        return f"Its partial copy of etcd's data, {path}, could not be removed: {error.strerror}."
    return f"Its partial copy of etcd's data, {path}, was removed; etcd itself was not changed."
