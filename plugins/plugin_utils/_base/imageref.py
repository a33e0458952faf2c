# SPDX-License-Identifier: GPL-3.0-or-later
"""Image references, normalised as the runtimes do."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

_LABEL = r"[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_HOST = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*|\[[0-9a-fA-F:]+\])(?::\d+)?", re.ASCII)
_PART = r"[a-z0-9]+(?:(?:\.|_|__|-+)[a-z0-9]+)*"
_REST = re.compile(rf"({_PART}(?:/{_PART})*)(?::(\w[\w.-]{{0,127}}))?(?:@([a-z0-9]+:[0-9a-fA-F]{{32,}}))?", re.ASCII)
_MAX_LENGTH = 600


@dataclass(frozen=True)
class ImageRef:
    host: str
    path: str
    tag: str | None = None
    digest: str | None = None

    @property
    def name(self) -> str:
        """The reference without tag and digest."""
        return f"{self.host}/{self.path}"

    @property
    def repository(self) -> str:
        """What kubeadm calls the image repository: the name without its last part."""
        return self.name.rpartition("/")[0]

    def __str__(self) -> str:
        return self.name + (f":{self.tag}" if self.tag else "") + (f"@{self.digest}" if self.digest else "")


@lru_cache(maxsize=4096)
def parse(text: str | None) -> ImageRef | None:
    """Return the full form of a reference, or None if no runtime would take it."""
    if not text or len(text) > _MAX_LENGTH:
        return None
    host, slash, rest = text.partition("/")
    if not slash or not (host == "localhost" or "." in host or ":" in host or host != host.lower()):
        host, rest = "docker.io", text
    match = _REST.fullmatch(rest)
    if not match or not _HOST.fullmatch(host):
        return None
    path, tag, digest = match.groups()
    host = "docker.io" if host == "index.docker.io" else host.lower()
    if host == "docker.io" and "/" not in path:
        path = f"library/{path}"
    return ImageRef(host, path, tag or (None if digest else "latest"), digest)


def same_image(left: str | None, right: str | None) -> bool:
    """Whether two references differ only in spelling, or by a digest after the same tag."""
    one, other = parse(left), parse(right)
    if one is None or other is None:
        return left == right
    if one.name != other.name:
        return False
    return one.digest == other.digest if one.digest and other.digest else one.tag == other.tag


def same_repository(left: str, right: str) -> bool:
    return same_image(f"{left.rstrip('/')}/pause", f"{right.rstrip('/')}/pause")
