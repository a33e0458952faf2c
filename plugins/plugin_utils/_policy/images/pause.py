# SPDX-License-Identifier: GPL-3.0-or-later
"""Which pause image a runtime is to use: the one that a variable names, the one that it has, or kubeadm's."""

from __future__ import annotations

import re

from ..._base import imageref
from ..._base.imageref import ImageRef
from ..._base.version import Version
from ..._model.node import Node
from ..._model.options import Options
from .repositories import UPSTREAM, lies_in


def wanted_pause_image(node: Node, options: Options, target: Version | None, of_kubeadm: str | None) -> str | None:
    return named_pause_image(node, options, target) or _kept(node, options, target, of_kubeadm) or of_kubeadm


def named_pause_image(node: Node, options: Options, target: Version | None) -> str | None:
    """The pause image that lockstep_pause_image or kubespray's inventory names."""
    kubespray = node.kubespray if node.kubespray and node.kubespray.installs(target) else None
    in_inventory = kubespray.pause_image if kubespray and not options.image_repository else None
    return options.pause_image or (in_inventory.value if in_inventory else None)


def is_older(image: ImageRef, other: ImageRef) -> bool:
    """Compare the numbers that the tags begin with. A tag without them is neither older nor newer."""
    own, others = _numbers(image), _numbers(other)
    return bool(own and others) and own < others


def _kept(node: Node, options: Options, target: Version | None, of_kubeadm: str | None) -> str | None:
    """The image in use, if it was chosen by hand, or may have been set for an upgrade that has no target here."""
    in_use = node.runtime.sandbox_image if node.runtime else None
    image, kubeadms = imageref.parse(in_use.value if in_use else None), imageref.parse(of_kubeadm)
    if in_use is None or image is None or kubeadms is None or image == kubeadms:
        return None
    if options.image_repository and not lies_in(in_use.value, options.image_repository):
        return None
    own_name = image.name != kubeadms.name and image.repository not in UPSTREAM
    by_hand = in_use.source is not None and (own_name or image.digest is not None)
    # Nobody prepared for an upgrade with a built-in default from outside the cluster's repository.
    prepared = target is None and is_older(kubeadms, image) and (in_use.source or image.name == kubeadms.name)
    return in_use.value if by_hand or prepared else None


def _numbers(image: ImageRef) -> list[int]:
    match = re.match(r"v?(\d+(?:\.\d+)+)", image.tag or "")
    return [int(number) for number in match[1].split(".")] if match else []
