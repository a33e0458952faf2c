# SPDX-License-Identifier: GPL-3.0-or-later
"""Helpers for the repairs that edit the kubelet's files."""

from __future__ import annotations

from ...module_utils._cluster._kube import SOCKET_ANNOTATION
from .._base import endpoint as _endpoint
from .._base.errors import CannotRepair
from .._formats.systemd import edit_flags
from .._formats.yaml import yaml_keys, yamlfile
from .._model.files import Edits
from .._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, INSTANCE_CONFIG, Kubelet
from .._policy.kubelet_steps import coming_version, fails_on_empty_flags_file
from .change_set import ApiEdit, ChangeSet

SOCKET_KEY = "containerRuntimeEndpoint"


def kubelet_of(change_set: ChangeSet) -> Kubelet:
    if change_set.node.kubelet is None:
        raise CannotRepair("no kubelet is installed")
    return change_set.node.kubelet


def document(change_set: ChangeSet, path: str) -> yamlfile.Document:
    try:
        return yamlfile.read(change_set.files, path)
    except yamlfile.YamlError as error:
        raise CannotRepair(error.problem.message) from None


def edit(change_set: ChangeSet, edits: Edits, change: str) -> None:
    """Plan an edit and a restart, unless the edit would keep the kubelet from starting."""
    before = kubelet_of(change_set)
    change_set.edit(edits, change, restart="kubelet")
    after = kubelet_of(change_set)
    if after.overridden_by and not before.overridden_by:
        raise CannotRepair(f"cannot {change}: the kubelet would have no {', '.join(after.lost)}")
    if after.problem and not before.problem:
        raise CannotRepair(f"cannot {change}: the kubelet would not start: {after.problem.message}")


def set_flag(change_set: ChangeSet, name: str, value: str, change: str) -> None:
    """A value that kubeadm could not read back moves out of kubeadm-flags.env."""
    readable = not kubelet_of(change_set).flags_file.garbled
    attempt = change_set.copy()
    edits = edit_flags.set_flag(change_set.files, "kubelet", name, value)
    attempt.edit(edits, change)
    if FLAGS_FILE in edits and readable and kubelet_of(attempt).flags_file.garbled:
        without = edit_flags.remove_flag(change_set.files, "kubelet", name)
        edits = {**without, **edit_flags.set_flag(change_set.files.with_edits(without), "kubelet", name, value)}
    edit(change_set, edits, change)


def record_socket(change_set: ChangeSet, endpoint: str) -> None:
    """Update kubeadm's records of the socket: instance-config.yaml if it exists, and the Node's annotation."""
    instance = kubelet_of(change_set).instance
    if instance and not (instance.endpoint and _endpoint.same(instance.endpoint.value, endpoint)):
        content = f'{SOCKET_KEY}: "{endpoint}"\n'.encode()
        if not (instance.problem and instance.problem.certain):
            content = yaml_keys.with_text(document(change_set, INSTANCE_CONFIG), SOCKET_KEY, endpoint)
        change_set.edit({INSTANCE_CONFIG: content}, f"record the CRI socket {endpoint} in {INSTANCE_CONFIG}")
    api = change_set.node.kubeadm.api
    if api is None or api.own_node is None:
        if api and not instance:
            raise CannotRepair("kubeadm's record of the socket is on the Node, which cannot be read from this host")
        return
    path, key = f"/api/v1/nodes/{api.own_node.name}", ("metadata", "annotations", SOCKET_ANNOTATION)
    old = api.own_node.cri_socket
    change_set.api_edits[:] = [each for each in change_set.api_edits if (each.path, each.key) != (path, key)]
    if not _endpoint.same(old, endpoint) if old else not instance:
        change_set.api_edits.append(ApiEdit(api.kubeconfig, path, key, old, endpoint))
        change_set.changes.append(f"record the CRI socket {endpoint} in the annotation {SOCKET_ANNOTATION}")


def fill_empty_flags_file(change_set: ChangeSet, may_name_socket: bool = True) -> None:
    """Some kubeadm releases fail if kubeadm-flags.env has no flag."""
    version = coming_version(change_set.host)
    if not (kubelet_of(change_set).flags_file.empty and fails_on_empty_flags_file(change_set.host, version)):
        return
    if not may_name_socket:
        raise CannotRepair(f"that would leave {FLAGS_FILE} without a flag, on which kubeadm {version} fails")
    name_socket_in_flags_file(change_set, f"(kubeadm {version} fails on an empty list)")


def name_socket_in_flags_file(change_set: ChangeSet, why: str) -> None:
    """Add a flag for the socket that the kubelet already uses. No other flag is safe to add."""
    kubelet = kubelet_of(change_set)
    if kubelet.endpoint is None:
        raise CannotRepair(f"{FLAGS_FILE} needs a flag {why}, and the kubelet's socket is not known")
    word = f"--{ENDPOINT_FLAG}={_endpoint.with_scheme(kubelet.endpoint.value)}"
    change = f"add {word} to {FLAGS_FILE} {why}"
    edits = edit_flags.add_to_flags_file(change_set.files, word)
    if kubelet.flags_file.named:
        edit(change_set, edits, change)
    else:
        change_set.edit(edits, change)
