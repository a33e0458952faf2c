# SPDX-License-Identifier: GPL-3.0-or-later
"""Copies of the control plane's manifests from before kubeadm's step, to compare the new ones with."""

import contextlib
import os
from typing import Dict

from .._host import _journal

MANIFESTS = "/etc/kubernetes/manifests"
DIRECTORY = _journal.HOME + "/old-manifests"
UNVERIFIED = DIRECTORY + "/unverified"  # while this exists, the audit reports what the manifests have lost

_COMPONENTS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd")


def keep() -> None:
    os.makedirs(DIRECTORY, 0o700, exist_ok=True)
    for name in _COMPONENTS:
        with contextlib.suppress(FileNotFoundError), open(f"{MANIFESTS}/{name}.yaml", "rb") as stream:
            _write(DIRECTORY, f"{name}.yaml", stream.read())
    _write(DIRECTORY, os.path.basename(UNVERIFIED), b"")


def release() -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(UNVERIFIED)


def replace(manifests: Dict[str, str]) -> None:
    for name, text in manifests.items():
        _write(MANIFESTS, f"{name}.yaml", text.encode("utf-8"))


def _write(directory: str, name: str, content: bytes) -> None:
    aside = f"{directory}/.{name}.lockstep"  # the kubelet passes over a name with a leading dot
    with open(os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    os.rename(aside, f"{directory}/{name}")
    _journal.sync_directory(directory)
