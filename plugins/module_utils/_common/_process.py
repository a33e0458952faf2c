# SPDX-License-Identifier: GPL-3.0-or-later
"""Run a command on the node, with a time limit."""

import contextlib
import os
import shutil
import signal
import subprocess
from typing import Dict, NamedTuple, Optional, Sequence

# sudo's secure_path often lacks the directories that kubespray and Flatcar install to.
BINARY_DIRECTORIES = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin", "/opt/bin")
TIMED_OUT = 124
NOT_STARTED = 127


class NodeError(Exception):
    """A step on the node failed. The message is for the operator, and holds no secret."""


class Interrupted(BaseException):
    """The controller has gone away. A process that `run` has started ends with this."""


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def stderr_summary(self) -> str:
        """The end of the command's error output, on one line."""
        lines = (self.err.strip() or self.out.strip()).splitlines()
        return " ".join(line.strip() for line in lines[-4:])[-600:] or f"exit status {self.status}"


def which(name: str) -> Optional[str]:
    directories = (*BINARY_DIRECTORIES, *os.environ.get("PATH", "").split(os.pathsep))
    return shutil.which(name, path=os.pathsep.join(filter(None, directories)))


def run(
    argv: Sequence[str], timeout: float = 5, env: Optional[Dict[str, str]] = None, stdin: Optional[bytes] = None
) -> Result:
    """Run `argv` with no shell. A binary that is absent or hangs gives a status too."""
    binary = argv[0] if "/" in argv[0] else which(argv[0]) or argv[0]
    try:
        child = subprocess.Popen(
            [binary, *argv[1:]],
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "LC_ALL": "C", **(env or {})},
            cwd="/",
            start_new_session=True,
        )
    except OSError as error:
        return Result(NOT_STARTED, "", f"{argv[0]}: {error.strerror}")
    try:
        out, err = child.communicate(stdin, timeout=timeout)
    except Interrupted:
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        raise
    except subprocess.TimeoutExpired:
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.communicate(timeout=1)
        return Result(TIMED_OUT, "", f"{argv[0]} did not finish within {timeout:g} s")
    return Result(child.returncode, out.decode("utf-8", "replace"), err.decode("utf-8", "replace"))
