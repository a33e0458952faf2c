# SPDX-License-Identifier: GPL-3.0-or-later
"""Runtime configurations as files in memory, and the answers that real daemons gave to some.

tests/data/runtime-cases.json holds what `runtime_oracle.py` recorded, with `error` cut down to whether there was one.
"""

import base64
import json
import posixpath
import time
from dataclasses import dataclass, replace
from pathlib import Path

from plugins.module_utils._host._fs import digest
from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._model.kubeadm import Kubeadm
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._read.runtime.runtime import read_runtime
from tests.support import runtime_oracle, trees
from tests.support.checks import run_check

CONFIG = "/etc/containerd/config.toml"
DAEMON_JSON = "/etc/docker/daemon.json"
FLAGS = "/var/lib/kubelet/kubeadm-flags.env"
KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"
CRI = 'plugins."io.containerd.grpc.v1.cri"'
IMAGES = 'plugins."io.containerd.cri.v1.images"'
RUNTIME = 'plugins."io.containerd.cri.v1.runtime"'
WANTED = "registry.example.com/wanted/pause:3.10.1"


@dataclass(frozen=True)
class Case:
    name: str
    runtime: str
    version: str
    files: dict
    links: dict
    answer: dict

    def __str__(self):
        return f"{self.name}-{self.version}"

    def tree(self, directory):
        """A host that has this runtime and has not joined."""
        node = trees.tree(
            directory, str(self), self.files, base=None, versions={self.runtime: self.version}, role="worker"
        )
        for path, target in self.links.items():
            node.path(path).parent.mkdir(parents=True, exist_ok=True)
            node.path(path).symlink_to(target)
        return node


def cases():
    recorded = json.loads((Path(__file__).parents[1] / "data/runtime-cases.json").read_bytes())
    return [
        Case(name, case["runtime"], version, case["files"], case.get("links", {}), answer)
        for name, case in recorded.items()
        for versions, answer in case["answers"].items()
        for version in versions.split()
    ]


def in_memory(contents, mtime=0):
    """Files from text or bytes by path."""

    def record(path):
        if path in contents:
            data = contents[path].encode() if isinstance(contents[path], str) else contents[path]
            return {"kind": "file", "data": base64.b64encode(data).decode(), "sha256": digest(data), "mtime": mtime}
        below = posixpath.join(path, "")
        names = {each.removeprefix(below).partition("/")[0] for each in contents if each.startswith(below)}
        return {"kind": "directory", "names": sorted(names)} if names else {"kind": "missing"}

    return Files({}, record)


def runtime_of(files, name="containerd", version="1.7.24", **others):
    """The runtime of a host with these files and no kubelet."""
    files = files if isinstance(files, Files) else in_memory(files)
    versions = {name: version, **others} if version else {}
    return read_runtime(Evidence(files, versions=versions), None, Kubeadm())


def answer_of(runtime):
    """In the form of the oracle's."""
    return {
        "loads": runtime.loads,
        "cri_enabled": runtime.cri_enabled,
        "sandbox_image": runtime.sandbox_image and runtime.sandbox_image.value,
        "cgroup_driver": runtime.cgroup_driver and runtime.cgroup_driver.value,
    }


def assert_agrees(runtime, told):
    """Where no pod starts, the daemon may not get as far as showing its pause image."""
    ours = answer_of(runtime)
    if told["cri_enabled"] and told["sandbox_image"] is None:
        ours["sandbox_image"] = None
    assert ours == {key: told[key] for key in ours}, told.get("error")
    if not runtime.disabled_by:
        assert (runtime.problem is not None) == bool(told.get("error")), told.get("error")


def unit(command, *lines):
    return "\n".join(["[Service]", f"ExecStart={command}", *lines, ""])


def assert_real_daemon_agrees(binary, node, args=(), env=()):
    """It does with the tree what we say; and once repaired, it uses the wanted image and is otherwise the same."""
    before, ours = runtime_oracle.ask(binary, node.root, args, env), node.node().runtime
    if ours.loads is None:
        assert ours.problem.message.endswith(("at random", "only some builds take"))
        return before
    assert_agrees(ours, before)
    assert ours.reported_driver == before.get("reported_driver")
    contents = trees.contents(node.root)
    trees.reconcile(node, pause_image=WANTED, fix=["pause-image-mismatch"])
    if not before["cri_enabled"]:
        assert trees.contents(node.root) == contents
        return before
    after = runtime_oracle.ask(binary, node.root, args, env)
    assert after["settings"] == before["settings"]
    assert_agrees(node.node().runtime, after)
    assert after["sandbox_image"] == WANTED or after["sandbox_image"] is before["sandbox_image"] is None
    return before


def docker_node(directory, kubelet, args="", files=None, docker="20.10.12", **versions):
    """A joined worker whose kubelet has `args` from kubeadm, beside Docker's containerd."""
    base = {
        FLAGS: f'KUBELET_KUBEADM_ARGS="{args or "--network-plugin=cni"}"\n',
        CONFIG: 'disabled_plugins = ["cri"]\n',
        DAEMON_JSON: '{\n  "exec-opts": ["native.cgroupdriver=systemd"]\n}\n',
    }
    versions = {"kubelet": kubelet, "docker": docker, "containerd": "1.6.20", **versions}
    return trees.tree(directory, files=base | (files or {}), versions=versions)


def crio_node(directory, files=None, crio="1.33.4", kubelet="1.33.4"):
    base = {FLAGS: {"containerd/containerd.sock": "crio/crio.sock"}}
    return trees.tree(directory, files=base | (files or {}), versions={"kubelet": kubelet, "cri-o": crio})


def containerd_node(directory, config=None, containerd="1.7.24", kubelet="1.33.4", files=None):
    """`config` is a whole text, or replacements in the healthy one."""
    files = ({} if config is None else {CONFIG: config}) | (files or {})
    return trees.tree(directory, files=files, versions={"kubelet": kubelet, "containerd": containerd})


def verdicts(check, node, live=None, **options):
    """What one check says of a tree. `live` are answers that make it a running host."""
    parsed = node.parsed_options(**options)
    evidence = node.evidence()
    if live is not None:
        evidence = replace(evidence, live=True, answers={"program": {"/usr/bin/kubelet": {"version": None}}, **live})
    [host] = build_fleet([(read_node(node.name, evidence, parsed), parsed)], time.time()).judged
    return list(run_check(all_checks()[check], host))
