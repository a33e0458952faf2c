# SPDX-License-Identifier: GPL-3.0-or-later
"""Show the images that a registry lacks as one finding, since one command copies them all.

They are judged one by one, so that each keeps its own check's waivers and repairs.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from .._base.errors import present
from .._checks.image_unavailable import image_unavailable
from .._checks.pause_image_unavailable import pause_image_unavailable
from .._judge.judge import Finding, Judgement
from .._policy.images.repositories import moving_to


def with_missing_images_merged(judgement: Judgement) -> Judgement:
    groups: dict[object, list[Finding]] = defaultdict(list)
    findings, hidden = [], {key: list(hosts) for key, hosts in judgement.hidden.items()}
    for seen in judgement.findings:
        if _is_missing_image(seen):
            waiver = seen.waiver and (seen.check.id, seen.waiver.reason, seen.waiver.until)
            groups[waiver, _is_left_behind(seen)].append(seen)
        else:
            findings.append(seen)
    for group in groups.values():
        findings += _merged(group)
        if any(seen.check is image_unavailable for seen in group):
            for seen in (seen for seen in group if seen.check is pause_image_unavailable):
                hidden.setdefault((seen.check.id, image_unavailable.id), []).append(seen.host.name)
    return replace(judgement, findings=findings, hidden=hidden)


def _is_missing_image(seen: Finding) -> bool:
    """One that a repair provides, or whose cause is a line in a file, stays a finding of its own."""
    diagnostic, is_ours = seen.diagnostic, seen.check in (image_unavailable, pause_image_unavailable)
    is_missing = (diagnostic.severity, diagnostic.found) == ("blocker", "missing")
    return is_ours and is_missing and not (diagnostic.fix or diagnostic.source)


def _is_left_behind(seen: Finding) -> bool:
    """Nobody needs to fill the repository that the cluster is about to leave."""
    repository = moving_to(seen.host)
    return repository is not None and not present(seen.diagnostic.expected).startswith(f"{repository}/")


def _merged(group: list[Finding]) -> list[Finding]:
    names = sorted({present(seen.diagnostic.expected) for seen in group})
    first = next((seen for seen in group if seen.check is image_unavailable), group[0])
    diagnostic = first.diagnostic
    if names[1:]:
        summary = f"{len(names)} images are missing from the registry, and from the nodes that need them"
        diagnostic = replace(diagnostic, summary=summary, expected=", ".join(names))
    step = min((seen.step for seen in group if seen.step), key=lambda step: step.version, default=None)
    return [replace(seen, check=first.check, diagnostic=diagnostic, step=step) for seen in group]
