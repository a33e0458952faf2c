# SPDX-License-Identifier: GPL-3.0-or-later
"""What `kubeadm upgrade` is given on a host: arguments, config file and patches, as kubeadm reads them."""

from __future__ import annotations

from collections.abc import Iterator

from ..._base.shapes import mapping, sequence, text
from ..._data.load import load
from ..._formats.flags import BOOLEANS
from ..._model.base import Flag, Problem, Source
from ..._model.files import Files
from ..._model.kubeadm import KubeadmStep
from ..._model.options import Options
from . import kubeadm_config
from .kubeadm_config import Parsed
from .manifests import Manifest
from .patches import KUBELET, read_patches

KIND = "UpgradeConfiguration"


def read_steps(
    files: Files, options: Options, given: Parsed | None, manifests: dict[str, Manifest]
) -> dict[str, KubeadmStep]:
    steps = {}
    for command in ("apply", "node") if "kube-apiserver" in manifests else ("node",):
        words = [*(options.kubeadm_options or []), *((options.kubeadm_apply_options or []) * (command == "apply"))]
        # A file for `init` or `join` is not one that an upgrade accepts.
        if given and KIND in given.documents and _last(words, "config") is None:
            words = [f"--config={options.kubeadm_config}", *words]
        steps[command] = _step(files, command, words, manifests)
    return steps


def parse_arguments(words: list[str]) -> list[Flag]:
    """A word that belongs to no flag has the name "". A flag that lacks its value has None, and a boolean `true`."""
    data, rest, found = load("kubeadm-upgrade-flags"), list(words), []
    while rest:
        word = rest.pop(0)
        if word.startswith("--") and word != "--":
            name, equals, value = word[2:].partition("=")
        elif word.startswith("-") and word[1:2] in data["short"]:
            name, equals, value = data["short"][word[1]], word[2:], word[2:].removeprefix("=")
            if name != "v" and equals and not equals.startswith("="):
                rest.insert(0, f"-{equals}")  # boolean flags that share one dash
                equals = ""
        else:
            found.append(Flag("", word))
            continue
        if equals:
            found.append(Flag(name, value))
        elif data["flags"].get(name, {}).get("type", "bool") == "bool":
            found.append(Flag(name, "true"))
        else:
            found.append(Flag(name, rest.pop(0) if rest else None))
    return found


def _items(words: list[str], name: str) -> list[str]:
    return [item for flag in parse_arguments(words) if flag.name == name for item in (flag.value or "").split(",")]


def _last(words: list[str], name: str) -> str | None:
    return next((flag.value for flag in reversed(parse_arguments(words)) if flag.name == name), None)


def _step(files: Files, command: str, words: list[str], manifests: dict[str, Manifest]) -> KubeadmStep:
    path = _last(words, "config")
    parsed = kubeadm_config.read_file(files, path) if path else None
    document = parsed.documents.get(KIND) if parsed else None
    section = mapping(document.get(command)) if document else {}
    directory = _last(words, "patches") or text(mapping(section.get("patches")).get("directory")) or None
    patches = read_patches(files, directory)
    problems = [*(_config_problems(parsed, command) if parsed else ()), *patches.problems]
    for name, manifest in manifests.items() if patches.all else ():
        problems += patches.misfits(name, manifest.document.value)
    if (kubeconfig := _last(words, "kubeconfig")) and not files.exists(kubeconfig):
        problems.append(Problem(f"{kubeconfig}, which --kubeconfig names, does not exist", Source(kubeconfig)))
    skipped = _items(words, "skip-phases") or sequence(section.get("skipPhases"))
    ignored = [*_items(words, "ignore-preflight-errors"), *sequence(section.get("ignorePreflightErrors"))]
    leaves = {
        "etcd": BOOLEANS.get(_last(words, "etcd-upgrade") or "", section.get("etcdUpgrade")) is False,
        "kube-apiserver": "control-plane" in skipped,
        "kubelet": "kubelet-config" in skipped,
    }
    settings = any(section.get(field) for field in ("ignorePreflightErrors", "skipPhases"))
    return KubeadmStep(
        arguments=words,
        config=path or None,
        patches=directory,
        leaves=[component for component, left in leaves.items() if left],
        problems=problems,
        for_workers=settings or any(patch.target == KUBELET for patch in patches.all),
        ignored=[str(name).lower() for name in ignored],
        skipped=[str(name) for name in skipped],
    )


def _config_problems(parsed: Parsed, command: str) -> Iterator[Problem]:
    document, file = parsed.documents.get(KIND), parsed.config.source.file
    if document is None:
        problem = None if parsed.documents else parsed.config.problem
        yield problem or Problem(f"{file} holds no {KIND}", Source(file))
        return
    if kubeadm_config.api_version(document) < "v1beta4" and "beta" in kubeadm_config.api_version(document):
        yield Problem(f"an {KIND} needs the apiVersion kubeadm.k8s.io/v1beta4 or later", document.source("apiVersion"))
    # kubeadm decodes and validates the whole file, whichever command it runs.
    if parsed.config.problem:
        yield parsed.config.problem
    for section in ("apply", "node"):
        place = (section, "patches", "directory")
        if (directory := text(document.get(*place))) and not directory.startswith("/"):
            yield Problem(f"{'.'.join(place)} in {file} must be an absolute path", document.source(*place))
    if document.get(command, "dryRun") is True:
        message = f"with {command}.dryRun in {file}, kubeadm would upgrade nothing"
        yield Problem(message, document.source(command, "dryRun"))
