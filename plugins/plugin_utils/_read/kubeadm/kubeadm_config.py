# SPDX-License-Identifier: GPL-3.0-or-later
"""kubeadm's configuration, of every API version: stored in the cluster, or in a file that it is given."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ..._base.shapes import mapping, sequence, text
from ..._formats.flags import flag_name, masked, parse_gates
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document, YamlError
from ..._model.base import Flag, Gate, Problem, Setting, Source
from ..._model.files import Files
from ..._model.kubeadm import COMPONENTS, KubeadmConfig
from .config_values import header, invalid, mistyped

STORED = "ConfigMap kube-system/kubeadm-config"
GROUP = "kubeadm.k8s.io"

SECTIONS = {
    "kube-apiserver": ("apiServer",),
    "kube-controller-manager": ("controllerManager",),
    "kube-scheduler": ("scheduler",),
    "etcd": ("etcd", "local"),
}
_KUBELET_ARGS = ("nodeRegistration", "kubeletExtraArgs")
EMPTY = yamlfile.load("", "")


@dataclass(frozen=True)
class Parsed:
    """A configuration with its documents, by kind. They hold secrets, so only `config` goes into the model."""

    config: KubeadmConfig
    documents: dict[str, Document] = field(default_factory=dict)

    @property
    def cluster(self) -> Document | None:
        return _first(self.documents, "ClusterConfiguration", "MasterConfiguration")

    @property
    def joins(self) -> str | None:
        """The host:port of the cluster that a JoinConfiguration names."""
        join = self.documents.get("JoinConfiguration", EMPTY)
        return text(join.get("discovery", "bootstrapToken", "apiServerEndpoint")) or None


def read_given(files: Files, path: str) -> KubeadmConfig:
    return read_file(files, path).config


def read_file(files: Files, path: str) -> Parsed:
    entry = files.get(path)
    if entry.problem:
        return Parsed(KubeadmConfig(Source(entry.path), problem=entry.problem))
    return parse(entry.data, entry.path)


@lru_cache(maxsize=32)
def parse(content: bytes | str, file: str) -> Parsed:
    try:
        documents = _by_kind(yamlfile.load_all(content, file), file)
    except YamlError as error:
        return Parsed(KubeadmConfig(Source(file), problem=error.problem))
    own = [document for document in documents.values() if _is_own(document)]
    # The oldest version is the one that a kubeadm refuses first.
    oldest = min(own, key=api_version)
    parsed = Parsed(KubeadmConfig(oldest.source("apiVersion"), api_version(oldest)), documents)
    config = _with_node(_with_cluster(parsed.config, parsed.cluster or EMPTY), documents)
    problems = [problem for document in documents.values() for problem in mistyped(document)]
    problems += [problem for document in own for problem in invalid(document, file == STORED)]
    problem = problems[0] if problems else None if file == STORED else _empty_document(oldest)
    return Parsed(replace(config, problem=problem), documents)


def _is_own(document: Document) -> bool:
    return header(document, "apiVersion").startswith(GROUP + "/")


def _empty_document(document: Document) -> Problem | None:
    """kubeadm cuts a file at each `---` that follows any line at all, and wants a kind in each part."""
    start, has_content, lines = 1, False, document.text.removesuffix("\n").split("\n")
    for number, line in enumerate([*lines, "---"], 1):
        if not line.startswith("---"):
            has_content = has_content or not re.match(r"\s*(#|$)", line)
        elif number > start:
            if not has_content:
                message = f"kubeadm takes comments or blank lines beside a `---` in {document.file} for a document"
                return Problem(f"{message} without apiVersion or kind", Source(document.file, start))
            start, has_content = number + 1, False
    return None


def api_version(document: Document) -> str:
    return header(document, "apiVersion").rpartition("/")[2]


def extra_args(cluster: Document, component: str) -> list[Flag]:
    """A component's extraArgs, not masked."""
    section = SECTIONS[component]
    # The alpha versions have apiServerExtraArgs and the like.
    return _arguments(cluster, *section, "extraArgs") or _arguments(cluster, f"{section[0]}ExtraArgs")


def config_gates(component: str, document: Document | None) -> list[Gate]:
    """The featureGates of a KubeletConfiguration or KubeProxyConfiguration."""
    if document is None:
        return []
    gates = mapping(document.get("featureGates")).items()
    return [Gate(component, name, on, document.source("featureGates", name)) for name, on in gates if type(on) is bool]


def _by_kind(documents: list[Document], file: str) -> dict[str, Document]:
    found: dict[str, Document] = {}
    for document in documents:
        kind = header(document, "kind")
        if not kind or not header(document, "apiVersion"):
            message = f"{file} has a document without apiVersion or kind"
            raise YamlError(Problem(message, Source(file, document.root.line)))
        if kind in found:
            raise YamlError(Problem(f"{file} has two documents of one kind", document.source("kind")))
        found[kind] = document
    if not any(map(_is_own, found.values())):
        raise YamlError(Problem(f"{file} holds no {GROUP} document", Source(file)))
    return found


def _first(documents: dict[str, Document], *kinds: str) -> Document | None:
    return next((documents[kind] for kind in kinds if kind in documents), None)


def _with_cluster(config: KubeadmConfig, cluster: Document) -> KubeadmConfig:
    arguments = {name: masked(extra_args(cluster, name)) for name in COMPONENTS}
    version = cluster.setting("kubernetesVersion")
    return replace(
        config,
        version=Setting(version.value.removeprefix("v"), version.source) if version else None,
        repository=cluster.setting("imageRepository"),
        dns_repository=cluster.setting("dns", "imageRepository"),
        dns_tag=cluster.setting("dns", "imageTag"),
        endpoint=cluster.setting("controlPlaneEndpoint"),
        etcd_repository=cluster.setting("etcd", "local", "imageRepository"),
        etcd_tag=cluster.setting("etcd", "local", "imageTag"),
        external_etcd=bool(cluster.get("etcd", "external") or cluster.get("etcd", "endpoints")),
        dns_disabled=cluster.get("dns", "disabled") is True,
        proxy_disabled=cluster.get("proxy", "disabled") is True,
        extra_args={name: flags for name, flags in arguments.items() if flags},
        # etcd's gates are its own, and not Kubernetes'.
        gates=[gate for name, flags in arguments.items() if name != "etcd" for gate in parse_gates(name, flags)],
        own_gates=[
            Setting(name, cluster.source("featureGates", name)) for name in mapping(cluster.get("featureGates"))
        ],
    )


def _with_node(config: KubeadmConfig, documents: dict[str, Document]) -> KubeadmConfig:
    node = _first(documents, "InitConfiguration", "JoinConfiguration", "MasterConfiguration") or EMPTY
    kubelet = documents.get("KubeletConfiguration", EMPTY)
    flags = masked(_arguments(node, *_KUBELET_ARGS))
    driver = next((flag for flag in reversed(flags) if flag.name == "cgroup-driver" and flag.value), None)
    skipped = sequence(node.get("skipPhases"))
    return replace(
        config,
        dns_disabled=config.dns_disabled or "addon" in skipped or "addon/coredns" in skipped,
        proxy_disabled=config.proxy_disabled or "addon" in skipped or "addon/kube-proxy" in skipped,
        extra_args={**config.extra_args, "kubelet": flags} if flags else config.extra_args,
        gates=[
            *config.gates,
            *config_gates("kubelet", kubelet),
            *parse_gates("kubelet", flags),
            *config_gates("kube-proxy", documents.get("KubeProxyConfiguration")),
        ],
        cri_socket=node.setting("nodeRegistration", "criSocket"),
        kubelet_cgroup_driver=Setting(driver.value or "", driver.source) if driver else kubelet.setting("cgroupDriver"),
        kubelet_switches={name: value for name, value in mapping(kubelet.value).items() if type(value) is bool},
    )


def _arguments(document: Document, *path: str) -> list[Flag]:
    """Both forms: a map up to v1beta3, and a list of names and values from v1beta4."""
    holder = document.item(*path)
    flags = []
    for key, item in holder.children.items() if holder else ():
        name = key if isinstance(key, str) else text(mapping(item.value).get("name"))
        value = item if isinstance(key, str) else item.children.get("value")
        written = value.raw if value and value.value is not None else None
        if name:
            flags.append(Flag(flag_name(name), written or "", document.source(*path, key)))
    return flags
