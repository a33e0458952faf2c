# SPDX-License-Identifier: GPL-3.0-or-later
"""Run the target's programs where they can do no harm: in a transient systemd unit that tests itself first.

systemd gives the unit its private network, its read-only view of the host, its system call filter and its caps, and
kills whatever is left in it. `_supervisor.py` adds what systemd 239 cannot: each program's root and PID namespace.
NodeError always means that a trial cannot be made, and never that a program refused something.
"""

import base64
import contextlib
import json
import os
import signal
import socket
import stat
import sys
import threading
from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple, TypeVar

from .._common._network import within
from .._common._polling import attempts
from .._common._process import NodeError, run
from .._common._types import Json
from . import _linux, _self_test, _supervisor
from ._image_files import Image

T = TypeVar("T")

_KEPT_OUTPUT = 1 << 20  # bytes, of both the start and the end
_START_SECONDS = 60
_ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin",
    "GOMAXPROCS": "2",  # Go would start a thread for each of the node's CPUs
}
_HOST_ENVIRONMENT = {"TMPDIR": "/dev/shm", "SYSTEMD_IGNORE_CHROOT": "1"}
# systemd 239 knows them all. PrivateDevices is not among them: no program sees the host's /dev, and on cgroup v1 it
# makes systemd rearrange the device cgroups of the unit's neighbours.
_PROPERTIES = {
    "ProtectSystem": "strict",
    "ProtectHome": "read-only",
    "ProtectKernelTunables": "yes",
    "ProtectControlGroups": "yes",
    "ReadOnlyPaths": "/run /sys -/sys/fs/selinux",  # the settings above leave these writable
    "BindReadOnlyPaths": "/proc/sys",  # as the node sees it: a new /proc lacks what is mounted below it
    "NoNewPrivileges": "yes",
    "RestrictAddressFamilies": "AF_UNIX AF_INET AF_INET6 AF_NETLINK",
    "RestrictNamespaces": "mnt pid ipc",
    "SystemCallFilter": "~@clock @debug @keyring @module @raw-io @reboot @swap",
    "SystemCallErrorNumber": "EPERM",
    "CPUQuota": f"{_self_test.CPUS * 100}%",
    "TasksMax": str(_self_test.TASKS),
    "MemorySwapMax": "0",
    "OOMScoreAdjust": str(_self_test.OOM_SCORE),
    "LimitCORE": "0",
    "LimitNOFILE": "65536",
    "KillSignal": "SIGKILL",
    "StandardOutput": "null",
    "StandardError": "null",
}


class Volume(NamedTuple):
    path: str
    source: Optional[str] = None  # a file or directory of the host, which is copied; None gives an empty directory
    writable: bool = False


class Program(NamedTuple):
    argv: Sequence[str]  # without an image, the first word is a path on the host
    environment: Mapping[str, str] = {}
    image: Optional[Image] = None
    volumes: Sequence[Volume] = ()
    files: Mapping[str, str] = {}  # texts by path, which replace whatever else is there
    directory: Optional[str] = None
    user: Tuple[int, int] = (0, 0)  # a uid and a gid, which also own the copies
    sockets: Sequence[str] = ()  # paths at which the program finds `Process.listeners`


class Process:
    """A program in an enclosure."""

    def __init__(self, name: str) -> None:
        self.listeners: Dict[str, socket.socket] = {}
        self.told: Json = {}  # all that the supervisor has said of it, but for its output
        self.root = ""  # a path to its root, which lasts as long as the enclosure
        self._name = name
        self._head, self._tail = b"", bytearray()
        self._stopped = False

    def poll(self) -> Optional[int]:
        """Its exit status, or minus a signal's number. Raises NodeError if it was the enclosure that ended it."""
        if "failure" in self.told:
            raise NodeError(self.told["failure"])
        status: Optional[int] = self.told.get("status")
        if status == -signal.SIGKILL and not self._stopped:
            raise NodeError(f"{self._name} was killed, as happens when the enclosure or the node runs out of memory")
        if status and self.root and not os.statvfs(self.root).f_bavail:
            raise NodeError(f"{self._name} has used up the enclosure's writable space")
        return status

    def wait(self, seconds: float) -> Optional[int]:
        for _ in attempts(seconds, pause=0.02):
            if self.poll() is not None:
                break
        return self.poll()

    def stop(self) -> None:
        if self.poll() is None:
            self._stopped = True
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.told["host_pid"], signal.SIGKILL)
            self.wait(_START_SECONDS)

    def output(self) -> str:
        """Its stdout and stderr, without the middle if they are long. They may hold secrets."""
        tail = bytes(self._tail)
        if len(tail) == _KEPT_OUTPUT:  # a secret in a line that is cut could not be recognised
            return (self._head[: self._head.rfind(b"\n") + 1] + tail.partition(b"\n")[2]).decode("utf-8", "replace")
        return (self._head + tail).decode("utf-8", "replace")

    def read_files(self, directory: str) -> Dict[str, bytes]:
        """The regular files below one of its directories, by relative path, even after it has ended."""
        top, found = self.root + directory, {}
        for parent, _, names in os.walk(top):
            for path in (f"{parent}/{name}" for name in names):
                if stat.S_ISREG(os.lstat(path).st_mode):
                    with open(path, "rb") as stream:
                        found[os.path.relpath(path, top)] = stream.read(_KEPT_OUTPUT)
        return found

    def note(self, event: Json) -> None:
        chunk = base64.b64decode(event.pop("output", ""))
        room = _KEPT_OUTPUT - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[:-_KEPT_OUTPUT]
        self.told.update(event)


class Enclosure:
    """A context manager. The caps hold for all of its programs together, and they share one loopback.

    With `host`, they have the host's network, sockets and processes instead, and see all of its files read-only.
    """

    def __init__(self, seconds: int, memory: int, addresses: Sequence[str] = (), host: bool = False) -> None:
        self._name = f"lockstep-rehearsal-{os.urandom(4).hex()}.service"
        self._seconds, self._memory, self._addresses, self._host = seconds, memory, list(addresses), host
        self._processes = [Process("the enclosure")]
        self._open = contextlib.ExitStack()

    def __enter__(self) -> "Enclosure":
        with contextlib.ExitStack() as self._open:
            self._start_unit()
            self._open = self._open.pop_all()
        return self

    def __exit__(self, *_: Any) -> None:
        self._open.close()

    def start(self, program: Program) -> Process:
        process, image = Process(os.path.basename(program.argv[0])), program.image
        self._processes[_supervisor.UNIT].poll()
        self._processes.append(process)
        defaults = {**_ENVIRONMENT, **(_HOST_ENVIRONMENT if self._host else {}), **(image.environment if image else {})}
        self._send(
            {
                **program._asdict(),
                "image": image.layers if image else None,
                "environment": {**defaults, **program.environment},
                "directory": program.directory or (image.directory if image else None),
            }
        )
        self._await(process, "host_pid", "sockets")
        pid = process.told["host_pid"]
        root = os.open(f"/proc/{pid}/root", os.O_RDONLY)
        self._open.callback(os.close, root)
        self._open.callback(setattr, process, "root", "")
        process.root = f"/proc/self/fd/{root}"
        for path, directory in process.told["sockets"].items():
            process.listeners[path] = listener = self._open.enter_context(socket.socket(socket.AF_UNIX))
            place = f"/proc/{pid}/fd/{directory}/{os.path.basename(path)}"
            listener.bind(place)
            os.chown(place, *program.user)
            listener.listen()
        os.kill(pid, _supervisor.GO)
        return process

    def inside(self, work: Callable[[], T]) -> T:
        """Do something in the enclosure's network. It gets a thread of its own, so this one stays in the host's."""

        def joined() -> T:
            _linux.join(self._network, _linux.NETWORK)
            return work()

        return within(self._seconds, joined)

    def _start_unit(self) -> None:
        """The unit opens our pipes through /proc, so nothing that is meant for it is ever on a disk."""
        (commands, self._commands), (events, written) = os.pipe(), os.pipe()
        threading.Thread(target=self._listen, args=(events,), daemon=True).start()
        self._open.callback(run, ["systemctl", "stop", self._name], _START_SECONDS)
        self._open.callback(os.close, self._commands)
        own, unit = f"/proc/{os.getpid()}", self._processes[_supervisor.UNIT]
        try:
            self._send(
                {
                    "name": self._name,
                    "host": self._host,
                    "memory": self._memory,
                    "addresses": self._addresses,
                    "network": os.readlink(f"{own}/ns/net"),
                }
            )
            result = run([*self._command(own), f"{own}/fd/{commands}", f"{own}/fd/{written}"], _START_SECONDS)
            if result.status:
                raise NodeError(f"systemd cannot start the enclosure: {result.stderr_summary}")
            self._await(unit, "pid")
        finally:
            os.close(commands)
            os.close(written)
        self._network = os.open(f"/proc/{unit.told['pid']}/ns/net", os.O_RDONLY)
        self._open.callback(os.close, self._network)

    def _command(self, own: str) -> List[str]:
        properties = {
            "PrivateNetwork": "no" if self._host else "yes",
            "MemoryMax": str(self._memory),
            "RuntimeMaxSec": str(self._seconds),
            **_PROPERTIES,
        }
        code = os.path.abspath(_supervisor.__file__).rsplit("/", _supervisor.__name__.count(".") + 1)[0]
        return [
            *("systemd-run", "--quiet", "--collect", f"--unit={self._name}", "--description=lockstep.k8s rehearsal"),
            *(f"--property={name}={value}" for name, value in properties.items()),
            *(f"--setenv=PYTHONPATH={own}/root{code}", "--setenv=LC_ALL=C.UTF-8"),
            *(sys.executable, "-B", "-S", "-m", _supervisor.__name__),
        ]

    def _send(self, message: Json) -> None:
        data = json.dumps(message).encode() + b"\n"
        with contextlib.suppress(BrokenPipeError):  # the unit has ended, which `_await` reports
            while data:
                data = data[os.write(self._commands, data) :]

    def _await(self, process: Process, *keys: str) -> None:
        for count, _ in enumerate(attempts(_START_SECONDS, pause=0.01), 1):
            gone = count % 100 == 0 and run(["systemctl", "is-active", self._name], _START_SECONDS).status
            if process.poll() is not None or gone:
                break
            if all(key in process.told for key in keys):
                return
        raise NodeError(f"the enclosure did not start: see `journalctl -u {self._name}`")

    def _listen(self, events: int) -> None:
        with open(events, "rb") as stream:
            for line in stream:
                subject, event = json.loads(line)
                self._processes[subject].note(event)
        for process in self._processes:
            if "status" not in process.told:
                caps = f"{self._seconds} s and {self._memory >> 20} MiB"
                process.told.setdefault("failure", f"the enclosure was stopped before the end (its caps are {caps})")
