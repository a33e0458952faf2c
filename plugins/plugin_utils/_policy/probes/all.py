# SPDX-License-Identifier: GPL-3.0-or-later
"""The second round trip: questions to registries, package sources and the API server, which depend on the fleet."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..._model.evidence import Evidence
from ..._model.fleet import Host
from . import cluster, images, packages

if TYPE_CHECKING:
    from ....module_utils._common._protocol import ProbeRequest


Needs = dict[str, list[Any]]


def needs(host: Host) -> Needs:
    found: Needs = {"images": images.needs(host), "packages": packages.needs(host), "cluster": cluster.needs(host)}
    return {kind: needed for kind, needed in found.items() if needed}


def request(host: Host, evidence: Evidence, needed: Needs) -> ProbeRequest:
    questions: ProbeRequest = {}
    if "images" in needed:
        questions["images"] = images.request(host, evidence, needed["images"])
    if "packages" in needed:
        questions["packages"] = packages.request(host, evidence, needed["packages"])
    if "cluster" in needed:
        questions["cluster"] = cluster.request(host, needed["cluster"])
    return questions
