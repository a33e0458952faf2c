# SPDX-License-Identifier: GPL-3.0-or-later
"""What a static pod sees of the host: its volumes, as the kubelet would mount them, but never etcd's data."""

import os
import re
import stat
from typing import TYPE_CHECKING, Dict, List, Optional, Sequence

from .._common._process import NodeError
from ._enclosure import Volume

if TYPE_CHECKING:
    from .._common._protocol import PodMount, TrialPod

_TYPES = {
    "Directory": (stat.S_ISDIR, "directory"),
    "File": (stat.S_ISREG, "file"),
    "Socket": (stat.S_ISSOCK, "socket file"),
    "CharDevice": (stat.S_ISCHR, "character device"),
    "BlockDevice": (stat.S_ISBLK, "block device"),
}
_OR_CREATE = "OrCreate"
_LONGEST_FILE = 1 << 20


def mount_failure(pod: "TrialPod") -> Optional[str]:
    """Why the kubelet would not mount one of its volumes, as it says it."""
    for mount in pod["mounts"]:
        path, kind = mount["host_path"], mount["type"]
        if not mount["defined"]:
            return f'volumeMounts.name: Not found: "{mount["name"]}"'
        if not path or not kind:
            continue
        if kind.replace(_OR_CREATE, "") not in _TYPES:
            return f'hostPath.type: Unsupported value: "{kind}"'
        fits, noun = _TYPES[kind.replace(_OR_CREATE, "")]
        if os.path.exists(path):
            mounts = fits(os.stat(path).st_mode)
        else:
            mounts = kind == "DirectoryOrCreate" or (kind == "FileOrCreate" and os.path.isdir(os.path.dirname(path)))
        if not mounts:
            return f"hostPath type check failed: {path} is not a {noun}"
    return None


def read_failure(pod: "TrialPod") -> Optional[str]:
    """The pod's user owns the copies that a trial reads, so it is the originals that must let that user read."""
    for path in filter(os.path.isfile, pod["reads"]):
        status = os.stat(path)
        shift = 6 if status.st_uid == pod["user"] else 3 if status.st_gid in pod["groups"] else 0
        if not status.st_mode >> shift & stat.S_IROTH and "system.posix_acl_access" not in os.listxattr(path):
            return f"runAsUser is {pod['user']}, and that user may not read {path}"
    return None


def volumes(pod: "TrialPod", etcd_data: Sequence[str]) -> List[Volume]:
    found = [Volume("/etc/hosts", "/etc/hosts")]
    data = [os.path.realpath(path) for path in etcd_data]
    for mount in pod["mounts"]:
        source = mount["source"] and os.path.realpath(mount["source"])
        if not source or not os.path.exists(source):
            found.append(Volume(mount["path"], None, mount["writable"]))
            continue
        is_data = any(os.path.commonpath([source, path]) == path for path in data)
        found.append(Volume(mount["path"], None if is_data else source, mount["writable"]))
        below = [path for path in data if os.path.commonpath([source, path]) == source != path and os.path.exists(path)]
        found += [Volume(os.path.join(mount["path"], os.path.relpath(path, source)), None, True) for path in below]
    return found


def files(pod: "TrialPod") -> Dict[str, str]:
    """The texts that stand in for files of the host. Some hold keys, so they are edited here."""
    created = [mount["path"] for mount in pod["mounts"] if _is_created_file(mount)]
    texts = {**dict.fromkeys(created, ""), **pod["files"]}
    for edit in pod["edits"]:
        text = texts.get(edit["path"]) or _read(edit["source"])
        if re.search(edit["pattern"], text):
            texts[edit["path"]] = re.sub(edit["pattern"], edit["replacement"], text)
    return texts


def kms_sockets(pod: "TrialPod") -> List[str]:
    """Those that the pod can reach. An abstract one begins with `@`."""
    if not pod["encryption_config"]:
        return []
    path, source = pod["encryption_config"]
    named = re.findall(r"""(?m)^[^#\n]*?unix://(?:/(?=@))?([^\s"',}]+)""", pod["files"].get(path) or _read(source))
    mounted = tuple(mount["path"] + "/" for mount in pod["mounts"])
    return sorted({socket for socket in named if f"{socket}/".startswith(("@", *mounted))})


def _is_created_file(mount: "PodMount") -> bool:
    return mount["type"] == "FileOrCreate" and not (mount["source"] and os.path.exists(mount["source"]))


def _read(path: str) -> str:
    """A file that is not there is for the program to complain of."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as stream:
            return stream.read(_LONGEST_FILE)
    except OSError as error:
        raise NodeError(f"{path}: {error.strerror}") from None
