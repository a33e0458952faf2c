# SPDX-License-Identifier: GPL-3.0-or-later
"""Run a command that sees the planned files at their real paths, while nothing else on the node does.

The files live in memory, in a private mount namespace, so imports and drop-ins resolve as they will, and check mode
can validate too.
"""

import json
import os
import posixpath
from typing import Any, Dict, List, Optional, Union

from .._common import _process
from . import _atomic

Candidates = Dict[str, Union[bytes, str, None]]  # by resolved path: a content, a link's target, or nothing

TIMEOUT = 30

_CLONE_NEWNS = 0x20000
_MS_BIND = 0x1000
_MS_REC = 0x4000
_MS_PRIVATE = 0x40000


def run(candidates: Candidates, argv: List[str], env: Dict[str, str]) -> Optional[_process.Result]:
    """None means that this host lets us make no such namespace."""
    if not candidates:
        return _process.run(argv, TIMEOUT, env)
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            # Should the parent be killed, its lock must not live on here.
            os.dup2(writer, 1)
            os.closerange(3, 1024)
            _enter(candidates)
            with open(1, "w", encoding="ascii") as pipe:
                json.dump(_process.run(argv, TIMEOUT, env), pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, encoding="ascii") as pipe:
        output = pipe.read()
    os.waitpid(child, 0)
    return _process.Result(*json.loads(output)) if output else None


def _enter(candidates: Candidates) -> None:
    _call("unshare", _CLONE_NEWNS)
    _mount("none", "/", _MS_REC | _MS_PRIVATE)
    for directory in sorted({_atomic.nearest_directory("/", path) for path in candidates}):
        _shadow(directory, candidates)
    for path, content in candidates.items():
        if content is None:
            continue
        os.makedirs(posixpath.dirname(path), exist_ok=True)
        if isinstance(content, str):
            os.symlink(content, path)
        else:
            with open(path, "xb") as stream:
                stream.write(content)


def _shadow(directory: str, candidates: Candidates) -> None:
    """Cover a directory with an empty one in memory, and mount back into it all that is not to change."""
    if directory == "/":
        raise OSError("a mount on / would not be seen")
    covered = f"/proc/self/fd/{os.open(directory, os.O_RDONLY)}"
    _mount("tmpfs", directory, 0)
    for name in os.listdir(covered):
        source, path = posixpath.join(covered, name), posixpath.join(directory, name)
        if path in candidates:
            continue
        if os.path.islink(source):
            os.symlink(os.readlink(source), path)
            continue
        if os.path.isdir(source):
            os.mkdir(path)
        else:
            open(path, "x").close()
        _mount(source, path, _MS_BIND | _MS_REC)


def _mount(source: str, target: str, flags: int) -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), b"tmpfs", flags, None)


def _call(name: str, *arguments: Any) -> None:
    import ctypes  # some minimal Pythons lack it

    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), name)
