# SPDX-License-Identifier: GPL-3.0-or-later
"""End a fork's connection when ansible-playbook is killed. Ansible leaves the fork, and so its module, running."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def ending_with_playbook() -> Iterator[None]:
    """For a module that watches its output (`module_utils/_common/_hangup.py`): that closes when the fork ends."""
    parent, done = multiprocessing.parent_process(), threading.Event()

    def watch(pid: int | None) -> None:
        while not done.wait(0.5):
            if os.getppid() != pid:
                os.kill(os.getpid(), signal.SIGKILL)

    if parent:
        threading.Thread(target=watch, args=(parent.pid,), daemon=True).start()
    try:
        yield
    finally:
        done.set()
