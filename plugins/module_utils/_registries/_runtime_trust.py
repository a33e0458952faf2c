# SPDX-License-Identifier: GPL-3.0-or-later
"""Learn whether a running runtime trusts a registry that the system has come to trust since it started.

A Go program reads the system's CAs once, at its first use of them. No file records when that was, so the runtime is
asked to pull a digest that no image has. That fetches nothing, and fails either at the handshake or with a 404.
"""

import os
import re
from typing import Dict, Optional

from .._common._process import NodeError
from .._runtime import _cri
from . import _registry_link

_NO_IMAGE = "sha256:" + "0" * 64
_DISTRUST = re.compile(r'"https://([\w.:\[\]-]{1,260})/[^"]*": [^"]*x509: certificate signed by unknown authority')


def distrusted_host(endpoint: str, name: str, environment: Dict[str, str]) -> Optional[str]:
    """The server that the runtime refuses on its way to this image name, which has no tag."""
    try:
        started = os.stat(_cri.socket_path(endpoint)).st_ctime
        directories, files = _registry_link.system_trust(environment)
        if any(os.stat(path).st_ctime > started for path in directories + files):
            _cri.Runtime(endpoint).pull(f"{name}@{_NO_IMAGE}", _cri.TIMEOUT)
    except (OSError, NodeError) as error:
        refused = _DISTRUST.search(str(error))
        return refused.group(1) if refused else None
    return None
