# SPDX-License-Identifier: GPL-3.0-or-later
"""Read files below a root directory as the node would see them, within fixed limits."""

import base64
import errno
import hashlib
import os
import re
import stat
from typing import Any, Dict, List, Match, Optional, Tuple

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_DIRECTORY_ENTRIES = 4096
MAX_LINKS = 40  # the kernel's own limit

Record = Dict[str, Any]

# No two neighbouring parts of these may match the same text, or a long run of it takes quadratic time.
_KEY_BLOCK = re.compile(rb"(-----BEGIN [A-Z0-9 ]{0,64}PRIVATE KEY-----)(.*?)(?=-----END|\Z)", re.S)
_KEY_FIELD = re.compile(
    rb"""(client-key-data["']?[ \t]*:\s*(?:[|>][-+]?\s*)?["']?)([A-Za-z0-9+/=]+(?:\s+[A-Za-z0-9+/=]{16,}(?!:))*)"""
)
_TOKEN_FIELD = re.compile(
    rb"""^([ \t-]*(?:token|tlsBootstrapToken|certificateKey):[ \t]*["']?)([A-Za-z0-9._~+/=-]+)""", re.M
)


def resolve(root: str, path: str, passed: Optional[List[str]] = None) -> Tuple[str, bool]:
    """Return `path` with its links followed inside `root`, and whether its last part was a link.

    Each directory and link on the way is added to `passed`.
    """
    done = ""
    todo = path.split("/")[::-1]
    links = 0
    linked = False
    while todo:
        part = todo.pop()
        if part in ("", "."):
            continue
        if part == "..":
            done = done.rpartition("/")[0]
            continue
        if passed is not None:
            passed.append(done + "/" + part)
        try:
            target = os.readlink(outside(root, done + "/" + part))
        except OSError:
            done += "/" + part
            continue
        links += 1
        if links > MAX_LINKS:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
        linked = linked or not todo
        if target.startswith("/"):
            done = ""
        todo.extend(target.split("/")[::-1])
    return done or "/", linked


def outside(root: str, path: str) -> str:
    """Return where a resolved path of the node lies for this process."""
    return root.rstrip("/") + path


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def blank_keys(content: bytes) -> bytes:
    """Overwrite private keys and tokens, keeping every line and column in place."""

    def blank(match: Match[bytes]) -> bytes:
        return match.group(1) + re.sub(rb"[A-Za-z0-9+/]", b"A", match.group(2))

    for word, pattern in ((b"PRIVATE KEY", _KEY_BLOCK), (b"client-key-data", _KEY_FIELD)):
        if word in content:
            content = pattern.sub(blank, content)
    return _TOKEN_FIELD.sub(blank, content) if b"kind" in content else content


def read_record(root: str, path: str) -> Record:
    """Describe what is at `path`. Absent and unreadable lead to different verdicts, so neither raises."""
    real, linked = path, False
    passed: List[str] = []
    try:
        real, linked = resolve(root, path, passed)
        record: Record = {"kind": "null"} if real == "/dev/null" else _describe(outside(root, real))
    except ValueError:
        record = {"kind": "missing"}
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR):
            record = {"kind": "dangling" if linked else "missing"}
        elif error.errno == errno.ELOOP:
            record = {"kind": "broken", "reason": "is a loop of symbolic links"}
        else:
            record = {"kind": "unreadable", "reason": f"cannot be read: {error.strerror}"}
    if record["kind"] in ("file", "directory", "null", "dangling"):
        record["changed"] = max([0.0, *(_arrival(root, each, each == real) for each in passed if each != "/dev/null")])
    return dict(record, real=real, link=linked) if real != path else record


def _arrival(root: str, path: str, last: bool) -> float:
    """When one part of a path became what it is. Unlike the mtime, no `mv`, `cp -p` or `rsync -a` keeps the ctime."""
    try:
        status, above = os.lstat(outside(root, path)), os.lstat(outside(root, os.path.dirname(path)))
    except OSError:
        return 0
    if last or not stat.S_ISDIR(status.st_mode):
        return status.st_ctime
    if os.path.dirname(path) == "/":  # nobody swaps /var under a running system, but much changes its ctime
        return 0
    # A new entry sets both times of a directory. A rename sets its ctime alone, and the mtime of the one above.
    moved = status.st_mtime_ns != status.st_ctime_ns and above.st_mtime > status.st_ctime - 1
    return status.st_ctime if moved else 0


def _describe(location: str) -> Record:
    status = os.stat(location)
    if stat.S_ISDIR(status.st_mode):
        names = os.listdir(location)
        if len(names) > MAX_DIRECTORY_ENTRIES:
            return {"kind": "unreadable", "reason": f"has more than {MAX_DIRECTORY_ENTRIES} entries"}
        return {"kind": "directory", "names": sorted(names, key=os.fsencode), "mtime": status.st_mtime}
    if not stat.S_ISREG(status.st_mode):
        kinds = {stat.S_IFIFO: "a FIFO", stat.S_IFSOCK: "a socket"}
        what = kinds.get(stat.S_IFMT(status.st_mode), "a device")
        return {"kind": "broken", "reason": f"is {what}, not a file", "socket": stat.S_ISSOCK(status.st_mode)}
    # O_NONBLOCK: a FIFO put in its place since the stat must not hang us.
    with open(os.open(location, os.O_RDONLY | os.O_NONBLOCK), "rb") as stream:
        content = b"" if status.st_size > MAX_FILE_BYTES else stream.read(MAX_FILE_BYTES + 1)
    if max(status.st_size, len(content)) > MAX_FILE_BYTES:
        return {"kind": "unreadable", "reason": f"is larger than {MAX_FILE_BYTES >> 20} MiB"}
    shown = blank_keys(content)
    return {
        "kind": "file",
        "data": base64.b64encode(shown).decode("ascii"),
        "sha256": digest(content),
        "mtime": status.st_mtime,
        "blanked": shown != content,
    }
