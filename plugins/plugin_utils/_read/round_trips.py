# SPDX-License-Identifier: GPL-3.0-or-later
"""Fetch evidence until the interpretation misses nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from .._model.evidence import Evidence
from .._model.files import Files
from .._model.options import Options
from .faults import usual_paths

if TYPE_CHECKING:
    from ...module_utils._common._protocol import CollectReply, CollectRequest

T = TypeVar("T")
Collect = Callable[["CollectRequest"], "CollectReply"]

MAX_ROUND_TRIPS = 12


def first_round_trip(collect: Collect, options: Options) -> Evidence:
    paths = [*usual_paths(), *([options.kubeadm_config] if options.kubeadm_config else [])]
    reply = collect({"root": options.root, "usual": True, "paths": paths, "kubeconfig": options.kubeconfig})
    answers = {**reply["answers"], "uid": {"": reply["uid"]}}
    return Evidence(Files(reply["files"]), options.root == "/", answers, options.versions)


def of_local_tree(options: Options) -> Evidence:
    """Evidence that opens each file when it is first asked for."""
    return Evidence(Files.of_tree(options.root), versions=options.versions)


def fetch_until_complete(evidence: Evidence, collect: Collect, root: str, interpret: Callable[[], T]) -> T:
    """Call `interpret`, fetch what it lacked, and repeat. What it still lacks at the end counts as unreadable."""
    result = interpret()
    for _ in range(MAX_ROUND_TRIPS - 1):
        if not evidence.files.misses and not evidence.misses:
            break
        reply = collect({"root": root, "paths": sorted(evidence.files.misses), "questions": sorted(evidence.misses)})
        evidence.files.add(reply["files"])
        for section, answers in reply["answers"].items():
            evidence.answers.setdefault(section, {}).update(answers)
        evidence.misses.clear()
        result = interpret()
    return result
