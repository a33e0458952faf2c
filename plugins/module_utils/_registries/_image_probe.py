# SPDX-License-Identifier: GPL-3.0-or-later
"""Say which images a node holds, and which it could pull. A request holds credentials; a reply does not."""

import contextlib
from typing import TYPE_CHECKING, List, Optional, Set, Tuple

from .._common._process import NodeError
from .._common._types import Json
from .._runtime._image_store import open_store
from . import _registry, _runtime_trust
from . import _registry_status as status
from ._registry_client import Client
from ._registry_http import Session

if TYPE_CHECKING:
    from .._common._protocol import ImageAnswer, ImageProbe, ImageProbeReply, ImageQuestion


def probe(request: "ImageProbe") -> "ImageProbeReply":
    """Say of each of `images` whether it is on the node and, unless it is usable there, whether it is pullable.

    `foreign` is the architecture of an image that is here and that the node cannot run. With `always`, the registry
    is asked in any case.
    """
    held = _look_up(request["runtime"], [item["image"] for item in request["images"]])
    answers = []
    with contextlib.closing(Session(request["environment"])) as session:
        registries = _Registries(session, request)
        for item, (present, record) in zip(request["images"], held):
            answer = _as_held(item["image"], present, record)
            if item["always"] or not present or answer["foreign"]:
                pull = registries.ask(item)
                answer["status"], answer["detail"] = pull["status"], pull["detail"]
                answer["digest"] = pull.get("digest", answer["digest"])
                # Some images name the wrong architecture in their configuration. Their index is right.
                if answer["status"] == status.PULLABLE and answer["digest"] in _digests(item["image"], record):
                    answer["foreign"] = None
            answers.append(answer)
    return {"images": answers, "retry_after": session.retry_after} if session.retry_after else {"images": answers}


class _Registries:
    def __init__(self, session: Session, request: "ImageProbe") -> None:
        self._client = Client(session)
        self._request = request
        self._tried: Set[str] = set()  # the registries that the runtime has been asked about

    def ask(self, item: "ImageQuestion") -> Json:
        route = item["route"]
        if "status" in route:
            return route
        if self._request.get("held_back"):
            return {"status": status.RATE_LIMITED, "detail": "not asked: a registry told another node to wait"}
        head_first = (self._request["runtime"] or {}).get("name") == "containerd"
        answer = _registry.probe(self._client, route, self._request["arch"], head_first)
        if answer["status"] == status.PULLABLE and self._drop_distrusted(item["image"]):
            return _registry.probe(self._client, route, self._request["arch"], head_first)
        return answer

    def _drop_distrusted(self, image: str) -> bool:
        """Stop using a server that we trust and the running runtime does not. True if there is one."""
        runtime, registry = self._request["runtime"], image.partition("/")[0]
        if not runtime or not runtime["endpoint"] or registry in self._tried:
            return False
        self._tried.add(registry)
        host = _runtime_trust.distrusted_host(runtime["endpoint"], _name(image), self._request["environment"])
        if host:
            detail = f"{runtime['name']} does not trust {host} until it is restarted: the system's CAs have changed"
            self._client.session.give_up(f"https://{host}", status.Failure(status.UNTRUSTED, detail))
        return host is not None


def _look_up(runtime: Optional[Json], images: List[str]) -> List[Tuple[Optional[bool], Json]]:
    """Whether each image is here, and its record. None where the runtime does not answer."""
    try:
        store = open_store(runtime)
        return [
            (True, dict(record, foreign=store.foreign_architecture(record))) if record else (False, {"pinned": False})
            for record in map(store.find, images)
        ]
    except NodeError:
        return [(None, {})] * len(images)


def _as_held(image: str, present: Optional[bool], record: Json) -> "ImageAnswer":
    return {
        "image": image,
        "present": present,
        "pinned": record.get("pinned"),
        "foreign": record.get("foreign"),
        "digest": next(iter(_digests(image, record)), None),
    }


def _name(image: str) -> str:
    return image.partition("@")[0] if "@" in image else image.rpartition(":")[0]


def _digests(image: str, record: Json) -> List[str]:
    return [one.partition("@")[2] for one in record.get("digests", ()) if one.startswith(f"{_name(image)}@")]
