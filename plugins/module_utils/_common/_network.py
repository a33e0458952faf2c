# SPDX-License-Identifier: GPL-3.0-or-later
"""What the client of the Kubernetes API and the client of registries share."""

import socket
import ssl
import threading
from typing import Callable, List, TypeVar

T = TypeVar("T")

_PARTIAL_CHAIN = 0x80000  # `ssl` names this flag only from Python 3.10


def tls_context(verify: bool) -> ssl.SSLContext:
    """A context that trusts no CA yet. As in Go, any certificate that it is given may end a chain, not only a root."""
    # From Python 3.13, create_default_context is too strict for kubeadm's certificates.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= _PARTIAL_CHAIN
    if not verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def within(seconds: float, work: Callable[[], T]) -> T:
    """Return or raise what `work` does, or raise socket.timeout and leave it running in its thread.

    A socket's own timeout bounds neither a name lookup nor a server that sends its reply very slowly.
    """
    results: List[T] = []
    errors: List[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if results:
        return results[0]
    raise errors[0] if errors else socket.timeout()
