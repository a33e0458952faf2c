# SPDX-License-Identifier: GPL-3.0-or-later
"""The situations in which faults are planted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tests.faults import steps

# How far the lab has come: no cluster, a control plane, a worker too, the control plane at the target.
BARE, ALONE, JOINED, HALF_DONE = range(4)
# `kubeadm upgrade node` takes this annotation away.
ANNOTATE = (
    "kubectl --kubeconfig /etc/kubernetes/kubelet.conf annotate --overwrite node $(hostname) "
    "kubeadm.alpha.kubernetes.io/cri-socket=unix:///var/run/{}"
)


@dataclass(frozen=True)
class Scene:
    title: str
    stage: int
    node: str
    start: str
    target: str
    ask: Callable
    step: Callable
    hosts: str = "all"  # the playbooks' --limit
    rehearsed: bool = False


def _control_plane(start, target):
    title = f"`upgrade apply`, {start} to {target}"
    return Scene(title, JOINED, "cp1", start, target, steps.ask_plan, steps.upgrade_apply)


def _worker(title, step):
    return Scene(f"{title}, 1.33.4 to 1.34.3", HALF_DONE, "worker1", "1.33.4", "1.34.3", steps.ask_dry_run, step)


_WITH_ETCD = partial(steps.upgrade_apply, with_etcd=True)

INIT = Scene("`init`, 1.33.4", BARE, "cp1", "1.33.4", "1.33.4", steps.ask_init, steps.init)
JOIN = Scene("`join`, 1.33.4", ALONE, "worker1", "1.33.4", "1.33.4", steps.ask_join, steps.join)
APPLY = _control_plane("1.33.4", "1.34.3")
OLDER_APPLY = _control_plane("1.32.3", "1.33.4")
OLDER_APPLY_WITH_ETCD = replace(OLDER_APPLY, step=_WITH_ETCD)
LEAP = _control_plane("1.32.3", "1.34.3")
NODE = _worker("`upgrade node`", steps.upgrade_node)
RESTART = _worker("A restart of containerd, then `upgrade node`", steps.restart_and_upgrade_node)
DRAIN = replace(APPLY, title="`kubectl drain` of the worker, 1.33.4", step=steps.drain)
SINGLE = replace(APPLY, title="`upgrade apply` with no worker, 1.33.4 to 1.34.3", stage=ALONE, hosts="cp1")
SINGLE_WITH_ETCD = replace(SINGLE, step=_WITH_ETCD)
SNAPSHOT = replace(SINGLE, title="A snapshot of etcd, 1.33.4", step=steps.snapshot)
REHEARSED_APPLY = replace(SINGLE, title=f"Rehearsed: {SINGLE.title}", rehearsed=True)
REHEARSED_WITH_ETCD = replace(REHEARSED_APPLY, step=_WITH_ETCD)
REHEARSED_NODE = replace(NODE, title=f"Rehearsed: {NODE.title}", rehearsed=True)
