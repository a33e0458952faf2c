# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask a release's real programs what they accept. Each call is made to fail, or to print, before a daemon starts."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

COMPONENTS = ("kubelet", "kube-apiserver", "kube-controller-manager", "kube-scheduler")

_MIRROR = "registry.example/k8s"
_NO_FLAG = "no-release-has-this-flag"
_NO_GATE = "NoReleaseHasThisGate"
_LISTED_FLAG = re.compile(r"^ {2,6}(?:-\w, )?--([\w.-]+)(?: (\w+))?", re.M)
_LISTED_GATE = re.compile(r"^\s+(\w+)=true\|false \(", re.M)
_UNKNOWN_GATE = re.compile(r"(?:unrecognized feature gate: |gate (?=\w+ to \w+, feature is PreAlpha))(\w+)")
_LOCKED_GATE = re.compile(r"cannot set feature gate (\w+) to \w+, feature is locked to (true|false)")


class ReleaseError(Exception):
    """The release cannot be added. The message says why."""


class Binaries:
    def __init__(self, directory: Path, version: str) -> None:
        self.directory, self.version = directory.resolve(), version
        for program in ("kubeadm", *COMPONENTS):
            said = self._run(program, *(["version", "-o", "short"] if program == "kubeadm" else ["--version"])).strip()
            if not re.search(rf"\bv{re.escape(version)}(\+\S*)?$", said):
                raise ReleaseError(f"{directory / program} is not version {version}; it says: {said[:200]}")

    def _run(self, program: str, *args: str, given: str | None = None) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            if given:
                Path(scratch, "given.yaml").write_text(given)
            try:
                return subprocess.run(
                    [self.directory / program, *args],
                    cwd=scratch,
                    env={"PATH": os.defpath, "HOME": scratch},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    errors="replace",
                    timeout=60,
                ).stdout
            except (OSError, subprocess.TimeoutExpired) as error:
                raise ReleaseError(f"cannot run {self.directory / program}: {error}") from error

    def constants(self, earlier_apis: Iterable[str]) -> dict[str, Any]:
        """The values of a row of kubeadm-images.json."""
        default, mirrored = self._images(), self._images(f"--image-repository={_MIRROR}")
        nested = ["coredns/coredns" in images["coredns"][0] for images in (default, mirrored)]
        newest = re.findall(
            r"^apiVersion: kubeadm\.k8s\.io/(\w+)", self._run("kubeadm", "config", "print", "init-defaults"), re.M
        )
        apis = [api for api in dict.fromkeys([*earlier_apis, *newest]) if self._reads_api(api)]
        if not newest or newest[0] not in apis:
            raise ReleaseError("kubeadm does not read the configuration API that `config print init-defaults` names")
        return {
            **{name: default[name][1] for name in ("pause", "coredns", "etcd")},
            "default_repository": default["pause"][0].rpartition("/")[0],
            "coredns_nested": "always" if all(nested) else "default_repository_only" if nested[0] else "never",
            "config_api": apis,
        }

    def _images(self, *args: str) -> dict[str, tuple[str, str]]:
        """Name and tag, by the last part of the name. Without a version, kubeadm would ask the internet for one."""
        said = self._run("kubeadm", "config", "images", "list", f"--kubernetes-version=v{self.version}", *args)
        images = {name.rpartition("/")[2]: (name, tag) for name, tag in re.findall(r"^(\S+):(\S+)$", said, re.M)}
        if set(images) != {*COMPONENTS[1:], "kube-proxy", "pause", "coredns", "etcd"}:
            raise ReleaseError(f"kubeadm lists other images than the data can hold:\n{said}")
        return images

    def _reads_api(self, api: str) -> bool:
        given = f"apiVersion: kubeadm.k8s.io/{api}\nkind: ClusterConfiguration\n"
        given += f"kubernetesVersion: v{self.version}\nimageRepository: {_MIRROR}\n"
        return f"{_MIRROR}/pause:" in self._run(
            "kubeadm", "config", "images", "list", "--config=given.yaml", given=given
        )

    def listed_flags(self, component: str) -> dict[str, str]:
        """The flags that --help shows, each with its type as printed. A switch has none."""
        found = _LISTED_FLAG.findall(self._run(component, "--help"))
        return {name.replace("_", "-"): kind for name, kind in found}

    def flags(self, component: str, candidates: Iterable[str]) -> set[str]:
        """The listed flags, and those of the candidates that it takes although --help hides them."""
        listed = set(self.listed_flags(component))
        if "feature-gates" not in listed or self._takes(component, f"{_NO_FLAG}-either"):
            raise ReleaseError(f"{component} words its help or its errors in a way that this tool does not know")
        hidden = sorted(set(candidates) - listed)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            taken = pool.map(lambda name: self._takes(component, name), hidden)
        return listed | {name for name, takes in zip(hidden, taken, strict=True) if takes}

    def _takes(self, component: str, name: str) -> bool:
        said = self._run(component, f"--{name}=1", f"--{_NO_FLAG}")
        return not re.search(rf"unknown flag: --{re.escape(name)}(?![\w-])", said)

    def gates(self, candidates: Iterable[str]) -> dict[str, bool | None]:
        """Each gate that the kubelet takes, with the value that it is locked to, or None."""
        listed = set(_LISTED_GATE.findall(self._run("kubelet", "--help"))) - {"AllAlpha", "AllBeta"}
        gates: dict[str, bool | None] = dict.fromkeys(sorted({*listed, *candidates, _NO_GATE}))
        for value in ("true", "false"):
            # Some releases name only the first gate that they refuse, so ask until none is named.
            while True:
                free = ",".join(f"{name}={value}" for name, lock in gates.items() if lock is None)
                # The kubelet checks its gates first, and then stops at the missing file.
                said = self._run("kubelet", f"--feature-gates={free}", "--config=missing.yaml")
                before = dict(gates)
                gates |= {name: lock == "true" for name, lock in _LOCKED_GATE.findall(said)}
                for name in _UNKNOWN_GATE.findall(said):
                    gates.pop(name, None)
                if gates == before:
                    break
        if not listed or _NO_GATE in gates or all(lock is None for lock in gates.values()):
            raise ReleaseError("the kubelet words its feature gates in a way that this tool does not know")
        return gates
