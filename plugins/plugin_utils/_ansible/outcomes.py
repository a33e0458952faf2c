# SPDX-License-Identifier: GPL-3.0-or-later
"""What became of each host's repair."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .store import Store

Json = dict[str, Any]

_ORDER = ("failed", "restored", "refused", "not-attempted", "repaired", "planned", "unchanged")


def outcome(name: str, changes: Iterable[str] = (), message: str = "", warnings: Iterable[str] = ()) -> Json:
    return {"outcome": name, "changes": list(changes), "message": message, "warnings": list(warnings)}


def went_wrong(result: Json) -> bool:
    return result["outcome"] in ("failed", "restored")


def record(store: Store, host: str, result: Json) -> None:
    """After a failure, no further host is changed."""
    store.put("outcome", host, result)
    if went_wrong(result) and not store.get("halt"):
        store.put("halt", "", host)


def summary(store: Store, hosts: Iterable[str]) -> list[Json]:
    """The outcomes and refusals, with the hosts that share one grouped."""
    if not store.get("planned"):
        return []
    merged: dict[str, Json] = {}
    for host in sorted(hosts):
        for result in filter(None, [store.get("outcome", host), *(store.get("refusals", host) or ())]):
            merged.setdefault(repr(result), {"hosts": [], **result})["hosts"].append(host)
    return sorted(merged.values(), key=lambda result: _ORDER.index(result["outcome"]))


def foreseen(store: Store, hosts: Iterable[str]) -> dict[str, set[str]]:
    """In check mode, the checks that the real run would clear on each host."""
    cleared: dict[str, set[str]] = store.get("cleared") or {}
    refused = {
        host for host in hosts if cleared.get(host) and (store.get("outcome", host) or {}).get("outcome") == "refused"
    }
    return {host: checks for host, checks in cleared.items() if host not in refused}
