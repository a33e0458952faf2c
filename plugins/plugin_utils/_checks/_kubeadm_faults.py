# SPDX-License-Identifier: GPL-3.0-or-later
"""The known faults of the target's kubeadm, and whether a host would meet them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from .._base import imageref, version
from .._base.version import Version
from .._data import kubeadm as releases
from .._data.load import load
from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Host


def known_faults(host: Host, target: Version) -> Iterator[Diagnostic]:
    for fault in load("kubeadm-faults")["faults"]:
        first, last = version.known(fault["from"]), version.parse(fault["to"])
        if first <= target and (last is None or target <= last) and _CONDITIONS[fault["when"]](host, target):
            yield Diagnostic(
                fault["severity"], f"kubeadm {target} {fault['summary']}", fault["remedy"], found=str(target)
            )


def _renamed_worker(host: Host, _: Version) -> bool:
    kubeadm = host.node.kubeadm
    named = kubeadm.node_name and kubeadm.hostname and kubeadm.node_name != kubeadm.hostname.lower()
    return host.node.role == "worker" and bool(named)


def _all_cordoned(host: Host, _: Version) -> bool:
    nodes = host.cluster.api.nodes if host.cluster.api and host is host.cluster.admin else None
    return bool(nodes) and all(node.cordoned for node in nodes or [])


def _kubelet_tuned(host: Host, _: Version) -> bool:
    api, kubelet = host.node.kubeadm.api, host.node.kubelet
    return bool(api and api.kubelet_tuned and kubelet and kubelet.layout == "kubeadm")


def _defaulted_etcd_stays(host: Host, target: Version) -> bool:
    etcd, release, config = host.node.kubeadm.pod("etcd"), releases.release(target), host.cluster.config
    image = imageref.parse(etcd.image.value) if etcd and etcd.defaulted and etcd.image else None
    if image is None or release is None:
        return False
    return image.tag == (config.etcd_tag.value if config and config.etcd_tag else release.etcd)


_CONDITIONS: dict[str, Callable[[Host, Version], bool]] = {
    "renamed_worker": _renamed_worker,
    "all_cordoned": _all_cordoned,
    "kubelet_tuned": _kubelet_tuned,
    "defaulted_etcd_stays": _defaulted_etcd_stays,
}
