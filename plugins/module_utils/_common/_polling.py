# SPDX-License-Identifier: GPL-3.0-or-later
"""Try something again until it works or the time is up."""

import time
from typing import Iterator


def attempts(seconds: float, pause: float) -> Iterator[None]:
    """Yield at once, and again after each pause. The loop ends after the first attempt that finishes too late."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() <= deadline:
        time.sleep(pause)
        yield
