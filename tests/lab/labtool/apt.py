# SPDX-License-Identifier: GPL-3.0-or-later
"""The apt repositories at http://apt.lab/: one for each Kubernetes minor, containerd and dnf, below a flat one."""

from __future__ import annotations

import os
from email.utils import formatdate
from pathlib import Path

from .common import CACHE, run, sha256, write

DIRECTORY = CACHE / "apt"
CONTAINERD_PATH = "containerd/"
DNF_PATH = "dnf/"


def minor_path(version: str) -> str:
    """Where a version's packages lie below the server's root, as on pkgs.k8s.io."""
    return f"core:/stable:/v{version.rpartition('.')[0]}/deb/"


def source_line(path: str) -> str:
    return f"deb [trusted=yes] http://apt.lab/{path} /\n"


def index(repo: Path, debs: list[Path]) -> None:
    """Link the packages into a flat repository and index it, if any is new."""
    repo.mkdir(parents=True, exist_ok=True)
    if (repo / "Release").exists() and all((repo / deb.name).exists() for deb in debs):
        return
    (repo / "Release").unlink(missing_ok=True)
    listing = ""
    for deb in debs:
        (repo / deb.name).unlink(missing_ok=True)
        os.link(deb, repo / deb.name)
        listing += run("dpkg-deb", "--field", deb)
        listing += f"Filename: ./{deb.name}\nSize: {deb.stat().st_size}\nSHA256: {sha256(deb)}\n\n"
    write(repo / "Packages", listing)
    entry = f"{sha256(repo / 'Packages')} {(repo / 'Packages').stat().st_size} Packages"
    write(repo / "Release", f"Origin: lab\nDate: {formatdate(usegmt=True)}\nSHA256:\n {entry}\n")


def publish(versions: list[str]) -> None:
    repos = {CONTAINERD_PATH: sorted(CACHE.glob("debian/*/containerd_*.deb"))}
    for version in versions:
        repos.setdefault(minor_path(version), []).extend(sorted(CACHE.glob(f"kubernetes/{version}/*.deb")))
    index(DIRECTORY, [deb for debs in repos.values() for deb in debs])
    repos[DNF_PATH] = sorted(CACHE.glob("dnf/*.deb"))
    for path, debs in repos.items():
        index(DIRECTORY / path, debs)
