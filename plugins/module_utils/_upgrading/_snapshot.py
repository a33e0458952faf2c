# SPDX-License-Identifier: GPL-3.0-or-later
"""Save a snapshot of etcd, with the host's files beside it. docs/etcd.md describes its directory.

It is written under another name, and renamed once it is verified.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import socket
import tarfile
from typing import TYPE_CHECKING, BinaryIO, Dict, Iterator, List, Optional

from .. import _disk
from .._cluster import _etcd, _etcd_config
from .._common._process import NodeError
from .._common._types import Json
from .._host import _journal

if TYPE_CHECKING:
    from .._common._protocol import SnapshotReply, SnapshotRequest

FORMAT = 1
DATA, FILES, ABOUT, PIN = "etcd.db", "files.tar", "snapshot.json", "pinned"
# kubeadm's upgrade rewrites the kubelet's files too, and kubespray's the environment of its etcd.
_ALWAYS = (
    _disk.KUBERNETES,
    _disk.KUBELET_ROOT + "/config.yaml",
    _disk.KUBELET_ROOT + "/kubeadm-flags.env",
    _etcd_config.ENVIRONMENT_FILE,
)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def from_before(request: "SnapshotRequest", kubeadm_ran: bool) -> Optional["SnapshotReply"]:
    """The snapshot from before the requested upgrade, if that upgrade has changed the control plane since.

    It is pinned in the new one's place, as a route may take over an upgrade that began without one.
    """
    saved = _saved(request["directory"])
    same = [path for path, about in saved.items() if about["target"] == request["target"]]
    same.sort(key=lambda path: saved[path]["begun"])
    if same and (request["begun"] or (kubeadm_ran and saved[same[0]]["versions"] != request["versions"])):
        if request["pinned"] and not os.path.exists(os.path.join(same[0], PIN)):
            _pin(same[0])
        return _reply(same[0], new=False)
    return None


def save(request: "SnapshotRequest") -> "SnapshotReply":
    directory = request["directory"]
    path, partial = (os.path.join(directory, f"{name}-{_host()}") for name in (request["time"], ".partial"))
    try:
        os.makedirs(directory, 0o700, exist_ok=True)
        shutil.rmtree(partial, ignore_errors=True)  # of a run that was killed
        os.mkdir(partial, 0o700)
        try:
            _fill(partial, request)
            os.rename(partial, path)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        _journal.sync_directory(directory)
        _prune(request, path, partial)
    except OSError as error:
        raise NodeError(f"{error.filename or directory}: {error.strerror or error}") from None
    return _reply(path, new=True)


def verify(path: str) -> None:
    """Raise NodeError unless the file ends with the SHA-256 of the rest, as etcd sends it and a restore requires."""
    checksum, left = hashlib.sha256(), os.path.getsize(path) - _CHECKSUM_BYTES
    with open(path, "rb") as stream:
        os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)  # read the disk, not the cache
        for at in range(0, left, _disk.MIB):
            checksum.update(stream.read(min(_disk.MIB, left - at)))
        if left <= 0 or stream.read() != checksum.digest():
            raise NodeError("the snapshot does not match etcd's checksum")


def _fill(partial: str, request: "SnapshotRequest") -> None:
    if os.stat(partial).st_mode & 0o077:
        raise NodeError(f"the file system of {request['directory']} would let others read the snapshot")
    files = _files(request)
    size = sum(os.lstat(file).st_size + 2 * tarfile.BLOCKSIZE for file in files)
    _require_room(request, size)
    with _created(partial, FILES) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        for file in files:
            archive.add(file, recursive=False)
    if request["etcd"]:
        with _created(partial, DATA) as stream:
            for part in _etcd.snapshot():
                if not stream.tell():  # the first part says how much remains
                    _require_room(request, part.number(2) + len(part.raw(3)))
                stream.write(part.raw(3))
        verify(os.path.join(partial, DATA))
    if request["pinned"]:
        _pin(partial)
    with _created(partial, ABOUT) as stream:
        about = {
            "format": FORMAT,
            "versions": request["versions"],
            "target": request["target"],
            "begun": request["begun"],
        }
        stream.write(json.dumps(about).encode())
    _journal.sync_directory(partial)


def _pin(path: str) -> None:
    try:
        with _created(path, PIN):
            _journal.sync_directory(path)
    except OSError as error:
        raise NodeError(f"{path} cannot be pinned: {error.strerror}") from None


def _require_room(request: "SnapshotRequest", size: int) -> None:
    needs = {_disk.KUBEADM_TMP: _disk.etcd_copy(_etcd_config.load()) if request["kubeadm_copies"] else 0}
    needs[request["directory"]] = needs.get(request["directory"], 0) + size
    _disk.require_room(needs, "the snapshot", {request["directory"]: request["reserve"]})


@contextlib.contextmanager
def _created(directory: str, name: str) -> Iterator[BinaryIO]:
    with open(os.open(os.path.join(directory, name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def _files(request: "SnapshotRequest") -> List[str]:
    """Each file, directory and link to save, by its real place. What a link leads to is saved too."""
    left_out = {os.path.realpath(path) for path in (_disk.KUBEADM_TMP, request["directory"])}
    credentials = [path for one in _etcd_config.load().credentials for path in one[1:] if path]
    waiting, found = [*_ALWAYS, *request["paths"], *credentials], set()
    while waiting:
        parent, name = os.path.split(waiting.pop())
        path = os.path.join(os.path.realpath(parent), name)
        is_kept = os.path.isfile(path) or os.path.isdir(path) or os.path.islink(path)  # no socket or device
        if path in found or os.path.realpath(path) in left_out or not is_kept:
            continue
        found.add(path)
        if os.path.islink(path):
            waiting.append(os.path.realpath(path))
        elif os.path.isdir(path):
            waiting += [os.path.join(path, child) for child in os.listdir(path)]
    return sorted(found)


def _saved(directory: str) -> Dict[str, Json]:
    """This host's snapshots, the newest first. What is not one, or has a later format, is left alone."""
    saved = {}
    for name in sorted(os.listdir(directory) if os.path.isdir(directory) else (), reverse=True):
        path = os.path.join(directory, name)
        if re.fullmatch(r"\d{8}T\d{6}Z-" + re.escape(_host()), name):
            with contextlib.suppress(OSError, ValueError, KeyError), open(os.path.join(path, ABOUT), "rb") as stream:
                about = json.load(stream)
                if about["format"] == FORMAT:
                    saved[path] = about
    return saved


def _prune(request: "SnapshotRequest", new: str, partial: str) -> None:
    older = []
    for path, about in _saved(request["directory"]).items():
        one = _reply(path, new=False)
        # One from before an upgrade that has moved etcd or an API server since is the only way back.
        same_upgrade = request["target"] and about["target"] == request["target"] and not about["begun"]
        way_back = same_upgrade and (request["begun"] or about["versions"] != request["versions"])
        if path != new and one["etcd"] == request["etcd"] and not one["pinned"] and not way_back:
            older.append(path)
    for path in older[request["keep"] - (not request["pinned"]) :]:
        os.rename(path, partial)  # half of it must not pass for a snapshot
        shutil.rmtree(partial)


def _reply(path: str, new: bool) -> "SnapshotReply":
    etcd, pinned = (os.path.exists(os.path.join(path, name)) for name in (DATA, PIN))
    return {"path": path, "etcd": etcd, "pinned": pinned, "new": new}


def _host() -> str:
    """It is in each name, as several hosts may mount one directory."""
    return socket.gethostname()
