# SPDX-License-Identifier: GPL-3.0-or-later
"""Mask all of a node's facts, whether they were just read or come from a report that masked less."""

from __future__ import annotations

import json
from dataclasses import is_dataclass, replace
from typing import Any

from .._base.secrets import mask, mask_args, mask_config, mask_url, mask_value
from .._model.base import Flag, Process, Setting, Source
from .._model.kubeadm import Drift
from .._model.kubelet import Kubelet
from .._model.kubespray import Variable
from .._model.node import Node
from .._model.packages import Offer, Repository
from .._model.runtime import Ignored


def mask_facts(node: Node) -> Node:
    masked: Node = _masked(node)
    return masked


def mask_sources(urls: str) -> str:
    """A package source may list several URLs."""
    return " ".join(map(mask_url, urls.split()))


def _setting(value: str) -> str:
    """An image, a socket, a version or a driver. Checks compare these, so only URLs and credentials are masked."""
    return mask(value) if "@" in value or "://" in value or "=" in value else value


# Fields of these names, in any part of the model, may quote a program.
_MESSAGES = dict.fromkeys(("detail", "error", "message", "reason", "unreachable"), mask)
_RULES: dict[type, dict[str, Any]] = {
    Setting: {"value": _setting},
    Ignored: {"value": _setting},
    Variable: {"value": _setting, "default": _setting},
    Process: {"args": mask_args},
    Kubelet: {"args": mask_args, "config": lambda config: mask_config("", config)},
    Repository: {"url": mask_sources},
    Offer: {"url": mask_sources},
}


def _masked(value: Any) -> Any:
    if isinstance(value, list):
        return [_masked(each) for each in value]
    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, Flag):
        return replace(value, value=mask_value(value.name, value.value)) if value.value else value
    if isinstance(value, Drift):
        return replace(value, found=_drifted(value, value.found), stored=_drifted(value, value.stored))
    if isinstance(value, str | Source | None) or not is_dataclass(value) or isinstance(value, type):
        return value
    rules = _MESSAGES | _RULES.get(type(value), {})
    return replace(value, **{name: rules.get(name, _masked)(each) for name, each in vars(value).items() if each})


def _drifted(drift: Drift, value: str | None) -> str | None:
    """Only flags and the kubelet's config have a node's free text; the other kinds have paths and our own words."""
    if value is None or not (drift.kind == "flag" or drift.component == "kubelet"):
        return value
    name = drift.setting.rpartition(".")[2]
    try:
        return json.dumps(mask_config(name, json.loads(value))) if value.startswith("[") else mask_value(name, value)
    except ValueError:
        return mask_value(name, value)
