# SPDX-License-Identifier: GPL-3.0-or-later
"""The one lab: it is led from scene to scene, and put back after each row."""

import contextlib
import json
import os
import shutil
from pathlib import Path

from tests.faults import steps
from tests.faults.scenes import ALONE, ANNOTATE, BARE, HALF_DONE, JOINED, RESTART
from tests.support.live import Lab

REGISTRY = "registry.k8s.io"
_NODES = ("cp1", "worker1")
_FILES = (
    "/etc/apt/sources.list.d/kubernetes.list",
    "/etc/containerd/config.toml",
    "/etc/default/kubelet",
    "/etc/kubernetes/admin.conf",
    "/etc/kubernetes/extra",
    "/etc/kubernetes/patches",
    "/etc/systemd/system/kubelet.service.d",
    "/var/lib/kubelet/config.yaml",
    "/var/lib/kubelet/instance-config.yaml",
    "/var/lib/kubelet/kubeadm-flags.env",
)


class Stage:
    """Each stage that the lab reaches is saved on its nodes, so that going back takes no new cluster."""

    def __init__(self):
        self.lab = Lab(f"{os.environ.get('LAB_NAME') or 'test'}-faults")
        self._start = self.lab.directory / "start"  # the version that the lab came up with
        self._sound = self.lab.directory / "stage"  # the stage that it is known to be at

    def clear(self):
        self.lab.lab("down")

    def _on_each(self, script):
        for node in _NODES:
            self.lab.run(node, script)

    def _set(self, scene):
        lab = self.lab
        if _text(self._start) != scene.start:
            self.clear()
            lab.lab("up", f"--kubernetes={scene.start}")
            for node in _NODES:
                for name in ("move-packages", "checkpoint"):
                    lab.put(node, f"/usr/local/sbin/{name}", Path(__file__).with_name(name).read_text(), 0o755)
            self._on_each(f"checkpoint save {BARE}")
            self._start.write_text(scene.start)
            self._sound.write_text(str(BARE))
        saved = min(scene.stage, max(map(int, lab.run("worker1", "ls /var/checkpoints").split())))
        if _text(self._sound) != str(saved):
            self._sound.unlink(missing_ok=True)
            self._restart(f"checkpoint restore {saved}", scene, saved)
        self._sound.unlink(missing_ok=True)
        for stage in range(saved + 1, scene.stage + 1):
            if stage == HALF_DONE:
                steps.upgrade_apply(lab, "cp1", scene.target, {})
            else:
                lab.lab("init" if stage == ALONE else "join")
                steps.see_pods_run(lab)
            self._restart(f"checkpoint save {stage}", scene, stage)

    def _restart(self, command, scene, stage):
        self._on_each("checkpoint halt")
        self._on_each(f"{command}; systemctl start kubelet")
        if stage > BARE:
            steps.see_a_job_complete(self.lab)
            steps.see_pods_run(self.lab)
        if stage >= JOINED:
            steps.see_a_pod_start(self.lab, "worker1", scene.start)

    def _fingerprint(self):
        """It changes when a host joins, or a manifest is written."""
        listing = "cd /etc/kubernetes; ls -lc --full-time kubelet.conf manifests"
        return [self.lab.attempt(node, listing).stdout for node in _NODES]

    @contextlib.contextmanager
    def planted(self, fault):
        scene, lab = fault.scene, self.lab
        self._set(scene)
        with contextlib.ExitStack() as stack:
            stack.callback(self._put_back, fault, self._fingerprint())
            stack.enter_context(lab.preserved(scene.node, *_FILES))
            if fault.withheld:
                self._withhold(fault.withheld, fault.layer_only)
            lab.run(fault.on or scene.node, fault.plant)
            if fault.client:
                lab.run("cp1", fault.client)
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
        for node in _NODES:
            self.lab.run(node, f"ctr -n k8s.io images rm --sync {REGISTRY}/{image}")

    def _put_back(self, fault, fingerprint):
        """Undo the row if its step left the cluster alone. Otherwise the next row restores the stage."""
        scene, lab = fault.scene, self.lab
        if fault.withheld:
            lab.lab("push", f"{REGISTRY}/{fault.withheld}")
        if self._fingerprint() != fingerprint:
            return
        try:
            lab.run(fault.on or scene.node, fault.undo)
            lab.run(scene.node, f"move-packages {scene.start} kubeadm kubelet")
            if scene.stage == JOINED:
                lab.kubectl("uncordon", "worker1")
            if scene.stage == HALF_DONE:
                lab.run(scene.node, ANNOTATE.format("containerd/containerd.sock"))
                for unit in ("containerd", "kubelet") if scene is RESTART else ("kubelet",):
                    steps.restart(lab, scene.node, unit)
                steps.see_a_pod_start(lab, scene.node, scene.start)
        except (AssertionError, steps.Failed) as error:
            print(f"  the lab is not as it was, so the next row restores it: {error}")
        else:
            self._sound.write_text(str(scene.stage))


def _text(path):
    return path.read_text() if path.exists() else None
