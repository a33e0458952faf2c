# SPDX-License-Identifier: GPL-3.0-or-later
"""Change one text of an API object from `old` to `new`, and only if nobody else has changed it."""

import contextlib
import time
from typing import TYPE_CHECKING, Any, Callable, Optional, TypeVar

from .._common._polling import attempts
from .._common._types import Json
from .._host._journal import Refused
from . import _kube

if TYPE_CHECKING:
    from .._common._protocol import ApiEdit


T = TypeVar("T")

RETRY_SECONDS = 120  # a restart of a control-plane kubelet can take the API server away for a minute

_TRANSIENT = (409, 429, 500, 502, 503, 504)
# An API server that has just started forbids everything until it has loaded its roles.
_FORBIDDEN = 403
_STARTING_SECONDS = 30


def with_retries(kubeconfig: str, work: Callable[[_kube.Client], T], seconds: float = RETRY_SECONDS) -> T:
    """Repeat `work` while the API server is away, or another writer comes between its read and its write."""
    last_away = time.monotonic()
    for _ in attempts(seconds, pause=1):
        try:
            with contextlib.closing(_kube.Client(kubeconfig)) as client:
                return work(client)
        except (_kube.NoAnswer, _kube.ApiError) as error:
            now, status = time.monotonic(), getattr(error, "status", None)
            if status is None or status in _TRANSIENT:
                last_away = now
            elif status != _FORBIDDEN or now - last_away > _STARTING_SECONDS:
                raise
            last_error = error
    raise last_error


def name(edit: "ApiEdit") -> str:
    return f"{edit['key'][-1]} of {edit['path']}"


def inverse(edit: "ApiEdit") -> "ApiEdit":
    return {**edit, "old": edit["new"], "new": edit["old"]}


def needed(edit: "ApiEdit") -> bool:
    return with_retries(edit["kubeconfig"], lambda client: _is_old(edit, client.get(edit["path"])), seconds=10)


def make(edit: "ApiEdit") -> None:
    def work(client: _kube.Client) -> None:
        found = client.get(edit["path"])
        if _is_old(edit, found):
            patch: Any = edit["new"]
            for part in reversed(edit["key"]):
                patch = {part: patch}
            patch.setdefault("metadata", {})["resourceVersion"] = found["metadata"]["resourceVersion"]
            client.patch(edit["path"], patch)

    with_retries(edit["kubeconfig"], work)


def _is_old(edit: "ApiEdit", found: Json) -> bool:
    value = _value(edit, found)
    if value not in (edit["old"], edit["new"]):
        raise Refused(f"somebody else has changed {name(edit)}")
    return value != edit["new"]


def _value(edit: "ApiEdit", found: Any) -> Optional[str]:
    for part in edit["key"]:
        found = found.get(part) if isinstance(found, dict) else None
    return found if isinstance(found, str) else None
