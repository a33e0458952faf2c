# SPDX-License-Identifier: GPL-3.0-or-later
"""Stop work that must not go on once the controller has gone away."""

import contextlib
import os
import signal
from typing import Any, Iterator

from ._process import Interrupted

_SIGNALS = (signal.SIGALRM, signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


@contextlib.contextmanager
def watching() -> Iterator[None]:
    """Raise Interrupted in the block when nobody waits for our reply any more.

    With a terminal, that is a signal. With pipelining there is none, and only a failed write to our output shows it.
    So we write a space each second, which Ansible ignores.
    """

    def handle(number: int, _: Any) -> None:
        if number == signal.SIGALRM:
            with contextlib.suppress(OSError):
                os.write(1, b" ")
                return
        for one in _SIGNALS:  # sudo and the shell each pass a hangup on, and the caller has yet to clear up
            signal.signal(one, signal.SIG_IGN)
        former.clear()
        raise Interrupted

    former = {number: signal.getsignal(number) for number in _SIGNALS}
    try:
        for number in _SIGNALS:
            signal.signal(number, handle)
        signal.setitimer(signal.ITIMER_REAL, 1, 1)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in former.items():
            signal.signal(number, handler)
