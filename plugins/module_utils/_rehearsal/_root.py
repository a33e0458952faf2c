# SPDX-License-Identifier: GPL-3.0-or-later
"""Give a process a root of its own: a tmpfs with copies of the files that it may see.

Copies, and not binds, because a read-only bind does not stop connect() on a socket or a write to a FIFO, and because
root cannot read another user's file without a capability.
"""

import os
import re
import shutil
import stat
from typing import Dict, List, Optional, Sequence, Set, Tuple

from .._common._process import NodeError, run
from .._common._types import Json
from . import _linux

SPACE = 384 << 20  # etcd sets 128 MiB aside for its log
_LARGE = 8 << 20
_MOST_FILES = 20000
_NEW = "/run"  # any directory will do: pivot_root uncovers it again
_HOST, _IMAGE = "/.host", "/.image"
_KERNEL = ("/dev", "/proc", "/sys")
_DEVICES = {"null": "null", "zero": "zero", "random": "random", "urandom": "urandom", "kmsg": "null"}
_LINKS = {"fd": "fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
_PLAIN = _linux.NO_SETUID | _linux.NO_DEVICES

_Volume = Tuple[str, Optional[str], bool]


def build(program: Json, host: bool) -> Dict[str, int]:
    """Call it in a new mount namespace. Returns, by path, a descriptor of the directory of each socket asked for."""
    _linux.mount("", "/", flags=_linux.RECURSIVE | _linux.PRIVATE)
    binary = program["argv"][0]
    own = [binary] if not program["image"] and binary.startswith("/") else []
    # Links of the host's can be followed only while its root is ours.
    volumes = _resolved([*((path, path, False) for path in own), *program["volumes"]], host)
    files = {os.path.realpath(path) if host else path: text for path, text in program["files"].items()}
    _linux.mount("tmpfs", _NEW, "tmpfs", _PLAIN, f"size={SPACE},mode=755")
    for directory in (_HOST, _IMAGE):
        os.mkdir(_NEW + directory)
    if program["image"]:
        lower = ":".join([*program["image"], _NEW + _HOST])  # overlayfs wants at least two
        _linux.mount("overlay", _NEW + _IMAGE, "overlay", _linux.READ_ONLY, f"lowerdir={lower}")
    elif own and not host:
        volumes += _resolved([(path, path, False) for path in _libraries(binary)], host)
    _linux.pivot_root(_NEW, _NEW + _HOST)
    os.chdir("/")

    listed = {*(path for path, _, _ in volumes), *files, *_KERNEL}
    tree = _Tree(program["user"], listed)
    if host:
        tree.show_host("")
    else:
        for name in os.listdir(_IMAGE):
            tree.copy(f"{_IMAGE}/{name}", f"/{name}", False)
        tree.directory("/tmp")
    for path, source, writable in sorted(volumes, key=lambda volume: volume[0].rstrip("/").count("/")):
        tree.add_volume(path, source, writable)
    for path, text in files.items():
        tree.write(tree.clear(path), text.encode("utf-8", "surrogateescape"), 0o644)
    if program["directory"]:
        tree.directory(program["directory"])
    sockets = {path: os.open(os.path.dirname(tree.clear(path)), os.O_RDONLY) for path in program["sockets"]}
    tree.add_kernel()
    tree.mount()
    _linux.detach(_HOST)
    if program["image"]:
        _linux.detach(_IMAGE)
    for directory in (_HOST, _IMAGE):
        os.rmdir(directory)
    # The kubelet wants a shared mount. All were made private first, so none shares anything with the host's.
    _linux.mount("", "/", flags=_linux.RECURSIVE | _linux.SHARED)
    return sockets


def _resolved(volumes: Sequence[_Volume], host: bool) -> List[_Volume]:
    """With each source as it is reached after the pivot. An absent one is left out, or is empty if it is writable."""
    found: List[_Volume] = []
    for path, source, writable in volumes:
        place = os.path.realpath(path) if host else path
        if source and os.path.exists(source):
            found.append((place, _HOST + os.path.realpath(source).rstrip("/"), writable))
        elif not source or (host and writable):
            found.append((place, None, writable))
    return found


def _libraries(binary: str) -> List[str]:
    """Upstream's kubelet needs the node's C library. ldd reads no file on a `noexec` mount."""
    alias = f"{_NEW}/.binary"
    os.mknod(alias)
    _linux.bind(binary, alias, _linux.READ_ONLY)
    # ldd calls a binary static that needs only the loader, so the shell's list names that.
    listed = run(["ldd", alias, "/bin/sh"], timeout=30).out
    _linux.detach(alias)
    os.unlink(alias)
    return sorted(set(re.findall(r"(/\S+) \(0x", listed)))


def _within(path: str, directory: str) -> bool:
    return f"{path}/".startswith(f"{directory}/")


class _Tree:
    """The new root. Nothing is mounted in it before `mount`, so that no copy and no removal can reach the host."""

    def __init__(self, owner: Tuple[int, int], listed: Set[str]) -> None:
        self._owner = owner
        self._listed = listed  # the paths that get a content of their own
        self._count = 0
        self._shown: Dict[str, str] = {}  # by path, what of the host's is bound there as systemd has mounted it
        self._bound: Dict[str, str] = {}  # by path, the large file or the device that is bound there read-only
        self._writable: Dict[str, bool] = {}  # by the path of each volume
        os.chown("/", *owner)

    def directory(self, path: str, mode: int = 0o755) -> None:
        path = os.path.realpath(path)
        if not os.path.isdir(path):
            self.directory(os.path.dirname(path))
            os.mkdir(path, mode)
            os.chown(path, *self._owner)

    def write(self, path: str, content: bytes, mode: int) -> None:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
            os.fchown(stream.fileno(), *self._owner)
            stream.write(content)

    def clear(self, path: str) -> str:
        """Make room for something new at this path, and return the path without links."""
        path = os.path.realpath(path)
        if path == "/" or _within(path, _HOST) or _within(path, _IMAGE):
            raise NodeError(f"nothing can be mounted on {path}")
        if os.path.isdir(path):
            shutil.rmtree(path)
        elif os.path.lexists(path):
            os.unlink(path)
        self._bound = {place: source for place, source in self._bound.items() if not _within(place, path)}
        self._writable = {place: value for place, value in self._writable.items() if not _within(place, path)}
        self.directory(os.path.dirname(path))
        return path

    def add_volume(self, path: str, source: Optional[str], writable: bool) -> None:
        path = self.clear(path)
        if source:
            self.copy(source, path, writable)
        else:
            self.directory(path)
        if os.path.exists(path):
            self._writable[path] = writable

    def copy(self, source: str, path: str, writable: bool) -> None:
        """Sockets, FIFOs and devices are left out. A large file is bound, or is empty if it must be writable."""
        self._count += 1
        if self._count > _MOST_FILES:
            raise NodeError(f"the volumes hold more than {_MOST_FILES} files, such as {path}")
        if any(_within(source, _HOST + directory) for directory in _KERNEL):
            return
        try:
            status = os.lstat(source)
            mode = status.st_mode & 0o777
            if stat.S_ISLNK(status.st_mode):
                os.symlink(os.readlink(source), path)
            elif stat.S_ISDIR(status.st_mode):
                self.directory(path, mode | 0o700)
                for name in os.listdir(source):
                    if f"{path}/{name}" not in self._listed:
                        self.copy(f"{source}/{name}", f"{path}/{name}", writable)
            elif stat.S_ISREG(status.st_mode) and status.st_size > _LARGE:
                self.write(path, b"", mode | 0o600)
                if not writable:
                    self._bound[path] = source
            elif stat.S_ISREG(status.st_mode):
                with open(source, "rb") as stream:
                    self.write(path, stream.read(), mode | 0o600)
        except FileNotFoundError:  # such as a log that was rotated meanwhile
            pass

    def show_host(self, directory: str) -> None:
        """Show all that is in a directory of the host, but for the listed paths."""
        for name in os.listdir(_HOST + directory):
            path = f"{directory}/{name}"
            if path in self._listed:
                continue
            if os.path.islink(_HOST + path):
                os.symlink(os.readlink(_HOST + path), path)
            elif os.path.isdir(_HOST + path) and any(_within(one, path) for one in self._listed):
                os.mkdir(path)
                self.show_host(path)
            else:
                (os.mkdir if os.path.isdir(_HOST + path) else os.mknod)(path)
                self._shown[path] = _HOST + path

    def add_kernel(self) -> None:
        for path in _KERNEL:
            self.directory(self.clear(path))
        self.directory("/dev/shm")
        for name, device in _DEVICES.items():
            os.mknod(f"/dev/{name}")
            self._bound[f"/dev/{name}"] = f"{_HOST}/dev/{device}"
        for name, target in _LINKS.items():
            os.symlink(f"/proc/self/{target}", f"/dev/{name}")
        self._shown.update({path: _HOST + path for path in ("/sys", "/proc/sys")})

    def mount(self) -> None:
        for path, writable in sorted(self._writable.items()):
            _linux.bind(path, path, _PLAIN | (0 if writable else _linux.READ_ONLY))
        for path, source in self._bound.items():
            _linux.bind(source, path, _linux.READ_ONLY | _linux.NO_SETUID)
        _linux.mount("proc", "/proc", "proc", _PLAIN)
        _linux.bind("/proc", "/proc", _PLAIN | _linux.READ_ONLY)
        for path, source in self._shown.items():
            if os.path.exists(source):
                _linux.mount(source, path, flags=_linux.BIND | _linux.RECURSIVE)
