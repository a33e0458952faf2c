# SPDX-License-Identifier: GPL-3.0-or-later
"""The questions that a host puts to the API server ahead of an upgrade."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..._base.errors import present
from ..._model.fleet import Host

if TYPE_CHECKING:
    from ....module_utils._common._protocol import ClusterProbe

# By the names in `module_utils/_cluster/_questions.py`. Each gives the question's argument, or None to leave it out.
Questions = dict[str, Callable[[Host], Any]]
_ONCE_FOR_THE_CLUSTER: Questions = {}
_ON_EACH_CONTROL_PLANE: Questions = {}


def needs(host: Host) -> list[tuple[str, Any]]:
    api = host.node.kubeadm.api
    if host.cluster.target is None or api is None or not api.admin:
        return []
    questions = {
        **(_ONCE_FOR_THE_CLUSTER if host is host.cluster.admin else {}),
        **(_ON_EACH_CONTROL_PLANE if host.node.role == "control_plane" else {}),
    }
    return [(name, argument) for name, question in questions.items() if (argument := question(host)) is not None]


def request(host: Host, needed: list[tuple[str, Any]]) -> ClusterProbe:
    return {"kubeconfig": present(host.node.kubeadm.api).kubeconfig, "questions": dict(needed)}
