# SPDX-License-Identifier: GPL-3.0-or-later
"""The node's cache of the target's kubeadm and kubelet. A binary enters it whole, and with its version verified."""

import contextlib
import fcntl
import hashlib
import os
import re
import shutil
from typing import TYPE_CHECKING, Dict, Iterator, List

from .._common._polling import attempts
from .._common._process import NodeError
from .._packaging._package_tools import DOWNLOAD_SECONDS, disk_errors
from . import _program_sources
from ._enclosure import Enclosure, Program

if TYPE_CHECKING:
    from .._common._protocol import ProgramsRequest

CACHE = "/var/cache/lockstep/programs"

_KEPT = 4  # binaries, of about 70 MB each
_NEEDED_BYTES = 512 << 20
_PARTIAL = "partial"
_VERSION_SECONDS = 60
_VERSION_ARGUMENTS = {"kubeadm": ["version", "--output=short"], "kubelet": ["--version"]}


def fetch(request: "ProgramsRequest") -> Dict[str, str]:
    """By name, each binary's path. One that the controller has yet to upload is left out."""
    for file in request.get("files", {}).values():
        file["checksum"] = _program_sources.checksum_of(file)
    paths = {name: f"{CACHE}/{_entry(request, name)}/{name}" for name in request["names"]}
    with disk_errors(f"write to {CACHE}"), _locked():
        missing = [name for name, path in paths.items() if not os.path.isfile(path)]
        for name in paths.keys() - missing:
            os.utime(os.path.dirname(paths[name]))
        if missing:
            _make_room(len(missing))
            for name in _fill(request, missing):
                os.rename(f"{CACHE}/{_PARTIAL}/{name}", os.path.dirname(paths[name]))
        return {name: path for name, path in paths.items() if os.path.isfile(path)}


def _entry(request: "ProgramsRequest", name: str) -> str:
    """A binary from one source never stands in for another source's."""
    origin = request["packages"] if "packages" in request else request["files"][name]["checksum"]
    return f"{name}-{request['version']}-{hashlib.sha256(repr(origin).encode()).hexdigest()[:16]}"


@contextlib.contextmanager
def _locked() -> Iterator[None]:
    os.makedirs(CACHE, 0o700, exist_ok=True)
    descriptor = os.open(CACHE, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        status = os.fstat(descriptor)
        if status.st_uid != os.geteuid():
            raise NodeError(f"{CACHE} belongs to another user")
        if status.st_mode & 0o077:
            os.fchmod(descriptor, 0o700)
        for _ in attempts(DOWNLOAD_SECONDS, pause=0.2):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
        else:
            raise NodeError(f"another run is still filling {CACHE}")
        yield
    finally:
        os.close(descriptor)


def _make_room(count: int) -> None:
    """Remove what a killed run left, the entries that lack their binary, and those that were used longest ago."""
    entries = sorted((f"{CACHE}/{name}" for name in os.listdir(CACHE)), key=os.path.getmtime, reverse=True)
    whole = [path for path in entries if any(os.path.isfile(f"{path}/{name}") for name in _VERSION_ARGUMENTS)]
    for path in set(entries) - set(whole[: _KEPT - count]):
        shutil.rmtree(path, ignore_errors=True)
    if shutil.disk_usage(CACHE).free < _NEEDED_BYTES:
        raise NodeError(f"{CACHE} has less than {_NEEDED_BYTES >> 20} MiB free")


def _fill(request: "ProgramsRequest", names: List[str]) -> Iterator[str]:
    """Yield each name once `partial/NAME` holds its verified binary."""
    paths = {name: f"{CACHE}/{_PARTIAL}/{name}/{name}" for name in names}
    with _program_sources.removed_after(f"{CACHE}/{_PARTIAL}"):
        for path in paths.values():
            os.makedirs(os.path.dirname(path))
        _program_sources.write(request, paths)
        written = {name: path for name, path in paths.items() if os.path.exists(path)}
        if written:
            _verify_versions(written, request["version"])
        yield from written


def _verify_versions(paths: Dict[str, str], version: str) -> None:
    with Enclosure(seconds=3 * _VERSION_SECONDS, memory=512 << 20) as enclosure:
        for name, path in paths.items():
            process = enclosure.start(Program([path, *_VERSION_ARGUMENTS[name]]))
            status = process.wait(_VERSION_SECONDS)
            reported = re.search(r"^(?:Kubernetes )?v(\d[\w.-]{1,40})(?:\+\S*)?$", process.output(), re.M)
            if status is None:
                raise NodeError(f"the {name} for {version} did not report its version within {_VERSION_SECONDS} s")
            if status or not reported:
                where = f"on this {os.uname().machine} node"
                raise NodeError(f"the {name} for {version} reports no version {where} (exit status {status})")
            if reported.group(1) != version:
                raise NodeError(f"the {name} for {version} reports the version {reported.group(1)}")
