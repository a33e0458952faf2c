# SPDX-License-Identifier: GPL-3.0-or-later
"""The second trip: questions to registries and package sources, which depend on the whole fleet."""

from __future__ import annotations

from typing import Any

from ..._model.evidence import Evidence, Json
from ..._model.fleet import Host
from . import images, packages

Needs = dict[str, list[Any]]

_KINDS: dict[str, Any] = {"images": images, "packages": packages}


def needs(host: Host) -> Needs:
    return {kind: needed for kind, probe in _KINDS.items() if (needed := probe.needs(host))}


def request(host: Host, evidence: Evidence, needed: Needs) -> Json:
    return {kind: _KINDS[kind].request(host, evidence, need) for kind, need in needed.items()}
