# SPDX-License-Identifier: GPL-3.0-or-later
"""A directory of kubeadm's patches, and what they make of a document."""

from __future__ import annotations

import copy
import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from ..._base.shapes import Json, mapping, mappings, text
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import YamlError
from ..._model.base import Problem, Source
from ..._model.files import Files
from ..._model.kubeadm import COMPONENTS

KUBELET = "kubeletconfiguration"

_NAME = re.compile(rf"({'|'.join(COMPONENTS)}|{KUBELET}|corednsdeployment)[^.+]*(\+)?(json|merge|strategic)?")
# Newer releases of kubeadm write `ports`.
_APPENDS = re.compile(r"[\w/]{1,200}(?<!/ports)/-")
# The lists of a pod that a strategic patch merges, each by this key. It replaces the others.
_MERGE_KEYS = {
    **dict.fromkeys(("containers", "initContainers", "volumes", "env"), "name"),
    "volumeMounts": "mountPath",
    "hostAliases": "ip",
}


@dataclass(frozen=True)
class Patch:
    target: str
    kind: str
    body: Any
    source: Source


@dataclass
class Patches:
    all: list[Patch] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # kubeadm stops at each of these

    def apply(self, target: str, document: Any) -> Any:
        """An operation that does not fit is skipped, as `document` is only our estimate of what kubeadm writes."""
        return self._apply(target, document)[0]

    def misfits(self, target: str, document: Any) -> list[Problem]:
        """The patches that append to a list that is not there. Other operations may have been applied once already."""
        return self._apply(target, document)[1]

    def _apply(self, target: str, document: Any) -> tuple[Any, list[Problem]]:
        document, misfits = copy.deepcopy(document), []
        for patch in self.all:
            if patch.target == target and patch.kind == "json":
                for operation in mappings(copy.deepcopy(patch.body)):
                    try:
                        _operate(document, operation)
                    except (LookupError, TypeError, ValueError, AttributeError):
                        if _APPENDS.fullmatch(pointer := text(operation.get("path"))):
                            message = f"{patch.source.file} appends to {pointer[:-2]}, which {target} does not have"
                            misfits.append(Problem(message, patch.source))
            elif patch.target == target:
                document = _merged(document, copy.deepcopy(patch.body), patch.kind == "strategic")
        return document, misfits


def read_patches(files: Files, directory: str | None) -> Patches:
    patches = Patches()
    if directory is None:
        return patches
    entry = files.get(directory)
    if entry.kind != "directory":
        problem = entry.problem or Problem(f"{entry.path} is not a directory", Source(entry.path))
        patches.problems.append(Problem(f"the patches directory {problem.message}", problem.source, problem.certain))
    for path in files.children(directory):
        name = _NAME.match(posixpath.basename(path))
        if name and path.endswith((".yaml", ".json")) and files.get(path).kind != "directory":
            try:
                patches.all += _read(files, path, name)
            except YamlError as error:
                patches.problems.append(error.problem)
    return patches


def _read(files: Files, path: str, name: re.Match[str]) -> list[Patch]:
    entry, kind = files.get(path), name[3] or "strategic"
    if name[2] and not name[3]:
        raise YamlError(Problem(f"the name of {path} must have json, merge or strategic after its +", Source(path)))
    if entry.problem:
        raise YamlError(entry.problem)
    documents = yamlfile.load_all(entry.data, path)
    for document in documents:
        if not isinstance(document.value, list if kind == "json" else dict):
            shape = "a list of operations" if kind == "json" else "a mapping; a list of operations needs +json"
            message = f"by its name {path} is a {kind} patch, which is {shape}"
            raise YamlError(Problem(message, Source(path, document.root.line)))
        if kind == "strategic" and name[1] in COMPONENTS and (fault := _without_key(document.value)):
            raise YamlError(Problem(f"in {path}, {fault}", Source(path, document.root.line)))
    return [Patch(name[1], kind, document.value, Source(path, document.root.line)) for document in documents]


def _without_key(patch: Any) -> str | None:
    """Of the lists that every control-plane pod has, and that kubeadm therefore merges."""
    spec = mapping(patch.get("spec"))
    for name in ("containers", "volumes"):
        if any("name" not in item and "$patch" not in item for item in mappings(spec.get(name))):
            return f"an item of spec.{name} has no name"
    return None


def _operate(document: Any, operation: Json) -> None:
    """One operation of RFC 6902."""
    verb, value = operation["op"], operation.get("value")
    if verb in ("move", "copy"):
        holder, key = _locate(document, operation["from"])
        value = holder.pop(key) if verb == "move" else copy.deepcopy(holder[key])
    holder, key = _locate(document, operation["path"])
    if verb == "remove":
        del holder[key]
    elif verb in ("add", "move", "copy") and isinstance(holder, list):
        holder.insert(key, value)
    elif verb != "test":
        holder[key] = value


def _locate(holder: Any, pointer: str) -> tuple[Any, Any]:
    *above, last = (part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:])
    for part in above:
        holder = holder[int(part) if isinstance(holder, list) else part]
    if isinstance(holder, list):
        return holder, len(holder) if last == "-" else int(last)
    return holder, last


def _merged(base: Any, patch: Any, strategic: bool) -> Any:
    if not isinstance(patch, dict):
        return patch
    merged = {} if patch.get("$patch") == "replace" else dict(mapping(base))
    for key, value in patch.items():
        if value is None or mapping(value).get("$patch") == "delete":
            merged.pop(key, None)
        elif strategic and key in _MERGE_KEYS and isinstance(value, list):
            merged[key] = _merged_list(mappings(merged.get(key)), mappings(value), _MERGE_KEYS[key])
        elif not key.startswith("$"):
            merged[key] = _merged(merged.get(key), value, strategic)
    return merged


def _merged_list(base: list[Json], patch: list[Json], key: str) -> list[Any]:
    replaced = {"$patch": "replace"} in patch
    old = {} if replaced else {text(item.get(key)): item for item in base}
    new: Json = {}
    for item in patch:
        name = text(item.get(key))
        if item.get("$patch") == "delete":
            old.pop(name, None)
        elif name:
            (old if name in old else new)[name] = _merged(old.get(name), item, strategic=True)
    return [*new.values(), *old.values()]
