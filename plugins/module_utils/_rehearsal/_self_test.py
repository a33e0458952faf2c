# SPDX-License-Identifier: GPL-3.0-or-later
"""Find out, from inside, whether the enclosure holds. systemd silently leaves out what it or the kernel cannot apply.

These tests only read: a trial write to a sysctl or a cgroup would be the very harm that they are to rule out.
"""

import os
import re
import stat
from typing import Iterator, List

from .._common._process import NodeError, run
from .._common._types import Json
from ._root import SPACE

CPUS = 1
TASKS = 512
OOM_SCORE = 1000
# CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER and CAP_NET_BIND_SERVICE: kubeadm reads others' files, and tries its ports.
HOST_CAPABILITIES = 1 << 0 | 1 << 1 | 1 << 3 | 1 << 10

_SECCOMP_FILTER = "2"


def require(faults: Iterator[str]) -> None:
    found = list(faults)
    if found:
        raise NodeError(f"the enclosure failed its self-test: {'; '.join(found)}")


def of_unit(unit: Json) -> Iterator[str]:
    """What systemd was to set up. It is tested before anything else is done, such as giving the loopback an address."""
    if not unit["host"] and os.readlink("/proc/self/ns/net") in (unit["network"], os.readlink("/proc/1/ns/net")):
        yield "it has the host's network"
    if not _capped(cgroup_words("memory", "memory.max", "memory.limit_in_bytes"), unit["memory"]):
        yield "its memory is not capped"
    cpu = cgroup_words("cpu", "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    if not cpu or not _capped(cpu, CPUS * int(cpu[1])):
        yield "its CPU time is not capped"
    if not _capped(cgroup_words("pids", "pids.max", "pids.max"), TASKS):
        yield "its number of tasks is not capped"
    if int(_read("/proc/self/oom_score_adj")) != OOM_SCORE:
        yield "it is not the OOM killer's first choice"
    shown = run(["systemctl", "show", "--property=RuntimeMaxUSec,KillMode", unit["name"]], timeout=30).out
    if not shown:
        yield "systemd does not say how it is set up"
    elif not re.search(r"^RuntimeMaxUSec=\d", shown, re.M):
        yield "its time is not capped"
    if shown and "KillMode=control-group" not in shown:
        yield "its processes would outlive it"


def of_process(host: bool) -> Iterator[str]:
    """What a program would be able to do. It is tested in the program's own process, as the last step before exec."""
    status = dict(re.findall(r"^(\w+):\s*(.*)$", _read("/proc/self/status"), re.M))
    allowed = HOST_CAPABILITIES if host else 0
    if any(int(value, 16) & ~allowed for name, value in status.items() if name.startswith("Cap")):
        yield "it has capabilities"
    if status.get("NoNewPrivs") != "1":
        yield "it can gain privileges"
    if status.get("Seccomp") != _SECCOMP_FILTER:
        yield "its system calls are not filtered"
    space = os.statvfs("/")
    if not 0 < space.f_blocks * space.f_frsize <= SPACE:
        yield "its writable space is not capped"
    writable = _writable_mounts()
    if writable:
        yield f"it can write to {', '.join(writable[:5])}"
    if not host:
        if [name for name in os.listdir("/proc") if name.isdigit()] != ["1"]:
            yield "it sees the host's processes"
        yield from (f"it can reach {path}" for path in _sockets("/"))


def cgroup_words(controller: str, v2_file: str, *v1_files: str) -> List[str]:
    """The content of files of this process's cgroup. It is empty where the controller is not in use."""
    rows = [line.split(":", 2) for line in _read("/proc/self/cgroup").splitlines()]
    v1 = [f"{names}{path}/{file}" for _, names, path in rows if controller in names.split(",") for file in v1_files]
    v2 = [f"{path}/{v2_file}" for _, names, path in rows if not names]
    try:
        return [word for path in v1 or v2 for word in _read(f"/sys/fs/cgroup/{path}").split()]
    except FileNotFoundError:
        return []


def _capped(words: List[str], most: int) -> bool:
    return bool(words) and words[0].isdigit() and int(words[0]) <= most


def _writable_mounts() -> List[str]:
    """Those that are not of the root's own tmpfs. An automount point holds no files, and asking would trigger it."""
    rows = [line.split(" ") for line in _read("/proc/self/mountinfo").splitlines()]
    escaped = {row[4] for row in rows if row[5].startswith("rw") and row[row.index("-") + 1] != "autofs"}
    paths = (re.sub(r"\\([0-7]{3})", lambda match: chr(int(match.group(1), 8)), path) for path in escaped)
    return sorted(filter(_is_writable, paths))


def _is_writable(path: str) -> bool:
    """Another mount may cover the one that is listed."""
    try:
        return os.stat(path).st_dev != os.stat("/").st_dev and not os.statvfs(path).f_flag & os.ST_RDONLY
    except OSError:  # a program cannot reach it either
        return False


def _sockets(directory: str) -> Iterator[str]:
    """Sockets and FIFOs, which work on a read-only mount too."""
    for name in os.listdir(directory):
        path = os.path.join(directory, name)
        mode = os.lstat(path).st_mode
        if stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode):
            yield path
        elif stat.S_ISDIR(mode) and path not in ("/proc", "/sys"):
            yield from _sockets(path)


def _read(path: str) -> str:
    with open(path, "rb") as stream:
        return os.fsdecode(stream.read())
