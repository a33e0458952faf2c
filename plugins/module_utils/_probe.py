# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask registries and package sources from a node. Nothing on it is changed."""

from typing import Any, Dict

from . import _images, _packages

Json = Dict[str, Any]


def probe(request: Json) -> Json:
    kinds = {"images": _images.probe, "packages": _packages.probe}
    return {kind: kinds[kind](question) for kind, question in request.items()}
