# SPDX-License-Identifier: GPL-3.0-or-later
"""ConfigMaps, annotations, keys and kubeconfigs that kubeadm reads during an upgrade."""

from tests.faults.fault import Fault, deleted, moved, stored
from tests.faults.scenes import SINGLE, SINGLE_WITH_ETCD

_ENDPOINT = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
_ANNOTATE = f"kubectl -n kube-system annotate --overwrite pod kube-apiserver-cp1 {_ENDPOINT}"

# fmt: off
ROWS = (
    Fault("no-kubelet-config", "kubeadm-config-api", SINGLE, "The ConfigMap `kubelet-config` is missing.",
          **deleted("kubelet-config"), cause="was not found"),
    Fault("mistyped-proxy", "kubeadm-config-api", SINGLE, "The ConfigMap `kube-proxy` has `maxPerCore: lots`.",
          **stored("kube-proxy", "maxPerCore: 0", "maxPerCore: lots"), cause="maxPerCore"),
    Fault("no-corefile", "kubeadm-version", SINGLE, "The ConfigMap `coredns` is missing.",
          **deleted("coredns"), cause="CoreDNS"),
    Fault("no-endpoint", "kubeadm-input-unreadable", SINGLE, "The API server's pod lacks its address annotation.",
          f"{_ANNOTATE}-", f"{_ANNOTATE}=10.77.0.11:6443", cause="endpoint"),
    Fault("no-etcd-key", "path-missing", SINGLE_WITH_ETCD, "`etcd/healthcheck-client.key` is missing.",
          *moved("pki/etcd/healthcheck-client.key"), cause="healthcheck-client.key"),
    Fault("broken-ca-key", "kubeadm-input-unreadable", SINGLE, "`ca.key` is cut short.",
          *moved("pki/ca.key", then="head -c 400 pki/ca.key.away >pki/ca.key"), cause="ca.key"),
    Fault("no-scheduler-conf", "path-missing", SINGLE, "`scheduler.conf` is missing.",
          *moved("scheduler.conf"), cause="scheduler.conf"),
)
# fmt: on
