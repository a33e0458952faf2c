# SPDX-License-Identifier: GPL-3.0-or-later
"""Docker, behind the kubelet's own dockershim or behind cri-dockerd."""

from __future__ import annotations

import codecs
import json
from dataclasses import replace
from decimal import Decimal
from typing import Any

from ..._base import version as _version
from ..._base.shapes import texts
from ..._base.text import BOM
from ..._data.runtimes import Release
from ..._formats.toml.toml import Unloadable
from ..._model.base import Problem, Setting, Source
from ..._model.evidence import Evidence
from ..._model.files import Entry
from ..._model.kubelet import Kubelet
from ..._model.runtime import Runtime
from . import docker_settings
from .daemon import Daemon, endpoint_of, stopped_by

CONFIG = "/etc/docker/daemon.json"
SOCKET = "/run/cri-dockerd.sock"
PAUSE_FLAG = "pod-infra-container-image"

_BY_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_DRIVER_OPTION = "native.cgroupdriver"
# dockerd refuses a setting that it gets both ways. These are the keys whose flag has another name.
_FLAGS = {
    "hosts": ("host", "H"),
    "exec-opts": ("exec-opt",),
    "insecure-registries": ("insecure-registry",),
    "registry-mirrors": ("registry-mirror",),
    "storage-opts": ("storage-opt",),
    "log-opts": ("log-opt",),
    "labels": ("label",),
}


def read_docker(evidence: Evidence, docker: Daemon, shim: Daemon | None, kubelet: Kubelet | None) -> Runtime:
    """`shim` is cri-dockerd, or None for dockershim."""
    named = docker.option("config-file")
    entry = evidence.files.get(docker.path(named.value) if named else CONFIG)
    runtime = Runtime("docker", docker.version, "kubelet", config_file=entry.path)
    if shim:
        listen = shim.option("container-runtime-endpoint")
        endpoint = endpoint_of(listen.value if listen and listen.value != "fd://" else SOCKET)
        runtime = replace(runtime, unit=shim.unit, binary=shim.binary, endpoint=endpoint, shim_version=shim.version)
    if problem := docker.problem or (shim.problem if shim else None):
        return stopped_by(runtime, problem)
    present = named is not None or evidence.files.exists(entry.path)
    try:
        settings = _settings(entry, docker) if present else {}
        driver = _written_driver(entry, settings, docker) or _built_in_driver(evidence, docker)
    except Unloadable as error:
        return stopped_by(runtime, error.problem)
    reports = shim and shim.release and shim.release.has("reports_driver")
    return replace(
        runtime,
        files=[entry.path] if present else [],
        sandbox_image=_shim_image(shim) if shim else _kubelet_image(kubelet),
        pause_overridden=True,
        cgroup_driver=driver,
        reported_driver=driver.value if driver and reports else None,
    )


def _shim_image(shim: Daemon) -> Setting | None:
    flag = shim.option(PAUSE_FLAG)
    return flag if flag and flag.value else _built_in_image(shim.release)


def _kubelet_image(kubelet: Kubelet | None) -> Setting | None:
    flag = kubelet.flag(PAUSE_FLAG) if kubelet else None
    if flag and flag.value:
        return Setting(flag.value, flag.source)
    version = _version.parse(kubelet.version if kubelet else None)
    return _built_in_image(Release("kubelet", version) if version else None)


def _built_in_image(release: Release | None) -> Setting | None:
    return Setting(release.pause_image) if release and release.pause_image else None


def _settings(entry: Entry, docker: Daemon) -> dict[str, Any]:
    if entry.problem:
        raise Unloadable(entry.problem)
    text = entry.data.decode(_BY_MARK.get(entry.data[:2], "utf-8"), "replace")
    if text.startswith(BOM) or not text.strip():
        if docker.release and not docker.release.has("takes_bom_and_empty_file"):
            message = f"{entry.path} is empty or begins with a byte order mark, which Docker before 23 may not take"
            raise Unloadable(Problem(message, Source(entry.path, 1), certain=False))
        text = text.removeprefix(BOM).rstrip() or "{}"
    try:
        settings = json.loads(text, parse_float=Decimal, parse_constant=int)  # Go takes neither 1.0 for 1, nor NaN
    except RecursionError:
        raise Unloadable(Problem(f"{entry.path} nests too deep to be read", Source(entry.path), False)) from None
    except ValueError as error:
        raise Unloadable(
            Problem(f"{entry.path} is not valid JSON", Source(entry.path, getattr(error, "lineno", None)))
        ) from None
    if not isinstance(settings, dict | None):
        raise Unloadable(Problem(f"{entry.path} is not a JSON object", Source(entry.path, 1)))
    given = {word.value.partition("=")[0].lstrip("-"): word for word in docker.args if word.value.startswith("-")}
    for key in settings or ():
        if flag := next((given[name] for name in _FLAGS.get(key, (key,)) if name in given), None):
            raise Unloadable(Problem(f"{key} is set both here and by a flag at {flag.source}", _source(entry, key)))
    for key, message in docker_settings.faults(settings or {}, docker):
        raise Unloadable(Problem(message, _source(entry, key)))
    return settings or {}


def _written_driver(entry: Entry, settings: dict[str, Any], docker: Daemon) -> Setting | None:
    listed = texts(settings.get("exec-opts"))
    driver = None
    for option in docker.options("exec-opt") or [Setting(each, _source(entry, "exec-opts")) for each in listed]:
        name, _, value = option.value.partition("=")
        if name.strip().lower() == _DRIVER_OPTION:
            driver = Setting(value.strip(), option.source)
    if driver and driver.value not in ("", "systemd", "cgroupfs"):
        raise Unloadable(Problem(f"{_DRIVER_OPTION} is neither systemd nor cgroupfs", driver.source))
    return driver if driver and driver.value else None


def _built_in_driver(evidence: Evidence, docker: Daemon) -> Setting | None:
    """It depends on the cgroup mode, which the files under lockstep_root do not show."""
    mode = (evidence.ask("machine") or {}).get("cgroup_version")
    if mode == 1 or (docker.release and not docker.release.has("systemd_on_cgroup_v2")):
        return Setting("cgroupfs")
    return Setting("systemd") if mode == 2 else None


def _source(entry: Entry, key: str) -> Source:
    at = entry.data.rfind(f'"{key}"'.encode())
    return Source(entry.path, entry.data.count(b"\n", 0, at) + 1 if at >= 0 else None)
