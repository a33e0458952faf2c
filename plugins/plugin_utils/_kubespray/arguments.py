# SPDX-License-Identifier: GPL-3.0-or-later
"""The flags and feature gates that the inventory gives Kubernetes' components, where no checkout can be rendered."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._base.secrets import mask_args, mask_value
from .._model.base import Flag, Gate, Source
from . import origin
from .scope import Scope

SHARED_GATES = "kube_feature_gates"
GATES = {
    "kubelet": "kubelet_feature_gates",
    "kube-apiserver": "kube_apiserver_feature_gates",
    "kube-controller-manager": "kube_controller_feature_gates",
    "kube-scheduler": "kube_scheduler_feature_gates",
    "kube-proxy": "kube_proxy_feature_gates",
}
EXTRA_ARGS = {
    "kube-apiserver": "kube_kubeadm_apiserver_extra_args",
    "kube-controller-manager": "kube_kubeadm_controller_extra_args",
    "kube-scheduler": "kube_kubeadm_scheduler_extra_args",
}

_TEMPLATED_VALUE = re.compile(r"(--(?!feature.gates)[\w-]+)[= ](?!.* --).*\{[{%].*")


def kubelet_flags(scope: Scope) -> list[Flag]:
    flags: list[Flag] = []
    words = [(word, source) for item, source in _items(scope, "kubelet_custom_flags") for word in item.split()]
    for word, (_, source) in zip(mask_args(word for word, _ in words), words, strict=True):
        name, equals, value = word.partition("=")
        if name.startswith("--"):
            flags.append(Flag(name[2:].replace("_", "-"), value.strip("\\\"'") if equals else None, source))
        elif flags and flags[-1].value is None and not word.startswith("-"):
            flags[-1] = Flag(flags[-1].name, word, flags[-1].source)
    return flags


def extra_args(scope: Scope) -> dict[str, list[Flag]]:
    found = {component: list(_pairs(scope, name)) for component, name in EXTRA_ARGS.items()}
    return {component: flags for component, flags in found.items() if flags}


def gates(scope: Scope, components: list[str], flags: dict[str, list[Flag]]) -> list[Gate]:
    """A component's own list, unless it is empty, replaces the shared one."""
    found = []
    for component in components:
        items = list(_items(scope, GATES[component])) or list(_items(scope, SHARED_GATES))
        items += [(flag.value or "", flag.source) for flag in flags.get(component, ()) if flag.name == "feature-gates"]
        for item, source in items:
            for name, equals, value in (pair.partition("=") for pair in item.split(",")):
                if equals:
                    found.append(Gate(component, name.strip(), value.strip().lower() in ("true", "t", "1"), source))
    return found


def _items(scope: Scope, name: str) -> Iterator[tuple[str, Source | None]]:
    raw = scope.raw(name)
    for written in raw if isinstance(raw, list) else [raw]:
        # A flag is judged by its name, and its value may well use facts, which are not gathered yet.
        named = _TEMPLATED_VALUE.fullmatch(written) if isinstance(written, str) else None
        value = named[1] if named else scope.evaluate(name, written)
        for item in filter(None, value if isinstance(value, list) else [value]):
            yield "".join(str(item)), _place(scope, name, written) if isinstance(raw, list) else scope.source(name)


def _pairs(scope: Scope, name: str) -> Iterator[Flag]:
    raw = scope.raw(name)
    # Values are evaluated only if the keys depend on it: they may use facts, or look a password up.
    pairs = raw if isinstance(raw, dict) else scope.value(name)
    for key, value in pairs.items() if isinstance(pairs, dict) else ():
        flag = "".join(str(key))
        known = flag == "feature-gates" and isinstance(value, str) and "{" not in value
        yield Flag(flag, mask_value(flag, "".join(value)) if known else None, _place(scope, name, key))


def _place(scope: Scope, name: str, part: object) -> Source | None:
    mark = origin.marked(part)
    return mark if mark and mark.line else scope.source(name)
