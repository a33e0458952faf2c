# SPDX-License-Identifier: GPL-3.0-or-later
"""The paths that the kubelet, the static pods and kubeadm are told to use, and that the host lacks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..._base.shapes import mapping, mappings, text
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document, YamlError
from ..._model.base import Flag, Source
from ..._model.evidence import Evidence
from ..._model.kubeadm import COMPONENTS, MANIFESTS, MissingPath
from ..._model.kubelet import Kubelet
from .kubeadm_config import SECTIONS, Parsed, extra_args
from .manifests import Manifest, Manifests

PKI = "/etc/kubernetes/pki"

Mounts = dict[str, str | None]  # the host's path by the container's; None for a volume of another kind

_INPUT_FLAG = re.compile(r".*(?:file|config|client-certificate|client-key)")
# The first two are written, an external provider opens the third, and without the CA's key kubeadm drops the fourth.
_NOT_NEEDED = ("log-file", "log-outputs", "cloud-config", "cluster-signing-key-file")
_KUBELET_SETTINGS = {
    "client-ca-file": ("authentication", "x509", "clientCAFile"),
    "tls-cert-file": ("tlsCertFile",),
    "tls-private-key-file": ("tlsPrivateKeyFile",),
    "resolv-conf": ("resolvConf",),
}
_VOLUME_TYPES: dict[str, Literal["file", "directory"]] = {"File": "file", "Socket": "file", "Directory": "directory"}
_KUBEADM_WRITES = re.compile(
    r".*/(?:pki|ssl)(?:/etcd)?(?:/(?:ca|sa|server|peer|healthcheck-client|apiserver(?:-\w+-client)?|front-proxy-\w+)"
    r"\.(?:crt|key|pub))?|/etc/kubernetes/(?:admin|super-admin|kubelet|controller-manager|scheduler)\.conf"
)
# What an image or the operating system brings, and so neither a mount nor a copy of a node's files has to hold.
_OF_THE_SYSTEM = re.compile(
    r"/(?:dev|proc|sys|run|var/run|var/log|lib|usr(?:/local)?/share|etc/(?:ssl|pki|ca-certificates|localtime|resolv\.conf))"
    r"(?:/.*)?"
)


@dataclass(frozen=True)
class _Use:
    found: MissingPath  # what to report if it is not there
    wanted: Literal["file", "directory"] | None = "file"


def read_missing(
    evidence: Evidence,
    kubelet: Kubelet | None,
    manifests: Manifests,
    config: Parsed | None,
    kubelet_config: Document | None,
    joined: bool,
) -> list[MissingPath]:
    """`config` and `kubelet_config` are what kubeadm will write this host's manifests and kubelet's config from."""
    uses = [*(_of_kubelet(evidence, kubelet) if kubelet and not kubelet.problem else ())]
    for manifest in manifests.loaded:
        uses += _of_pod(manifest)
    if kubelet_config:
        for flag, path in _KUBELET_SETTINGS.items():
            if not (kubelet and kubelet.flag(flag)) and not kubelet_config.get("serverTLSBootstrap"):
                uses += _use(text(kubelet_config.get(*path)), "kubelet", path[-1], kubelet_config.source(*path))
    cluster = config.cluster if config and not config.config.problem else None
    if cluster and config and (not joined or "kube-apiserver" in manifests.own):
        is_patched = any(document.get("patches") for document in config.documents.values())
        uses += _of_cluster(cluster, manifests.own, is_patched)
    if "kube-apiserver" in manifests.own:
        uses += _of_upgrade(cluster, manifests.own)
    missing: dict[str, MissingPath] = {}
    for use in uses:
        if (joined or not _KUBEADM_WRITES.fullmatch(use.found.path)) and (found := _judged(evidence, use)):
            missing.setdefault(found.path, found)
    return list(missing.values())


def input_files(manifests: Manifests) -> list[str]:
    """The host's files that the control plane's flags name, such as the encryption configuration."""
    uses = (use for one in manifests.own.values() for use in _of_flags(one.name, one.flags, _mounts(one)))
    return sorted({use.found.path for use in uses if use.found.fault != "unmounted"})


def _judged(evidence: Evidence, use: _Use) -> MissingPath | None:
    if use.found.fault == "unmounted":
        return use.found
    kind = _kind(evidence, use.found.path)
    if kind == "missing":
        return use.found
    if kind in ("file", "directory") and use.wanted not in (kind, None):
        return replace(use.found, fault="directory" if kind == "directory" else "file")
    return None


def _kind(evidence: Evidence, path: str) -> str | None:
    """A tree is usually copied without kubeadm's credentials. They count only if it has the API server's key."""
    files = evidence.files
    if evidence.live:
        answer: str | None = evidence.ask("kind", path)
        return answer
    is_left_out = path != f"{PKI}/ca.crt" and (path.startswith(f"{PKI}/") or _KUBEADM_WRITES.fullmatch(path))
    if _OF_THE_SYSTEM.fullmatch(path) or (is_left_out and "apiserver.key" not in files.get(PKI).names):
        return None
    return files.get(path).kind if files.exists(path) else "missing"


def _use(
    path: str, user: str, setting: str, source: Source | None, wanted: Literal["file", "directory"] | None = "file"
) -> list[_Use]:
    is_judged = path.startswith("/") and "$(" not in path
    return [_Use(MissingPath(posixpath.normpath(path), user, setting, source), wanted)] if is_judged else []


def _of_kubelet(evidence: Evidence, kubelet: Kubelet) -> Iterator[_Use]:
    asks_for_one = kubelet.config.get("serverTLSBootstrap") or kubelet.flag("rotate-server-certificates")
    for name, path in _KUBELET_SETTINGS.items():
        if name.startswith("tls-") and asks_for_one:
            continue
        if flag := kubelet.flag(name):
            yield from _use(flag.value or "", "kubelet", f"--{name}", flag.source)
            continue
        documents = (yamlfile.read(evidence.files, file) for file in reversed(kubelet.config_files))
        if winner := next((document for document in documents if document.item(*path)), None):
            yield from _use(text(winner.get(*path)), "kubelet", path[-1], winner.source(*path))
    config, directory = (kubelet.flag(f"image-credential-provider-{part}") for part in ("config", "bin-dir"))
    if not (config and config.value and directory and directory.value):
        return
    yield from _use(config.value, "kubelet", f"--{config.name}", config.source, None)
    yield from _use(directory.value, "kubelet", f"--{directory.name}", directory.source, "directory")
    if _kind(evidence, directory.value) == "directory":
        listed = [path for path in evidence.files.children(config.value) if path.endswith((".json", ".yaml", ".yml"))]
        for file in listed or [config.value]:
            try:
                document = yamlfile.read(evidence.files, file)
            except YamlError:
                continue
            for index, provider in enumerate(mappings(document.get("providers"))):
                binary = posixpath.join(directory.value, text(provider.get("name")))
                yield from _use(binary, "kubelet", "credential provider", document.source("providers", index))


def _mounts(manifest: Manifest) -> Mounts:
    document = manifest.document
    volumes = {
        text(each.get("name")): mapping(each.get("hostPath")) for each in mappings(document.get("spec", "volumes"))
    }
    found: Mounts = {}
    for mount in mappings(document.get(*manifest.container, "volumeMounts")):
        host = text(volumes.get(text(mount.get("name")), {}).get("path"))
        found[text(mount.get("mountPath"))] = posixpath.join(host, text(mount.get("subPath"))) if host else None
    return found


def _of_pod(manifest: Manifest) -> Iterator[_Use]:
    document = manifest.document
    containers = [each for part in ("initContainers", "containers") for each in mappings(document.get("spec", part))]
    mounted = [mount.get("name") for each in containers for mount in mappings(each.get("volumeMounts"))]
    for index, volume in enumerate(mappings(document.get("spec", "volumes"))):
        host, source = mapping(volume.get("hostPath")), document.source("spec", "volumes", index, "hostPath", "path")
        if (wanted := _VOLUME_TYPES.get(text(host.get("type")))) and volume.get("name") in mounted:
            yield from _use(text(host.get("path")), manifest.name, "volume", source, wanted)
    yield from _of_flags(manifest.name, manifest.flags, _mounts(manifest))


def _of_flags(component: str, flags: list[Flag], mounts: Mounts) -> Iterator[_Use]:
    """A path in a flag is the container's, and the deepest mount above it leads to the host's."""
    mounts = {posixpath.normpath(inside): host for inside, host in mounts.items()}
    for flag in {flag.name: flag for flag in flags}.values():
        if not _INPUT_FLAG.fullmatch(flag.name) or flag.name in _NOT_NEEDED:
            continue
        for use in _use(flag.value or "", component, f"--{flag.name}", flag.source):
            path = use.found.path
            above = max((at for at in mounts if f"{path}/".startswith(f"{at.rstrip('/')}/")), key=len, default=None)
            if above is None and not _OF_THE_SYSTEM.fullmatch(path):
                yield _Use(replace(use.found, fault="unmounted"))
            elif above and (host := mounts[above]):
                yield from _use(f"{host}/{path[len(above) :]}", component, use.found.setting, flag.source)


def _of_cluster(cluster: Document, own: dict[str, Manifest], is_patched: bool) -> Iterator[_Use]:
    certificates = text(cluster.get("certificatesDir")) or PKI
    external = {name: text(cluster.get("etcd", "external", name)) for name in ("caFile", "certFile", "keyFile")}
    for name, path in external.items():
        yield from _use(path, "kubeadm", f"etcd.external.{name}", cluster.source("etcd", "external", name))
    usual = [certificates, *(posixpath.dirname(path) for path in external.values() if path)]
    usual += [f"/etc/kubernetes/{name}.conf" for name in ("scheduler", "controller-manager")]
    for component in COMPONENTS:
        mounts: Mounts = {"/": None} if is_patched else {}
        mounts |= {path: path for path in usual} | (_mounts(own[component]) if component in own else {})
        place = (*SECTIONS[component], "extraVolumes")
        for index, volume in enumerate(mappings(cluster.get(*place))):
            host = mounts[text(volume.get("mountPath"))] = text(volume.get("hostPath"))
            if wanted := _VOLUME_TYPES.get(text(volume.get("pathType"))):
                yield from _use(host, component, "volume", cluster.source(*place, index), wanted)
        yield from _of_flags(component, extra_args(cluster, component), mounts)


def _of_upgrade(cluster: Document | None, own: dict[str, Manifest]) -> Iterator[_Use]:
    """What `kubeadm upgrade` opens to reach and replace a local etcd, although no flag names it."""
    if cluster and not cluster.get("etcd", "local"):
        return
    if "etcd" in own:
        certificates = text(cluster.get("certificatesDir")) if cluster else ""
        directory = f"{certificates}/etcd" if certificates else posixpath.dirname(own["etcd"].value("cert-file") or "")
        for name in ("ca.crt", "healthcheck-client.crt", "healthcheck-client.key"):
            yield from _use(posixpath.join(directory, name), "kubeadm", "health check of etcd", None)
    elif cluster:
        yield from _use(f"{MANIFESTS}/etcd.yaml", "kubeadm", "etcd.local", cluster.source("etcd", "local"))
