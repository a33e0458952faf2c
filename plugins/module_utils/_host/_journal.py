# SPDX-License-Identifier: GPL-3.0-or-later
"""The record of transactions on a node, with their backups, and the lock that guards it.

A transaction is a directory named NUMBER.STATE. A change of state is a rename, which is atomic and needs no free space.
"""

import contextlib
import fcntl
import json
import os
import re
import shutil
from typing import TYPE_CHECKING, Iterable, Iterator, List, Optional, Tuple

from .._common._polling import attempts
from .._common._process import NodeError
from .._common._types import Json
from . import _fs

if TYPE_CHECKING:
    from .._common._protocol import FileChange, Plan


FORMAT = 1
HOME = "/var/lib/lockstep"
DIRECTORY = HOME + "/journal"
ORIGINALS = HOME + "/originals"  # never pruned
KEPT = 10
LOCK_SECONDS = 1  # long enough to outlast an audit's glance at the lock

STAGING = "staging"  # nothing in use differs from before
APPLYING = "applying"
RESTORING = "restoring"
DONE = "done"
UNDONE = "undone"  # cut off, then undone by a rollback
OPEN = (STAGING, APPLYING, RESTORING)

_NAME = re.compile(r"(\d{6,9})\.([a-z]+)", re.ASCII)


class Refused(NodeError):
    """Going on would be unsafe. Nothing was changed, and no other host need stop."""


def parse_names(names: Iterable[str]) -> List[Tuple[int, str]]:
    """The number and state of each transaction, oldest first."""
    matches = (_NAME.fullmatch(name) for name in names)
    return sorted((int(match.group(1)), match.group(2)) for match in matches if match)


def directory_of(number: int, state: str) -> str:
    return f"{DIRECTORY}/{number:06d}.{state}"


def locate(root: str, path: str) -> str:
    return _fs.outside(root, _fs.resolve(root, path)[0])


def sync_directory(location: str) -> None:
    descriptor = os.open(location, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _store(location: str, name: str, content: bytes) -> None:
    partial = os.path.join(location, "partial")
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    os.rename(partial, os.path.join(location, name))
    sync_directory(location)


class Entry:
    """One transaction: `plan.json`, and each content that it reads or writes under the name of its SHA-256."""

    def __init__(self, root: str, number: int, state: str) -> None:
        self.root = root
        self.number = number
        self.state = state

    @property
    def directory(self) -> str:
        return directory_of(self.number, self.state)

    @property
    def location(self) -> str:
        return locate(self.root, self.directory)

    def plan(self) -> "Plan":
        path = self.directory + "/plan.json"
        try:
            with open(locate(self.root, path), encoding="utf-8") as stream:
                plan: Plan = json.load(stream)
            version = plan["format"]
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            raise Refused(f"{path} is damaged or cannot be read") from None
        if version != FORMAT:
            raise Refused(f"{path} was written by a newer release of lockstep.k8s: use that release")
        if self.root != "/":
            # lockstep_root may be the image of a host that ran. Its services are not this machine's.
            plan.update({"services": [], "daemon_reload": False, "images_after": [], "kubelet": None, "endpoint": None})
        return plan

    def content(self, sha256: str) -> bytes:
        try:
            with open(os.path.join(self.location, sha256), "rb") as stream:
                content = stream.read(_fs.MAX_FILE_BYTES + 1)
        except OSError as error:
            raise Refused(f"the backup {self.directory}/{sha256} cannot be read: {error.strerror}") from None
        if _fs.digest(content) != sha256:
            raise Refused(f"the backup {self.directory}/{sha256} is damaged")
        return content

    def save(self, plan: "Plan") -> None:
        self.store("plan.json", json.dumps(dict(plan, format=FORMAT), indent=1, sort_keys=True).encode("ascii"))

    def store(self, name: str, content: bytes) -> None:
        _store(self.location, name, content)

    def move(self, state: str) -> None:
        if state != self.state:
            os.rename(self.location, locate(self.root, directory_of(self.number, state)))
            self.state = state
            sync_directory(locate(self.root, DIRECTORY))

    def discard(self) -> None:
        self.move(STAGING)  # so that half a directory is never taken for a record
        shutil.rmtree(self.location)


def entries(root: str) -> List[Entry]:
    try:
        names = os.listdir(locate(root, DIRECTORY))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [Entry(root, number, state) for number, state in parse_names(names)]


def unfinished(root: str) -> List[Entry]:
    return [entry for entry in entries(root) if entry.state in OPEN]


def begin(root: str) -> Entry:
    entry = Entry(root, max((entry.number for entry in entries(root)), default=0) + 1, STAGING)
    os.makedirs(locate(root, DIRECTORY), 0o700, exist_ok=True)
    os.mkdir(entry.location, 0o700)
    return entry


def prune(root: str, runs: List[str]) -> None:
    """Bound the backups. Those of `runs` stay whatever their number, as a rollback needs them all."""
    for entry in entries(root)[:-KEPT]:
        try:
            plan = entry.plan()
            if plan["runs"][0] in runs:
                return
            for change in plan["files"] if plan["kind"] != "rollback" else []:
                _keep_original(entry, change)
        except Refused:
            continue  # what cannot be read may be the only copy of something
        entry.discard()


def _keep_original(entry: Entry, change: "FileChange") -> None:
    """Copy out what a file held before its first repair, and each file that was removed. A link is kept as text."""
    old = change["old"]
    if old["kind"] == "missing":
        return
    directory = locate(entry.root, ORIGINALS + change["path"])
    os.makedirs(directory, 0o700, exist_ok=True)
    if change["new"]["kind"] == "missing" or not set(os.listdir(directory)) - {"partial"}:
        content = entry.content(old["sha256"]) if old["kind"] == "file" else os.fsencode(old["target"])
        _store(directory, f"{_fs.digest(content)[:12]}.{old['kind']}", content)


@contextlib.contextmanager
def lock(root: str, look_only: bool = False) -> Iterator[None]:
    """Keep other runs out. The kernel drops the lock with its process, so it is never stale."""
    descriptor = _open_lock(root, look_only)
    try:
        if descriptor is not None and not any(_take(descriptor, look_only) for _ in attempts(LOCK_SECONDS, pause=0.05)):
            raise Refused("another run of lockstep.k8s is changing this host")
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _open_lock(root: str, look_only: bool) -> Optional[int]:
    if look_only:
        try:
            return os.open(locate(root, HOME + "/lock"), os.O_RDONLY)
        except (FileNotFoundError, NotADirectoryError):
            return None
    home = locate(root, HOME)
    os.makedirs(home, 0o700, exist_ok=True)
    os.chmod(home, 0o700)  # backups may hold registry passwords
    return os.open(locate(root, HOME + "/lock"), os.O_RDWR | os.O_CREAT, 0o600)


def _take(descriptor: int, shared: bool) -> bool:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def collect(root: str = "/") -> Json:
    """What an audit asks: the transaction that is not closed, if any, and whether its run is still at work."""
    try:
        found = unfinished(root)
        if not found:
            return {}
        descriptor = _open_lock(root, look_only=True)
    except OSError as error:
        return {"error": error.strerror}
    answer = {"number": found[-1].number, "state": found[-1].state}
    if descriptor is not None:
        answer["running"] = not _take(descriptor, shared=True)
        os.close(descriptor)
    with contextlib.suppress(Refused):
        answer["drained"] = found[-1].plan()["drained"]
    return answer
