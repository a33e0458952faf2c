# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the setting that a program's message names, at the place where the user can change it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._base.secrets import MASK, mask, mask_value
from .._base.shapes import mapping, text
from .._formats.flags import parse_flags
from .._formats.systemd.systemd import read_service
from .._formats.yaml import yamlfile
from .._formats.yaml.yamlfile import Document, Key, YamlError
from .._model.base import Source
from .._model.evidence import Evidence
from .._model.fleet import Host
from .._model.kubeadm import KubeadmStep
from .._model.rehearsal import Trial
from .._read.kubeadm import api, kubeadm_config
from .._read.kubeadm.kubelet_drift import KUBELET_CONFIG
from .._read.kubeadm.patches import KUBELET, read_patches
from .._read.kubelet.kubelet import load_config

_MAX_MESSAGE = 600
_NAME, _VALUE, _PARENT, _PROSE = 4, 3, 1, 1  # what each counts for, if the message has it
_UNSET = ("", "0", "0s")
_NO_SETTINGS = ("apiVersion", "kind", "op", "config", "config-dir", "kubernetesVersion")
_WORD = re.compile(r"[A-Za-z][\w-]*")


@dataclass(frozen=True)
class Leaf:
    """One value of a file or of a command line. It is not masked."""

    names: tuple[str, ...]  # its own is the last
    value: str
    source: Source | None


def traced(trial: Trial, leaves: list[Leaf]) -> Trial:
    """The trial as it may be saved, with the source of the setting that its message fits best."""
    message = trial.message
    scores = [_score(leaf, message) for leaf in leaves] if trial.outcome == "refused" else []
    best = max(scores, default=0)
    for leaf in leaves:
        shown = mask_value(leaf.names[-1], leaf.value)
        if len(leaf.value) >= 6 and MASK in shown and leaf.names[-1] not in _NO_SETTINGS:
            message = re.sub(_whole(leaf.value), shown.replace("\\", r"\\"), message)
    source = leaves[scores.index(best)].source if best >= _VALUE else None
    return replace(trial, message=mask(message)[:_MAX_MESSAGE], source=source)


def leaves_of(program: str, host: Host, future: Evidence, step: KubeadmStep) -> list[Leaf]:
    """A program's settings, with those first that take precedence. `step.config` may be a file for `init` too."""
    reply = (api.api_reply(future, host.options) if host.node.kubeadm.joined else None) or {}
    stored, kubelet = api.stored_config(reply), api.config_map(reply, "kubelet_config")[0]
    given = kubeadm_config.read_file(future.files, step.config) if step.config else None
    if program == "kubeadm":
        others = [stored.cluster if stored else None, kubelet, api.config_map(reply, "proxy_config")[0]]
        documents = [*(given.documents.values() if given else ()), *filter(None, others)]
        return [*_of_patches(future, step, None), *(leaf for each in documents for leaf in _walk(each))]
    if program == "kubelet":
        return list(_of_kubelet(host, future, step, None if "kubelet" in step.leaves else kubelet))
    cluster = (given and given.cluster) or (stored and stored.cluster)
    own = [*_walk(cluster, *kubeadm_config.SECTIONS[program]), *_walk(cluster, "networking")] if cluster else []
    return [*_of_patches(future, step, program), *own]


def _of_kubelet(host: Host, future: Evidence, step: KubeadmStep, stored: Document | None) -> Iterator[Leaf]:
    service = read_service(future.files, "kubelet", host.node.kubeadm.hostname)
    if service is None:
        return
    flags = parse_flags(service.words[1:])
    yield from (Leaf((flag.name,), flag.value or "true", flag.source) for flag in reversed(flags))
    for document in reversed(load_config(future, service, flags).documents):
        if document.file == KUBELET_CONFIG and stored:
            yield from _of_patches(future, step, KUBELET)
            yield from _walk(stored)
        else:
            yield from _walk(document)


def _of_patches(future: Evidence, step: KubeadmStep, target: str | None) -> Iterator[Leaf]:
    patches = read_patches(future.files, step.patches).all
    for path in dict.fromkeys(patch.source.file for patch in reversed(patches) if target in (None, patch.target)):
        with contextlib.suppress(YamlError):
            for document in yamlfile.load_all(future.files.get(path).data, path):
                yield from _walk(document)


def _walk(document: Document, *path: Key) -> Iterator[Leaf]:
    item = document.item(*path)
    if item is None:
        return
    names, pair = tuple(key for key in path if isinstance(key, str)), mapping(item.value)
    if isinstance(pair.get("name"), str) and "value" in pair:  # of extraArgs, or a variable
        yield Leaf((pair["name"],), str(pair["value"]), document.source(*path))
    elif "op" in pair and not text(pair.get("value")).startswith("--") and not isinstance(pair.get("value"), dict):
        pointer = [part for part in text(pair.get("path")).split("/") if part and not part.isdigit() and part != "-"]
        yield Leaf(tuple(pointer) or ("path",), str(pair.get("value", "")), document.source(*path))
    elif item.raw is None:
        yield from (leaf for key in item.children for leaf in _walk(document, *path, key))
    elif item.raw.startswith("--"):
        name, _, value = item.raw[2:].partition("=")
        yield Leaf((name,), value or "true", document.source(*path))
    elif names and names[-1] != "name":
        yield Leaf(names, item.raw, document.source(*path))


def _score(leaf: Leaf, message: str) -> int:
    """A name in lower case and with no dash counts for little, unless it stands as a flag, in quotes or in a path."""
    *parents, name = leaf.names
    if leaf.value in _UNSET or name in _NO_SETTINGS:
        return 0
    words = {_plain(word) for word in _WORD.findall(message)}
    is_marked = re.search(rf"""(?:--|["'.]){re.escape(name)}(?![\w/-])""", message)
    is_named = _plain(name) in words or (not _WORD.fullmatch(name) and re.search(_whole(name), message))
    by_name = 0 if not is_named else _NAME if is_marked or not (name.isalpha() and name.islower()) else _PROSE
    items = [item for item in re.split(r"[,=<]", leaf.value) if item.lower() not in ("", "true", "false")]
    # A short word or a number may be in the message by chance.
    by_value = max(
        (_VALUE if _is_telling(item, message) else _PROSE for item in items if re.search(_whole(item), message)),
        default=0,
    )
    by_parent = _PARENT * any(_plain(parent) in words for parent in parents)
    return by_name + by_value + by_parent


def _is_telling(item: str, message: str) -> bool:
    return f'"{item}"' in message or (len(item) >= 6 and not (item.isalpha() and item.islower()))


def _whole(value: str) -> str:
    return rf"(?<![\w/.-]){re.escape(value)}(?![\w/-])"


def _plain(name: str) -> str:
    """The same for a flag, its key in a config file and its field in Go."""
    return re.sub(r"[-_]", "", name).lower()
