# SPDX-License-Identifier: GPL-3.0-or-later
"""Fills the cache: root file system, keys, image layers and the apt repository."""

from __future__ import annotations

import fcntl
import re
import shutil
import tarfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import apt, rpm
from .common import (
    CACHE,
    CONTAINERD,
    FILES,
    KEYS,
    KUBERNETES,
    REGISTRIES,
    ROOTFS,
    LabError,
    each,
    run,
    say,
    sha256,
    write,
)

PACKAGES = (
    "systemd,systemd-sysv,dbus,openssh-server,sudo,python3,python3-apt,ca-certificates,curl,"
    "iproute2,iptables,conntrack,ethtool,procps,netcat-openbsd,runc,containernetworking-plugins"
)
DEBIAN = {
    "bookworm": ["containerd", "docker-registry"],
    "trixie": ["containerd", "etcd-server", "etcd-client"],
    "forky": ["containerd"],
}
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
SERVERS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"]

KUBELET_UNIT = """\
[Unit]
Description=kubelet
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/bin/kubelet
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
"""
KUBEADM_DROP_IN = """\
[Service]
Environment="KUBELET_KUBECONFIG_ARGS=--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
--kubeconfig=/etc/kubernetes/kubelet.conf"
Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS \
$KUBELET_EXTRA_ARGS
"""


def built_versions() -> list[str]:
    names = [path.name for path in CACHE.glob("kubernetes/*") if path.suffix != ".part"]
    return sorted(names, key=lambda name: [int(part) for part in name.split(".")])


def require(version: str) -> Path:
    if version not in built_versions() or not (apt.DIRECTORY / apt.minor_path(version) / "Release").exists():
        raise LabError(f"Kubernetes {version} is not built: run 'lab build --kubernetes {version}'")
    return CACHE / "kubernetes" / version


def containerd_version(series: str) -> str:
    """The Debian version of the containerd package that stands for a series such as 1.7."""
    if series not in CONTAINERD:
        raise LabError(f"containerd is one of {', '.join(CONTAINERD)}, not {series}")
    deb = next((CACHE / "debian" / CONTAINERD[series]).glob("containerd_*.deb"))
    return run("dpkg-deb", "--field", deb, "Version").strip()


def step(target: Path, make: Callable[[Path], None]) -> None:
    """Make a cache directory unless it exists. It appears whole or not at all."""
    if target.exists():
        return
    started = time.monotonic()
    part = target.with_name(target.name + ".part")
    shutil.rmtree(part, ignore_errors=True)
    part.mkdir(parents=True)
    make(part)
    part.rename(target)
    say(f"built {target.relative_to(CACHE)} in {time.monotonic() - started:.0f} s")


def debian_mirror() -> str:
    for line in run("apt-get", "indextargets", "--format", "$(LABEL) $(REPO_URI)").splitlines():
        if line.startswith("Debian "):
            return line.split()[-1]
    raise LabError("apt knows no Debian mirror: run 'apt-get update'")


def make_keys(out: Path) -> None:
    for name in ("client", "host"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", out / name)
    new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "3650"]
    run(*new, "-subj", "/CN=lab CA", "-keyout", "ca.key", "-out", "ca.crt",
        "-addext", "keyUsage=critical,keyCertSign", cwd=out)  # fmt: skip
    run(*new, "-subj", "/CN=lab registry", "-keyout", "registry.key", "-out", "registry.crt",
        "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE",
        "-addext", "subjectAltName=" + ",".join(f"DNS:{name}" for name in REGISTRIES),
        cwd=out)  # fmt: skip


def make_rootfs(out: Path) -> None:
    inherited = re.findall(r"^Acquire::(?:Check-|https?::Proxy).*", run("apt-config", "dump"), re.M)
    run("unshare", "--mount", "mmdebstrap", "--mode=root", "--variant=apt", f"--include={PACKAGES}",
        "--dpkgopt=force-unsafe-io", "--dpkgopt=path-exclude=/usr/share/doc/*",
        "--dpkgopt=path-exclude=/usr/share/locale/*", *(f"--aptopt={line}" for line in inherited),
        "bookworm", out, f"deb [signed-by={KEYRING}] {debian_mirror()} bookworm main")  # fmt: skip
    for name in ("client.pub", "host", "ca.crt"):
        shutil.copy(KEYS / name, out / "tmp")
    run("chroot", out, "env", "-i", "PATH=/usr/sbin:/usr/bin", "sh",
        stdin=(FILES / "rootfs.sh").read_text())  # fmt: skip


def private_apt(suite: str, state: Path, status: str = "") -> list[str]:
    """An apt-get command for one Debian suite with a private state; the host's stays as it is."""
    (state / "lists/partial").mkdir(parents=True)
    write(state / "sources.list", f"deb [signed-by={KEYRING}] {debian_mirror()} {suite} main\n")
    write(state / "status", status)
    command = [
        "apt-get",
        f"-oDir::Etc::SourceList={state}/sources.list",
        "-oDir::Etc::SourceParts=-",
        f"-oDir::State::Lists={state}/lists",
        f"-oDir::State::status={state}/status",
        f"-oDir::Cache={state}",
    ]
    run(*command, "update", "--error-on=any")
    return command


def download_debs(suite: str, out: Path) -> None:
    run(*private_apt(suite, out / "apt"), "download", *DEBIAN[suite], cwd=out)
    shutil.rmtree(out / "apt")


def download_dnf(out: Path) -> None:
    """The rpm tools, and all that they need and a node lacks."""
    command = private_apt("bookworm", out / "apt", (ROOTFS / "var/lib/dpkg/status").read_text())
    run(*command, "install", "--yes", "--download-only", "--no-install-recommends", *rpm.TOOLS)
    for deb in out.glob("apt/archives/*.deb"):
        deb.rename(out / deb.name.replace("%3a", "."))
    shutil.rmtree(out / "apt")


def pack_layer(out: Path, name: str, members: dict[str, Path | str]) -> None:
    """Write NAME.tar and NAME.sha256. A Path member is a file, a str is a link's target."""
    with tarfile.open(out / f"{name}.tar", "w") as tar:
        for inside, source in sorted(members.items()):
            entry = tarfile.TarInfo(inside)
            entry.mode = 0o755
            if isinstance(source, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, source
                tar.addfile(entry)
            else:
                entry.size = source.stat().st_size
                with source.open("rb") as content:
                    tar.addfile(entry, content)
    write(out / f"{name}.sha256", sha256(out / f"{name}.tar"))


def pack_deb(out: Path, binary: Path, version: str) -> None:
    name, tree = binary.name, out / "tree"
    (tree / "usr/bin").mkdir(parents=True)
    shutil.copyfile(binary, tree / "usr/bin" / name)
    (tree / "usr/bin" / name).chmod(0o755)
    write(
        tree / "DEBIAN/control",
        f"Package: {name}\nVersion: {version}-1.1\nArchitecture: amd64\n"
        f"Maintainer: lab <lab@lab.invalid>\nDescription: {name}, repacked for the lab\n",
    )
    if name == "kubeadm":
        write(tree / "usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf", KUBEADM_DROP_IN)
    if name == "kubelet":
        write(tree / "usr/lib/systemd/system/kubelet.service", KUBELET_UNIT)
        write(tree / "etc/default/kubelet", "KUBELET_EXTRA_ARGS=\n")
        write(tree / "DEBIAN/conffiles", "/etc/default/kubelet\n")
        (tree / "etc/kubernetes/manifests").mkdir(parents=True)
    run("dpkg-deb", "-Znone", "--build", tree, out / f"{name}_{version}-1.1_amd64.deb")
    shutil.rmtree(tree)


def make_kubernetes(version: str, out: Path) -> None:
    env, root = out / "env", out / "mamba"
    wanted = [f"kubernetes-{part}=={version}" for part in ("client", "node", "server")]
    run("micromamba", "create", "--yes", "--quiet", "--no-deps", "--root-prefix", root,
        "--prefix", env, "--override-channels", "--channel", "conda-forge", *wanted)  # fmt: skip
    for name in SERVERS:
        pack_layer(out, name, {f"usr/local/bin/{name}": env / "bin" / name})
    for name in ("kubeadm", "kubelet", "kubectl"):
        pack_deb(out, env / "bin" / name, version)
    listing = ["config", "images", "list", "--kubernetes-version", f"v{version}"]
    write(out / "images", run("unshare", "--net", env / "bin/kubeadm", *listing))
    shutil.rmtree(env)
    shutil.rmtree(root)


def with_libraries(programs: list[str]) -> dict[str, Path | str]:
    """The named files of the node file system and the shared libraries that they load."""
    libraries = re.findall(r"(/\S+) \(0x", run("chroot", ROOTFS, "ldd", *programs))
    paths = sorted({*programs, *libraries})
    real = run("chroot", ROOTFS, "realpath", *paths).split()
    return {path[1:]: ROOTFS / target[1:] for path, target in zip(paths, real, strict=True)}


def make_tools(out: Path) -> None:
    """The registry program and the image layers that all Kubernetes versions share."""
    tree = out / "tree"
    for pattern in ("bookworm/docker-registry_*.deb", "trixie/etcd-server_*.deb", "trixie/etcd-client_*.deb"):
        run("dpkg-deb", "--extract", next((CACHE / "debian").glob(pattern)), tree)
    (tree / "usr/bin/docker-registry").rename(out / "docker-registry")
    for name in ("pause", "placeholder", "etcd-shim"):
        run("gcc", "-Os", "-Wall", "-static", "-s", "-o", tree / name, FILES / f"{name}.c")
    pack_layer(out, "pause", {"pause": tree / "pause"})
    pack_layer(out, "placeholder", {"placeholder": tree / "placeholder"})
    etcd: dict[str, Path | str] = {
        "usr/local/bin/etcd": tree / "etcd-shim",
        "usr/local/bin/etcd-3.5": tree / "usr/bin/etcd",
    }
    pack_layer(out, "etcd", etcd)
    pack_layer(out, "etcd-client", {f"usr/local/bin/{n}": tree / "usr/bin" / n for n in ("etcdctl", "etcdutl")})
    libc = ["libc.so.6", "libresolv.so.2", "libpthread.so.0", "libdl.so.2"]
    pack_layer(out, "libc", with_libraries([f"/lib/x86_64-linux-gnu/{name}" for name in libc]))
    plugins = [f"/{p.relative_to(ROOTFS)}" for p in ROOTFS.glob("usr/lib/*/xtables/*.so")]
    iptables = with_libraries(["/usr/sbin/xtables-legacy-multi", "/usr/sbin/conntrack", *plugins])
    for family in ("iptables", "ip6tables"):
        for suffix in ("", "-save", "-restore"):
            iptables[f"usr/sbin/{family}{suffix}"] = "xtables-legacy-multi"
    pack_layer(out, "iptables", iptables)
    shutil.rmtree(tree)


def build(versions: list[str]) -> None:
    for version in versions:
        if not re.fullmatch(r"1\.\d+\.\d+", version) or int(version.split(".")[1]) < 31:
            raise LabError(f"{version}: give a full Kubernetes version from 1.31 on, such as 1.33.4")
    needed = ["mmdebstrap", "micromamba", "gcc", "openssl", "ssh-keygen", "ip"]
    if missing := [program for program in needed if not shutil.which(program)]:
        raise LabError(f"not installed: {', '.join(missing)} (see docs/lab.md)")
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        step(KEYS, make_keys)
        steps: list[tuple[Path, Callable[[Path], None]]] = [(ROOTFS, make_rootfs)]
        steps += [(CACHE / "kubernetes" / v, partial(make_kubernetes, v)) for v in set(versions)]
        steps += [(CACHE / "debian" / suite, partial(download_debs, suite)) for suite in DEBIAN]
        each(lambda item: step(*item), steps, width=3)
        step(CACHE / "tools", make_tools)
        step(rpm.TOOLS_DIRECTORY, download_dnf)
        apt.publish(built_versions())
        for version in set(built_versions()) & set(KUBERNETES):
            step(rpm.DIRECTORY / rpm.minor_path(version), partial(rpm.make_repository, version))
