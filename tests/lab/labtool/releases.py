# SPDX-License-Identifier: GPL-3.0-or-later
"""http://apt.lab/releases/: the cache's programs as plain binaries and archives, for an installer that downloads."""

from __future__ import annotations

import json
import shutil
import tarfile
from functools import partial
from pathlib import Path

from . import apt
from .build import built_versions, private_apt, require, step
from .common import CACHE, CONTAINERD, FILES, ROOTFS, run, sha256, write

DIRECTORY = apt.DIRECTORY / "releases"


def add_checksums(out: Path) -> None:
    for path in list(out.iterdir()):
        write(out / f"{path.name}.sha256", f"{sha256(path)}  {path.name}\n")


def pack(archive: Path, members: dict[str, Path]) -> None:
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
        for inside, source in members.items():
            tar.add(source, inside)


def upstream_version(debian_version: str) -> str:
    return debian_version.strip().split("-")[0].split("+")[0]


def make_kubernetes(version: str, out: Path) -> None:
    for deb in require(version).glob("*.deb"):
        run("dpkg-deb", "--extract", deb, out / "tree")
    for binary in (out / "tree/usr/bin").iterdir():
        binary.rename(out / binary.name)
    shutil.rmtree(out / "tree")
    add_checksums(out)


def make_tools(out: Path) -> None:
    work = out / "work"
    run(*private_apt("bookworm", work / "bookworm"), "download", "kmod", cwd=work)
    next(work.glob("kmod_*.deb")).rename(out / "kmod.deb")
    debs = {
        "containerd": next(CACHE.glob(f"debian/{CONTAINERD['2.1']}/containerd_*.deb")),
        "etcd": next(CACHE.glob("debian/trixie/etcd-server_*.deb")),
    }
    for deb in (*debs.values(), *CACHE.glob("debian/trixie/etcd-client_*.deb")):
        run("dpkg-deb", "--extract", deb, work)
    versions = {name: upstream_version(run("dpkg-deb", "--field", deb, "Version")) for name, deb in debs.items()}
    for name, package in {"runc": "runc", "cni": "containernetworking-plugins"}.items():
        query = ["dpkg-query", f"--admindir={ROOTFS}/var/lib/dpkg", "--show", "--showformat=${Version}", package]
        versions[name] = upstream_version(run(*query))

    binaries = work / "usr/bin"
    pack(
        out / "containerd.tar.gz", {f"bin/{n}": binaries / n for n in ("containerd", "containerd-shim-runc-v2", "ctr")}
    )
    top = f"etcd-v{versions['etcd']}-linux-amd64"
    pack(out / "etcd.tar.gz", {f"{top}/{n}": binaries / n for n in ("etcd", "etcdctl", "etcdutl")})
    pack(out / "cni.tar.gz", {path.name: path for path in (ROOTFS / "usr/lib/cni").iterdir()})
    for name in ("crictl", "nerdctl"):
        pack(out / f"{name}.tar.gz", {name: FILES / "ctr-shim.sh"})
    shutil.copy(ROOTFS / "usr/sbin/runc", out)
    shutil.rmtree(work)
    add_checksums(out)
    write(out / "versions.json", json.dumps(versions))


def publish() -> None:
    step(DIRECTORY / "tools", make_tools)
    for version in built_versions():
        step(DIRECTORY / version, partial(make_kubernetes, version))
