# SPDX-License-Identifier: GPL-3.0-or-later
"""Say on the terminal what a run has left if it ends before its report, as after Ctrl-C or with its last host lost."""

from __future__ import annotations

import atexit
import os

from ansible.utils.display import Display

from .._ansible_core.store import Key, Store

_MESSAGE = Key[str]("interruption")
PLAYBOOK_PID = os.getpid()  # of ansible-playbook itself, which imports the action plugins before it forks


def prepare(message: str) -> None:
    """Keep the message for the case that the run ends now."""
    Store("run").put(_MESSAGE, message)


def cancel() -> None:
    Store("run").clear(_MESSAGE)


# The handler that was registered last runs first, so Ansible has not yet removed its temporary directory.
@atexit.register
def _say() -> None:
    if os.getpid() == PLAYBOOK_PID and (message := Store("run").get(_MESSAGE)):
        Display().display(f"\n{message}", stderr=True)
