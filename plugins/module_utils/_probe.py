# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask registries, package sources and the API server from a node. Nothing on it is changed."""

from typing import TYPE_CHECKING

from ._packaging import _package_offers
from ._registries import _image_probe

if TYPE_CHECKING:
    from ._common._protocol import ProbeReply, ProbeRequest


def probe(request: "ProbeRequest") -> "ProbeReply":
    reply: ProbeReply = {}
    if "images" in request:
        reply["images"] = _image_probe.probe(request["images"])
    if "packages" in request:
        reply["packages"] = _package_offers.probe(request["packages"])
    if "cluster" in request:
        # Imported late: few hosts ask, and a node compiles what it imports on every run.
        from ._cluster import _questions

        reply["cluster"] = _questions.ask(request["cluster"])
    return reply
