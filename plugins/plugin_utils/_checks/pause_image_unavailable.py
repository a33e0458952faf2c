# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `pause-image-unavailable`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._fixes.diagnostic import Diagnostic, Skip
from .._fixes.pullable import COPIED, alias_fix, not_judged, prefetch, unavailable
from .._model.fleet import Host
from .._model.images import key
from .._policy.images.needed import (
    alias_sources,
    kubeadm_writes_pause_flag,
    needed_from,
    pause_in_use,
    repositories_to_ask,
)
from .._policy.images.repositories import never_got
from ._kubespray import PAUSE_VARIABLES, WithKubespray
from ._moving import until_moved
from ._needs import INSTALLED_RUNTIME
from ._registry import Repair, Verdicts, check


@check(
    "pause-image-unavailable",
    severities=("blocker", "info", "unknown"),
    partly_needs=(INSTALLED_RUNTIME,),
    repair=Repair(),
    later_steps=True,
    role="pause_image",
    kubespray=WithKubespray(PAUSE_VARIABLES),
)
def pause_image_unavailable(host: Host) -> Verdicts:
    """A node lacks the runtime's pause image, or that of the target's kubeadm, and cannot pull it.

    No pod starts without the runtime's pause image. kubeadm pulls its own tag whatever the runtime uses, and runs a
    health-check Job with it on any schedulable node; when that fails, it reports a timeout and names no image.

    Fix: run the playbook `mirror`, or push the tag. With `lockstep_alias_images`, reconcile gives the missing tag to
    the pause image in use: in the registry, or on the node where no registry has it. If `lockstep_fix` names this
    check, reconcile also pulls an image that the registry has and the node lacks. While other images are missing too,
    the report lists this one with them, under `image-unavailable`; only a waiver of this check waives it.

    Quiet: for kubeadm's tag, without a target, and on a worker that takes no pods.
    """
    if skip := not_judged(host):
        yield skip
        return
    in_use = pause_in_use(host)
    if in_use is None and not kubeadm_writes_pause_flag(host):
        return
    if in_use:
        for verdict in _judge(host, in_use.value, "the runtime's pause image"):
            yield (
                replace(verdict, source=verdict.source or in_use.source) if isinstance(verdict, Diagnostic) else verdict
            )
    if host.node.kubespray and host.node.kubespray.images_copied:
        yield COPIED
        return
    seen = {key(in_use.value)} if in_use else set()
    for image, role, left_behind in _to_come(host):
        if key(image) not in seen and not never_got(image, host.wanted.target):
            seen.add(key(image))
            for verdict in _judge(host, image, role):
                if not left_behind:
                    yield verdict
                elif not (isinstance(verdict, Diagnostic) and verdict.opt_in):
                    yield until_moved(host, verdict)


def _to_come(host: Host) -> Iterator[tuple[str, str, bool]]:
    """Each image, what it is for, and whether a move to the wanted repository makes it needless."""
    for index, repository in enumerate(repositories_to_ask(host)):
        for image in needed_from(host, repository):
            if image.component == "pause":
                yield image.name, f"the pause image of kubeadm {host.wanted.version}", index > 0
    asked_for = (
        host.options.pause_image or host.options.image_repository or (host.node.kubespray and host.wanted.target)
    )
    if (asked_for or kubeadm_writes_pause_flag(host)) and host.wanted.pause_image:
        yield host.wanted.pause_image, "the pause image that the runtime is to use", False


def _judge(host: Host, image: str, role: str) -> Iterator[Diagnostic | Skip]:
    if host.node.images.can_get(image):
        yield from prefetch(host, image)
        return
    verdict = unavailable(host, [image], role)
    images = host.node.images
    pull = None if images.built_for(image) else images.pull(image)
    if isinstance(verdict, Diagnostic) and pull and pull.status == "missing" and alias_sources(host, image):
        alias = "Or have reconcile give the tag to the pause image in use: lockstep_alias_images=true."
        verdict = replace(verdict, remedy=f"{verdict.remedy} {alias}")
    yield replace(verdict, fix=alias_fix(host, image)) if isinstance(verdict, Diagnostic) else verdict
