# SPDX-License-Identifier: GPL-3.0-or-later
"""Processor architectures, by the names that container images use."""

import os

_SPELLINGS = {
    **dict.fromkeys(("x86_64", "x86-64"), "amd64"),
    **dict.fromkeys(("i386", "i686"), "386"),
    **dict.fromkeys(("armv6l", "armv7l", "armhf", "armel"), "arm"),
    "aarch64": "arm64",
}
_ALSO_RUNS = {"amd64": "386", "arm64": "arm"}


def named(arch: str) -> str:
    return _SPELLINGS.get(arch.lower(), arch.lower())


def own() -> str:
    return named(os.uname().machine)


def runs_here(arch: str) -> bool:
    return named(arch) in (own(), _ALSO_RUNS.get(own()))
