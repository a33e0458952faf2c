# SPDX-License-Identifier: GPL-3.0-or-later
"""Say what is there, and never what it holds: paths that settings name, and what kubeadm's preflight looks at."""

import base64
import contextlib
import os
import re
import stat
from typing import Dict, List, Optional

from .._common._process import which
from .._common._types import Json
from ._fs import Record

MAX_PATHS = 200

_NAMED = re.compile(
    rb"""(?:(?:file|config|certificate|key|bin-dir|resolv-conf)=|(?:File|resolvConf): )["']?(/[\w./+-]+)"""
    rb"""|path: (/[\w./+-]+)\s+type: (?:File|Directory|Socket)\b"""
)
_FOR_AN_UPGRADE = [
    f"/etc/kubernetes/{directory}/etcd/{name}"
    for directory in ("pki", "ssl")
    for name in ("ca.crt", "healthcheck-client.crt", "healthcheck-client.key")
]
_PROGRAMS = ("conntrack", "iptables", "mount")
_LISTENS_EVERYWHERE = re.compile(r"^ *\d+: 0+:([0-9A-F]{4}) \S+ 0A ", re.M)


def named_paths(records: Dict[str, Record]) -> List[str]:
    """The paths that the controller is likely to ask about. It asks again for any other."""
    texts = (base64.b64decode(record.get("data", "")) for record in records.values())
    named = {(flag or volume).decode() for text in texts for flag, volume in _NAMED.findall(text)}
    return [*sorted(named)[:MAX_PATHS], *_FOR_AN_UPGRADE]


def kind(path: str) -> Optional[str]:
    """`directory`, `missing`, or `file` for all else. None if we may not look."""
    try:
        return "directory" if stat.S_ISDIR(os.stat(path).st_mode) else "file"
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return "missing"
    except OSError:
        return None


def preflight() -> Json:
    sockets = _proc("net/tcp") + _proc("net/tcp6")
    return {
        "forwards": {"0": False, "1": True}.get(_proc("sys/net/ipv4/ip_forward").strip()),
        "ports": sorted({int(port, 16) for port in _LISTENS_EVERYWHERE.findall(sockets)}),
        "absent_programs": [name for name in _PROGRAMS if not which(name)],
    }


def _proc(name: str) -> str:
    with contextlib.suppress(OSError), open(f"/proc/{name}", encoding="ascii") as stream:
        return stream.read()
    return ""
