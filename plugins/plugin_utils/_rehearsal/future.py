# SPDX-License-Identifier: GPL-3.0-or-later
"""The files that an upgrade will write on a host, and how they differ from today's."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from .._base import imageref, version
from .._base.text import decode, encode
from .._formats.yaml import yamlfile
from .._model.evidence import Evidence
from .._model.files import Files
from .._model.fleet import Host
from .._model.kubeadm import MANIFESTS, Drift, KubeadmStep
from .._model.kubelet import FLAGS_FILE, INSTANCE_CONFIG
from .._model.rehearsal import FileChange
from .._policy.kubelet_steps import flags_file_edit
from .._read.kubeadm import api, pod_settings
from .._read.kubeadm.drift import Upgrade, key, masked, read_drift
from .._read.kubeadm.kubelet_drift import KUBELET_CONFIG, differing
from .._read.kubeadm.lost_settings import lost
from .._read.kubeadm.manifests import Manifest, read_manifests
from .._read.kubeadm.patched import data_settings, shown
from .._read.kubeadm.patches import read_patches
from . import pod_fields
from .diff import diff

Written = Mapping[str, bytes]  # by path

_ETCD = f"{MANIFESTS}/etcd.yaml"


def written_by_kubeadm(host: Host, files: Files, printed: Mapping[str, str]) -> dict[str, bytes]:
    """What the dry runs printed, put right where the real run does something else."""
    written, kubelet = dict(printed), host.node.kubelet
    if written.pop(INSTANCE_CONFIG, None) and kubelet:
        # A dry run does not see the node's own files, and assumes containerd's socket.
        own = kubelet.instance.endpoint if kubelet.instance else kubelet.flags_file.endpoint
        line = f"containerRuntimeEndpoint: {own.value if own else ''}"
        written[KUBELET_CONFIG] = re.sub(r"(?m)^containerRuntimeEndpoint:.*", lambda _: line, written[KUBELET_CONFIG])
    edit = flags_file_edit(host, host.wanted.target)
    if edit and KUBELET_CONFIG in written and files.exists(FLAGS_FILE):
        flag = rf"--{edit.takes_out}(?:=| +)[^\s\"]*"
        written[FLAGS_FILE] = re.sub(rf" +{flag}|{flag} *", "", decode(files.get(FLAGS_FILE).data))
    if _ETCD in written and _is_older(written[_ETCD], host):
        del written[_ETCD]  # kubeadm never takes etcd back
    return {path: encode(content) for path, content in written.items()}


def with_written(evidence: Evidence, written: Written) -> Evidence:
    return replace(evidence, files=evidence.files.with_edits(written))


def changes(files: Files, written: Written) -> list[FileChange]:
    diffs = {path: diff(path, files.get(path).data, content) for path, content in sorted(written.items())}
    return [FileChange(path, lines) for path, lines in diffs.items() if lines]


def drift(host: Host, evidence: Evidence, written: Written, step: KubeadmStep) -> list[Drift]:
    """What differs from the stored configuration and really changes, and what else a patch takes away."""
    files, kubelet = evidence.files, host.node.kubelet
    old, new = (read_manifests(each, None).own for each in (files, files.with_edits(written)))
    unpatched = Upgrade({"node": KubeadmStep()}, None, [])
    suspects = read_drift(files, kubelet, old, api.api_reply(evidence, host.options) or {}, unpatched)
    hints = {key(one): one.patches for one in host.node.kubeadm.drift}
    # Any other loss is the work of the new kubeadm or of a changed inventory, and is meant unless it is vital.
    is_patched = step.patches is not None and not host.node.kubespray
    pairs = [(old[name], new[name]) for name in old.keys() & new.keys()]
    found = [one for pair in pairs for one in _of_manifest(*pair, suspects, is_patched)]
    if _has_plain_manifests(host):
        patched = _patched(files, old, step.patches)
        found += [one for pair in pairs for one in pod_fields.lost(*pair, patched[pair[0].name])]
    if KUBELET_CONFIG in written and (of_kubelet := [one for one in suspects if one.component == "kubelet"]):
        changed = differing(files, yamlfile.load(written[KUBELET_CONFIG], KUBELET_CONFIG).value)
        found += [one for one in of_kubelet if one.setting in changed]
    return [replace(one, commands=None, patches=hints.get(key(one))) for one in sorted(found, key=key)]


def _has_plain_manifests(host: Host) -> bool:
    """kubespray's inventory decides its patches, a dry run makes no users, and some releases spelled out defaults."""
    gates = (host.cluster.config and host.cluster.config.own_gates) or ()
    is_rootless = any(gate.value == "RootlessControlPlane" for gate in gates)
    return not (host.node.kubespray or is_rootless or any(pod.defaulted for pod in host.node.kubeadm.pods))


def _patched(files: Files, manifests: dict[str, Manifest], directory: str | None) -> dict[str, Manifest]:
    patches = read_patches(files, directory)
    edits = {
        each.document.file: encode(json.dumps(patches.apply(name, each.document.value), default=str))
        for name, each in manifests.items()
    }
    return manifests | read_manifests(files.with_edits(edits), None).own


def _of_manifest(old: Manifest, new: Manifest, suspects: list[Drift], is_patched: bool) -> Iterator[Drift]:
    before, after = (pod_settings.settings(each.document.value, old.name) for each in (old, new))
    known = set()
    for one in (one for one in suspects if one.component == old.name):
        settings = data_settings(old, before) if one.kind == "data-directory" else [one.setting]
        known.update(settings)
        # A patch may repeat one of kubeadm's flags, and the last one counts.
        if any(after.get(each, [])[-len(before.get(each, ())) :] != before.get(each, []) for each in settings):
            is_one = one.kind != "data-directory"
            yield masked(replace(one, stored=shown(one.setting, after.get(one.setting)))) if is_one else one
    yield from (masked(one) for one in lost(old, new) if one.setting not in known and (is_patched or one.vital))


def _is_older(manifest: str, host: Host) -> bool:
    today = host.node.kubeadm.pod("etcd")
    images = (yamlfile.load(manifest, _ETCD).setting("spec", "containers", 0, "image"), today and today.image)
    parsed = (imageref.parse(image.value) if image else None for image in images)
    coming, running = (version.parse(each.tag) if each else None for each in parsed)
    return coming is not None and running is not None and coming.release < running.release
