# SPDX-License-Identifier: GPL-3.0-or-later
"""Versions that the inventory pins and the checkout cannot download, for lack of a checksum."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .scope import Scope


class Pin(NamedTuple):
    table: str  # checksums by architecture and version
    checksum: str  # with which an inventory supplies its own
    when: tuple[str, str] | None = None  # a variable, and the value with which the download happens


PINS = {
    "kube_version": Pin("kubelet_checksums", "kubelet_binary_checksum"),
    "containerd_version": Pin(
        "containerd_archive_checksums", "containerd_archive_checksum", ("container_manager", "containerd")
    ),
    "runc_version": Pin("runc_checksums", "runc_binary_checksum", ("container_manager", "containerd")),
    "crio_version": Pin("crio_archive_checksums", "crio_archive_checksum", ("container_manager", "crio")),
    "cri_dockerd_version": Pin(
        "cri_dockerd_archive_checksums", "cri_dockerd_archive_checksum", ("container_manager", "docker")
    ),
    "etcd_version": Pin("etcd_binary_checksums", "etcd_binary_checksum", ("etcd_deployment_type", "host")),
    "crictl_version": Pin("crictl_checksums", "crictl_binary_checksum"),
    "cni_version": Pin("cni_binary_checksums", "cni_binary_checksum"),
    "calico_version": Pin("calicoctl_binary_checksums", "calicoctl_binary_checksum", ("kube_network_plugin", "calico")),
}


def unfetchable(scope: Scope, arch: str) -> list[str]:
    return [name for name, pin in PINS.items() if scope.is_set(name) and _lacks_checksum(scope, name, pin, arch)]


def _lacks_checksum(scope: Scope, name: str, pin: Pin, arch: str) -> bool:
    # Some releases pass it through a second variable, such as containerd_checksum.
    second = name.replace("_version", "_checksum")
    supplied = scope.is_set(pin.checksum) or (second in scope.defaults.below and scope.is_set(second))
    if supplied or (pin.when and scope.text(pin.when[0]) != pin.when[1]):
        return False
    table, version = scope.raw(pin.table), scope.text(name)
    versions = table.get(arch) if isinstance(table, Mapping) else None
    if version is None or not isinstance(versions, Mapping):
        return False
    # kubespray writes 0 where a release has no build for the architecture.
    return not any(str(key) == version and checksum for key, checksum in versions.items())
