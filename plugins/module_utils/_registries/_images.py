# SPDX-License-Identifier: GPL-3.0-or-later
"""Carry out the controller's image steps: pull, tag, pin or alias."""

import contextlib
from typing import TYPE_CHECKING

from .._common._process import NodeError
from .._runtime._image_store import Store, open_store

if TYPE_CHECKING:
    from .._common._protocol import ImageStep


def needed(step: "ImageStep") -> bool:
    """Whether `perform` would change something. It changes nothing, and takes earlier steps as made."""
    return _step(step, act=False)


def perform(step: "ImageStep") -> bool:
    """Carry out a step, and return whether that changed something."""
    return _step(step, act=True)


def _step(step: "ImageStep", act: bool) -> bool:
    try:
        return _alias(step, act) if step["action"] == "alias" else _on_the_node(step, act)
    except NodeError as error:
        raise NodeError(f"cannot {step['action']} {step['image']}: {error}") from None


def _on_the_node(step: "ImageStep", act: bool) -> bool:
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


def _alias(step: "ImageStep", act: bool) -> bool:
    # Imported late: most transactions ask no registry.
    from . import _registry, _registry_client, _registry_http

    source = step["source"].partition("@")[2] or step["source"].rpartition(":")[2]
    with contextlib.closing(_registry_http.Session(step["environment"])) as session:
        client = _registry_client.Client(session, "pull,push")
        manifest = _registry.alias_source(client, step["route"], source, step["any_will_do"])
        if manifest and act:
            _registry.put_alias(client, manifest, step["route"]["reference"])
    return manifest is not None
