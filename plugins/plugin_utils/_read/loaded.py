# SPDX-License-Identifier: GPL-3.0-or-later
"""Every file that a service loads at its start, and each directory in which another could appear."""

from __future__ import annotations

import posixpath
import re

from ...module_utils._change import _guards
from ...module_utils._host import _fs
from .._base.shapes import text
from .._data import components
from .._formats.flags import parse_flags
from .._formats.systemd import unitfile
from .._formats.systemd.systemd import Service
from .._formats.toml.toml import leaf_at, leaves
from .._model.evidence import Evidence
from .._model.files import Entry, Files
from .._model.runtime import Runtime
from .kubeadm import kubeconfig
from .kubelet.kubelet_config import read_config
from .runtime import containerd
from .runtime.daemon import find_daemon

REGISTRIES = "/etc/containers/registries.conf"

# systemd writes these itself: the first at every daemon-reload, the others with what it has applied already.
_GENERATED = re.compile(r"/run/systemd/generator|/(?:etc|run)/systemd/system\.control/")
_BOOTSTRAP_SECONDS = 300
_WILD = re.compile(r"[*?\[]")
_ROTATED = re.compile(r"kubelet-(?:client|server)-(?:current|[\d-]+)\.pem")
# By flag, the key in the config file.
_KUBELET_FILES = {
    "client-ca-file": ("authentication", "x509", "clientCAFile"),
    "tls-cert-file": ("tlsCertFile",),
    "tls-private-key-file": ("tlsPrivateKeyFile",),
    "image-credential-provider-config": (),
    "cloud-config": (),
}


def record_of(entry: Entry) -> _fs.Record:
    return {"kind": entry.kind, "sha256": entry.sha256, "names": entry.names, "changed": entry.changed}


def is_younger(evidence: Evidence, unit: str, path: str) -> bool:
    """Whether the running service may have loaded something other than what is at the path now."""
    entry = evidence.files.get(path)
    return _guards.is_younger(entry.path, record_of(entry), evidence.ask("service", unit))


def unit_files(files: Files, service: Service) -> list[str]:
    """The unit, its drop-ins and their directories. A drop-in that is masked is among them."""
    directories = unitfile.drop_in_directories(files, [service.name])
    environment = {files.get(path).path for path in environment_files(files, service)}
    paths = [path for path in service.files if path not in environment]
    paths += [*unitfile.drop_ins(directories), *(entry.path for entry in directories)]
    paths.append(f"/etc/systemd/system/{service.name}.service.d")
    return [path for path in dict.fromkeys(paths) if not _GENERATED.match(path)]


def environment_files(files: Files, service: Service) -> list[str]:
    named = [each.value for each in service.environment_files]
    matched = [path for path in service.files if any(_WILD.search(each) for each in named) and not _is_unit(path)]
    return [*matched, *(posixpath.dirname(each) if _WILD.search(each) else each for each in named)]


def by_systemd(evidence: Evidence, service: Service) -> list[str]:
    """With a wrapper script. The binary itself is compared with the process, on the node."""
    argv = (evidence.ask("service", service.name) or {}).get("argv")
    program = service.words[0].value if service.words else ""
    wrapper = [program] if argv and program.startswith("/") and program != argv[0] else []
    return [*unit_files(evidence.files, service), *environment_files(evidence.files, service), *wrapper]


def kubelet_path(service: Service, name: str) -> str | None:
    """The path that one of the kubelet's flags names."""
    flags = parse_flags(service.words[1:], components.kubelet_flag_types())
    value = next((flag.value for flag in reversed(flags) if flag.name == name), None)
    return posixpath.join(service.working_directory, value) if value else None


def by_kubelet(files: Files, service: Service) -> list[str]:
    """Without the certificates that the kubelet rotates."""
    main, drop_ins, credentials = (kubelet_path(service, name) for name in ("config", "config-dir", "kubeconfig"))
    documents = read_config(files, main, drop_ins).documents
    paths = [main, drop_ins, credentials, *(document.file for document in documents)]
    paths += [posixpath.dirname(document.file) for document in documents if document.file != main]
    for name, keys in _KUBELET_FILES.items():
        values = [value for document in documents if keys and (value := text(document.get(*keys)))]
        in_config = posixpath.join(posixpath.dirname(main or "/"), values[-1]) if values else None
        paths.append(kubelet_path(service, name) or in_config)
    paths += kubeconfig.named_files(files, credentials) if credentials else []
    return [path for path in paths if path and not _ROTATED.fullmatch(posixpath.basename(path))]


def first_certificate_time(files: Files, service: Service, started: float) -> float | None:
    """When the kubelet that started then got its first client certificate, if it had to ask for one."""
    if not kubelet_path(service, "bootstrap-kubeconfig"):
        return None
    paths = files.children(kubelet_path(service, "cert-dir") or "/var/lib/kubelet/pki")
    dated = [files.get(path).mtime for path in paths if posixpath.basename(path).startswith("kubelet-client-")]
    return min((time for time in dated if started < time < started + _BOOTSTRAP_SECONDS), default=None)


def by_runtime(evidence: Evidence, runtime: Runtime) -> list[str]:
    """What containerd, CRI-O or dockerd loads. containerd reads hosts.toml at each pull, so no restart matters."""
    files, paths = evidence.files, [*runtime.files, runtime.config_file, runtime.config_dir]
    if runtime.config_file and not files.exists(runtime.config_file) and runtime.config_file.count("/") > 2:
        paths.append(posixpath.dirname(runtime.config_file))  # nothing else dates its removal
    if runtime.name == "containerd":
        paths += _named_by_containerd(evidence)
    elif runtime.name == "cri-o":
        paths += [posixpath.dirname(path) for path in runtime.files if path != runtime.config_file]
        paths += [REGISTRIES, f"{REGISTRIES}.d", "/etc/containers/storage.conf"]
        paths += [path for path in files.children(f"{REGISTRIES}.d") if path.endswith(".conf")]
    return [path for path in paths if path]


def stamps(files: Files, paths: list[str]) -> dict[str, _guards.Stamp]:
    entries = [files.get(path) for path in paths]
    return {entry.path: _guards.stamp(record_of(entry)) for entry in entries if entry.kind != "unreadable"}


def _named_by_containerd(evidence: Evidence) -> list[str]:
    """The directories of its wildcard imports, and each base_runtime_spec."""
    config = containerd.readings(evidence.files, find_daemon(evidence, "containerd"))[-1].config
    paths = []
    for document in config.documents if config else ():
        imports = leaf_at(document.table, "imports", default=[]).value
        for name in imports if isinstance(imports, list) else ():
            if isinstance(name, str) and "*" in name:
                fixed = posixpath.dirname(_WILD.split(name)[0])
                paths.append(posixpath.normpath(posixpath.join(posixpath.dirname(document.path), fixed)))
    specs = (leaf.value for keys, leaf in leaves(config.plugins if config else {}) if keys[-1] == "base_runtime_spec")
    return [*paths, *(spec for spec in specs if isinstance(spec, str))]


def _is_unit(path: str) -> bool:
    return path.endswith(".service") or posixpath.dirname(path).endswith("service.d")
