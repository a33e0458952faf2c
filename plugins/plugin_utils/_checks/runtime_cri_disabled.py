# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `runtime-cri-disabled`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._fixes.runtime import EnableCri
from .._model.fleet import Host
from ._kubespray import WithKubespray, reinstalls_before_joining
from ._registry import Repair, Verdicts, check
from ._runtime import blocks_restart_of, named, runtimes


@check(
    "runtime-cri-disabled",
    severities=("blocker",),
    repair=Repair(order=20),  # early, because it hides other findings
    role="pause_image",
    kubespray=WithKubespray("container_manager", reinstalls_before_joining, outlined=True),
)
def runtime_cri_disabled(host: Host) -> Verdicts:
    """The kubelet's containerd has its CRI plugin in `disabled_plugins`.

    The kubelet and kubeadm reach containerd only through CRI. Docker's `containerd.io` package ships with it switched
    off, and a package upgrade that replaces config.toml brings that back.

    Fix: reconcile takes the name out of the list in each file that has it, and restarts containerd.

    Quiet: the kubelet uses Docker, cri-dockerd or CRI-O, and containerd only serves Docker.
    """
    runtime = next((each for each in runtimes(host) if not each.usable), None)
    if runtime and runtime.disabled_by:
        yield Diagnostic(
            "blocker",
            f"{named(host, runtime)} has CRI switched off",
            "Take CRI out of disabled_plugins in each file that lists it, and restart containerd.",
            source=runtime.disabled_by,
            fix=EnableCri(),
            blocks_restart_of=blocks_restart_of(host, runtime),
        )
