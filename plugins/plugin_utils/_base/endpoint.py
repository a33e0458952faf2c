# SPDX-License-Identifier: GPL-3.0-or-later
"""The spellings of a CRI socket."""

from __future__ import annotations

import posixpath

from ...module_utils._host._running import CRI_SOCKETS

DEFAULT = "unix:///run/containerd/containerd.sock"
DOCKERSHIM = "unix:///var/run/dockershim.sock"


def with_scheme(endpoint: str) -> str:
    return endpoint if "://" in endpoint else f"unix://{endpoint}"


def socket_path(endpoint: str) -> str | None:
    """With /run for /var/run, which is a link to it. None if it is no Unix socket."""
    scheme, _, path = with_scheme(endpoint).partition("://")
    if scheme != "unix":
        return None
    path = posixpath.normpath("/" + path.lstrip("/"))
    return path.removeprefix("/var") if path.startswith("/var/run/") else path


def is_usual(endpoint: str) -> bool:
    """Whether this is one of the sockets that kubeadm looks for, and a Node's `sockets` would list."""
    return socket_path(endpoint) in CRI_SOCKETS


def same(one: str, other: str) -> bool:
    return (socket_path(one) or one) == (socket_path(other) or other)
