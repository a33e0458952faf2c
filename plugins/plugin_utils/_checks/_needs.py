# SPDX-License-Identifier: GPL-3.0-or-later
"""What a check can need of a host. When it is missing, another check reports the cause and hides this one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .._model.fleet import Host
from .._policy.kubelet_steps import visible_kubelet
from ._runtime import runtimes

_OVERRIDDEN, _INVALID = "kubelet-unit-overridden", "kubelet-args-invalid"
_BROKEN_RUNTIME = ("runtime-config-invalid", "runtime-cri-disabled")


@dataclass(frozen=True)
class Need:
    hidden_by: tuple[str, ...]  # the checks that report why it is missing
    is_missing: Callable[[Host], bool]


def _is_overridden(host: Host) -> bool:
    return host.node.kubelet is not None and visible_kubelet(host) is None


def _is_invalid(host: Host) -> bool:
    return bool(host.node.kubelet and host.node.kubelet.problem)


def _lacks_settings(host: Host) -> bool:
    kubelet = host.node.kubelet
    return bool(kubelet and (kubelet.problem or kubelet.overridden_by))


def _lacks_dockershim_settings(host: Host) -> bool:
    return any(runtime.dockershim for runtime in runtimes(host)[-1:]) and _lacks_settings(host)


# No drop-in replaces the arguments that kubeadm gives the kubelet, unless the kubelet only runs static pods.
KUBELET_UNIT = Need((_OVERRIDDEN,), _is_overridden)
# The kubelet's unit, environment files and config file can be read.
VALID_KUBELET_FILES = Need((_INVALID,), _is_invalid)
# The settings that the kubelet will have after the next step are known.
KUBELET_SETTINGS = Need((_OVERRIDDEN, _INVALID), _lacks_settings)
# The same, but only where the kubelet talks to Docker itself, and so holds the runtime's settings too.
DOCKERSHIM_SETTINGS = Need((_OVERRIDDEN, _INVALID), _lacks_dockershim_settings)
# The installed runtime loads its files and serves CRI.
INSTALLED_RUNTIME = Need(_BROKEN_RUNTIME, lambda host: any(not runtime.usable for runtime in runtimes(host)[:1]))
# The same holds for the installed runtime and for the release that lockstep_target_runtime_version names.
TARGET_RUNTIME = Need(_BROKEN_RUNTIME, lambda host: any(not runtime.usable for runtime in runtimes(host)))
