# SPDX-License-Identifier: GPL-3.0-or-later
"""The Kubernetes packages of a host."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Problem, Source


@dataclass(frozen=True)
class Repository:
    """A package source that is there for Kubernetes."""

    url: str  # with any credentials masked
    source: Source
    minor: str | None = None  # the one that it names, such as 1.33


@dataclass(frozen=True)
class SigningKey:
    """The key with which the package manager verifies a source."""

    id: str | None = None
    expires: float | None = None
    location: str | None = None  # a keyring's path, or gpgkey's URL; None if it is in rpm's database or in the source
    expired: bool = False  # the package manager refuses it for that reason
    problem: Problem | None = None  # why dnf would not install a package that the source lists


@dataclass(frozen=True)
class Offer:
    """The candidate versions that the source for one minor version has."""

    url: str | None = None  # None: no source was recognised as Kubernetes', so all were asked
    versions: dict[str, list[str]] = field(default_factory=dict)  # by package
    problem: Problem | None = None  # certain if the source refused; else it was not reached
    key: SigningKey | None = None


@dataclass(frozen=True)
class Packages:
    manager: str  # apt or dnf; rpm where another tool manages them; empty with a `problem`
    installed: dict[str, str] = field(default_factory=dict)  # name to version, of kubelet, kubeadm and kubectl
    files: dict[str, str] = field(default_factory=dict)  # name to the program that the package owns
    links: list[str] = field(default_factory=list)  # other paths that lead to those programs
    held: list[str] = field(default_factory=list)  # by apt-mark
    guarded: list[str] = field(default_factory=list)  # safe from a routine update, by whatever means
    unfinished: list[str] = field(default_factory=list)  # whose installation was interrupted
    repositories: list[Repository] = field(default_factory=list)
    offers: dict[str, Offer] = field(default_factory=dict)  # by minor
    problem: Problem | None = None  # why we do not know what is installed
    unread: Problem | None = None  # a file of the package manager's that we could not read

    def owns(self, name: str, program: str | None) -> bool:
        return name in self.files and (program == self.files[name] or program in self.links)
