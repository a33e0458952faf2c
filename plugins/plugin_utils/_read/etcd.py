# SPDX-License-Identifier: GPL-3.0-or-later
"""etcd's answers, as `module_utils/_cluster/_etcd.py` sends them."""

from __future__ import annotations

from .._base.secrets import mask
from .._base.shapes import Json
from .._model.etcd import Etcd, EtcdMember
from .._model.evidence import Evidence


def read_etcd(evidence: Evidence) -> Etcd | None:
    if not evidence.live:
        return None
    reply = evidence.ask("etcd")
    if reply is None:
        return Etcd()
    return Etcd(
        members=[_member(item) for item in reply["members"] or []],
        error=reply["error"] and mask(reply["error"]),
        own_down=reply["own_down"],
        own_peer_urls=[mask(url) for url in reply["own_peer_urls"]],
    )


def _member(item: Json) -> EtcdMember:
    return EtcdMember(
        id=item["id"],
        name=mask(item["name"]),
        state=item["state"],
        reason=item["reason"] and mask(item["reason"]),
        peer_urls=[mask(url) for url in item["peer_urls"]],
        learner=item["learner"],
        own=item["own"],
        version=item["version"] and mask(item["version"]),
        alarms=item["alarms"],
        size=item["size"],
        in_use=item["in_use"],
        quota=item["quota"],
        quota_error=item["quota_error"] and mask(item["quota_error"]),
    )
