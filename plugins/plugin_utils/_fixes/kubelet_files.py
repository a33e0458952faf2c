# SPDX-License-Identifier: GPL-3.0-or-later
"""What every repair of the kubelet's files shares."""

from __future__ import annotations

from .._base import endpoint as _endpoint
from .._base.errors import CannotRepair
from .._formats.systemd import edit_flags
from .._formats.yaml import yaml_keys, yamlfile
from .._model.files import Edits
from .._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, INSTANCE_CONFIG, Kubelet
from .draft import ApiEdit, Draft

SOCKET_ANNOTATION = "kubeadm.alpha.kubernetes.io/cri-socket"
SOCKET_KEY = "containerRuntimeEndpoint"


def kubelet_of(draft: Draft) -> Kubelet:
    if draft.node.kubelet is None:
        raise CannotRepair("no kubelet is installed")
    return draft.node.kubelet


def document(draft: Draft, path: str) -> yamlfile.Document:
    try:
        return yamlfile.read(draft.files, path)
    except yamlfile.YamlError as error:
        raise CannotRepair(error.problem.message) from None


def edit(draft: Draft, edits: Edits, change: str) -> None:
    """Plan an edit and a restart, unless the edit would keep the kubelet from starting."""
    before = kubelet_of(draft)
    draft.edit(edits, change, restart="kubelet")
    after = kubelet_of(draft)
    if after.overridden_by and not before.overridden_by:
        raise CannotRepair(f"after the step to {change}, the kubelet would have no {', '.join(after.lost)}")
    if after.problem and not before.problem:
        raise CannotRepair(f"after the step to {change}, the kubelet would not start: {after.problem.message}")


def set_flag(draft: Draft, name: str, value: str, change: str) -> None:
    """A value that kubeadm could not read back moves out of kubeadm-flags.env."""
    readable = not kubelet_of(draft).flags_file.garbled
    attempt = draft.copy()
    edits = edit_flags.set_flag(draft.files, "kubelet", name, value)
    attempt.edit(edits, change)
    if FLAGS_FILE in edits and readable and kubelet_of(attempt).flags_file.garbled:
        without = edit_flags.remove_flag(draft.files, "kubelet", name)
        edits = {**without, **edit_flags.set_flag(draft.files.with_edits(without), "kubelet", name, value)}
    edit(draft, edits, change)


def record_socket(draft: Draft, endpoint: str) -> None:
    """Bring kubeadm's record in step: instance-config.yaml where that exists, and the annotation where it counts."""
    instance = kubelet_of(draft).instance
    if instance and not (instance.endpoint and _endpoint.same(instance.endpoint.value, endpoint)):
        content = f'{SOCKET_KEY}: "{endpoint}"\n'.encode()
        if not (instance.problem and instance.problem.certain):
            content = yaml_keys.with_text(document(draft, INSTANCE_CONFIG), SOCKET_KEY, endpoint)
        draft.edit({INSTANCE_CONFIG: content}, f"record the CRI socket {endpoint} in {INSTANCE_CONFIG}")
    api = draft.node.kubeadm.api
    if api is None or api.own_node is None:
        if api and not instance:
            raise CannotRepair("kubeadm's record of the socket is on the Node, which cannot be read from this host")
        return
    path, key = f"/api/v1/nodes/{api.own_node.name}", ("metadata", "annotations", SOCKET_ANNOTATION)
    old = api.own_node.cri_socket
    draft.api_edits[:] = [each for each in draft.api_edits if (each.path, each.key) != (path, key)]
    if not _endpoint.same(old, endpoint) if old else not instance:
        draft.api_edits.append(ApiEdit(api.kubeconfig, path, key, old, endpoint))
        draft.changes.append(f"record the CRI socket {endpoint} in the annotation {SOCKET_ANNOTATION}")


def name_socket_in_flags_file(draft: Draft, why: str) -> None:
    """Write down the socket that the kubelet uses anyway: the one flag that is safe to add."""
    kubelet = kubelet_of(draft)
    if kubelet.endpoint is None:
        raise CannotRepair(f"{FLAGS_FILE} needs a flag {why}, and the kubelet's socket is not known")
    word = f"--{ENDPOINT_FLAG}={_endpoint.with_scheme(kubelet.endpoint.value)}"
    change = f"add {word} to {FLAGS_FILE} {why}"
    edits = edit_flags.add_to_flags_file(draft.files, word)
    if kubelet.flags_file.named:
        edit(draft, edits, change)
    else:
        draft.edit(edits, change)
