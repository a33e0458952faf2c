# SPDX-License-Identifier: GPL-3.0-or-later
"""Cgroups, the lab network and the nodes' processes: starting, entering and removing them."""

from __future__ import annotations

import ctypes
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from .common import (
    CACHE,
    FILES,
    GATEWAY,
    KEYS,
    NAME,
    NETNS,
    REGISTRIES,
    ROOTFS,
    RUN,
    SUBNET,
    LabError,
    run,
    wait_for,
    write,
)

CLONE_NEWNET = 0x40000000
NODE_ENV = ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root", "LANG=C.UTF-8"]


@dataclass
class Hierarchy:
    controllers: str  # as in /proc/self/cgroup; empty for cgroup v2
    mount: str
    path: str  # the lab's cgroup, a child of the cgroup that 'lab up' ran in


@dataclass
class Node:
    name: str
    role: str  # control-plane, worker or light
    number: int

    @property
    def address(self) -> str:
        return f"{SUBNET}.{self.number}"

    @property
    def pod_subnet(self) -> str:
        return f"10.244.{self.number}.0/24"

    @property
    def dir(self) -> Path:
        return RUN / "nodes" / self.name


def cgroups_of(pid: int | str) -> dict[str, str]:
    lines = Path(f"/proc/{pid}/cgroup").read_text().splitlines()
    return {controllers: path for _, controllers, path in (line.split(":", 2) for line in lines)}


def hierarchies() -> list[Hierarchy]:
    own, leaf, found = cgroups_of("self"), f"lab-{NAME}-{uuid.uuid4().hex[:6]}", {}
    for line in Path("/proc/self/mounts").read_text().splitlines():
        _, mount, kind, options = line.split()[:4]
        if kind not in ("cgroup", "cgroup2") or not mount.startswith("/sys/fs/cgroup"):
            continue
        for controllers, path in own.items():
            is_v1 = kind == "cgroup" and set(controllers.split(",")) <= set(options.split(","))
            if is_v1 or (kind == "cgroup2" and not controllers):
                found[controllers] = Hierarchy(controllers, mount, str(Path(mount + path, leaf)))
    if set(found) != set(own):
        raise LabError(f"cgroup hierarchies are not mounted: {sorted(set(own) - set(found))}")
    return list(found.values())


def make_cgroup(path: Path) -> None:
    path.mkdir()
    for name in ("cpuset.cpus", "cpuset.mems"):
        if (path / name).exists() and (path.parent / name).exists():
            (path / name).write_text((path.parent / name).read_text())


def joining(cgroups: list[str]) -> list[str]:
    """A command prefix that moves the command into the given cgroups before it starts."""
    script = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done; shift; exec "$@"'
    return ["sh", "-c", script, "sh", *cgroups, "--"]


def connect(address: str, port: int) -> socket.socket:
    """Connect from inside the lab network. The host's own network is never used."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as home, NETNS.open() as inside:
        if libc.setns(inside.fileno(), CLONE_NEWNET):
            raise LabError("the lab network is gone: run 'lab down'")
        try:
            link = socket.socket()
        finally:
            libc.setns(home.fileno(), CLONE_NEWNET)
    try:
        link.settimeout(120)
        link.connect((address, port))
    except OSError:
        link.close()
        raise
    return link


def listening(address: str, port: int) -> bool:
    with suppress(OSError), connect(address, port):
        return True
    return False


@dataclass
class Lab:
    nodes: list[Node]
    cgroups: list[Hierarchy]

    @classmethod
    def create(cls, nodes: list[Node]) -> Lab:
        """Record the lab before anything exists, so that 'down' finds all of a killed 'up'."""
        lab = cls(nodes, hierarchies())
        try:
            RUN.mkdir(parents=True)
        except FileExistsError:
            raise LabError(f"'{NAME}' exists: run 'lab down' or set LAB_NAME") from None
        write(RUN / "state.part", json.dumps(asdict(lab), indent=1))
        (RUN / "state.part").rename(RUN / "state.json")
        for hierarchy in lab.cgroups:
            make_cgroup(Path(hierarchy.path))
        return lab

    @classmethod
    def load(cls) -> Lab:
        if not (RUN / "state.json").exists():
            raise LabError(f"'{NAME}' is not up")
        state = json.loads((RUN / "state.json").read_text())
        return cls([Node(**n) for n in state["nodes"]], [Hierarchy(**h) for h in state["cgroups"]])

    @property
    def full_nodes(self) -> list[Node]:
        return [node for node in self.nodes if node.role != "light"]

    def node(self, name: str) -> Node:
        for node in self.nodes:
            if node.name == name:
                return node
        raise LabError(f"no node {name}; there are: {' '.join(n.name for n in self.nodes)}")

    def spawn(self, name: str, argv: list[str | Path]) -> None:
        """Start a detached process in a new cgroup of the lab's."""
        paths = [f"{hierarchy.path}/{name}" for hierarchy in self.cgroups]
        for path in paths:
            make_cgroup(Path(path))
        with (RUN / f"{name}.log").open("w") as log:
            subprocess.run(
                [*joining(paths), *argv], cwd="/", env=dict(v.split("=") for v in NODE_ENV),
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=True,
            )  # fmt: skip

    def serve(self, name: str, address: str, port: int, argv: list[str | Path]) -> None:
        self.spawn(name, ["nsenter", f"--net={NETNS}", "setsid", "--fork", *argv])
        wait_for(f"{name} (see {RUN}/{name}.log)", lambda: listening(address, port), 30)

    def start_network(self) -> None:
        """A bridge in a namespace with no other link, and the registries and apt server on it."""
        NETNS.touch()
        run("unshare", f"--net={NETNS}", "sh", "-c", "echo 0 >/proc/sys/net/ipv4/ip_forward")
        # The fixed MAC address keeps the bridge from taking a new one as nodes are added.
        batch = "link set lo up\nlink add br0 address 02:00:00:00:00:01 up type bridge\n"
        batch += "".join(f"addr add {a}/24 dev br0\n" for a in (GATEWAY, *REGISTRIES.values()))
        run("nsenter", f"--net={NETNS}", "ip", "-batch", "-", stdin=batch)
        for name, address in REGISTRIES.items():
            tls = {"certificate": f"{KEYS}/registry.crt", "key": f"{KEYS}/registry.key"}
            config = {
                "version": "0.1",
                "log": {"level": "warn"},
                "storage": {"filesystem": {"rootdirectory": f"{RUN}/{name}"}},
                "http": {"addr": f"{address}:443", "tls": tls},
            }
            write(RUN / f"{name}.yml", json.dumps(config))
            self.serve(name, address, 443, [CACHE / "tools/docker-registry", "serve", RUN / f"{name}.yml"])
        # Unlike 'python -m http.server', this looks up no name when it binds.
        server = (
            "import http.server as h, os, socketserver as s, sys; os.chdir(sys.argv[1]); "
            "s.ThreadingTCPServer((sys.argv[2], 80), h.SimpleHTTPRequestHandler).serve_forever()"
        )
        self.serve("apt.lab", GATEWAY, 80, [sys.executable, "-c", server, CACHE / "apt", GATEWAY])

    def boot(self, node: Node) -> None:
        names = {"localhost": "127.0.0.1", "apt.lab": GATEWAY, **REGISTRIES}
        names |= {other.name: other.address for other in self.nodes}
        write(node.dir / "upper/etc/hosts", "".join(f"{a} {n}\n" for n, a in names.items()))
        write(node.dir / "upper/etc/hostname", f"{node.name}\n")
        write(node.dir / "upper/etc/machine-id", f"{uuid.uuid4().hex}\n")
        for name in ("scratch", "root"):
            (node.dir / name).mkdir()
        # The default route ends at the bridge, which forwards nothing.
        network = ["link set lo up", f"addr add {node.address}/24 dev eth0", "link set eth0 up"]
        network += [f"route add default via {GATEWAY}"]
        network += [f"route add {n.pod_subnet} via {n.address}" for n in self.full_nodes if n != node]
        write(node.dir / "network", "\n".join(network) + "\n")
        mounts = [
            f"cgroup {h.controllers} {h.mount}\n" if h.controllers else f"cgroup2 rw {h.mount}\n" for h in self.cgroups
        ]
        write(node.dir / "cgroups", "".join(mounts))
        self.spawn(node.name, [
            "unshare", "--pid", "--mount", "--net", "--uts", "--ipc", "--cgroup", "setsid", "--fork",
            "sh", FILES / "boot.sh", node.dir, ROOTFS, NETNS, node.name,
        ])  # fmt: skip
        wait_for(f"sshd on {node.name} (see {RUN}/{node.name}.log)", lambda: listening(node.address, 22), 90)

    def entry(self, node: Node) -> list[str] | None:
        """The command prefix that enters a node, or None if the node does not run."""
        try:
            pid = int((node.dir / "pid").read_text())
            current = cgroups_of(pid)
        except (OSError, ValueError):
            return None
        paths = []
        for hierarchy in self.cgroups:
            top = Path(hierarchy.path, node.name)
            of_init = Path(hierarchy.mount + current[hierarchy.controllers])
            if not of_init.is_relative_to(top):
                return None  # the number now belongs to another process
            # cgroup v2 wants processes in leaves; in v1, systemd adds and removes those at will.
            paths.append(top if hierarchy.controllers else of_init)
        enter = ["nsenter", f"--target={pid}", "-m", "-u", "-i", "-n", "-p", "-C"]
        return [*joining([str(p) for p in paths]), *enter, "/usr/bin/env", "-i", *NODE_ENV]

    def command(self, node: Node, *argv: str) -> list[str]:
        prefix = self.entry(node)
        if prefix is None:
            raise LabError(f"{node.name} is not running")
        return [*prefix, *argv]

    def run(self, node: Node, *argv: str, stdin: str = "") -> str:
        return run(*self.command(node, *argv), stdin=stdin)

    def put(self, node: Node, path: str, text: str) -> None:
        self.run(node, "sh", "-c", 'mkdir -p "${1%/*}" && cat >"$1"', "sh", path, stdin=text)

    def sweep(self) -> bool:
        """Kill the processes in the lab's cgroups and remove those; true once none is left."""
        for hierarchy in self.cgroups:
            for directory, _, _ in os.walk(hierarchy.path, topdown=False):
                with suppress(OSError):
                    if "freezer" in hierarchy.controllers:
                        Path(directory, "freezer.state").write_text("THAWED")
                    for pid in Path(directory, "cgroup.procs").read_text().split():
                        kill(int(pid))
                    os.rmdir(directory)
        return not any(os.path.exists(hierarchy.path) for hierarchy in self.cgroups)

    def reaped(self) -> bool:
        """True once the killed processes have also left the process table."""
        leaf = f"/{Path(self.cgroups[0].path).name}/"
        for listing in Path("/proc").glob("[0-9]*/cgroup"):
            with suppress(OSError):
                if leaf in listing.read_text():
                    return False
        return True


def kill(pid: int) -> None:
    if pid > 0:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def down() -> None:
    if (RUN / "state.json").exists():
        lab = Lab.load()
        wait_for("the lab's processes to end", lab.sweep, 120)
        with suppress(LabError):  # reaping is up to the host's PID 1, and some never do it
            wait_for("the lab's processes to be reaped", lab.reaped, 10)
    if NETNS.exists() and NETNS.stat().st_dev != RUN.stat().st_dev:
        # What is still inside the lab network is SSH relays; each would keep it alive.
        for link in Path("/proc").glob("[0-9]*/ns/net"):
            with suppress(OSError):
                if link.samefile(NETNS):
                    kill(int(link.parts[2]))
        run("umount", "--lazy", NETNS)
    if RUN.exists():
        shutil.rmtree(RUN)
