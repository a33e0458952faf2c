# SPDX-License-Identifier: GPL-3.0-or-later
"""Put one file in another's place, atomically, and back again.

A state says what is at a path: `kind` (missing, file or link), `sha256` or `target`, and the metadata to keep.
"""

import base64
import contextlib
import errno
import os
import posixpath
import stat
from typing import TYPE_CHECKING, Callable, Dict, List, Optional

from .._common._types import Json
from .._host import _fs, _journal

if TYPE_CHECKING:
    from .._common._protocol import FileChange


State = Json
Contents = Callable[[str], bytes]  # by SHA-256

MISSING: State = {"kind": "missing"}

_LABEL = "security.selinux"
_OF_OLD_CONTENT = ("security.ima", "security.evm")


def look(location: str) -> State:
    try:
        status = os.lstat(location)
    except (FileNotFoundError, NotADirectoryError):
        return MISSING
    state = {"uid": status.st_uid, "gid": status.st_gid, "mtime_ns": status.st_mtime_ns, "xattrs": _xattrs(location)}
    if stat.S_ISLNK(status.st_mode):
        return dict(state, kind="link", target=os.readlink(location))
    if not stat.S_ISREG(status.st_mode):
        return dict(state, kind="other")
    return dict(state, kind="file", mode=stat.S_IMODE(status.st_mode), sha256=_fs.digest(read(location)))


def read(location: str) -> bytes:
    with open(location, "rb") as stream:
        return stream.read(_fs.MAX_FILE_BYTES + 1)


def same(one: State, other: State) -> bool:
    return all(one.get(key) == other.get(key) for key in ("kind", "sha256", "target"))


def successor(root: str, path: str, old: State, sha256: str) -> State:
    """The state of `path` with a new content. A new file takes its owner and label from its directory."""
    if old["kind"] == "file":
        return dict(old, sha256=sha256, mtime_ns=None)
    directory = look(_fs.outside(root, nearest_directory(root, path)) + "/.")
    label = {name: value for name, value in directory["xattrs"].items() if name == _LABEL}
    return dict(directory, kind="file", sha256=sha256, mode=0o644, mtime_ns=None, xattrs=label, inherited=True)


def has_moved(root: str, path: str) -> bool:
    """Whether a directory above a resolved path has become a link. A link may lead out of lockstep_root."""
    directory = posixpath.dirname(path)
    return _fs.resolve(root, directory)[0] != directory


def missing_directories(root: str, path: str) -> List[str]:
    """The directories above `path` that do not exist, outermost first."""
    return [directory for directory in _directories_above(path) if not os.path.lexists(_fs.outside(root, directory))]


def nearest_directory(root: str, path: str) -> str:
    return [directory for directory in _directories_above(path) if os.path.lexists(_fs.outside(root, directory))][-1]


class Swap:
    """The change of one path from `old` to `new`. Every method may be repeated after a crash."""

    def __init__(self, root: str, change: "FileChange", index: int) -> None:
        self.root = root
        self.path: str = change["path"]
        self.old: State = change["old"]
        self.new: State = change["new"]
        self.location = _fs.outside(root, self.path)
        self._name = f".lockstep-{index}"

    def is_at(self, state: State) -> bool:
        return not has_moved(self.root, self.path) and same(look(self.location), state)

    def stage(self, contents: Contents) -> None:
        """Do all that needs space, out of any daemon's sight. A second link preserves the old file."""
        if not self.is_at(self.old):
            return
        self.clean()
        if self.new["kind"] != "missing":
            _create(self._aside("new"), self.new, contents)
        # A directory of drop-ins that is a mount of its own has no hidden place to keep the old file in.
        if self.old["kind"] != "missing" and not self._stage_directory().endswith(".d"):
            with contextlib.suppress(OSError):  # without hard links, the backup serves
                os.link(self.location, self._aside("old"), follow_symlinks=False)

    def put(self) -> None:
        self._replace(None if self.new["kind"] == "missing" else self._aside("new"))

    def put_back(self, contents: Contents) -> None:
        if self.old["kind"] == "missing":
            self._replace(None)
        elif same(look(self._aside("old")), self.old):
            self._replace(self._aside("old"))
        else:
            self._rebuild(contents)

    def clean(self) -> None:
        for end in ("new", "old"):
            if os.path.lexists(self._aside(end)):
                os.unlink(self._aside(end))

    def _rebuild(self, contents: Contents) -> None:
        self.clean()
        try:
            _create(self._aside("new"), self.old, contents)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not self.old["kind"] == self.new["kind"] == "file":
                raise
            # The last resort on a full disk is the blocks that the file has already.
            self.clean()
            _write(os.open(self.location, os.O_WRONLY), contents(self.old["sha256"]))
            _set_time(self.location, self.old)
        else:
            self._replace(self._aside("new"))

    def _replace(self, source: Optional[str]) -> None:
        if source is None:
            os.unlink(self.location)
        else:
            for directory in missing_directories(self.root, self.path):
                os.mkdir(_fs.outside(self.root, directory))
                os.chmod(_fs.outside(self.root, directory), 0o755)
            os.rename(source, self.location)
        _journal.sync_directory(os.path.dirname(self.location))

    def _aside(self, end: str) -> str:
        return os.path.join(self._stage_directory(), f"{self._name}.{end}")

    def _stage_directory(self) -> str:
        """Our own directory if a rename can cross from there, else the outermost one of the file's mount."""
        own = _fs.outside(self.root, nearest_directory(self.root, self.path))
        above = [_fs.outside(self.root, directory) for directory in _directories_above(self.path)[1:]]
        choices = [_journal.locate(self.root, _journal.HOME), *above]
        return next(
            (directory for directory in choices if os.path.isdir(directory) and _one_mount(directory, own)), own
        )


def _directories_above(path: str) -> List[str]:
    directory = posixpath.dirname(path)
    return [directory] if directory == "/" else [*_directories_above(directory), directory]


def _one_mount(one: str, other: str) -> bool:
    # Bind mounts share a device number, so ask rename itself: it compares the mounts before it refuses a dot.
    try:
        os.rename(one + "/.", other + "/.")
    except OSError as error:
        return error.errno != errno.EXDEV
    return True


def _xattrs(location: str) -> Dict[str, str]:
    try:
        names = os.listxattr(location, follow_symlinks=False)
    except (OSError, AttributeError):  # the file system, or macOS under lockstep_root, has none
        return {}
    values = {name: os.getxattr(location, name, follow_symlinks=False) for name in names if name not in _OF_OLD_CONTENT}
    return {name: base64.b64encode(value).decode("ascii") for name, value in values.items()}


def _create(location: str, state: State, contents: Contents) -> None:
    if state["kind"] == "link":
        os.symlink(state["target"], location)
    else:
        _write(os.open(location, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), contents(state["sha256"]))
    made = look(location)
    try:
        if (made["uid"], made["gid"]) != (state["uid"], state["gid"]):
            os.chown(location, state["uid"], state["gid"], follow_symlinks=False)
        for name, value in state["xattrs"].items():
            if made["xattrs"].get(name) != value:
                os.setxattr(location, name, base64.b64decode(value), follow_symlinks=False)
    except PermissionError:
        # What the old file had must be kept; what a new one takes from its directory is a courtesy.
        if not state.get("inherited"):
            raise
    if state["kind"] == "file":
        os.chmod(location, state["mode"])
    _set_time(location, state)


def _write(descriptor: int, content: bytes) -> None:
    with open(descriptor, "wb") as stream:
        stream.write(content)
        stream.truncate()
        os.fsync(descriptor)


def _set_time(location: str, state: State) -> None:
    if state["mtime_ns"] is not None:
        os.utime(location, ns=(state["mtime_ns"], state["mtime_ns"]), follow_symlinks=False)
