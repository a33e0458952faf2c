# SPDX-License-Identifier: GPL-3.0-or-later
"""Repairs of the kubelet's flags and feature gates."""

from __future__ import annotations

from dataclasses import dataclass

from .._base import endpoint as _endpoint
from .._base import version as _version
from .._base.errors import CannotRepair
from .._base.secrets import mask_value
from .._data import components
from .._formats.flags import flag_name, gate_entries
from .._formats.systemd import edit_flags
from .._formats.yaml import yaml_keys
from .._model.fleet import Host
from .._model.kubelet import ENDPOINT_FLAG
from .._read.kubeadm.api import api_reply, config_map
from .._read.kubelet.kubelet import uses_dockershim
from . import kubelet_files
from .change_set import ApiEdit, ChangeSet
from .kubelet_files import kubelet_of


def needed_by(host: Host, name: str) -> str | None:
    """The minor version that requires this flag: the kubelet's, or the cluster's if the kubelet must be downgraded."""
    kubelet, installed = host.node.kubelet, host.kubelet_version
    if kubelet is None:
        return None
    running = _version.parse(kubelet.running.version) if kubelet.running else None
    if host.cluster.reached_before:
        installed = running = host.cluster.reached_before
    for version in filter(None, (installed, running, host.cluster.reached_before or host.cluster.version)):
        dockershim = uses_dockershim(kubelet.flags, version.minor_version)
        is_default = name == "container-runtime" and dockershim
        is_relevant = installed is None or version.minor_version <= installed.minor_version
        if is_relevant and not is_default and components.kubelet_depends_on(name, version.minor_version, dockershim):
            return version.short
    return None


@dataclass(frozen=True)
class SetKubeletFlags:
    """Set and remove flags, named with or without dashes. A changed socket is recorded for kubeadm too."""

    present: tuple[tuple[str, str], ...] = ()
    absent: tuple[str, ...] = ()

    def apply(self, change_set: ChangeSet) -> None:
        before = kubelet_of(change_set)
        for name, value in self.present:
            _set(change_set, flag_name(name), value)
        for name in map(flag_name, self.absent):
            if kubelet_of(change_set).flag(name) and (minor := needed_by(change_set.host, name)):
                raise CannotRepair(f"kubelet {minor} needs --{name}: remove it together with the kubelet's upgrade")
            edits = edit_flags.remove_flag(change_set.files, "kubelet", name)
            kubelet_files.edit(change_set, edits, f"remove the kubelet's --{name} from {', '.join(edits)}")
        if not before.flags_file.empty:
            kubelet_files.fill_empty_flags_file(
                change_set, may_name_socket=ENDPOINT_FLAG not in map(flag_name, self.absent)
            )
        endpoint = kubelet_of(change_set).endpoint
        if endpoint and not (before.endpoint and _endpoint.same(before.endpoint.value, endpoint.value)):
            kubelet_files.record_socket(change_set, _endpoint.with_scheme(endpoint.value))


def _set(change_set: ChangeSet, name: str, value: str) -> None:
    _check_accepted(change_set, name)
    kubelet_files.set_flag(change_set, name, value, f"set the kubelet's --{name} to {mask_value(name, value)}")


def _check_accepted(change_set: ChangeSet, name: str) -> None:
    version = change_set.host.kubelet_version
    if name in ("version", "help", "h"):
        raise CannotRepair(f"--{name} would keep the kubelet from serving")
    if version and components.flag_refusal("kubelet", name, version.minor_version):
        raise CannotRepair(f"kubelet {version.short} does not accept --{name}")


@dataclass(frozen=True)
class RenameKubeletFlag:
    old: str
    new: str

    def apply(self, change_set: ChangeSet) -> None:
        edits = edit_flags.rename_flag(change_set.files, "kubelet", self.old, self.new)
        _check_accepted(change_set, self.new)
        kubelet_files.edit(change_set, edits, f"rename the kubelet's --{self.old} to --{self.new}")


@dataclass(frozen=True)
class RemoveKubeletGate:
    """Remove the gate from flags and config files, as one may hide the other. An opposite value stays."""

    name: str
    enabled: bool

    def apply(self, change_set: ChangeSet) -> None:
        before = kubelet_of(change_set)
        edits = dict(edit_flags.change_flag(change_set.files, "kubelet", "feature-gates", self._without))
        for path in before.config_files:
            document = kubelet_files.document(change_set, path)
            if document.get("featureGates", self.name) is not (not self.enabled):
                edits[path] = yaml_keys.without_key(document, "featureGates", self.name)
        kubelet_files.edit(change_set, edits, f"remove the kubelet's feature gate {self.name}")
        if not before.flags_file.empty:
            kubelet_files.fill_empty_flags_file(change_set)

    def _without(self, value: str) -> str | None:
        entries = value.split(",")
        kept = [entry for entry in entries if (self.name, self.enabled) not in gate_entries(entry)]
        return value if kept == entries else ",".join(filter(None, kept)) or None


@dataclass(frozen=True)
class RemoveStoredKubeletGate:
    """Remove the gate from the ConfigMap that an upgrade writes config.yaml from. Only the host `by` edits it."""

    name: str
    by: str

    def apply(self, change_set: ChangeSet) -> None:
        api = change_set.node.kubeadm.api
        if change_set.host.name != self.by or api is None:
            return
        reply = api_reply(change_set.original, change_set.host.options) or {}
        stored = reply.get("kubelet_config")
        if not stored:
            raise CannotRepair("the kubelet-config ConfigMap cannot be read from this host")
        path, key = f"/api/v1/namespaces/kube-system/configmaps/{stored['name']}", ("data", "kubelet")
        earlier = next((edit for edit in change_set.api_edits if (edit.path, edit.key) == (path, key)), None)
        before = (earlier and earlier.new) or stored["text"]
        document, problem = config_map({"kubelet_config": {**stored, "text": before}}, "kubelet_config")
        if document is None:
            raise CannotRepair(problem.message if problem else "the kubelet-config ConfigMap is empty")
        after = yaml_keys.without_key(document, "featureGates", self.name).decode()
        if after != before:
            change_set.api_edits[:] = [edit for edit in change_set.api_edits if edit is not earlier]
            change_set.api_edits.append(ApiEdit(api.kubeconfig, path, key, stored["text"], after))
            change_set.changes.append(f"remove the feature gate {self.name} from {document.file}")
