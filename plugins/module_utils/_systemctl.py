# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask systemd about a service, and have it restarted."""

import os
import time
from typing import List, NamedTuple

from . import _process
from ._process import NodeError

JOB_SECONDS = 200  # systemd's own limits are 90 s to stop and 90 s to start


class Status(NamedTuple):
    state: str  # systemd's ActiveState
    pid: int  # 0 unless it is active
    started: int  # microseconds since boot

    @property
    def identity(self) -> str:
        """Differs after any restart."""
        return f"{self.pid}@{self.started}"

    @property
    def started_at(self) -> float:
        return time.time() - time.monotonic() + self.started / 1e6


def status(unit: str) -> Status:
    said = _systemctl("show", "--property=ActiveState,MainPID,ExecMainStartTimestampMonotonic", unit, timeout=30)
    values = dict(line.split("=", 1) for line in said.splitlines() if "=" in line)
    state = values.get("ActiveState", "inactive")
    pid = int(values.get("MainPID", 0)) if state in ("active", "reloading") else 0
    return Status(state, pid, int(values.get("ExecMainStartTimestampMonotonic", 0)))


def dependents(unit: str) -> List[str]:
    """The running services that systemd restarts along with this one, as it may Docker with containerd."""
    said = _systemctl("show", "--property=RequiredBy,BoundBy,ConsistsOf", unit, timeout=30)
    names = {name for line in said.splitlines() for name in line.partition("=")[2].split()}
    return sorted(name for name in names if name.endswith(".service") and status(name).pid)


def restart(unit: str) -> None:
    _process.run(["systemctl", "reset-failed", unit], 30)  # or the limit on starts may refuse this one
    result = _process.run(["systemctl", "restart", unit], JOB_SECONDS)
    if result.status != 0:
        late = f" within {JOB_SECONDS} s" if result.status == _process.TIMED_OUT else ""
        raise NodeError(f"{unit} did not start{late} (see `journalctl -u {unit}`)")


def reload(unit: str) -> None:
    _systemctl("reload", unit)


def daemon_reload() -> None:
    _systemctl("daemon-reload")


def command_line(pid: int) -> List[str]:
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as stream:
            return [os.fsdecode(word) for word in stream.read().split(b"\0")[:-1]]
    except OSError:
        return []


def _systemctl(*arguments: str, timeout: float = JOB_SECONDS) -> str:
    result = _process.run(["systemctl", *arguments], timeout)
    if result.status != 0:
        raise NodeError(f"`systemctl {arguments[0]}` failed: {result.complaint}")
    return result.out
