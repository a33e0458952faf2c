# SPDX-License-Identifier: GPL-3.0-or-later
"""What systemd's `%` specifiers stand for in a system service that is not a template."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass

from ..._base.text import BOM
from ..._model.files import Files

_FIXED = {
    "t": "/run",
    "S": "/var/lib",
    "C": "/var/cache",
    "L": "/var/log",
    "E": "/etc",
    "T": "/tmp",
    "V": "/var/tmp",
    "u": "root",
    "g": "root",
    "U": "0",
    "G": "0",
    "h": "/root",
    "i": "",
    "I": "",
}
_OF_THE_RUNNING_SYSTEM = "aAbBcdDHlmMoqrRsvwW"


@dataclass
class Specifiers:
    files: Files
    name: str
    unit_path: str
    hostname: str | None = None
    unresolved: bool = False  # a specifier that only the running system knows was left unexpanded

    def resolve(self, letter: str) -> str | None:
        value = _FIXED.get(letter, self._of_the_unit(letter))
        if value is None and letter in _OF_THE_RUNNING_SYSTEM:
            value = self._of_the_host(letter)
            self.unresolved |= not value
            return value or f"%{letter}"
        return value

    def _of_the_unit(self, letter: str) -> str | None:
        name, last = self.name, self.name.rpartition("-")[2]
        return {
            "n": f"{name}.service",
            "N": name,
            "p": name,
            "P": name.replace("-", "/"),
            "j": last,
            "J": last,
            "f": "/" + name.replace("-", "/"),
            "y": self.unit_path,
            "Y": posixpath.dirname(self.unit_path),
        }.get(letter)

    def _of_the_host(self, letter: str) -> str:
        if letter == "m":
            return first_line(self.files, "/etc/machine-id")
        if letter in "Hl":
            hostname = self.hostname or first_line(self.files, "/etc/hostname")
            return hostname if letter == "H" else hostname.partition(".")[0]
        return ""


def first_line(files: Files, path: str) -> str:
    """The first line that is no comment, as of /etc/hostname. systemd drops a byte order mark from a host name."""
    text = files.get(path).data[:4096].decode("utf-8", "replace").removeprefix(BOM)
    return next((line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")), "")
