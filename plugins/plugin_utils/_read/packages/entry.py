# SPDX-License-Identifier: GPL-3.0-or-later
"""One package source as a file spells it, and whether it is there for Kubernetes."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from ..._base.text import decode
from ..._model.base import Problem, Source
from ..._model.files import Files

Span = tuple[int, int]

# Credentials are matched too, so that nothing in them is taken for a minor version.
_MINOR = re.compile(r"://[^/\s]*@|(?<![\d.])(1\.\d\d)(?!\.?\d)")
_SITE = re.compile(r"^[\w+]+://[^/\s]*")
_UPSTREAM = re.compile(r"core(?::|%3a)?/(?:stable|prerelease)", re.I)
_LEGACY = re.compile(r"://(?:apt|yum)\.kubernetes\.io")
_KUBERNETES = re.compile(r"kubernetes|k8s|kubeadm|kubelet|(?<![a-z])kube(?![a-z])", re.I)
# These are published beside Kubernetes, and some by minor as well.
_NEIGHBOUR = re.compile(r"cri-?o(?![a-z])|addons|containerd|docker|helm|rke2|k3s", re.I)


@dataclass(frozen=True)
class SourceEntry:
    """`places` are where the values stand in `document`: `url`, and `suite` and `components`, or `gpgkey`."""

    form: Literal["list", "sources", "repo"]
    path: str
    document: str = field(repr=False)
    span: Span
    places: dict[str, Span]
    name: str = ""  # of a dnf repository
    enabled: bool = True
    excludes: tuple[str, ...] = ()

    def value(self, place: str) -> str:
        start, end = self.places.get(place, (0, 0))
        return self.document[start:end]

    @property
    def text(self) -> str:
        return self.document[self.span[0] : self.span[1]]

    @property
    def url(self) -> str:
        return " ".join(self.value("url").split()).strip("\"'")

    @property
    def source(self) -> Source:
        return Source(self.path, line_at(self.document, self.places.get("url", self.span)[0]))

    @cached_property
    def minors(self) -> list[str]:
        return minors_in(" ".join(map(self.value, ("url", "suite", "components"))))

    @cached_property
    def for_kubernetes(self) -> bool:
        # A mirror's host name is no hint, as it serves the distribution too.
        place = f"{_SITE.sub('', self.url)} {self.value('suite')} {self.name}"
        file_name = posixpath.basename(self.path)
        if _NEIGHBOUR.search(place):
            return bool(_UPSTREAM.search(place))
        if _KUBERNETES.search(place) or _UPSTREAM.search(place) or _LEGACY.search(self.url):
            return True
        if _NEIGHBOUR.search(file_name):
            return False
        return bool(_KUBERNETES.search(file_name) or (self.minors and _KUBERNETES.search(self.url)))


@dataclass
class Sources:
    entries: list[SourceEntry] = field(default_factory=list)
    problem: Problem | None = None  # the first; certain if the package manager stops at it too

    def note(self, problem: Problem | None) -> None:
        self.problem = self.problem or problem

    @property
    def kubernetes(self) -> list[SourceEntry]:
        """A disabled repository counts if there is no other, as disabling it is one way to hold the packages."""
        found = [entry for entry in self.entries if entry.for_kubernetes]
        return [entry for entry in found if entry.enabled] or found


def minors_in(text: str) -> list[str]:
    return [minor for minor in _MINOR.findall(text) if minor]


def with_minor(text: str, old: str, new: str) -> str:
    return _MINOR.sub(lambda match: new if match[1] == old else match[0], text)


def line_at(document: str, offset: int) -> int:
    return bisect_left(_line_ends(document), offset) + 1


@lru_cache(maxsize=4)
def _line_ends(document: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", document)]


def text_of(files: Files, path: str, sources: Sources | None = None) -> str:
    """A file's text, which `encode` gives back exactly. What is no file is empty, as for apt and dnf."""
    entry = files.get(path)
    if entry.kind == "unreadable" and sources is not None:
        sources.note(entry.problem)
    return decode(entry.data)
