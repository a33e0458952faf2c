# SPDX-License-Identifier: GPL-3.0-or-later
"""What runs on a live host: the machine, its binaries and its services."""

import filecmp
import json
import os
import re
import stat
import time
from typing import Dict, List, Optional, Sequence

from .._common import _platform
from .._common._process import run
from .._common._types import Json
from . import _fs

BINARIES = ("kubelet", "kubeadm", "containerd", "crio", "dockerd", "cri-dockerd")
HELPERS = ("runc", "crun", "crictl")
CRIO_HELPERS = ("/usr/libexec/crio/runc", "/usr/libexec/crio/crun", "/usr/bin/crio-runc", "/usr/bin/crio-crun")
CRI_SOCKETS = ("/run/containerd/containerd.sock", "/run/crio/crio.sock", "/run/cri-dockerd.sock")
SECONDS = 10  # a busy node may first have to load the binary from its disk

# What systemd itself puts into a service's environment.
_OWN_VARIABLE = re.compile(
    r"PATH|LANG\w*|LC_\w+|USER|LOGNAME|HOME|SHELL|TERM|INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET|PIDFILE|\w+_DIRECTORY"
    r"|(?:SYSTEMD|LISTEN|WATCHDOG|MEMORY_PRESSURE|TRIGGER)_\w+"
)
_VERSION = re.compile(r"(?<![\w./])v?(\d+\.\d+\.\d+[^\s,()\"]*)")
_HELPER_VERSION = re.compile(r"\b(?:runc|crun|crictl) version v?(\d+\.\d+[\w.+~-]*)")  # crun has releases like 1.21


def machine() -> Json:
    system = os.uname()
    swaps = _text("/proc/swaps").strip().splitlines()
    cgroups = 2 if os.path.exists("/sys/fs/cgroup/cgroup.controllers") else None
    return {
        "hostname": system.nodename,
        "arch": _platform.own(),
        "kernel": system.release,
        "cgroup_version": cgroups or (1 if os.path.isdir("/sys/fs/cgroup/memory") else None),
        "swap": len(swaps) > 1,
        # kubeadm copies these into the manifests. Their values may hold passwords.
        "proxy_variables": sorted(
            name for name, value in os.environ.items() if name.lower().endswith("_proxy") and value
        ),
    }


def sockets() -> List[str]:
    return [f"unix://{path}" for path in CRI_SOCKETS if _is_socket(path)]


def binary_version(path: str, name: Optional[str] = None) -> Optional[Json]:
    """Ask a binary for its version. None if it is absent."""
    name = name or os.path.basename(path)
    if not os.path.isfile(path):
        return None
    if name in HELPERS or name in map(os.path.basename, CRIO_HELPERS):
        result = run([path, "--version"], SECONDS)
        return {"version": helper_version(result.out)}
    # A wrapper script may ignore --version and start the service.
    if name not in BINARIES and not (name.startswith(BINARIES) and _text(path, 4) == "\x7fELF"):
        return {"version": None, "error": f"{path} is not a binary that is safe to ask for its version"}
    argv = [path, "version", "-o", "short"] if name.startswith("kubeadm") else [path, "--version"]
    result = run(argv, SECONDS, {"GOGC": "off"})  # collecting garbage is a third of such a run
    match = _VERSION.search(result.out or result.err) if result.status == 0 else None
    return {"version": match.group(1)} if match else {"version": None, "error": result.stderr_summary}


def helper_version(output: str) -> Optional[str]:
    match = _HELPER_VERSION.search(output)
    return match.group(1) if match else None


def kubeadm_images(kubeadm: str) -> Optional[List[str]]:
    """What this kubeadm pulls for its own version. Given the version, it asks nobody."""
    version = run([kubeadm, "version", "--output=short"])
    listed = run([kubeadm, "config", "images", "list", f"--kubernetes-version={version.out.strip()}"])
    return None if version.status or listed.status else listed.out.split()


def services(units: Sequence[str]) -> Dict[str, Optional[Json]]:
    """Describe each service and, if it runs, its main process."""
    properties = "--property=LoadState,ActiveState,SubState,MainPID,NeedDaemonReload,StateChangeTimestampMonotonic"
    properties += ",PassEnvironment"
    # From systemd 254, enabling any unit marks all as needing a reload. A unit that nobody edits reveals that case.
    asked = [*units, "systemd-journald"]
    result = run(["systemctl", "show", properties, "--", *(f"{unit}.service" for unit in asked)], SECONDS)
    blocks = result.out.strip().split("\n\n")
    if result.status != 0 or len(blocks) != len(asked):
        return {unit: {"error": result.stderr_summary} for unit in units}
    if "NeedDaemonReload=yes" in blocks[-1]:
        blocks = [block.replace("NeedDaemonReload=yes", "") for block in blocks]
    inherited = [line.partition("=")[0] for line in run(["systemctl", "show-environment"], SECONDS).out.splitlines()]
    inherited += _variables(_properties(blocks[-1]).get("MainPID", "0"))  # what this systemd gives any service
    return {unit: _service(unit, blocks[index], inherited) for index, unit in enumerate(units)}


def loaded_note(unit: str) -> str:
    """Where a transaction notes the files that the running process has loaded. Like the process, it ends at a boot."""
    return f"/run/lockstep/{unit}.json"


def running_version(service: Json, versions: Dict[str, Optional[Json]]) -> Optional[str]:
    """The version of a service's process. A package upgrade replaces the file and leaves the process."""
    exe = "/proc/{}/exe".format(service["pid"])
    for path, answer in versions.items():
        try:
            if answer and os.path.samefile(path, exe):
                return answer["version"] and str(answer["version"])
        except OSError:
            continue
    answer = binary_version(exe, os.path.basename(service["binary"]))
    return answer["version"] if answer else None


def _service(unit: str, block: str, inherited: List[str]) -> Optional[Json]:
    values = _properties(block)
    if values.get("LoadState") == "not-found" and values.get("MainPID") == "0":
        return None
    service: Json = {
        "state": values.get("ActiveState"),
        "substate": values.get("SubState"),
        "needs_reload": values.get("NeedDaemonReload") == "yes",
    }
    pid = int(values.get("MainPID") or 0)
    try:
        binary = os.readlink(f"/proc/{pid}/exe")
        ticks = int(_text(f"/proc/{pid}/stat").rpartition(")")[2].split()[19])
        age = float(_text("/proc/uptime").split()[0]) - ticks / os.sysconf("SC_CLK_TCK")
    except (OSError, IndexError):
        return service
    binary = re.sub(r" \(deleted\)$", "", binary)
    argv = _text(f"/proc/{pid}/cmdline").split("\0")[:-1]
    variables = _variables(str(pid))
    inherited = [*inherited, *values.get("PassEnvironment", "").split()]
    identity = f"{pid}@{ticks}"
    return dict(
        service,
        pid=pid,
        identity=identity,
        binary=binary,
        replaced=_replaced(pid, argv[0] if argv and argv[0].startswith("/") else binary),
        argv=argv,
        # Values may be secret, and are only compared.
        environment={name: _fs.digest(value.encode("utf-8")) for name, value in variables.items()},
        inherited=sorted(name for name in variables if name in inherited or _OWN_VARIABLE.fullmatch(name)),
        started_at=time.time() - age,
        reloaded_at=time.time() - time.monotonic() + int(values.get("StateChangeTimestampMonotonic") or 0) / 1e6,
        loaded=_loaded(unit, identity),
    )


def _properties(block: str) -> Dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.splitlines())


def _variables(pid: str) -> Dict[str, str]:
    return dict(each.partition("=")[::2] for each in _text(f"/proc/{pid}/environ").split("\0") if each)


def _replaced(pid: int, path: str) -> Optional[str]:
    """The path that the process was started by, if another binary is there now."""
    exe = f"/proc/{pid}/exe"
    try:
        return None if os.path.samefile(exe, path) or filecmp.cmp(exe, path, shallow=False) else path
    except OSError:
        return path if os.path.exists(exe) else None


def _loaded(unit: str, identity: str) -> Json:
    try:
        note = json.loads(_text(loaded_note(unit)))
        return dict(note["files"]) if note["identity"] == identity else {}
    except (ValueError, LookupError, TypeError):
        return {}


def _is_socket(path: str) -> bool:
    try:
        return stat.S_ISSOCK(os.stat(path).st_mode)
    except OSError:
        return False


def _text(path: str, limit: int = 1 << 20) -> str:
    try:
        with open(path, "rb") as stream:
            return stream.read(limit).decode("utf-8", "replace")
    except OSError:
        return ""
