# SPDX-License-Identifier: GPL-3.0-or-later
"""The files that a usual node's services read, fetched in advance so that one round trip is enough.

Nothing here decides what counts: the controller asks again for whatever it misses.
"""

import base64
import fnmatch
import re
from typing import Dict, Iterable

from ._fs import Record, read_record

UNITS = ("kubelet", "containerd", "crio", "docker", "cri-docker", "cri-dockerd")
MAX_FILES = 1000
MAX_ENCODED_BYTES = 16 * 1024 * 1024

_UNIT_DIRECTORIES = (
    "/etc/systemd/system",
    "/run/systemd/system",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/lib/systemd/system",
    "/etc/systemd/system.control",
    "/etc/systemd/system.attached",
    "/run/systemd/system.control",
    "/run/systemd/system.attached",
    "/run/systemd/transient",
    "/run/systemd/generator",
    "/run/systemd/generator.early",
    "/run/systemd/generator.late",
)
_UNIT_FILES = (
    *(f"{unit}.service" for unit in UNITS),
    *(f"{unit}.service.d/*.conf" for unit in (*UNITS, "cri-")),
    "service.d/*.conf",
    "cri-docker*.socket",
)
_OTHER_FILES = (
    "/etc/hostname",
    "/etc/os-release",
    "/etc/systemd/system.conf",
    "/etc/systemd/system.conf.d/*.conf",
    "/etc/containerd/*.toml",
    "/etc/containerd/cri-base.json",
    "/etc/containerd/conf.d/*",
    "/etc/containerd/certs.d/*/hosts.toml",
    "/etc/containerd/certs.d/*/*.crt",
    "/etc/crio/crio.conf",
    "/etc/crio/crio.conf.d/*",
    "/etc/containers/registries.conf",
    "/etc/containers/registries.conf.d/*.conf",
    "/etc/containers/storage.conf",
    "/etc/docker/daemon.json",
    "/etc/docker/certs.d/*/hosts.toml",
    "/etc/image-cri-shim.yaml",
    "/etc/kubernetes/*.conf",
    "/etc/kubernetes/*.env",
    "/etc/kubernetes/kube*.yaml",
    "/etc/kubernetes/kubelet.conf.d/*",
    "/etc/kubernetes/manifests/*",
    "/etc/kubernetes/pki/*.crt",
    "/etc/kubernetes/pki/etcd/*.crt",
    "/etc/kubernetes/ssl/*.crt",
    "/etc/kubernetes/ssl/etcd/*.crt",
    "/var/lib/kubelet/*.yaml",
    "/var/lib/kubelet/kubeadm-flags.env",
    "/var/lib/kubelet/cpu_manager_state",
    "/var/lib/kubelet/memory_manager_state",
    "/var/lib/kubelet/pki/kubelet-client-*.pem",
    "/var/lib/kubelet/pki/kubelet-server-current.pem",
    "/var/lib/kubelet/pki/kubelet.crt",
    "/var/lib/lockstep/old-manifests/unverified",
    "/var/lib/lockstep/route.json",
    "/var/lib/etcd",
    "/var/lib/rancher",
    "/var/snap",
    "/etc/apt/sources.list",
    "/etc/apt/sources.list.d/*",
    "/etc/apt/preferences",
    "/etc/apt/preferences.d/*",
    "/etc/yum.repos.d/*.repo",
    "/etc/dnf/dnf.conf",
    "/etc/dnf/plugins/versionlock.*",
    "/etc/dnf/versionlock.toml",
    "/etc/dnf/repos.override.d/*.repo",
    "/usr/share/dnf5/repos.override.d/*.repo",
)
_ENVIRONMENT_FILE = re.compile(rb"^[ \t]*EnvironmentFile[ \t]*=[ \t]*-?(/[\w./-]+)[ \t\r]*$", re.M)


class Prefetch:
    def __init__(self, root: str) -> None:
        self.root = root
        self.records: Dict[str, Record] = {}
        self._bytes = 0

    def usual(self) -> None:
        for directory in _UNIT_DIRECTORIES:
            for pattern in _UNIT_FILES:
                self._glob("", f"{directory}/{pattern}"[1:])
        for record in list(self.records.values()):
            names = _ENVIRONMENT_FILE.findall(base64.b64decode(record.get("data", "")))
            self.some(name.decode() for name in names)
        for pattern in _OTHER_FILES:
            self._glob("", pattern[1:])

    def some(self, paths: Iterable[str]) -> None:
        """Fetch each path and, of a directory, the files in it that are likely to be asked for next."""
        for path in paths:
            for name in self._get(path).get("names", ()):
                if name.endswith((".conf", ".toml", ".yaml", ".yml", ".crt")):
                    self._get(f"{path.rstrip('/')}/{name}")

    def _glob(self, directory: str, pattern: str) -> None:
        # The listing of each directory on the way lets the controller see what is absent.
        first, _, rest = pattern.partition("/")
        names = self._get(directory or "/").get("names", ())
        for name in fnmatch.filter(names, first) if "*" in first else [first] if first in names else []:
            if rest:
                self._glob(f"{directory}/{name}", rest)
            else:
                self._get(f"{directory}/{name}")

    def _get(self, path: str) -> Record:
        if path not in self.records:
            if len(self.records) >= MAX_FILES or self._bytes > MAX_ENCODED_BYTES:
                return {}
            self.records[path] = read_record(self.root, path)
            self._bytes += len(self.records[path].get("data", ""))
        return self.records[path]
