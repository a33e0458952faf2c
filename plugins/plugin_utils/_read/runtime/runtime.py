# SPDX-License-Identifier: GPL-3.0-or-later
"""Choose the runtime that the kubelet uses, and read it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from ..._base import shapes
from ..._base import version as _version
from ..._data.facts import holds
from ..._data.runtimes import releases
from ..._formats.toml.toml import plain
from ..._model.evidence import Evidence
from ..._model.kubeadm import Kubeadm
from ..._model.kubelet import Kubelet
from ..._model.runtime import Runtime
from . import containerd, crio, docker
from .daemon import Daemon, endpoint_of, find_daemon
from .runtime_running import with_running

_DOCKERSHIM = "dockershim"
# In the order of preference: the others are installed on purpose, but containerd also comes with Docker.
_SOCKETS = {"cri-o": crio.SOCKET, "cri-dockerd": docker.SOCKET, "containerd": containerd.SOCKET}
_IN_SOCKET_NAMES = {"containerd": "containerd", "crio": "cri-o", "cri-docker": "cri-dockerd", "dockershim": _DOCKERSHIM}
_REPORTED_NAMES = {"containerd": "containerd", "cri-o": "cri-o", "docker": "cri-dockerd"}
_CONFIGS = {"containerd": (containerd.CONFIG,), "cri-o": (crio.CONFIG, crio.DROP_INS), "docker": (docker.CONFIG,)}


def read_runtime(
    evidence: Evidence, kubelet: Kubelet | None, kubeadm: Kubeadm, as_version: str | None = None
) -> Runtime | None:
    """With `as_version`, today's files by that release's rules; None if that is a release of another runtime."""
    host = _Host(evidence, kubelet)
    given = kubeadm.given.cri_socket if kubeadm.given and not kubeadm.joined else None
    named = given or (kubelet.endpoint if kubelet else None)
    endpoint = endpoint_of(named.value) if named and named.value else None
    name = host.serving(endpoint) if endpoint else host.by_default(kubeadm.joined)
    if name is None:
        return None
    if as_version:
        return host.read(name, as_version) if _is_release_of(name, as_version) else None
    daemons = [host.daemon("docker")] if name in (_DOCKERSHIM, "cri-dockerd") else []
    daemons += [] if name == _DOCKERSHIM else [host.daemon(name)]
    runtime = host.read(name)
    if name == "cri-dockerd" and endpoint and _named_by(endpoint) in (name, None):
        runtime = replace(runtime, endpoint=endpoint)  # a socket unit may say where it listens
    if kubelet and kubeadm.joined and not kubeadm.pod("kube-apiserver"):
        runtime = replace(runtime, image_service=_image_service(kubelet, endpoint))
    return with_running(evidence, runtime, daemons)


def _image_service(kubelet: Kubelet, endpoint: str | None) -> str | None:
    flag = kubelet.flag("image-service-endpoint")
    address = flag.value if flag else shapes.text(kubelet.config.get("imageServiceEndpoint"))
    return endpoint_of(address) if address and endpoint and endpoint_of(address) != endpoint else None


def registry_settings(evidence: Evidence, runtime: Runtime) -> dict[str, Any]:
    """What decides how containerd pulls. It holds passwords. Empty for other runtimes, and for files that do not load.

    `registry` is CRI's table, with any built-in `config_path`. `local_pull` is false where CRI leaves pulls to the
    transfer service, whose own directory of hosts is `transfer_config_path`.
    """
    if runtime.name != "containerd" or not runtime.usable:
        return {}
    cri = containerd.readings(evidence.files, replace(find_daemon(evidence, "containerd"), version=runtime.version))[-1]
    return {
        "registry": plain(cri.registry),
        "local_pull": cri.pulls_locally,
        "transfer_config_path": cri.transfer_config_path,
    }


@dataclass
class _Host:
    evidence: Evidence
    kubelet: Kubelet | None
    _daemons: dict[str, Daemon] = field(default_factory=dict)

    def daemon(self, name: str) -> Daemon:
        if name not in self._daemons:
            self._daemons[name] = find_daemon(self.evidence, name)
        return self._daemons[name]

    def read(self, name: str, as_version: str | None = None) -> Runtime:
        daemon = self.daemon("docker" if name in (_DOCKERSHIM, "cri-dockerd") else name)
        daemon = replace(daemon, version=_completed(daemon.name, as_version)) if as_version else daemon
        if name == "containerd":
            return containerd.read_containerd(self.evidence.files, daemon)
        if name == "cri-o":
            return crio.read_crio(self.evidence.files, daemon)
        return docker.read_docker(
            self.evidence, daemon, None if name == _DOCKERSHIM else self.daemon(name), self.kubelet
        )

    def serving(self, endpoint: str) -> str | None:
        """The runtime behind an endpoint. If that runtime has been removed, the one that is installed."""
        name = _named_by(endpoint)
        if name == _DOCKERSHIM and self.daemon("cri-dockerd").installed and not self._has_dockershim():
            return "cri-dockerd"
        if name and self.daemon("docker" if name == _DOCKERSHIM else name).installed:
            return name
        present = self._present()
        listening = [each for each in present if self.read(each).endpoint == endpoint]
        if listening or name is None:
            return (
                listening[0]
                if listening
                else _REPORTED_NAMES.get((self.evidence.ask("cri", endpoint) or {}).get("name", ""))
            )
        return present[0] if present else None if self.evidence.live else name

    def by_default(self, joined: bool) -> str | None:
        mode = self.kubelet.flag("container-runtime") if self.kubelet else None
        # A joined kubelet that names no endpoint still expects dockershim, even if it has been upgraded past it.
        could = self.kubelet is not None and (joined or self._has_dockershim())
        if could and (mode is None or mode.value == "docker") and self._is_there("docker"):
            return _DOCKERSHIM
        return next(iter(self._present()), None)

    def _has_dockershim(self) -> bool:
        version = _version.parse(self.kubelet.version if self.kubelet else None)
        return version is not None and not holds("kubelet", "lacks_dockershim", version)

    def _is_there(self, name: str) -> bool:
        """Under lockstep_root, a runtime's configuration may be all that there is of it."""
        configs = () if self.evidence.live or self.evidence.versions else _CONFIGS.get(name, ())
        return self.daemon(name).installed or any(map(self.evidence.files.exists, configs))

    def _present(self) -> list[str]:
        """The likeliest first: one that listens, then one that lockstep_versions names."""
        sockets = self.evidence.ask("sockets") or []
        names = [name for name in _SOCKETS if self._is_there(name)]
        return sorted(
            names, key=lambda name: (endpoint_of(_SOCKETS[name]) not in sockets, name not in self.evidence.versions)
        )


def _named_by(endpoint: str) -> str | None:
    socket = endpoint.rpartition("/")[2]
    return next((name for part, name in _IN_SOCKET_NAMES.items() if part in socket), None)


def _is_release_of(name: str, text: str) -> bool:
    """One variable serves a mixed fleet, and the runtimes' version numbers do not overlap."""
    version = _version.parse(text)
    if version is None:
        return False
    if version.major >= 17:
        return name in (_DOCKERSHIM, "cri-dockerd")
    return name == (
        "cri-o" if releases("cri-o")[0].version.minor_version <= version.minor_version < (2, 0) else "containerd"
    )


def _completed(program: str, text: str) -> str:
    """A bare minor stands for its newest known patch."""
    text = text.removeprefix("v")
    known = releases(program) if program != "docker" else []
    return next((str(release.version) for release in known if release.version.short == text), text)
