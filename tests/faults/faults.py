# SPDX-License-Identifier: GPL-3.0-or-later
"""Every row of the table, and the blockers that have none."""

from tests.faults.rows import admission, control_planes, drains, etcd, kubeadm_reads, new_hosts, rehearsed, workers

_TOPICS = (new_hosts, control_planes, workers, drains, admission, etcd, kubeadm_reads, rehearsed)
FAULTS = tuple(fault for topic in _TOPICS for fault in topic.ROWS)

NOT_STAGED = {
    "etcd-quota": "A full etcd raises its alarm within seconds, which is the row `no-space`.",
    "etcd-version": "It blocks only under kubespray, and the lab has only etcd 3.5.",
    "image-repository-retired": "The lab has no route out, so a pull from `gcr.io` fails whatever that registry holds.",
    "kubeadm-arguments-invalid": "It has no measured row. `test_the_flags_that_kubeadm_refuses` in "
    "`tests/live/test_kubeadm_arguments.py` compares the check with each real kubeadm.",
    "kubelet-too-old": "It takes a kubelet four minors behind the target, and the lab's releases span two.",
    "image-repository-drift": "It blocks only under kubespray, which the lab does not run.",
    "kubelet-binary-mismatch": "It blocks only under kubespray, which the lab does not run.",
    "kubespray-assertion": "The lab does not run kubespray.",
    "kubespray-runtime-switch": "The lab does not run kubespray.",
    "kubespray-variable": "The lab does not run kubespray.",
    "node-name-duplicate": "It predicts no failure of kubeadm: it says that two kubelets act as one Node.",
    "release-fault": "The lab lacks its releases. The row `defaulted-etcd` measures a fault of the same table.",
    "repair-interrupted": "It predicts no failure: it says that the host's files may not be what runs there.",
    "static-pod-invalid": "The kubelet skips the one pod, and no step of the lab depends on a pod such as kube-vip.",
}
