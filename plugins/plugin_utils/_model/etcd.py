# SPDX-License-Identifier: GPL-3.0-or-later
"""etcd's members, as one host finds them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class EtcdMember:
    id: str  # as etcdctl prints it; empty where an external etcd gives no list, and an endpoint stands for a member
    name: str  # empty until it has started
    state: Literal["healthy", "unhealthy", "down", "unstarted", "unknown"]
    reason: str | None = None
    peer_urls: list[str] = field(default_factory=list)
    learner: bool = False
    own: bool = False  # it runs on this host
    # The rest is None where the member did not say, or was not asked. Sizes are in bytes.
    version: str | None = None
    alarms: list[str] | None = None  # of any member: NOSPACE, CORRUPT
    size: int | None = None  # of its database file
    in_use: int | None = None
    quota: int | None = None  # negative if it is turned off
    quota_error: str | None = None


@dataclass(frozen=True)
class Etcd:
    members: list[EtcdMember] = field(default_factory=list)  # empty with an `error`, or on a host that uses no etcd
    error: str | None = None
    own_down: bool = False
    own_peer_urls: list[str] = field(default_factory=list)
