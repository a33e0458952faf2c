# SPDX-License-Identifier: GPL-3.0-or-later
"""Make the kubelet and kubeadm's records name one CRI socket."""

from __future__ import annotations

from dataclasses import dataclass

from .._base import endpoint as _endpoint
from .._base.errors import CannotRepair
from .._formats.systemd import edit_flags
from .._formats.yaml import yaml_keys
from .._model.fleet import Host
from .._model.kubelet import ENDPOINT_FLAG
from .._policy import kubelet_steps
from .._read.kubelet.kubelet import uses_dockershim
from . import kubelet_files
from .change_set import ChangeSet
from .kubelet_files import SOCKET_KEY, kubelet_of

_IMAGE_FLAG, _IMAGE_KEY = "image-service-endpoint", "imageServiceEndpoint"


def upgrade_loses_socket(host: Host) -> bool:
    """Whether the target's kubeadm would blank the socket in config.yaml, because no flag names it."""
    kubelet, edit = host.node.kubelet, kubelet_steps.flags_file_edit(host, host.wanted.target)
    if not (kubelet and kubelet.endpoint and kubelet.endpoint.source and edit and edit.into_instance_config):
        return False
    in_config = kubelet.layout == "kubeadm" and kubelet.endpoint.source.file == kubelet.config_file
    return in_config and not _endpoint.same(kubelet.endpoint.value, _endpoint.DEFAULT)


@dataclass(frozen=True)
class SetCriSocket:
    """A place that names the same socket in another spelling is left as it is."""

    endpoint: str

    def apply(self, change_set: ChangeSet) -> None:
        endpoint = _endpoint.with_scheme(self.endpoint)
        if _endpoint.socket_path(endpoint) is None or not edit_flags.is_plain(endpoint):
            raise CannotRepair(f"{endpoint} is not a Unix socket that kubeadm can record")
        if not change_set.node.kubeadm.joined and change_set.node.role != "etcd":
            raise CannotRepair("this host has not joined: give the socket to `kubeadm init` or `join` as criSocket")
        if not _uses(change_set, endpoint):
            _move_kubelet(change_set, endpoint)
        # kubeadm makes its record from the copy in its own file, even where a later flag hides that.
        if kubelet_of(change_set).flags_file.endpoint and kubelet_of(change_set).flags_file.named:
            _set_every_flag(change_set, endpoint)
        if upgrade_loses_socket(change_set.host):
            kubelet_files.name_socket_in_flags_file(change_set, "(the upgrade makes its record from that flag)")
        kubelet_files.record_socket(change_set, endpoint)


def _on_dockershim(change_set: ChangeSet) -> bool:
    version = change_set.host.kubelet_version
    return uses_dockershim(kubelet_of(change_set).flags, version.minor_version if version else None)


def _uses(change_set: ChangeSet, endpoint: str) -> bool:
    in_use = kubelet_of(change_set).endpoint
    if in_use is None:
        return _on_dockershim(change_set) and _endpoint.same(endpoint, _endpoint.DOCKERSHIM)
    return _endpoint.same(in_use.value, endpoint)


def _set_every_flag(change_set: ChangeSet, endpoint: str) -> None:
    edits = edit_flags.change_flag(
        change_set.files, "kubelet", ENDPOINT_FLAG, lambda value: value if _endpoint.same(value, endpoint) else endpoint
    )
    kubelet_files.edit(change_set, edits, f"set the kubelet's --{ENDPOINT_FLAG} to {endpoint}")


def _move_kubelet(change_set: ChangeSet, endpoint: str) -> None:
    kubelet = kubelet_of(change_set)
    change = f"point the kubelet at {endpoint}"
    source = kubelet.endpoint.source if kubelet.endpoint else None
    if kubelet.flag(ENDPOINT_FLAG):
        _set_every_flag(change_set, endpoint)
    elif (source or kubelet.instance) and kubelet.config_files:
        path = source.file if source else kubelet.config_files[0]
        content = yaml_keys.with_text(kubelet_files.document(change_set, path), SOCKET_KEY, endpoint)
        kubelet_files.edit(change_set, {path: content}, change)
    if _on_dockershim(change_set):
        kubelet_files.set_flag(change_set, "container-runtime", "remote", "take the kubelet off dockershim")
    if not _uses(change_set, endpoint):
        kubelet_files.set_flag(change_set, ENDPOINT_FLAG, endpoint, change)
    if kubelet.endpoint:
        _move_image_service(change_set, kubelet.endpoint.value, endpoint)
    if kubelet_of(change_set).socket_exists is False:
        raise CannotRepair(f"there is no socket at {endpoint}: start that runtime first")


def _move_image_service(change_set: ChangeSet, old: str, new: str) -> None:
    """Move the image service along with the runtime, unless it has a socket of its own, such as a shim's."""
    edits = dict(
        edit_flags.change_flag(
            change_set.files,
            "kubelet",
            _IMAGE_FLAG,
            lambda value: new if value and _endpoint.same(value, old) else value,
        )
    )
    for path in kubelet_of(change_set).config_files:
        document = kubelet_files.document(change_set, path)
        if isinstance(value := document.get(_IMAGE_KEY), str) and value and _endpoint.same(value, old):
            edits[path] = yaml_keys.with_text(document, _IMAGE_KEY, new)
    kubelet_files.edit(change_set, edits, f"point the kubelet's image service at {new}")
