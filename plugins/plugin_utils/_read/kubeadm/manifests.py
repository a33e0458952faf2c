# SPDX-License-Identifier: GPL-3.0-or-later
"""Static pod manifests, as the kubelet finds them."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from ..._base.shapes import mapping, mappings, sequence, text
from ..._formats.flags import masked, parse_flags, parse_gates
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document, Key, YamlError
from ..._model.base import Flag, Problem, Setting, Source
from ..._model.files import Files
from ..._model.kubeadm import COMPONENTS, CONTROL_PLANE, MANIFESTS, Duplicate, StaticPod
from .config_values import header, mistyped

# The fields of a pod's spec, at any depth, that name an object of the API.
_API_REFERENCES = (
    *("serviceAccountName", "serviceAccount", "imagePullSecrets", "resourceClaims", "secretRef", "secretKeyRef"),
    *("configMapRef", "configMapKeyRef", "secret", "configMap", "serviceAccountToken", "clusterTrustBundle"),
    *("podCertificate", "csi", "persistentVolumeClaim", "ephemeral", "glusterfs", "azureFile"),
)


@dataclass(frozen=True)
class Manifest:
    name: str
    document: Document
    container: tuple[Key, ...]  # the path of the main one
    flags: list[Flag]  # not masked

    def value(self, name: str) -> str | None:
        return next((flag.value for flag in reversed(self.flags) if flag.name == name), None)


@dataclass
class Manifests:
    own: dict[str, Manifest] = field(default_factory=dict)  # kubeadm's, by component
    loaded: list[Manifest] = field(default_factory=list)
    pods: list[StaticPod] = field(default_factory=list)
    duplicates: list[Duplicate] = field(default_factory=list)
    unread: list[Problem] = field(default_factory=list)


def read_manifests(files: Files, kubelet_directory: str | None) -> Manifests:
    """kubeadm always writes to its own directory, but the kubelet may be configured to read another."""
    found = Manifests()
    defined: dict[tuple[str, str], str] = {}
    loaded = files.get(kubelet_directory or MANIFESTS)
    paths = [loaded.path] if loaded.kind == "file" else files.children(loaded.path)
    if loaded.kind == "unreadable" and loaded.problem:
        found.unread.append(loaded.problem)
    if loaded.real != files.get(MANIFESTS).real:
        names = {posixpath.basename(path) for path in paths}
        paths += [path for path in files.children(MANIFESTS) if _component(path) and _name(path) not in names]
    # Of two files for one pod, the copy is the one that kubeadm does not know, else the one with the longer name.
    for path in sorted(paths, key=lambda path: (not _component(path), len(path), path)):
        if _name(path).startswith(".") or files.get(path).kind == "directory":
            continue
        try:
            manifest = read_manifest(files, path)
        except YamlError as error:
            _note(found, path, error.problem)
            continue
        key = (text(manifest.document.get("metadata", "namespace")) or "default", manifest.name)
        if key in defined:
            found.duplicates.append(Duplicate(manifest.name, defined[key], path))
            continue
        defined[key] = path
        found.loaded.append(manifest)
        found.pods.append(_pod(manifest))
        if manifest.name in COMPONENTS:
            found.own.setdefault(manifest.name, manifest)
    return replace(found, pods=[_unless_renamed(pod, found.own) for pod in found.pods])


def _unless_renamed(pod: StaticPod, own: Collection[str]) -> StaticPod:
    """kubeadm finds a component's running pod by its name, so it misses a pod that has been renamed."""
    component = _component(pod.source.file)
    if pod.problem or component is None or component not in CONTROL_PLANE or component in own:
        return pod
    message = f"{pod.source.file} names its pod {pod.name}, and kubeadm looks for {component}"
    return StaticPod(component, pod.source, problem=Problem(message, pod.source))


def _name(path: str) -> str:
    return posixpath.basename(path)


def _component(path: str) -> str | None:
    return next((name for name in COMPONENTS if _name(path) == f"{name}.yaml"), None)


def _note(found: Manifests, path: str, problem: Problem) -> None:
    """The kubelet skips a file that does not define a pod, which matters only if kubeadm needs it."""
    if component := _component(path):
        found.pods.append(StaticPod(component, Source(path), problem=problem))
    elif not problem.certain:
        found.unread.append(problem)


def read_manifest(files: Files, path: str) -> Manifest:
    """Raises YamlError."""
    document = yamlfile.read(files, path)
    name = text(document.get("metadata", "name"))
    containers = mappings(document.get("spec", "containers"))
    if header(document, "kind") != "Pod" or not name or not containers:
        raise YamlError(Problem(f"{document.file} does not define a pod", Source(document.file)))
    index = next((index for index, container in enumerate(containers) if container.get("name") == name), 0)
    container: tuple[Key, ...] = ("spec", "containers", index)
    words = []
    # Other pods' arguments are not needed, and may hold secrets that we would not recognise.
    for part in ("command", "args") if name in COMPONENTS else ():
        for position, word in enumerate(sequence(document.get(*container, part))):
            source = document.source(*container, part, position)
            if not isinstance(word, str):
                raise YamlError(Problem(f"{document.file} has an argument that is not text", source))
            words.append(Setting(word, source))
    return Manifest(name, document, container, parse_flags(words))


def _pod(manifest: Manifest) -> StaticPod:
    document = manifest.document
    return StaticPod(
        name=manifest.name,
        source=Source(document.file),
        image=document.setting(*manifest.container, "image"),
        flags=masked(manifest.flags),
        gates=parse_gates(manifest.name, manifest.flags) if manifest.name in CONTROL_PLANE else [],
        defaulted=document.get(*manifest.container, "terminationMessagePath") is not None,
        mistyped=next(mistyped(document), None),
        api_reference=next(_api_references(document, "spec"), None),
    )


def _api_references(document: Document, *path: Key) -> Iterator[Setting]:
    value = document.get(*path)
    if path[-1] in _API_REFERENCES and value:
        yield Setting(str(path[-1]), document.source(*path))
    elif path[-1] not in ("nodeSelector", "matchLabels", "options"):  # their keys are the user's
        for key in (*mapping(value), *range(len(sequence(value)))):
            yield from _api_references(document, *path, key)
