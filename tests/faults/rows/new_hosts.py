# SPDX-License-Identifier: GPL-3.0-or-later
"""Faults on a host that is to start a cluster or to join one."""

from tests.faults.fault import Fault, deleted, stored
from tests.faults.scenes import INIT, JOIN

_REMOVE_RUNTIME = """
dpkg-query -Wf 'containerd=${Version}' containerd >/root/runtime
systemctl stop containerd
apt-get -qq remove --allow-change-held-packages containerd
"""
_RESTORE_RUNTIME = """
apt-get -qq install --allow-change-held-packages -oDpkg::Options::=--force-confold "$(cat /root/runtime)"
apt-mark hold containerd
systemctl daemon-reload
systemctl restart containerd
"""

# fmt: off
ROWS = (
    Fault("newer-kubelet", "kubelet-too-new", INIT, "The host has kubelet 1.34.3.", "move-packages 1.34.3 kubelet"),
    Fault("no-runtime", "runtime-unsupported", INIT, "The host has no container runtime.",
          _REMOVE_RUNTIME, _RESTORE_RUNTIME),
    Fault("etcd-directory", "kubeadm-preflight", INIT, "etcd's data directory holds `lost+found`.",
          "mkdir -p /var/lib/etcd/lost+found", "rm -r /var/lib/etcd/lost+found"),
    Fault("missing-layer", "image-unavailable", INIT, "The registry has the scheduler's tag, but not its top layer.",
          withheld="kube-scheduler:v1.33.4", layer_only=True),
    Fault("healthy-init", None, INIT, "Nothing."),

    Fault("no-cluster-info", "join-endpoint-unreachable", JOIN, "The ConfigMap `cluster-info` is missing.",
          **deleted("cluster-info", "kube-public"), cause="cluster-info"),
    Fault("stale-cluster-info", "join-endpoint-unreachable", JOIN, "`cluster-info` names a dead address.",
          **stored("cluster-info", "10.77.0.11:6443", "10.77.0.11:7443", "kube-public"), cause="7443"),
    Fault("healthy-join", None, JOIN, "Nothing."),
)
# fmt: on
