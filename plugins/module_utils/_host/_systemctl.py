# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask systemd about a service, and have it restarted."""

import contextlib
import os
import re
from typing import Iterator, List, NamedTuple

from .._common import _process
from .._common._process import NodeError

JOB_SECONDS = 200  # systemd's own limits are 90 s to stop and 90 s to start
_OVERRIDE = "/run/systemd/system/{}.service.d/zzzz-lockstep.conf"


class Status(NamedTuple):
    state: str  # systemd's ActiveState
    pid: int  # 0 unless it is active
    started: int  # microseconds since boot

    @property
    def identity(self) -> str:
        """Differs after any restart."""
        return f"{self.pid}@{self.started}"


def status(unit: str) -> Status:
    output = _systemctl("show", "--property=ActiveState,MainPID,ExecMainStartTimestampMonotonic", unit, timeout=30)
    values = dict(line.split("=", 1) for line in output.splitlines() if "=" in line)
    state = values.get("ActiveState", "inactive")
    pid = int(values.get("MainPID", 0)) if state in ("active", "reloading") else 0
    return Status(state, pid, int(values.get("ExecMainStartTimestampMonotonic", 0)))


def dependents(unit: str) -> List[str]:
    """The running services that systemd restarts along with this one, as it may Docker with containerd."""
    output = _systemctl("show", "--property=RequiredBy,BoundBy,ConsistsOf", unit, timeout=30)
    names = {name for line in output.splitlines() for name in line.partition("=")[2].split()}
    return sorted(name for name in names if name.endswith(".service") and status(name).pid)


def restart(unit: str) -> None:
    _process.run(["systemctl", "reset-failed", unit], 30)  # or the limit on starts may refuse this one
    result = _process.run(["systemctl", "restart", unit], JOB_SECONDS)
    if result.status != 0:
        late = f" within {JOB_SECONDS} s" if result.status == _process.TIMED_OUT else ""
        raise NodeError(f"{unit} did not start{late}")


@contextlib.contextmanager
def command_override(unit: str, argv: List[str]) -> Iterator[None]:
    """For a while, have a service start with `argv`, whatever its files say."""
    escaped = (re.sub(r'[\\"\x00-\x1f]', lambda match: f"\\x{ord(match.group()):02x}", argument) for argument in argv)
    command = " ".join('"{}"'.format(argument.replace("%", "%%").replace("$", "$$")) for argument in escaped)
    path = _OVERRIDE.format(unit)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
            stream.write(os.fsencode(f"[Service]\nExecStart=\nExecStart={command}\n"))
        daemon_reload()
        yield
    finally:
        drop_override(unit)


def drop_override(unit: str) -> None:
    path = _OVERRIDE.format(unit)
    if os.path.exists(path):
        os.unlink(path)
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(path))
        daemon_reload()


def reload(unit: str) -> None:
    _systemctl("reload", unit)


def daemon_reload() -> None:
    _systemctl("daemon-reload")


def command_line(pid: int) -> List[str]:
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as stream:
            return [os.fsdecode(argument) for argument in stream.read().split(b"\0")[:-1]]
    except OSError:
        return []


def _systemctl(*arguments: str, timeout: float = JOB_SECONDS) -> str:
    result = _process.run(["systemctl", *arguments], timeout)
    if result.status != 0:
        raise NodeError(f"`systemctl {arguments[0]}` failed: {result.stderr_summary}")
    return result.out
