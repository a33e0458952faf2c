# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask a node which versions the package source for a minor has, as if the source had been switched already."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..._base.errors import present
from ..._model.evidence import Evidence
from ..._model.fleet import Host
from ..._read.packages.packages import shown_url
from ..._read.packages.sources import disabled_repositories, read_sources, serving, source_sets
from ..fleet import along_route
from ..packages.package_source import switch_source
from ..packages.supply import Need, need_for_repair, need_for_target

if TYPE_CHECKING:
    from ....module_utils._common._protocol import MinorQuestion, PackageProbe


def needs(host: Host) -> list[Need]:
    if not host.node.live or not host.options.probe_packages:
        return []
    found = [need for need in (*map(need_for_target, along_route(host)), need_for_repair(host)) if need]
    offers = host.node.packages.offers if host.node.packages else {}
    return found if any(need.version.short not in offers for need in found) else []


def decide_route(host: Host) -> bool:
    """Whether the host has yet to ask for a patch release of the route, on which every other question depends."""
    return any(not step.is_exact for step in host.cluster.steps_ahead) and bool(needs(host))


def request(host: Host, evidence: Evidence, needs: list[Need]) -> PackageProbe:
    packages = present(host.node.packages)
    minors: dict[str, MinorQuestion] = {}
    for minor in {need.version.short for need in needs}:
        edits = switch_source(evidence.files, packages.manager, minor, host.options.package_repository)
        sources = read_sources(evidence.files.with_edits(edits), packages.manager)
        minors[minor] = {
            "url": next((shown_url(entry.url) for entry in serving(sources, minor)), None),
            "source_sets": source_sets(sources, minor),
            "enable": disabled_repositories(sources, minor),
            "releases": [need.release for need in needs if need.version.short == minor],
        }
    return {"manager": packages.manager, "names": list(packages.installed), "minors": minors}
