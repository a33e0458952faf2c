# SPDX-License-Identifier: GPL-3.0-or-later
"""Say which images a node holds, and which it could pull. A request holds credentials; a reply does not."""

import contextlib
from typing import Any, Dict, List, Optional, Tuple

from . import _registry_status as status
from ._image_store import open_store
from ._process import NodeError

Json = Dict[str, Any]


def probe(request: Json) -> Json:
    """Say of each of `images` whether it is on the node and, if not or if it has `always`, whether it is pullable."""
    answers = _look_up(request["runtime"], [item["image"] for item in request["images"]])
    reply: Json = {"images": answers}
    asked = [
        (item, answer) for item, answer in zip(request["images"], answers) if item["always"] or not answer["present"]
    ]
    if not asked:
        return reply
    # Imported here: a node that holds every image needs no ssl and no http.client.
    from . import _registry, _registry_client, _registry_http

    with contextlib.closing(_registry_http.Session(request["environment"])) as session:
        client = _registry_client.Client(session)
        for item, answer in asked:
            if "status" in item["route"]:
                answer.update(item["route"])
            elif request.get("held_back"):
                answer.update(status=status.RATE_LIMITED, detail="not asked: a registry told another node to wait")
            else:
                answer.update(_registry.probe(client, item["route"], request["arch"]))
    return dict(reply, retry_after=session.retry_after) if session.retry_after else reply


def _look_up(runtime: Optional[Json], images: List[str]) -> List[Json]:
    """`present` and `pinned` are None where the runtime does not answer."""
    found: List[Tuple[Optional[bool], Json]]
    try:
        store = open_store(runtime)
        found = [(record is not None, record or {"pinned": False}) for record in map(store.find, images)]
    except NodeError:
        found = [(None, {})] * len(images)
    return [
        {"image": image, "present": present, "pinned": record.get("pinned"), "digest": _digest(image, record)}
        for image, (present, record) in zip(images, found)
    ]


def _digest(image: str, record: Json) -> Optional[str]:
    name = image.partition("@")[0] if "@" in image else image.rpartition(":")[0]
    return next((one.partition("@")[2] for one in record.get("digests", ()) if one.startswith(f"{name}@")), None)
