# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask rpm what is installed."""

import os
from typing import Dict, Sequence

from .._common._process import NodeError, run, which
from .._common._types import Json
from ._dpkg import program_in

_DATABASES = ("/var/lib/rpm", "/usr/lib/sysimage/rpm", "/usr/share/rpm")
LOCKS = tuple(f"{database}/.rpm.lock" for database in _DATABASES)
_FORMAT = r"=%{NAME} %{ARCH} %|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\n[%{FILENAMES}\n]"


def installed(names: Sequence[str]) -> Dict[str, Json]:
    # Without a database, rpm would create one.
    if not which("rpm") or not any(map(os.path.isdir, _DATABASES)):
        return {}
    result = run(["rpm", "--query", "--nodigest", "--nosignature", "--queryformat", _FORMAT, *names], timeout=10)
    # Its status counts the packages that are absent, also where it could not open the database.
    if result.status > len(names) or result.status < 0 or "error:" in result.err:
        raise NodeError(f"rpm cannot list the installed packages: {result.stderr_summary}")
    found: Dict[str, Json] = {}
    for block in ("\n" + result.out).split("\n=")[1:]:
        head, _, listing = block.partition("\n")
        name, arch, version = head.split()
        found[name] = {
            "version": version,
            "arch": arch,
            "held": False,
            "whole": name not in found,  # an upgrade that is cut off leaves both versions listed
            "program": program_in(listing, name),
        }
    return found
