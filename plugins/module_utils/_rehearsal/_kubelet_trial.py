# SPDX-License-Identifier: GPL-3.0-or-later
"""Start the target's kubelet beside a stand-in for the runtime, and see how far it gets.

It starts twice. With its own arguments, it must get as far as waiting for the runtime to be ready. The rest of its
start needs cgroups, so the second start does without them, and must get to the end of its container manager's start.
"""

import os
from typing import TYPE_CHECKING, Callable, List

from .._common._polling import attempts
from .._common._process import NOT_STARTED
from . import _refusal, _stand_ins
from ._addresses import own_addresses
from ._enclosure import Enclosure, Process, Program, Volume

if TYPE_CHECKING:
    from .._common._protocol import KubeletTrial, TrialAnswer

_SECONDS = 45  # for each start
_MEMORY = 512 << 20
_SETTLE_SECONDS = 0.2  # its servers start beside the rest, and end it if they cannot
# The size of the enclosure's disk is not the node's.
_WITHOUT_CGROUPS = (
    "--cgroups-per-qos=false",
    "--enforce-node-allocatable=",
    "--local-storage-capacity-isolation=false",
)
_LAST_SOCKET = "/var/lib/kubelet/device-plugins/kubelet.sock"  # whatever --root-dir says
_SYSTEM_FILES = ("/etc/hosts", "/etc/machine-id", "/etc/os-release", "/etc/passwd")
_NEEDS_MORE = "read-only file system|dial tcp|systemd not running|dbus|rootfs info|start cAdvisor|configuring root dir"
# cAdvisor watches each cgroup of the node, and the kernel limits such watches for each user.
_NOBODY = (65534, 65534)


def run(request: "KubeletTrial") -> "TrialAnswer":
    program = Program(
        [request["program"], *request["arguments"]],
        request["environment"],
        volumes=_volumes(request),
        files=request["files"],
        directory=request["directory"],
        sockets=[path for path in request["sockets"] if request["sockets_to_come"] or os.path.exists(path)],
    )
    waiting, ready = (_stand_ins.Runtime(request["cgroup_driver"], is_ready) for is_ready in (False, True))
    with Enclosure(3 * _SECONDS, _MEMORY, own_addresses(request["addresses"])) as enclosure:
        first = _answer(enclosure.start(program), waiting, lambda _: "Status" in waiting.asked, _NEEDS_MORE)
        if first["outcome"] != "passed":
            return first
        second = _answer(
            enclosure.start(program._replace(argv=[*program.argv, *_WITHOUT_CGROUPS], user=_NOBODY)),
            ready,
            lambda root: os.path.exists(root + _LAST_SOCKET),
            f"{_NEEDS_MORE}|permission denied",
        )
    # Before it asks the runtime anything, it can only have refused the flags that we added.
    if second["outcome"] == "passed" or (second["outcome"] == "refused" and ready.asked):
        return second
    return {"outcome": "passed", "message": "", "untried": ["the end of its container manager's start"]}


def _answer(
    process: Process, runtime: _stand_ins.Runtime, has_arrived: Callable[[str], bool], needs_more: str
) -> "TrialAnswer":
    for listener in process.listeners.values():
        _stand_ins.serve(listener, runtime.answer)
    for _ in attempts(_SECONDS, pause=0.02):
        arrived = has_arrived(process.root)
        status = process.wait(_SETTLE_SECONDS) if arrived else process.poll()
        if arrived or status is not None:
            break
    process.stop()
    if status == NOT_STARTED:
        return {"outcome": "not-tried", "message": f"it cannot be run: {_refusal.last_words(process.output())}"}
    if status is not None:
        return _refusal.answer(status, process.output(), needs_more)
    if arrived:
        return {"outcome": "passed", "message": ""}
    return {"outcome": "not-tried", "message": f"it neither started nor stopped within {_SECONDS} s"}


def _volumes(request: "KubeletTrial") -> List[Volume]:
    """Of its root directory it gets only the files, which are its checkpoints, and nothing of any pod."""
    root = request["root"]
    volumes = [Volume(root, root if os.path.isdir(root) else None, writable=True)]
    volumes += [Volume(path, writable=True) for path in _children(root) if os.path.isdir(path)]
    volumes += [Volume(path, writable=True) for path in request["empty_directories"] if os.path.isdir(path)]
    volumes += [Volume(path, path, writable=True) for path in request["directories"]]
    # A link may lead to a file that is not listed.
    links = [
        os.path.join(parent, name)
        for directory in request["directories"]
        for parent, _, names in os.walk(directory)
        for name in names
        if os.path.islink(os.path.join(parent, name))
    ]
    return volumes + [
        Volume(path, path) for path in (*_SYSTEM_FILES, *request["named"], *links) if os.path.isfile(path)
    ]


def _children(directory: str) -> List[str]:
    return [os.path.join(directory, name) for name in os.listdir(directory)] if os.path.isdir(directory) else []
