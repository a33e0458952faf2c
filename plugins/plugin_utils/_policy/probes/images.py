# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask a node, in a second round trip, whether it can get the images that it needs."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from ..._base.shapes import Json
from ..._model.evidence import Evidence
from ..._model.fleet import Host
from ..._model.images import key
from ..._model.node import Node
from ..._read.probes import pull_of
from ..._read.registries import routes
from ..fleet import along_route
from ..images.needed import alias_sources, needed_from, pause_in_use, repositories_to_ask, stored_images

if TYPE_CHECKING:
    from ....module_utils._common._protocol import ImageProbe, ImageProbeReply


def needs(host: Host) -> list[str]:
    """The images that the host needs and is not known to hold."""
    node = host.node
    if not node.live or not host.options.probe_images or node.runtime is None or not node.runtime.loads:
        return []
    names = [name for at_step in along_route(host) for name in _of_step(at_step)]
    return list({key(name): name for name in names if not node.images.holds(name)}.values())


def _of_step(host: Host) -> list[str]:
    copied = host.node.kubespray is not None and host.node.kubespray.images_copied
    listed = [image for repository in repositories_to_ask(host) for image in needed_from(host, repository)]
    return _pause_images(host) + stored_images(host) + ([] if copied else [image.name for image in listed])


def request(host: Host, evidence: Evidence, needs: Sequence[str]) -> ImageProbe:
    """For `module_utils/_registries/_image_probe.py`. It holds credentials."""
    pauses = [image for image in needs if image in _pause_images(host) or "/pause:" in image]
    # An alias is made from what the registry has, whatever the node holds.
    sources = [source for image in pauses for source in alias_sources(host, image)] if host.options.alias_images else []
    return _request(host.node, evidence, list(dict.fromkeys([*needs, *sources])), always=sources)


def request_for(node: Node, evidence: Evidence, images: list[str]) -> ImageProbe:
    """A request that asks the registry about each image, also about one that the node holds."""
    return _request(node, evidence, images, always=images)


def answers(node: Node, reply: ImageProbeReply) -> list[Json]:
    """The result of `image_info`. `digest` is the registry's, else that of the image on the node."""
    return [
        {
            "image": answer["image"],
            "present": answer["present"],
            "pinned": answer["pinned"],
            "pullable": pull_of(dict(answer)).works,
            "status": answer["status"],
            "detail": answer["detail"],
            "digest": answer["digest"],
        }
        for answer in reply["images"]
    ]


def _pause_images(host: Host) -> list[str]:
    in_use = pause_in_use(host)
    return [image for image in (in_use.value if in_use else None, host.wanted.pause_image) if image]


def _request(node: Node, evidence: Evidence, images: Sequence[str], always: Collection[str]) -> ImageProbe:
    router = routes.router(evidence, node.runtime)
    return {
        "runtime": routes.runtime_address(node.runtime),
        "arch": node.machine.arch if node.machine else "amd64",
        "environment": router.environment,
        "images": [{"image": key(image), "route": router.route(image), "always": image in always} for image in images],
    }
