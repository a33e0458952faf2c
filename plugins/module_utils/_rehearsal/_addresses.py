# SPDX-License-Identifier: GPL-3.0-or-later
"""A program may listen on an address in an enclosure only if it could on the node."""

import contextlib
import socket
from typing import Iterable, List


def own_addresses(named: Iterable[str]) -> List[str]:
    """Binding a UDP socket sends nothing."""
    found = []
    for address in named:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((address, 0))
            found.append(address)
    return found
