# SPDX-License-Identifier: GPL-3.0-or-later
"""Hosts with packages: a tree that stands in for a live worker, and the repair of a real node in this process."""

import contextlib
import functools
import time
from dataclasses import dataclass, replace

from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.fleet import Host
from plugins.plugin_utils._plan.planner import new_change_set
from plugins.plugin_utils._plan.wire import to_request
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._policy.probes import packages as probes
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._read.probes import with_offers
from plugins.plugin_utils._read.round_trips import fetch_until_complete
from plugins.plugin_utils._variables.options import parse_options
from tests.support import trees

NAMES = ("kubelet", "kubeadm", "kubectl")
KUBELET = "/usr/bin/kubelet"
LIST = "/etc/apt/sources.list.d/kubernetes.list"
REPO = "/etc/yum.repos.d/kubernetes.repo"
# As the Kubernetes installation guide has them written.
LINE = "deb [signed-by=/etc/apt/keyrings/kubernetes-apt-keyring.gpg] https://pkgs.k8s.io/core:/stable:/v{0}/deb/ /\n"
SECTION = """\
[kubernetes]
name=Kubernetes
baseurl=https://pkgs.k8s.io/core:/stable:/v{0}/rpm/
enabled=1
gpgcheck=1
gpgkey=https://pkgs.k8s.io/core:/stable:/v{0}/rpm/repodata/repomd.xml.key
"""
EXCLUDE = "exclude=kubelet kubeadm kubectl cri-tools kubernetes-cni\n"
# Start dpkg on a package whose postinst runs the given command.
SLOW_PACKAGE = """
mkdir -p /tmp/slow/DEBIAN && cd /tmp/slow
printf 'Package: slow\\nVersion: 1\\nArchitecture: all\\nMaintainer: x\\nDescription: x\\n' > DEBIAN/control
printf '#!/bin/sh\\ntouch /tmp/slow/started; {}\\n' > DEBIAN/postinst && chmod 755 DEBIAN/postinst
rm -f started && dpkg-deb --build . /tmp/slow.deb
systemd-run --collect --unit=slow dpkg --install /tmp/slow.deb
until test -e started; do sleep 0.1; done
"""
_KUBEADM_WRITES = (
    "/etc/kubernetes/kubelet.conf",
    "/etc/kubernetes/pki/ca.crt",
    "/var/lib/kubelet/config.yaml",
    "/var/lib/kubelet/kubeadm-flags.env",
    "/var/lib/kubelet/pki/kubelet-client-current.pem",
)


@dataclass
class Case:
    host: Host
    evidence: Evidence

    def verdicts(self, check):
        return list(all_checks()[check].function(self.host))

    def fixed(self, *fixes):
        change_set = new_change_set(self.host, self.evidence)
        for fix in fixes:
            fix.apply(change_set)
        return change_set

    def answered(self, reply):
        """The same host, after its probe."""
        self.evidence.answers["probe"] = {"packages": reply}
        return Case(replace(self.host, node=with_offers(self.host.node, reply)), self.evidence)


def offer(*versions, url="https://mirror.example/k8s/", error="", certain=False):
    return {"url": url, "versions": {name: list(versions) for name in NAMES}, "error": error, "certain": certain}


def worker(
    directory, kubelet="1.33.4", *, api=("1.33.4",), manager="apt", held=True, files=None, joined=True, live=True,
    running=None, packages=None, **options,
):  # fmt: skip
    """A worker beside control planes at the versions in `api`. `packages` alters what the node says of each."""
    minor = kubelet.rpartition(".")[0]
    source = {LIST: LINE.format(minor)} if manager == "apt" else {REPO: SECTION.format(minor) + EXCLUDE * held}
    versions = {**trees.VERSIONS, "kubelet": kubelet, "kubeadm": kubelet}
    tree = trees.tree(directory, files=source, versions=versions).change(files or {})
    tree.change({} if joined else dict.fromkeys(_KUBEADM_WRITES))
    revision = "1.1" if manager == "apt" else "150500.1.1"
    found = {
        name: {"version": f"{kubelet}-{revision}", "held": held and manager == "apt", "whole": True}
        | {"program": f"/usr/bin/{name}", **(packages or {}).get(name, {})}
        for name in NAMES
    }
    answer = {"manager": manager, "packages": found} if manager else None
    answers = {"packages": {"": answer}, "program": {KUBELET: {"version": kubelet}}}
    if running:
        process = {"argv": [KUBELET], "started_at": time.time() + 60, "binary": KUBELET, "version": running}
        answers["service"] = {"kubelet": process}
    evidence = replace(tree.evidence(), live=live, answers=answers if live else {})
    node = read_node(tree.name, evidence, tree.parsed_options(**options))
    manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml"
    planes = [
        trees.control_plane(directory, f"cp-{n}", {manifest: {"v1.33.4": f"v{one}"}}) for n, one in enumerate(api)
    ]
    members = [(plane.node(**options), plane.parsed_options(**options)) for plane in planes]
    fleet = build_fleet([*members, (node, tree.parsed_options(**options))], time.time())
    return Case(next(host for host in fleet.hosts if host.name == tree.name), evidence)


class RealNode:
    """worker1 of a lab, which has not joined."""

    def __init__(self, lab):
        self.lab = lab
        self.run = functools.partial(lab.run, "worker1")
        self.put = functools.partial(lab.put, "worker1")
        self.read = functools.partial(lab.read, "worker1")
        self.call = functools.partial(lab.call, "worker1")

    def audit(self, **options):
        node, evidence = self.lab.survey("worker1", **options)
        (host,) = build_fleet([(node, parse_options(options, "worker1"))], time.time()).hosts
        case, needs = Case(host, evidence), probes.needs(host)
        return (
            case.answered(self.call("_package_offers.probe", probes.request(host, evidence, needs))) if needs else case
        )

    def request(self, fix, **options):
        case = self.audit(**options)
        collect = functools.partial(self.call, "_collect.collect")
        return fetch_until_complete(
            case.evidence, collect, "/", lambda: to_request(case.fixed(fix), f"run-{time.time_ns()}")
        )

    def repair(self, fix, **options):
        return self.call("_apply.apply", {**self.request(fix, **options), "check": False})

    @contextlib.contextmanager
    def offline(self):
        rule = "OUTPUT -d apt.lab -p tcp -j REJECT --reject-with tcp-reset"
        self.run(f"iptables -I {rule}")
        try:
            yield
        finally:
            self.run(f"iptables -D {rule}")

    def programs(self):
        """The versions that kubelet and kubeadm tell."""
        return [line.split()[-1] for line in self.run("kubelet --version; kubeadm version -oshort").splitlines()]
