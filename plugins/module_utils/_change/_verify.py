# SPDX-License-Identifier: GPL-3.0-or-later
"""Verify that a running service has loaded its settings, and stays up with them."""

import contextlib
import http.client
import os
import time
from typing import TYPE_CHECKING, Callable, List, Optional

from .._common import _process
from .._common._process import NodeError
from .._host import _systemctl
from .._runtime import _cri, _grpc

if TYPE_CHECKING:
    from .._common._protocol import Setup


SILENT_SECONDS = 90  # for a service to answer at all
WRONG_SECONDS = 4  # for a wrong answer to come right, as after a reload
# A kubelet answers /healthz before it sets up cgroups and volumes, either of which may still end it.
STEADY_SECONDS = {"kubelet": 4.0}
DEFAULT_STEADY_SECONDS = 1.0
POLL_SECONDS = 0.25


class _NotYet(Exception):
    """The service may only need more time."""


def verify(unit: str, setup: "Setup", former: "Setup", has_started: Callable[[], bool] = lambda: False) -> None:
    """Wait until one process of `unit` has run `setup` for a while, or `has_started` shows that its start is over.

    `former` is what it ran before.
    """
    first = _systemctl.status(unit)
    began = time.monotonic()
    good_since = None
    while True:
        if not first.pid or _systemctl.status(unit).identity != first.identity:
            raise NodeError(f"{unit} did not stay up")
        try:
            problem = (
                _command_problem(first.pid, setup, former)
                or _answer_problem(setup)
                or _version_problem(first.pid, setup)
            )
            limit = WRONG_SECONDS
        except _NotYet as silence:
            problem, limit = str(silence), SILENT_SECONDS
        now = time.monotonic()
        if problem and now - began > limit:
            raise NodeError(f"{unit} runs, but {problem}")
        good_since = None if problem else good_since or now
        if good_since and (now - good_since >= STEADY_SECONDS.get(unit, DEFAULT_STEADY_SECONDS) or has_started()):
            return
        time.sleep(POLL_SECONDS)


def _answer_problem(setup: "Setup") -> Optional[str]:
    if setup["healthz"] and not is_healthy(*setup["healthz"]):
        raise _NotYet("its /healthz does not answer ok")
    if not setup["endpoint"]:
        return None
    try:
        image = reported_pause_image(setup["endpoint"])
    except (NodeError, ValueError) as error:
        if getattr(error, "code", None) == _grpc.UNIMPLEMENTED:
            return "its CRI plugin did not load"
        raise _NotYet(f"its CRI does not answer: {error}") from None
    # containerd 2 does not report it. Its dump was compared with the image, and the process is younger than the files.
    if image and setup["image"] and image != setup["image"]:
        return f"its pause image is {image}, and not {setup['image']}"
    return None


def reported_pause_image(endpoint: str) -> Optional[str]:
    image: Optional[str] = _cri.Runtime(endpoint).settings().get("sandboxImage")
    return image


def _command_problem(pid: int, setup: "Setup", former: "Setup") -> Optional[str]:
    """Only the arguments that were to change count: a new package may bring a unit that changes others."""
    running = _systemctl.command_line(pid)
    new, old = setup["words"], former["words"]
    if not new or not old or os.path.basename(new[0]) != setup["program"]:
        return None
    wrong = [
        argument
        for argument in new[1:] + old[1:]
        if (argument in new) != (argument in old) and (argument in new) != (argument in running)
    ]
    # A value may be secret, so only a flag is named.
    return f"its command line is not the planned one {_flag_names(wrong)}".rstrip() if wrong else None


def _flag_names(argv: List[str]) -> str:
    names = sorted({argument.partition("=")[0] for argument in argv if argument.startswith("-")})
    return f"in {', '.join(names)}" if names else ""


def _version_problem(pid: int, setup: "Setup") -> Optional[str]:
    if not setup["version"]:
        return None
    try:
        binary = os.readlink(f"/proc/{pid}/exe")
    except OSError:
        return "its binary cannot be inspected"
    if binary.endswith(" (deleted)"):
        return "not the binary that is installed now"
    if os.path.basename(binary) != setup["program"]:
        return None
    reported = _process.run([binary, "--version"], 20).out.strip().rpartition(" v")[2]
    return (
        None if release(reported) == release(setup["version"]) else f"its version is {reported}, not {setup['version']}"
    )


def release(version: str) -> str:
    """A version without its `v` and a vendor's suffix."""
    return version.lstrip("v").partition("-")[0].partition("+")[0]


def is_healthy(address: str, port: int) -> bool:
    try:
        with contextlib.closing(http.client.HTTPConnection(address, port, timeout=3)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
