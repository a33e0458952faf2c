# SPDX-License-Identifier: GPL-3.0-or-later
"""The situations in which faults are planted, and the one lab that is led from each to the next."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tests.faults import steps
from tests.support.live import Lab

BARE, JOINED, HALF_DONE = range(3)
REGISTRY = "registry.k8s.io"
_FILES = (
    "/etc/apt/sources.list.d/kubernetes.list",
    "/etc/containerd/config.toml",
    "/etc/default/kubelet",
    "/etc/kubernetes/admin.conf",
    "/etc/systemd/system/kubelet.service.d",
    "/var/lib/kubelet/config.yaml",
    "/var/lib/kubelet/instance-config.yaml",
    "/var/lib/kubelet/kubeadm-flags.env",
)
# `kubeadm upgrade node` takes this annotation away.
ANNOTATE = (
    "kubectl --kubeconfig /etc/kubernetes/kubelet.conf annotate --overwrite node $(hostname) "
    "kubeadm.alpha.kubernetes.io/cri-socket=unix:///var/run/{}"
)


@dataclass(frozen=True)
class Scene:
    title: str
    stage: int
    node: str
    start: str
    target: str
    ask: Callable
    step: Callable


def _control_plane(start, target):
    title = f"`upgrade apply`, {start} to {target}"
    return Scene(title, JOINED, "cp1", start, target, steps.ask_plan, steps.upgrade_apply)


def _worker(title, step):
    return Scene(f"{title}, 1.33.4 to 1.34.3", HALF_DONE, "worker1", "1.33.4", "1.34.3", steps.ask_dry_run, step)


INIT = Scene("`init`, 1.33.4", BARE, "cp1", "1.33.4", "1.33.4", steps.ask_init, steps.init)
APPLY = _control_plane("1.33.4", "1.34.3")
OLDER_APPLY = _control_plane("1.32.3", "1.33.4")
OLDER_APPLY_WITH_ETCD = replace(OLDER_APPLY, step=partial(steps.upgrade_apply, with_etcd=True))
LEAP = _control_plane("1.32.3", "1.34.3")
NODE = _worker("`upgrade node`", steps.upgrade_node)
RESTART = _worker("A restart of containerd, then `upgrade node`", steps.restart_and_upgrade_node)


class Stage:
    """Keeps a lab for as long as it can be put back in order. Its state is in the lab's directory, and goes with it."""

    def __init__(self):
        self.lab = Lab(f"{os.environ.get('LAB_NAME') or 'test'}-faults")
        self._state = self.lab.directory / "stage"

    def clear(self):
        self.lab.lab("down")

    def _note(self, scene, stage):
        self._state.write_text(f"{scene.start} {stage}")

    def _reached(self, scene):
        start, _, stage = self._state.read_text().partition(" ") if self._state.exists() else ("", "", "")
        return int(stage) if start == scene.start and int(stage) <= scene.stage else None

    def _set(self, scene):
        lab, stage = self.lab, self._reached(scene)
        if stage is None:
            self.clear()
            lab.lab("up", f"--kubernetes={scene.start}")
            for node in ("cp1", "worker1"):
                lab.put(
                    node, "/usr/local/sbin/move-packages", Path(__file__).with_name("move-packages").read_text(), 0o755
                )
        if scene.stage >= JOINED:
            if not lab.exists("cp1", "/etc/kubernetes/kubelet.conf"):
                lab.lab("init")
            lab.lab("join")
        if scene.stage == HALF_DONE and stage != HALF_DONE:
            steps.upgrade_apply(lab, "cp1", scene.target)
        self._state.unlink(missing_ok=True)  # until the lab is known to be sound again

    @contextlib.contextmanager
    def planted(self, fault):
        scene, lab = fault.scene, self.lab
        self._set(scene)
        if fault.check is None and scene.node == "cp1":
            # A healthy step is the way to the next scene.
            yield lab
            if not steps.api_complaint(lab, scene.target):
                self._note(scene, scene.stage + 1)
            return
        with contextlib.ExitStack() as stack:
            if not fault.ruins:
                stack.callback(self._put_back, fault)
                stack.enter_context(lab.preserved(scene.node, *_FILES))
            if fault.withheld:
                self._withhold(fault.withheld, fault.layer_only)
            lab.run(fault.on or scene.node, fault.plant)
            yield lab

    def _withhold(self, image, layer_only):
        name, tag = image.split(":")
        store = self.lab.directory / REGISTRY / "docker/registry/v2"
        gone = store / f"repositories/{name}/_manifests/tags/{tag}"
        if layer_only:
            digest = (gone / "current/link").read_text().removeprefix("sha256:")
            layer = json.loads((store / f"blobs/sha256/{digest[:2]}/{digest}/data").read_text())["layers"][-1]
            gone = store / f"repositories/{name}/_layers" / layer["digest"].replace(":", "/")
        shutil.rmtree(gone)
        for node in ("cp1", "worker1"):
            self.lab.run(node, f"ctr -n k8s.io images rm --sync {REGISTRY}/{image}")

    def _put_back(self, fault):
        scene, lab = fault.scene, self.lab
        try:
            lab.run(fault.on or scene.node, fault.undo)
            lab.run(scene.node, f"move-packages {scene.start} kubeadm kubelet")
            if fault.withheld:
                lab.lab("push", f"{REGISTRY}/{fault.withheld}")
            if scene.stage == HALF_DONE:
                lab.run(scene.node, ANNOTATE.format("containerd/containerd.sock"))
                for unit in ("containerd", "kubelet") if scene is RESTART else ("kubelet",):
                    steps.restart(lab, scene.node, unit)
            if scene.stage == BARE:
                sound = not lab.exists("cp1", "/etc/kubernetes/kubelet.conf")
            else:
                steps.see_a_pod_start(lab, "worker1", scene.start)
                sound = not steps.api_complaint(lab, scene.target if scene.stage == HALF_DONE else scene.start)
        except (AssertionError, steps.Failed) as error:
            print(f"  the lab is not as it was, so the next row gets a new one: {error}")
            return
        if sound:
            self._note(scene, scene.stage)
