# SPDX-License-Identifier: GPL-3.0-or-later
"""How many minor versions a kubelet may be behind."""

from __future__ import annotations

from .._base.version import MinorVersion, known
from .load import load


def _minors(table: str, minor_version: MinorVersion) -> int:
    rows = load("skew")[table]["rows"]
    return int(
        next((row for row in reversed(rows) if known(row["from"]).minor_version <= minor_version), rows[0])["minors"]
    )


def allowed_by_policy(kubelet: MinorVersion) -> int:
    return _minors("policy", kubelet)


def allowed_by_kubeadm(kubeadm: MinorVersion) -> int:
    return _minors("kubeadm", kubeadm)
