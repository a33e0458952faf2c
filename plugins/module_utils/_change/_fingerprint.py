# SPDX-License-Identifier: GPL-3.0-or-later
"""Detect an upgrade of the node, whoever made it. Old settings may not fit what runs after one.

The journal stores the fingerprint under the key "marks".
"""

import base64
import re
from typing import TYPE_CHECKING, Optional

from .._common import _process
from .._host import _fs

if TYPE_CHECKING:
    from .._common._protocol import Fingerprint


_API_SERVER = re.compile(rb"^[ \t-]*image:.*kube-apiserver[\w-]{0,32}:(v[\w.+-]+)", re.M)
# `upgrade apply` and `upgrade node` keep backups here. `upgrade plan` and dry runs use other names.
_KUBEADM_TMP = "/etc/kubernetes/tmp"
_BACKUPS = ("kubeadm-backup-", "kubeadm-kubelet-config")


def read(root: str, kubelet: Optional[str]) -> "Fingerprint":
    """`kubelet` is the binary to ask for its version; under lockstep_root there is none."""
    manifest = _fs.read_record(root, "/etc/kubernetes/manifests/kube-apiserver.yaml")
    image = _API_SERVER.search(base64.b64decode(manifest.get("data", "")))
    output = _process.run([kubelet, "--version"], 20).out.split() if kubelet else []
    return {
        "joined": _fs.read_record(root, "/etc/kubernetes/kubelet.conf")["kind"] != "missing",
        "api_server": image.group(1).decode("ascii") if image else None,
        "kubelet": output[-1] if output else None,
        "backups": [name for name in _fs.read_record(root, _KUBEADM_TMP).get("names", []) if name.startswith(_BACKUPS)],
    }


def upgrade_since(then: "Fingerprint", now: "Fingerprint") -> Optional[str]:
    versions = {
        "the API server": (then["api_server"], now["api_server"]),
        "the kubelet": (then["kubelet"], now["kubelet"]),
    }
    for name, (old, new) in versions.items():
        if old and new and old != new:
            return f"an upgrade has taken {name} from {old} to {new}"
    backups = sorted(set(now["backups"]) - set(then["backups"]))
    if backups:
        return f"`kubeadm upgrade` has run here (it left {_KUBEADM_TMP}/{backups[-1]})"
    return "this host has joined a cluster" if now["joined"] and not then["joined"] else None
