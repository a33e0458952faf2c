"""Which settings of the kubelet's config file an upgrade would really lose."""

import pytest

from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.kubeadm import Drift
from plugins.plugin_utils._policy.kubeadm_step import is_loss
from tests.support.trees import control_plane, fleet_of


@pytest.mark.parametrize(
    ("setting", "flag", "lost"),
    [
        ("maxPods", "--max-pods=200", False),
        ("maxPods", "--pod-max-pids=200", True),
        ("clusterDNS", "--cluster-dns=10.0.0.10", False),
        ("kubeReserved.memory", "--kube-reserved=cpu=1", False),
        ("authorization.mode", "--authorization-mode=Webhook", False),
        ("staticPodPath", "--pod-manifest-path=/etc/kubernetes/manifests", False),
        ("featureGates.MemoryQoS", "--feature-gates=MemoryQoS=true", False),
        ("featureGates.MemoryQoS", "--feature-gates=NodeLogQuery=true", True),
    ],
)
def test_a_setting_that_a_flag_overrides_is_no_loss(tmp_path, setting, flag, lost):
    node = control_plane(tmp_path, files={"/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={flag}\n"})
    [host] = fleet_of(node, target_version="1.34.3").judged
    assert is_loss(host, Drift("kubelet", setting, "true", None, Source("/var/lib/kubelet/config.yaml", 1))) == lost
