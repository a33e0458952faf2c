# SPDX-License-Identifier: GPL-3.0-or-later
"""What registries, package sources and the API server answered when a node asked them."""

from __future__ import annotations

from dataclasses import replace

from .._base.secrets import mask
from .._base.shapes import Json
from .._model.answers import Answers
from .._model.base import Problem
from .._model.codec import decode
from .._model.images import Pull
from .._model.node import Node
from .._model.packages import Offer, SigningKey
from .masking import mask_facts
from .packages.packages import shown_url


def with_probes(node: Node, replies: Json) -> Node:
    """The node with the probes' answers. This is the last step of reading, so the facts are masked here."""
    if "images" in replies:
        node = with_images(node, replies["images"])
    if "packages" in replies:
        node = with_offers(node, replies["packages"])
    if "cluster" in replies:
        node = replace(node, answers=_answers(replies["cluster"]))
    return mask_facts(node)


def _answers(reply: Json) -> Answers:
    errors = {name: Problem(message, certain=False) for name, message in reply["errors"].items()}
    return replace(decode(Answers, reply["answers"]), errors=errors)


def with_images(node: Node, reply: Json) -> Node:
    images, answers = node.images, reply["images"]
    held = images.held
    here = {answer["image"]: answer.get("foreign") for answer in answers if answer["present"]}
    foreign = {image: arch for image, arch in (images.foreign | here).items() if arch}
    if any(answer["present"] is not None for answer in answers):
        held = sorted({*(held or ()), *here} - foreign.keys())
    pinned = sorted({*images.pinned, *(answer["image"] for answer in answers if answer["pinned"])})
    pulls = {answer["image"]: pull_of(answer) for answer in answers if "status" in answer}
    return replace(node, images=replace(images, held=held, pinned=pinned, pulls=images.pulls | pulls, foreign=foreign))


def pull_of(answer: Json) -> Pull:
    return Pull(answer["status"], answer["detail"], answer["digest"])


def with_offers(node: Node, reply: Json) -> Node:
    if node.packages is None:
        return node
    offers = {minor: _offer(answer) for minor, answer in reply.items()}
    return replace(node, packages=replace(node.packages, offers=offers))


def _offer(answer: Json) -> Offer:
    key = answer.get("key")
    return Offer(answer["url"], answer["versions"], _problem(answer), _key(key) if key else None)


def _key(key: Json) -> SigningKey:
    location = shown_url(key.get("location", "")) or None
    return SigningKey(key.get("id"), key.get("expires"), location, key.get("expired", False), _problem(key))


def _problem(answer: Json) -> Problem | None:
    return Problem(mask(answer["error"]), certain=answer["certain"]) if answer.get("error") else None
