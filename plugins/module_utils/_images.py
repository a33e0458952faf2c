# SPDX-License-Identifier: GPL-3.0-or-later
"""Answer the controller's questions about images, and carry out its image steps.

A step has an `action` (pull, tag, pin or alias), an `image` and the `runtime`; tag and alias have a `source` too.
Requests and alias steps hold credentials. Replies and errors do not.
"""

import contextlib
import re
from typing import Any, Dict, List, Optional, Tuple

from . import _registry_status as status
from ._image_store import Store, open_store
from ._process import NodeError, run

Json = Dict[str, Any]

_SECRET_IN_URL = re.compile(r"""(?<=://)[^/\s"']{1,512}@|\?[^\s"']+=[^\s"']*""")


def kubeadm_images(kubeadm: str) -> Optional[List[str]]:
    """What this kubeadm pulls for its own version. Given the version, it asks nobody."""
    version = run([kubeadm, "version", "--output=short"])
    listed = run([kubeadm, "config", "images", "list", f"--kubernetes-version={version.out.strip()}"])
    return None if version.status or listed.status else listed.out.split()


def probe(request: Json) -> Json:
    """Say of each of `images` whether it is on the node and, if not or if it has `always`, whether it is pullable."""
    answers = _look_up(request["runtime"], [item["image"] for item in request["images"]])
    reply: Json = {"images": answers}
    asked = [
        (item, answer) for item, answer in zip(request["images"], answers) if item["always"] or not answer["present"]
    ]
    if not asked:
        return reply
    # Imported here: ssl and http.client would slow down every audit.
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


def needed(step: Json) -> bool:
    """Whether `perform` would change something. It changes nothing, and takes earlier steps as made."""
    return _step(step, act=False)


def perform(step: Json) -> bool:
    """Carry out a step, and return whether that changed something."""
    return _step(step, act=True)


def _step(step: Json, act: bool) -> bool:
    try:
        return _alias(step, act) if step["action"] == "alias" else _on_the_node(step, act)
    except NodeError as error:
        # A runtime's words may quote a proxy's login or a signed URL.
        raise NodeError(f"cannot {step['action']} {step['image']}: {_SECRET_IN_URL.sub('', str(error))}") from None


def _on_the_node(step: Json, act: bool) -> bool:
    store, action, image = open_store(step["runtime"]), step["action"], step["image"]
    found = store.find(image)
    if found and (action != "pin" or found["pinned"]):
        return False
    if not act:
        return True
    if action == "pull":
        store.pull(image)
    elif action == "tag":
        store.tag(_held(store, step["source"]), image)
    else:
        store.pin(_held(store, image))
    return True


def _held(store: Store, image: str) -> str:
    if store.find(image) is None:
        raise NodeError(f"{image} is not on the node")
    return image


def _alias(step: Json, act: bool) -> bool:
    from . import _registry, _registry_client, _registry_http

    source = step["source"].partition("@")[2] or step["source"].rpartition(":")[2]
    with contextlib.closing(_registry_http.Session(step["environment"])) as session:
        client = _registry_client.Client(session, "pull,push")
        manifest = _registry.alias_source(client, step["route"], source, step["any_will_do"])
        if manifest and act:
            _registry.put_alias(client, manifest, step["route"]["reference"])
    return manifest is not None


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
