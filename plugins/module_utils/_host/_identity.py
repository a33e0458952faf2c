# SPDX-License-Identifier: GPL-3.0-or-later
"""Distinguish one running machine from another."""

import hashlib
import os
from typing import Optional


def identity() -> Optional[str]:
    """Clones share /etc/machine-id but no boot id. Containers share the boot id but no root directory."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            boot = file.read()
    except OSError:
        return None
    root = os.stat("/")
    return hashlib.sha256(repr((boot, root.st_dev, root.st_ino, os.uname().nodename)).encode()).hexdigest()[:32]
