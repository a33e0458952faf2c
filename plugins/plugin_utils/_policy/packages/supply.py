# SPDX-License-Identifier: GPL-3.0-or-later
"""Which packages a host needs, whether we may install them, and whether its source has them."""

from __future__ import annotations

from dataclasses import dataclass

from ....module_utils._packaging._dpkg import is_release
from ....module_utils._packaging._packages import NAMES
from ..._base import version as _version
from ..._base.version import Version
from ..._model.fleet import Host
from ..._model.packages import Packages
from .skew import skew_of

MANAGERS = ("apt", "dnf")


@dataclass(frozen=True)
class Need:
    version: Version
    names: tuple[str, ...]
    any_patch: bool = False  # the target names only a minor, so its patch is our assumption

    @property
    def release(self) -> str:
        return self.version.short if self.any_patch else str(self.version)


def managed(host: Host) -> Packages | None:
    """The host's packages, if the kubelet that systemd starts is one of them and apt or dnf manages it."""
    packages, kubelet = host.node.packages, host.node.kubelet
    if packages and kubelet and packages.manager in MANAGERS and packages.owns("kubelet", kubelet.binary):
        return packages
    return None


def why_by_hand(host: Host) -> str | None:
    """Why this live host's kubelet must be replaced by hand, if it must."""
    packages, kubelet = host.node.packages, host.node.kubelet
    binary = (kubelet.binary if kubelet else None) or "the kubelet"
    if packages and packages.problem:
        return packages.problem.message
    if packages is None or kubelet is None or not packages.owns("kubelet", kubelet.binary):
        return f"{binary} is not from the kubelet package"
    if packages.manager not in MANAGERS:
        return "neither apt nor dnf manages the kubelet package"
    fully_installed = "kubelet" not in packages.unfinished
    if fully_installed and host.kubelet_version not in (None, _version.parse(packages.installed["kubelet"])):
        return f"{binary} was replaced by hand, and is not the package's {packages.installed['kubelet']}"
    return None


def to_move(packages: Packages, version: Version, names: tuple[str, ...]) -> tuple[str, ...]:
    """The packages among `names` that are installed in another version, or only partly."""
    return tuple(
        name
        for name in names
        if name in packages.installed
        and (name in packages.unfinished or not is_release(packages.installed[name], str(version)))
    )


def companions(host: Host) -> tuple[str, ...]:
    """The kubelet and the packages that change with it. A kubeadm or kubectl at the target version stays."""
    installed = host.node.packages.installed if host.node.packages else {}
    target = host.wanted.target if host.node.kubeadm.joined else None
    return tuple(
        name for name in NAMES if name == "kubelet" or target is None or _version.parse(installed.get(name)) != target
    )


def need_for_repair(host: Host) -> Need | None:
    packages, skew = managed(host), skew_of(host)
    names = to_move(packages, skew.goal, companions(host)) if packages and skew else ()
    return Need(skew.goal, names) if skew and names else None


def need_for_target(host: Host) -> Need | None:
    """kubespray brings its own binaries, and no upgrade touches a standalone etcd host."""
    packages, target = managed(host), host.wanted.target
    if packages is None or target is None or host.node.role == "etcd" or host.node.kubespray:
        return None
    if host.cluster.version and target.minor_version < host.cluster.version.minor_version:
        return None
    any_patch = host.wanted.any_patch
    release = target.short if any_patch else str(target)
    names = tuple(name for name, version in packages.installed.items() if not is_release(version, release))
    # A kubectl of another version stops nothing.
    return Need(target, names, any_patch) if set(names) - {"kubectl"} else None


def lacking(packages: Packages, need: Need) -> list[str]:
    """The packages that the source was asked for and did not offer."""
    offer = packages.offers.get(need.version.short)
    if offer is None:
        return []
    return [
        name for name in need.names if not any(is_release(one, need.release) for one in offer.versions.get(name, []))
    ]


def refusal(packages: Packages, need: Need) -> str | None:
    """Why installing would certainly fail."""
    if packages.unread and packages.unread.certain:
        return packages.unread.message
    names, offer = lacking(packages, need), packages.offers.get(need.version.short)
    if offer and (key := offer.key):
        source = offer.url or "the package source"
        if key.expired:
            return f"the signing key {key.id} of {source} has expired"
        if key.problem and key.problem.certain:
            return f"dnf cannot verify {source}: {key.problem.message}"
    if not names or offer is None or packages.unread or (offer.problem and not offer.problem.certain):
        return None
    wanted = f"{', '.join(names)} {need.release}"
    if offer.url is None:
        return f"no package source offers {wanted}"
    return f"{offer.url} does not offer {wanted}" + (f" ({offer.problem.message})" if offer.problem else "")
