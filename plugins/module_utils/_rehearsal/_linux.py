# SPDX-License-Identifier: GPL-3.0-or-later
"""The system calls that the enclosure needs and that Python 3.6 lacks. Each raises OSError."""

import ctypes
import os
from typing import Any

NEW_MOUNTS, NEW_IPC, NEW_PIDS, NETWORK = 0x20000, 0x8000000, 0x20000000, 0x40000000
READ_ONLY, NO_SETUID, NO_DEVICES = 1, 2, 4
BIND, RECURSIVE, PRIVATE, SHARED = 0x1000, 0x4000, 0x40000, 0x100000

_REMOUNT, _DETACH = 0x20, 2
_DROP_FROM_BOUNDING_SET = 24
_CAPABILITY_VERSION = 0x20080522
_LIBC = ctypes.CDLL(None, use_errno=True)


def unshare(namespaces: int) -> None:
    _call("unshare", namespaces)


def join(descriptor: int, namespace: int) -> None:
    """Move the calling thread, and no other, into a namespace."""
    _call("setns", descriptor, namespace)


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    _call("mount", source, target, kind, ctypes.c_ulong(flags), options)


def bind(source: str, target: str, flags: int) -> None:
    """The new mount has these flags in place of the source's, so a binary on a `noexec` mount runs."""
    mount(source, target, flags=BIND | RECURSIVE)
    mount("", target, flags=BIND | _REMOUNT | flags)


def detach(target: str) -> None:
    _call("umount2", target, _DETACH)


def pivot_root(new: str, old: str) -> None:
    _call("pivot_root", new, old)


def become(uid: int, gid: int, capabilities: int) -> None:
    """Take this user, and give up for good every capability that is not in the mask."""
    with open("/proc/sys/kernel/cap_last_cap", "rb") as stream:
        last = int(stream.read())
    for number in range(last + 1):
        if not capabilities >> number & 1:
            _call("prctl", _DROP_FROM_BOUNDING_SET, ctypes.c_ulong(number))
    os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
    header, effective_and_permitted = (_CAPABILITY_VERSION, 0), (capabilities, capabilities)
    _call("capset", (ctypes.c_uint32 * 2)(*header), (ctypes.c_uint32 * 6)(*effective_and_permitted))


def _call(name: str, *arguments: Any) -> None:
    if getattr(_LIBC, name)(*(os.fsencode(one) if isinstance(one, str) else one for one in arguments)):
        number = ctypes.get_errno()
        paths = [one for one in arguments[:2] if isinstance(one, str) and one]
        raise OSError(number, os.strerror(number), " ".join([name, *paths]))
