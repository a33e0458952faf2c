# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line."""

from __future__ import annotations

import argparse
import os
import re
import time
from argparse import Namespace
from functools import partial

from . import build, cluster, images, machines, releases
from .common import (
    CONTAINERD,
    FIRST_VERSION,
    HOME,
    KEYS,
    KUBERNETES,
    NAME,
    NETNS,
    ROOTFS,
    RUN,
    UPSTREAM,
    LabError,
    each,
    say,
    write,
)
from .machines import Lab, Node

FIRST_NUMBER, LAST_NUMBER = 11, 254
STATUS = """
if [ -x /usr/bin/kubelet ]; then
    echo "kubeadm=$(kubeadm version -oshort) kubelet=$(kubelet --version | cut -d' ' -f2)" \
        "($(systemctl is-active kubelet)) containerd=$(containerd --version | cut -d' ' -f3)"
else
    echo running
fi
"""


def write_ssh_config(lab: Lab) -> None:
    # All labs have the same addresses. Only the proxy gets those, or two labs would share an SSH control socket.
    connect = f"nsenter --net={NETNS} chroot {ROOTFS} /bin/nc.openbsd -nN"
    hosts = "".join(
        f"Host {n.name} {n.name}.{NAME}.invalid\n  HostName {n.name}.{NAME}.invalid\n"
        f"  ProxyCommand {connect} {n.address} %p\n"
        for n in lab.nodes
    )
    write(RUN / "known_hosts", f"* {(KEYS / 'host.pub').read_text()}")
    write(
        RUN / "ssh_config",
        f"{hosts}Host *\n  User lab\n  IdentityFile {KEYS}/client\n  IdentitiesOnly yes\n"
        f"  UserKnownHostsFile {RUN}/known_hosts\n",
    )


def do_build(args: Namespace) -> None:
    build.build(args.kubernetes or KUBERNETES)
    if args.releases:
        releases.publish()


def do_up(args: Namespace) -> None:
    counts = [("cp", "control-plane", args.control_planes), ("worker", "worker", args.workers),
              ("light", "light", args.light)]  # fmt: skip
    named = [(f"{prefix}{i + 1}", role) for prefix, role, count in counts for i in range(count)]
    if min(count for _, _, count in counts) < 0 or not 0 < len(named) <= LAST_NUMBER - FIRST_NUMBER + 1:
        raise LabError(f"a lab has 1 to {LAST_NUMBER - FIRST_NUMBER + 1} nodes")
    pause = next(i for i in images.kubeadm_images(args.kubernetes) if i.startswith("pause:"))
    sandbox = args.sandbox_image or f"{UPSTREAM}/{pause}"
    references = images.image_set(UPSTREAM, build.built_versions(), args.without)
    lab = Lab.create([Node(name, role, n) for n, (name, role) in enumerate(named, FIRST_NUMBER)])
    lab.start_network()
    write_ssh_config(lab)

    def start(node: Node) -> None:
        lab.boot(node)
        if node.role == "light":
            return
        cluster.prepare_for_pods(lab, node)
        if not args.bare:
            cluster.provision(lab, node, args.kubernetes, args.containerd, sandbox)
            if args.packages == "dnf":
                cluster.use_dnf(lab, node)

    jobs = [partial(images.push_all, references), *(partial(start, node) for node in lab.nodes)]
    each(lambda job: job(), jobs)


def do_init(args: Namespace) -> None:
    cluster.init(Lab.load(), args.image_repository)


def do_join(args: Namespace) -> None:
    lab = Lab.load()
    cluster.join(lab, [lab.node(name) for name in args.nodes] or lab.full_nodes)


def do_push(args: Namespace) -> None:
    Lab.load()
    if ":" not in args.target:
        versions = args.kubernetes or build.built_versions()
        references = images.image_set(args.target.rstrip("/"), versions, args.without)
    elif args.kubernetes or args.without:
        raise LabError("--kubernetes and --without go with a repository, not with one tag")
    else:
        references = [args.target]
    images.push_all(references)
    print("\n".join(references))


def do_install(args: Namespace) -> None:
    lab = Lab.load()
    node = lab.node(args.node)
    if not all("=" in spec for spec in args.packages):
        raise LabError("give each package as NAME=VERSION, such as kubelet=1.34.3")
    cluster.install(lab, node, dict(spec.split("=", 1) for spec in args.packages))
    if args.restart:
        lab.run(node, "sh", "-c", "systemctl daemon-reload && systemctl restart kubelet")


def do_exec(args: Namespace) -> None:
    lab = Lab.load()
    argv = lab.command(lab.node(args.node), *(args.argv or ["bash"]))
    os.execvp(argv[0], argv)


def do_inventory(_: Namespace) -> None:
    lab = Lab.load()
    groups = {"kube_control_plane": "control-plane", "kube_node": "worker", "light": "light"}
    for group, role in groups.items():
        print(f"[{group}]")
        for node in lab.nodes:
            if node.role == role:
                print(f"{node.name} ansible_host={node.name}.{NAME}.invalid ip={node.address}")
        print()
    print("[etcd:children]\nkube_control_plane\n\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n")
    print("[all:vars]\nansible_user=lab\nansible_python_interpreter=/usr/bin/python3")
    print(f"ansible_ssh_common_args=-F {RUN}/ssh_config")


def do_status(_: Namespace) -> None:
    lab = Lab.load()
    for node in lab.nodes:
        detail = lab.run(node, "sh", "-c", STATUS).strip() if lab.entry(node) else "stopped"
        print(f"{node.name:9} {node.address:12} {detail}")


def do_down(_: Namespace) -> None:
    machines.down()


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="lab", description="Real kubeadm clusters in Linux namespaces.")
    commands = top.add_subparsers(dest="command", required=True)

    def add(action: object, name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=action)
        return command

    def add_without(command: argparse.ArgumentParser) -> None:
        command.add_argument("--without", action="append", default=[], metavar="NAME:TAG",
                             help="leave this image out of the registry (repeatable)")  # fmt: skip

    command = add(do_build, "build", "fill the cache; the only command that downloads")
    command.add_argument("--kubernetes", nargs="+", metavar="VERSION", help=f"default: {' '.join(KUBERNETES)}")
    command.add_argument("--releases", action="store_true", help="also serve the programs as binaries and archives")
    command = add(do_up, "up", "start the registries, the apt server and the nodes")
    command.add_argument("--control-planes", type=int, default=1, metavar="N", help="default: 1")
    command.add_argument("--workers", type=int, default=1, metavar="N", help="default: 1")
    command.add_argument("--light", type=int, default=0, metavar="N", help="nodes with only sshd and Python")
    command.add_argument("--kubernetes", default=FIRST_VERSION, metavar="VERSION", help="default: %(default)s")
    command.add_argument("--containerd", default="1.7", choices=CONTAINERD, help="default: %(default)s")
    command.add_argument("--packages", default="apt", choices=["apt", "dnf"], help="default: %(default)s")
    command.add_argument("--bare", action="store_true", help="install neither containerd nor Kubernetes")
    command.add_argument("--sandbox-image", metavar="IMAGE", help="default: the one kubeadm expects")
    add_without(command)
    command = add(do_init, "init", "run kubeadm init on cp1")
    command.add_argument("--image-repository", default=UPSTREAM, metavar="REPOSITORY")
    command = add(do_join, "join", "run kubeadm join")
    command.add_argument("nodes", nargs="*", help="default: all that have not joined")
    command = add(do_push, "push", "push one tag, or all of kubeadm's images to a repository")
    command.add_argument("target", help="HOST/[PATH/]NAME:TAG or HOST[/PATH]")
    command.add_argument("--kubernetes", nargs="+", metavar="VERSION", help="default: all that are built")
    add_without(command)
    command = add(do_install, "install", "install package versions on a node with apt")
    command.add_argument("node")
    command.add_argument("packages", nargs="+", metavar="NAME=VERSION")
    command.add_argument("--restart", action="store_true", help="restart kubelet afterwards")
    command = add(do_exec, "exec", "run a command as root in a node")
    command.add_argument("node")
    command.add_argument("argv", nargs=argparse.REMAINDER, help="default: bash")
    add(do_inventory, "inventory", "print an Ansible inventory (INI)")
    add(do_status, "status", "list the nodes and their versions")
    add(do_down, "down", "remove everything but the cache")
    return top


def prepare() -> None:
    if os.geteuid():
        raise LabError("run as root")
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,30}", NAME):
        raise LabError("LAB_NAME takes up to 31 lower-case letters, digits and hyphens")
    if not re.fullmatch(r"[\w./-]+", str(HOME)):
        raise LabError("LAB_HOME takes letters, digits and . _ - / only")
    os.umask(0o022)
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    if HOME.stat().st_uid or HOME.stat().st_mode & 0o022:
        raise LabError(f"{HOME} must belong to root and be writable by root alone")


def main() -> int:
    args = parser().parse_args()
    started = time.monotonic()
    try:
        prepare()
        args.action(args)
    except LabError as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    if args.command not in ("inventory", "status"):
        say(f"{args.command} took {time.monotonic() - started:.0f} s")
    return 0
