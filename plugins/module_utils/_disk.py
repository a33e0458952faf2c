# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure the room on a node's file systems, and refuse to write what does not fit."""

import contextlib
import glob
import os
from typing import Dict, Optional

from ._cluster import _etcd_config
from ._common._process import NodeError
from ._common._types import Json
from ._host import _journal
from ._runtime._cri import TIMEOUT, socket_path
from ._runtime._grpc import call

MIB = 1 << 20
KUBERNETES = "/etc/kubernetes"
KUBEADM_TMP = KUBERNETES + "/tmp"
SNAPSHOTS = _journal.HOME + "/snapshots"
KUBELET_ROOT = "/var/lib/kubelet"
PROGRAMS = "/usr/bin"
PACKAGE_CACHES = {"apt": "/var/cache/apt/archives", "dnf": "/var/cache/dnf"}
USUAL_DIRECTORIES = (KUBEADM_TMP, SNAPSHOTS, KUBELET_ROOT, PROGRAMS, _journal.HOME, *PACKAGE_CACHES.values())
SPARE = 32 * MIB
# etcd dies at the first write that fails. It allocates its log 64 MB at a time, and one file ahead.
SPARE_BESIDE_ETCD = 256 * MIB


def require_room(needs: Dict[str, int], purpose: str = "this step", reserves: Optional[Dict[str, int]] = None) -> None:
    """Raise NodeError unless `needs` fit, with `reserves` or the usual room to spare.

    Both are in bytes by directory. A directory need not exist yet.
    """
    data = _etcd_config.load().data_directory
    etcd_device = file_system(data)["device"] if data else None
    systems = {path: file_system(path) for path, size in needs.items() if size}
    for system in systems.values():
        paths = [path for path, other in systems.items() if other["device"] == system["device"]]
        needed = sum(needs[path] for path in paths)
        spare = SPARE_BESIDE_ETCD if system["device"] == etcd_device else SPARE
        spare = max([spare, *((reserves or {}).get(path, 0) for path in paths)])
        # Some file systems, such as ramfs, give no size.
        if system["size"] and needed + spare > system["free"]:
            raise NodeError(
                f"there is no room for {purpose} in {' and '.join(paths)}: it needs {amount(needed)} "
                f"and {amount(spare)} to spare, and {amount(system['free'])} are free"
            )


def require_room_for_kubeadm() -> None:
    """Raise NodeError unless the copy of etcd's data fits that `kubeadm upgrade` makes."""
    size = etcd_copy(_etcd_config.load())
    try:
        require_room({KUBEADM_TMP: size}, "kubeadm's copy of etcd's data")
    except NodeError as error:
        old = ", ".join(f"{path} ({amount(used)})" for path, used in old_backups().items())
        raise NodeError(f"{error}. Earlier upgrades left {old}" if old else str(error)) from None


def space(directory: str) -> Json:
    """`file_system` for the audit, which reports an error and goes on."""
    try:
        return dict(file_system(directory), directory=directory)
    except NodeError as error:
        return {"directory": directory, "error": str(error)}


def image_space(endpoint: str, api: str) -> Optional[Json]:
    """The `space` of the directory in which a runtime says that it keeps images."""
    try:
        reply = call(socket_path(endpoint), f"/runtime.{api}.ImageService/ImageFsInfo", b"", TIMEOUT)
        directories = [usage.message(2).text(1) for usage in reply.messages(1)]
    except (NodeError, ValueError):
        return None
    return space(directories[0]) if directories and directories[0] else None


def etcd_files() -> Json:
    """The `space` of this host's etcd member, the size of its data, and kubeadm's copies."""
    try:
        config = _etcd_config.load()
    except NodeError:  # cluster-unhealthy reports it
        return {}
    data = config.data_directory
    return {"space": space(data) if data else None, "size": etcd_copy(config), "backups": old_backups()}


def old_backups() -> Dict[str, int]:
    """The size of each directory that kubeadm kept from an upgrade, the largest first."""
    sizes = {path: tree_size(path) for path in sorted(glob.glob(KUBEADM_TMP + "/kubeadm-backup-*"))}
    return {path: sizes[path] for path in sorted(sizes, key=lambda path: -sizes[path])[:10]}


def file_system(path: str) -> Json:
    """The file system that holds `path`, or will. "free" leaves out root's reserve, as the kubelet does."""
    path = os.path.realpath(path)
    while not os.path.exists(path):
        path = os.path.dirname(path)
    try:
        device, usage = _device(path), os.statvfs(path)
    except OSError as error:
        raise NodeError(f"the free space in {path} cannot be read: {error.strerror}") from None
    return {"device": device, "size": usage.f_blocks * usage.f_frsize, "free": usage.f_bavail * usage.f_frsize}


def tree_size(directory: str) -> int:
    """What a copy takes at most."""
    total = 0
    for parent, _, names in os.walk(directory):
        for name in names:
            with contextlib.suppress(OSError):  # etcd removes old logs at any time
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def amount(size: float) -> str:
    return f"{size / (1 << 30):.1f} GiB" if size >= 10 << 30 else f"{size / MIB:.0f} MiB"


def etcd_copy(config: _etcd_config.Config) -> int:
    """The size of the copy that `kubeadm upgrade` makes."""
    return tree_size(config.data_directory) if config.static_pod and config.data_directory else 0


def _device(path: str) -> int:
    """Of the mount, not of the file: each btrfs subvolume has a device number of its own, and all share one space."""
    descriptor = os.open(path, os.O_PATH)
    try:
        with open(f"/proc/self/fdinfo/{descriptor}", "rb") as stream:
            mount = stream.read().partition(b"mnt_id:")[2].split()[0]
    finally:
        os.close(descriptor)
    with open("/proc/self/mountinfo", "rb") as stream:
        numbers = [fields[2] for fields in map(bytes.split, stream) if fields[0] == mount]
    # A chroot does not list the mount that it lies on.
    return os.makedev(*map(int, numbers[0].split(b":"))) if numbers else os.stat(path).st_dev
