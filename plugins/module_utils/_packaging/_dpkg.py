# SPDX-License-Identifier: GPL-3.0-or-later
"""Read dpkg's database from its files, which is many times quicker than asking dpkg-query."""

import os
import re
from typing import Dict, List, Optional, Sequence

from .._common._process import NodeError
from .._common._types import Json

STATUS = "/var/lib/dpkg/status"
LOCKS = ("/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock")
_UPDATES = "/var/lib/dpkg/updates"
_FIELD = re.compile(rb"^(Status|Version): *(.*[^ \n]|)", re.M)


def is_release(version: str, release: str) -> bool:
    """Whether a deb's or rpm's full version is of a release (`1.33.4`, `1.34.0-rc.1`) or a minor (`1.33`)."""
    rest = r"\.\d+" if release.count(".") == 1 else ""
    pattern = r"(?:\d+:)?" + re.escape(release.replace("-", "~")) + rest + r"(?:[-+].*)?"
    return re.fullmatch(pattern, version) is not None


def parse_status(status: bytes, names: Sequence[str]) -> Dict[str, Json]:
    """Of the named packages, those that have files on the disk."""
    found = {}
    status = b"\n" + status + b"\n\n"
    for name in names:
        head = b"\nPackage: " + name.encode() + b"\n"
        start = status.find(head)
        # There is one stanza for each architecture that was ever installed.
        while start >= 0 and name not in found:
            fields = dict(_FIELD.findall(status[start : status.find(b"\n\n", start)]))
            states = fields.get(b"Status", b"").decode("ascii", "replace").split()
            if len(states) == 3 and states[2] not in ("not-installed", "config-files"):
                found[name] = {
                    "version": fields.get(b"Version", b"").decode("ascii", "replace"),
                    "held": states[0] == "hold",
                    "whole": states[1] == "ok" and states[2] in ("installed", "triggers-pending", "triggers-awaited"),
                }
            start = status.find(head, start + 1)
    return found


def list_path(name: str) -> str:
    return f"/var/lib/dpkg/info/{name}.list"


def program_in(listing: str, name: str) -> Optional[str]:
    """Among a package's files, its binary."""
    return next((path for path in listing.splitlines() if path.endswith((f"/bin/{name}", f"/sbin/{name}"))), None)


def journal() -> List[str]:
    """The files, newest first, of what a running or killed dpkg has not yet written to its status file."""
    try:
        return [f"{_UPDATES}/{name}" for name in sorted(os.listdir(_UPDATES), reverse=True) if name.isdigit()]
    except OSError:
        return []


def installed(names: Sequence[str]) -> Dict[str, Json]:
    found = parse_status(b"\n\n".join(map(_read, (*journal(), STATUS))), names)
    for name, package in found.items():
        package["program"] = program_in(_read(list_path(name)).decode("utf-8", "replace"), name)
    return found


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            return stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise NodeError(f"{path} cannot be read: {error.strerror}") from None
