# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask registries and package sources from a node. Nothing on it is changed."""

from typing import Any, Dict

from ._packaging import _package_offers
from ._registries import _image_probe

Json = Dict[str, Any]


def probe(request: Json) -> Json:
    kinds = {"images": _image_probe.probe, "packages": _package_offers.probe}
    return {kind: kinds[kind](question) for kind, question in request.items()}
