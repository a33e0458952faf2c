# SPDX-License-Identifier: GPL-3.0-or-later
"""Debian's dnf for the nodes, and the Kubernetes packages as rpms at http://apt.lab/rpm/."""

from __future__ import annotations

import shutil
from pathlib import Path

from . import apt
from .common import CACHE, FILES, ROOTFS, run

TOOLS = ["dnf", "dnf-plugins-core", "rpm", "createrepo-c"]
TOOLS_DIRECTORY = CACHE / "dnf"
DIRECTORY = apt.DIRECTORY / "rpm"
REVISION = "150500.1.1"


def minor_path(version: str) -> str:
    return f"core:/stable:/v{version.rpartition('.')[0]}/rpm/"


def repo_file(version: str) -> str:
    """The file that Kubernetes' installation guide has people write, less the signatures."""
    return (
        f"[kubernetes]\nname=Kubernetes\nbaseurl=http://apt.lab/rpm/{minor_path(version)}\nenabled=1\ngpgcheck=0\n"
        "exclude=kubelet kubeadm kubectl cri-tools kubernetes-cni\n"
    )


def make_repository(version: str, out: Path) -> None:
    """Repack the debs, with the rpm tools in a throw-away overlay of the node file system."""
    work = out.with_name("work")
    shutil.rmtree(work, ignore_errors=True)
    run("unshare", "--mount", "--net", "sh", FILES / "rpms.sh", ROOTFS, CACHE, work, out, REVISION, version)
    shutil.rmtree(work)
