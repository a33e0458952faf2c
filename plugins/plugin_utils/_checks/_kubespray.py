# SPDX-License-Identifier: GPL-3.0-or-later
"""kubespray's names for things."""

from __future__ import annotations

from .._fixes.diagnostic import Skip

RUNTIMES = {"containerd": "containerd", "crio": "cri-o", "docker": "docker"}  # container_manager, and our name for it

NO_CHECKOUT = Skip("no kubespray checkout is at hand (run from one, or set lockstep_kubespray_dir)")
