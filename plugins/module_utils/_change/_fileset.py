# SPDX-License-Identifier: GPL-3.0-or-later
"""The files of one transaction, and the directories that hold them."""

import contextlib
import errno
import os
from typing import TYPE_CHECKING, Iterator, List

from .._common._process import NodeError
from .._host import _fs, _journal
from .._host._journal import Refused
from . import _atomic

if TYPE_CHECKING:
    from .._common._protocol import Plan


@contextlib.contextmanager
def writing(path: str) -> Iterator[None]:
    """Name the operator's file in an error, and not our temporary one."""
    try:
        yield
    except OSError as error:
        raise NodeError(f"cannot write {path}: {error.strerror}") from None


def directories_to_create(root: str, paths: List[str]) -> List[str]:
    """A restore removes these again, so that it leaves no trace."""
    return sorted({directory for path in paths for directory in _atomic.missing_directories(root, path)})


def remove_empty(root: str, directories: List[str]) -> None:
    for directory in sorted(directories, reverse=True):
        with contextlib.suppress(OSError):
            if not _atomic.has_moved(root, directory):
                os.rmdir(_fs.outside(root, directory))


class FileSet:
    def __init__(self, root: str, plan: "Plan", contents: _atomic.Contents) -> None:
        self._root = root
        self._directories = plan["folders"]
        self._contents = contents
        self._swaps = [_atomic.Swap(root, change, index) for index, change in enumerate(plan["files"])]

    def foreign(self) -> List[str]:
        """The paths that hold neither what was there nor what we wrote."""
        return [swap.path for swap in self._swaps if not (swap.is_at(swap.old) or swap.is_at(swap.new))]

    def check_writable(self) -> None:
        """Raise what check mode can predict about the disks. A real write may still fail."""
        journal = _fs.resolve(self._root, _journal.DIRECTORY)[0]
        needs_space = {swap.path: swap.new["kind"] != "missing" for swap in self._swaps}
        for path, grows in {**needs_space, journal: True}.items():
            directory = _fs.outside(self._root, _atomic.nearest_directory(self._root, path))
            if not os.access(directory, os.W_OK):
                raise NodeError(f"cannot write {path}: its directory is read-only")
            disk = os.statvfs(directory)
            if grows and disk.f_blocks and not disk.f_bfree:
                raise NodeError(f"cannot write {path}: {os.strerror(errno.ENOSPC)}")

    def stage(self) -> None:
        for swap in self._swaps:
            with writing(swap.path):
                swap.stage(self._contents)

    def put(self, paths: List[str]) -> None:
        for swap in self._swaps:
            if swap.path in paths and not swap.is_at(swap.new):
                if not swap.is_at(swap.old):
                    raise Refused(f"{swap.path} has changed since it was read")
                with writing(swap.path):
                    swap.put()

    def put_back(self) -> List[str]:
        """Restore all that can be restored, and return what is left."""
        left = []
        for swap in reversed(self._swaps):
            try:
                if swap.is_at(swap.new):
                    with writing(swap.path):
                        swap.put_back(self._contents)
            except NodeError as error:
                left.append(f"{swap.path} is not restored ({error})")
        remove_empty(self._root, self._directories["created"])
        return left

    def clean(self) -> None:
        for swap in self._swaps:
            with contextlib.suppress(OSError):
                swap.clean()
