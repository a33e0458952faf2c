# SPDX-License-Identifier: GPL-3.0-or-later
"""The main process of an enclosure's unit. It starts programs for `_enclosure.py`, and tells it what they do.

It reads the unit's description and then one program from each line of a pipe, and writes events to another. When the
module ends, in whatever way, the first pipe closes and this process exits. systemd then kills the rest of the unit.
"""

import base64
import contextlib
import errno
import json
import os
import shutil
import signal
import sys
from typing import Any, Callable, Iterator, List

from .._common._process import NOT_STARTED, NodeError, run
from .._common._serve import describe_bug
from .._common._types import Json
from . import _linux, _root, _self_test

UNIT = 0  # the subject of the unit's own events; programs are numbered from 1
GO = signal.SIGUSR1

_CHUNK = 2048  # processes share the pipe, and only a write of up to 4096 bytes stays whole

Tell = Callable[..., None]


def main(commands_path: str, events_path: str) -> None:
    events = os.open(events_path, os.O_WRONLY)

    def teller(subject: int) -> Tell:
        def tell(**event: Any) -> None:
            os.write(events, json.dumps([subject, event]).encode() + b"\n")

        return tell

    with open(commands_path, "rb") as commands, _reporting(teller(UNIT)):
        unit = json.loads(commands.readline())
        _self_test.require(_self_test.of_unit(unit))
        if not unit["host"]:
            _add_addresses(unit["addresses"])
        teller(UNIT)(pid=os.getpid())
        for number, line in enumerate(commands, 1):
            if not os.fork():
                with _reporting(teller(number)):
                    _watch(json.loads(line), unit, teller(number))


@contextlib.contextmanager
def _reporting(tell: Tell) -> Iterator[None]:
    """The block is the rest of its process's life."""
    try:
        yield
    except NodeError as error:
        tell(failure=str(error)[:600])
    except OSError as error:
        tell(failure=f"the enclosure cannot be set up: {error.filename or ''} ({describe_bug(error)})"[:600])
    except Exception as error:
        tell(failure=f"the enclosure cannot be set up ({describe_bug(error)})")
    finally:
        os._exit(0)


def _add_addresses(addresses: List[str]) -> None:
    """Kubernetes' programs find the node's address by its default route."""
    own = [address for address in addresses if address != "::1" and not address.startswith("127.")]
    lines = [f"address replace {address} dev lo" for address in own]
    lines += sorted({f"route add {'::/0' if ':' in address else 'default'} dev lo" for address in own})
    result = (
        run(["ip", "-batch", "-"], timeout=30, stdin="".join(f"{line}\n" for line in lines).encode()) if own else None
    )
    if result and result.status:
        raise NodeError(f"the enclosure's loopback cannot be given the node's addresses: {result.stderr_summary}")


def _watch(program: Json, unit: Json, tell: Tell) -> None:
    """Start a program as the first process of new namespaces, and pass on its output and its end."""
    # systemctl, which kubeadm runs, does not talk to a systemd in another PID namespace.
    _linux.unshare(_linux.NEW_IPC | (0 if unit["host"] else _linux.NEW_PIDS))
    output, written = os.pipe()
    pid = os.fork()
    if not pid:
        with _reporting(tell):
            _become(program, unit, written, tell)
    os.close(written)
    tell(host_pid=pid)
    for chunk in iter(lambda: os.read(output, _CHUNK), b""):
        tell(output=base64.b64encode(chunk).decode())
    # The program is not reaped, so that no other process gets its id while the module may still signal it.
    end: Any = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    status = end.si_status if end.si_code == os.CLD_EXITED else -end.si_status
    if status and _self_test.cgroup_words("pids", "pids.events", "pids.events")[1:2] not in ([], ["0"]):
        tell(failure=f"the programs reached the enclosure's cap of {_self_test.TASKS} tasks")
    tell(status=status)
    signal.pause()


def _become(program: Json, unit: Json, output: int, tell: Tell) -> None:
    _linux.unshare(_linux.NEW_MOUNTS)
    os.umask(0o022)
    sockets = _root.build(program, unit["host"])
    uid, gid = program["user"]
    os.fchown(output, uid, gid)  # a program may open /dev/stdout
    _linux.become(uid, gid, _self_test.HOST_CAPABILITIES if unit["host"] else 0)
    _self_test.require(_self_test.of_process(unit["host"]))
    signal.pthread_sigmask(signal.SIG_BLOCK, [GO])
    tell(sockets=sockets)
    signal.sigwait([GO])
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [GO])
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for number, descriptor in enumerate((os.open("/dev/null", os.O_RDONLY), output, output)):
        os.dup2(descriptor, number)
    argv, environment = program["argv"], program["environment"]
    try:
        os.chdir(program["directory"] or "/")
        os.execve(shutil.which(argv[0], path=environment["PATH"]) or argv[0], argv, environment)
    except OSError as error:
        if not program["image"] or error.errno not in (errno.ENOENT, errno.ENOEXEC):
            raise NodeError(f"{argv[0]} cannot be run in the enclosure: {error.strerror}") from None
        # The image is at fault, and its pod would fail too.
        os.write(output, os.fsencode(f"exec {argv[0]}: {error.strerror}\n"))
        os._exit(NOT_STARTED)


if __name__ == "__main__":
    main(*sys.argv[1:])
