# SPDX-License-Identifier: GPL-3.0-or-later
"""The kubelet's config file, with the files of --config-dir merged into it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..._base.secrets import mask_config
from ..._data import schemas
from ..._formats.gojson import Decoder
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document, YamlError
from ..._model.base import Gate, Problem, Setting, Source
from ..._model.files import Files

KIND = "KubeletConfiguration"
API_VERSION = "kubelet.config.k8s.io/v1beta1"
MAX_DIRECTORY_DEPTH = 8

_OLD_API_VERSIONS = ("kubeletconfig/v1alpha1",)  # up to 1.9


@dataclass
class KubeletConfig:
    documents: list[Document] = field(default_factory=list)  # in the order of loading
    values: dict[str, Any] = field(default_factory=dict)
    problem: Problem | None = None

    def setting(self, *path: str) -> Setting | None:
        """The value that wins. A later file's null or empty text takes an earlier value away."""
        winner = next((document for document in reversed(self.documents) if document.item(*path)), None)
        return winner.setting(*path) if winner else None

    def gates(self) -> list[Gate]:
        gates = self.values.get("featureGates")
        found = []
        for name, enabled in gates.items() if isinstance(gates, dict) else ():
            setting = self.setting("featureGates", name)
            found.append(Gate("kubelet", name, enabled is True, setting.source if setting else None))
        return found

    def main_gates(self, file: str | None) -> list[Gate]:
        """The gates of the main file alone."""
        main = self.documents[:1] if file else []
        return KubeletConfig(main, main[0].value).gates() if main else []

    def shown(self) -> dict[str, Any]:
        """`values`, without secrets."""
        return {key: mask_config(key, each) for key, each in self.values.items()}


def read_config(files: Files, file: str | None, directory: str | None) -> KubeletConfig:
    config = KubeletConfig()
    try:
        if file:
            _add(config, yamlfile.read(files, file), patch=False)
        if directory and not files.exists(directory):
            raise YamlError(Problem(f"the kubelet's --config-dir {directory} does not exist", Source(directory)))
        for path in _drop_ins(files, directory, 0) if directory else ():
            _add(config, yamlfile.read(files, path), patch=True)
    except YamlError as error:
        config.problem = error.problem
    return config


def _drop_ins(files: Files, path: str, depth: int) -> Iterator[str]:
    """As Go's WalkDir finds them: directories within the directory count, and links to directories are not followed."""
    entry = files.get(path)
    if entry.kind == "directory" and not entry.link:
        if depth > MAX_DIRECTORY_DEPTH:
            raise YamlError(Problem(f"{path} was not read: it lies too deep in --config-dir", Source(path), False))
        for name in entry.names:
            yield from _drop_ins(files, posixpath.join(entry.path, name), depth + 1)
    elif path.endswith(".conf") or (depth == 0 and entry.kind == "unreadable"):
        yield entry.path


def _add(config: KubeletConfig, document: Document, patch: bool) -> None:
    file = document.file
    if not isinstance(document.value, dict):
        raise YamlError(Problem(f"{file} is empty, or is not a YAML mapping", Source(file)))
    config.documents.append(document)
    config.values = _merged(config.values, document.value) if patch else document.value
    for key, allowed in (("kind", (KIND,)), ("apiVersion", (API_VERSION, *_OLD_API_VERSIONS))):
        # These two alone are found whatever their letter case.
        if not any(name.lower() == key.lower() and value in allowed for name, value in document.value.items()):
            raise YamlError(Problem(f"{file} needs `{key}: {allowed[0]}`", document.source(key)))
    # In a drop-in, null removes a field.
    decoded = _merged({}, document.value) if patch else document.value
    for misfit in Decoder(schemas.types()).misfits(decoded, schemas.of_kind(API_VERSION, KIND)):
        raise YamlError(Problem(misfit.message(file), document.source(*misfit.path)))


def _merged(base: Any, patch: Any) -> Any:
    """A JSON merge patch: mappings are merged, lists are replaced, and null removes."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merged(merged.get(key), value)
    return merged
