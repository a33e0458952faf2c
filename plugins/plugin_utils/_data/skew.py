# SPDX-License-Identifier: GPL-3.0-or-later
"""How many minors a kubelet may be behind."""

from __future__ import annotations

from .._base.version import Series, known
from .load import load


def _minors(table: str, series: Series) -> int:
    rows = load("skew")[table]["rows"]
    return int(next((row for row in reversed(rows) if known(row["from"]).series <= series), rows[0])["minors"])


def allowed_by_policy(kubelet: Series) -> int:
    return _minors("policy", kubelet)


def allowed_by_kubeadm(kubeadm: Series) -> int:
    return _minors("kubeadm", kubeadm)
