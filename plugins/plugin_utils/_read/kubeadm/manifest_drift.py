# SPDX-License-Identifier: GPL-3.0-or-later
"""Compare one of kubeadm's manifests with what kubeadm makes of a ClusterConfiguration."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Any

from ..._base import version as _version
from ..._base.shapes import Json, mapping, mappings, sequence, text
from ..._data.facts import holds
from ..._data.load import load
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document
from ..._model.base import Flag, Source
from ..._model.kubeadm import DATA_DIRECTORY, Drift, split_setting
from .kubeadm_config import SECTIONS, extra_args
from .manifests import Manifest

ANY = "*"  # in the data: a value that differs from node to node

_LOCAL_ETCD = ("https://127.0.0.1:2379", "https://[::1]:2379")


def manifest_drift(manifest: Manifest, cluster: Document, proxies: Collection[str] | None = None) -> list[Drift]:
    """Values of flags are not masked. `proxies` are the proxy variables that kubeadm will have, if they are known."""
    if "alpha" in text(cluster.get("apiVersion")):
        return []  # kubeadm up to 1.12 wrote other flags
    model = load("kubeadm-defaults")["components"][manifest.name]
    values = _values(cluster)
    found = [
        *_flags(manifest, cluster, model, values),
        *_volumes(manifest, cluster, model, values),
        *_pod_settings(manifest, cluster, model, proxies),
    ]
    if manifest.name == "etcd" and (moved := _data_directory(manifest, cluster, values)):
        # One move shows in the flag and in the volume.
        return [moved, *(d for d in found if d.setting != "--data-dir" and not _is_data_volume(d, manifest, values))]
    return found


def _values(cluster: Document) -> dict[str, list[str]]:
    """What kubeadm may put for each placeholder in the data. An empty text: it leaves the flag out."""
    pki = posixpath.normpath(text(cluster.get("certificatesDir")) or "/etc/kubernetes/pki")
    services = text(cluster.get("networking", "serviceSubnet")) or "10.96.0.0/12"
    pods = text(cluster.get("networking", "podSubnet"))
    external = mapping(cluster.get("etcd", "external"))
    advertised = [flag.value or "" for flag in extra_args(cluster, "etcd") if flag.name == "advertise-client-urls"]
    version = _version.parse(text(cluster.get("kubernetesVersion")))
    single = {
        "pki": pki,
        "services": services,
        "pods": pods,
        "has_pods": "true" if pods else "",
        # Until 1.19 kubeadm works out a node CIDR mask, which a half-done upgrade still has.
        "mask": ANY if holds("kubeadm", "may_have_set_node_cidr_mask", version) else "",
        "domain": text(cluster.get("networking", "dnsDomain")) or "cluster.local",
        "cluster": text(cluster.get("clusterName")) or "kubernetes",
        "data": text(cluster.get("etcd", "local", "dataDir")) or "/var/lib/etcd",
        "etcd_ca": text(external.get("caFile")) if external else f"{pki}/etcd/ca.crt",
        "etcd_certificate": text(external.get("certFile")) if external else f"{pki}/apiserver-etcd-client.crt",
        "etcd_key": text(external.get("keyFile")) if external else f"{pki}/apiserver-etcd-client.key",
    }
    endpoints = [",".join(map(text, sequence(external.get("endpoints"))))] if external else advertised or _LOCAL_ETCD
    return {**{name: [value] for name, value in single.items()}, "etcd": list(endpoints)}


def _fill(templates: str | list[str], values: dict[str, list[str]]) -> list[str]:
    filled = []
    for template in [templates] if isinstance(templates, str) else templates:
        name = template.partition("<")[2].partition(">")[0]
        filled += [template.replace(f"<{name}>", value) for value in values[name]] if name else [template]
    return filled


def is_kubeadm_default(component: str, setting: str, value: str) -> bool:
    """Whether some release of kubeadm writes this flag, volume or request unasked, by its default configuration."""
    model = load("kubeadm-defaults")["components"][component]
    values = _values(yamlfile.load("", ""))
    kind, name = split_setting(setting)
    if kind == "flag":
        allowed = _fill({**model["always"], **model["sometimes"]}.get(name, []), values)
        return ANY in allowed or value in allowed
    if kind == "volume":
        return name == value and value in _fill(model["volumes"], values)
    return bool(model["requests"].get(name.removeprefix("requests.")) == value)


def _flags(manifest: Manifest, cluster: Document, model: Any, values: dict[str, list[str]]) -> Iterator[Drift]:
    written, extra = _by_name(manifest.flags), _by_name(extra_args(cluster, manifest.name))
    for name in {**written, **extra, **model["always"]}:
        found = [_value(flag) for flag in written.get(name, [])]
        if name in extra:
            wanted = [flag.value or "" for flag in extra[name]]
            if _same(name, found, wanted):
                continue
        else:
            allowed = _fill(model["always"].get(name) or model["sometimes"].get(name, []), values)
            if not found and "" in allowed:
                continue
            if len(found) == 1 and (ANY in allowed or any(_same(name, found, [one]) for one in allowed)):
                continue
            wanted = [one for one in allowed[:1] if one]
        source = written[name][-1].source if found else None
        yield Drift(
            manifest.name,
            f"--{name}",
            ",".join(found) if found else None,
            ",".join(wanted) if wanted else None,
            source or Source(manifest.document.file),
            is_critical(manifest, f"--{name}") or (name == "etcd-servers" and _disjoint(found, wanted)),
        )


def _by_name(flags: list[Flag]) -> dict[str, list[Flag]]:
    grouped: dict[str, list[Flag]] = {}
    for flag in flags:
        grouped.setdefault(flag.name, []).append(flag)
    return grouped


def _value(flag: Flag) -> str:
    return "true" if flag.value is None else flag.value


def _same(name: str, found: list[str], wanted: list[str]) -> bool:
    if name in load("kubeadm-defaults")["unordered"]:
        return _items(found) == _items(wanted)
    if name == "authorization-mode" and found and _items(found) == _items([*wanted, "Node,RBAC"]):
        return True  # kubeadm up to 1.17 adds these two
    return sorted(found) == sorted(wanted)


def _items(values: list[str]) -> set[str]:
    return {item.strip() for value in values for item in value.split(",")}


def _disjoint(found: list[str], wanted: list[str]) -> bool:
    """Whether the API server would be pointed at another etcd altogether."""
    local = "127.0.0.1"
    return _items(found).isdisjoint(_items(wanted)) and not any(local in value for value in wanted)


def is_critical(manifest: Manifest, setting: str) -> bool:
    """Whether encryption, authentication or etcd's data depends on a flag, or on the file in a volume."""
    kind, path = split_setting(setting)
    if kind == "volume":
        files = [flag.value or "" for flag in manifest.flags if is_critical(manifest, f"--{flag.name}")]
        return any(_below(file, path) for file in files)
    patterns = load("kubeadm-defaults")["components"][manifest.name].get("critical", [])
    return any(fnmatchcase(setting, f"--{pattern}") for pattern in patterns)


def _mounts(manifest: Manifest) -> dict[str, tuple[str, Source]]:
    """The host's directory, and where it is named, by the path in the container."""
    document = manifest.document
    hosts = {}
    for index, volume in enumerate(mappings(document.get("spec", "volumes"))):
        path = text(mapping(volume.get("hostPath")).get("path"))
        source = document.source("spec", "volumes", index, "hostPath", "path")
        hosts[text(volume.get("name"))] = (posixpath.normpath(path) if path else "no host path", source)
    mounts = mappings(document.get(*manifest.container, "volumeMounts"))
    return {
        posixpath.normpath(text(mount.get("mountPath"))): hosts[text(mount.get("name"))]
        for mount in mounts
        if text(mount.get("name")) in hosts
    }


def _below(path: str, directory: str) -> bool:
    return f"{path}/".startswith(directory.rstrip("/") + "/")


def _volumes(manifest: Manifest, cluster: Document, model: Any, values: dict[str, list[str]]) -> Iterator[Drift]:
    own = {posixpath.normpath(path) for path in _fill(model["volumes"], values)}
    etcd_files = _fill(["<etcd_ca>", "<etcd_certificate>", "<etcd_key>"], values)
    own |= {posixpath.dirname(path) for path in etcd_files if path and manifest.name == "kube-apiserver"}
    own |= {flag.value or "" for flag in extra_args(cluster, manifest.name) if flag.name == "flex-volume-plugin-dir"}
    extra = {
        posixpath.normpath(text(volume.get("mountPath"))): posixpath.normpath(text(volume.get("hostPath")))
        for volume in mappings(cluster.get(*SECTIONS[manifest.name], "extraVolumes"))
    }
    mounts = _mounts(manifest)
    for path in {**mounts, **extra}:
        host, source = mounts.get(path, (None, Source(manifest.document.file)))
        wanted = extra.get(path) or (path if path in own else None)
        if host != wanted:
            critical = is_critical(manifest, f"volume {path}")
            yield Drift(manifest.name, f"volume {path}", host, wanted, source, critical)


def _data_directory(manifest: Manifest, cluster: Document, values: dict[str, list[str]]) -> Drift | None:
    """A restored etcd often runs from a directory that only the manifest names."""
    inside = posixpath.normpath(manifest.value("data-dir") or values["data"][0])
    stored = [flag.value for flag in extra_args(cluster, "etcd") if flag.name == "data-dir" and flag.value]
    wanted = posixpath.normpath(stored[-1] if stored else values["data"][0])
    mounts = _mounts(manifest)
    mount = max((path for path in mounts if _below(inside, path)), key=len, default=None)
    host, source = mounts[mount] if mount else ("", None)
    found = posixpath.normpath(posixpath.join(host, posixpath.relpath(inside, mount))) if mount else inside
    if found == wanted:
        return None
    if inside != wanted:
        source = next((flag.source for flag in manifest.flags if flag.name == "data-dir"), source)
    return Drift("etcd", DATA_DIRECTORY, found, wanted, source or Source(manifest.document.file), vital=True)


def _is_data_volume(drift: Drift, manifest: Manifest, values: dict[str, list[str]]) -> bool:
    paths = (manifest.value("data-dir") or "", *values["data"])
    return drift.kind == "volume" and any(_below(path, drift.name) for path in paths)


def _pod_settings(
    manifest: Manifest, cluster: Document, model: Any, proxies: Collection[str] | None
) -> Iterator[Drift]:
    document, main = manifest.document, manifest.container
    extra = mappings(cluster.get(*SECTIONS[manifest.name], "extraEnvs"))
    for index, variable in enumerate(mappings(document.get(*main, "env"))):
        name = text(variable.get("name"))
        stored = [other for other in extra if other.get("name") == name]
        # kubeadm copies the proxy variables from its own environment. A value may be secret, and is not shown.
        copied = name.lower().endswith("_proxy") if proxies is None else name in proxies
        if not copied and not any(_same_variable(variable, other) for other in stored):
            source = document.source(*main, "env", index)
            yield Drift(manifest.name, f"env {name}", "set", "set otherwise" if stored else None, source)
    for kind in ("requests", "limits"):
        for name, amount in mapping(document.get(*main, "resources", kind)).items():
            wanted = model["requests"].get(name) if kind == "requests" else None
            if amount != wanted:
                source = document.source(*main, "resources", kind, name)
                yield Drift(manifest.name, f"resources.{kind}.{name}", str(amount), wanted, source)
    for index, container in enumerate(mappings(document.get("spec", "containers"))):
        if index != main[-1]:
            source = document.source("spec", "containers", index)
            yield Drift(manifest.name, f"container {text(container.get('name'))}", "set", None, source)
    for name in ("initContainers", "hostAliases", "dnsConfig"):
        if document.get("spec", name):
            yield Drift(manifest.name, name, "set", None, document.source("spec", name))


def _same_variable(one: Json, other: Json) -> bool:
    return (one.get("value") or "") == (other.get("value") or "")
