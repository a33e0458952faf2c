# SPDX-License-Identifier: GPL-3.0-or-later
"""Find out whether a connection to a runtime's socket would make systemd start a service that is stopped."""

import os
import re
from typing import Optional

from .._common._process import TIMED_OUT, run

DOCKER_SOCKET = "/run/docker.sock"

_SECONDS = 10
_PATH = re.compile(r"^Listen\w*=(/.*?)(?: \(\w+\))?$", re.M)
_SERVICE = re.compile(r"^Triggers=(\S+)", re.M)


def reason_not_to_connect(path: str) -> Optional[str]:
    """A socket unit is `listening` while it waits to start its service, and `running` once that runs."""
    result = run(["systemctl", "show", "--property=Id,Listen,SubState,Triggers", "*.socket"], _SECONDS)
    if result.status == TIMED_OUT:
        return f"{path} was not asked: systemd did not say whether that would start a service"
    # cri-dockerd passes each call on to Docker.
    reaches_docker = "docker" in os.path.basename(path)
    paths = {os.path.realpath(each) for each in ([path, DOCKER_SOCKET] if reaches_docker else [path])}
    for unit in result.out.split("\n\n"):
        service = "".join(_SERVICE.findall(unit))
        reached = paths.intersection(map(os.path.realpath, _PATH.findall(unit)))
        if "SubState=listening" in unit.splitlines() and (reached or (reaches_docker and service == "docker.service")):
            return f"{service or 'its service'} is stopped, and a connection to {path} would start it"
    return None
