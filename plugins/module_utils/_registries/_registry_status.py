# SPDX-License-Identifier: GPL-3.0-or-later
"""The possible results of asking a registry. Only MISSING and WRONG_ARCHITECTURE say that a pull must fail."""

from .._common._process import NodeError

PULLABLE = "pullable"
MISSING = "missing"
WRONG_ARCHITECTURE = "wrong-architecture"
RATE_LIMITED = "rate-limited"
REFUSED = "refused"
UNTRUSTED = "untrusted"
MALFORMED = "malformed"
UNREACHABLE = "unreachable"
UNKNOWN = "unknown"  # the runtime's way to the registry cannot be followed


class Failure(NodeError):
    """We write the message ourselves: a server's may echo credentials, and a URL may hold a signature."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
