# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from plugins.plugin_utils._model.base import Flag, Source
from plugins.plugin_utils._model.kubeadm import KubeadmConfig
from tests.support.kubelets import API_SERVER, diagnostics, host_of, pair

CHECK = "control-plane-flag-removed"
PLUGINS = "--enable-admission-plugins="
CASES = {
    "removed": ("--cloud-provider=external", "1.32.3", "1.33.4", [("blocker", "--cloud-provider")]),
    "one-minor-later": ("--cloud-provider=external", "1.31.4", "1.32.3", [("info", "--cloud-provider")]),
    "kubeadms-own": ("--insecure-port=0", "1.23.6", "1.24.3", []),
    "plugin": (
        f"{PLUGINS}NodeRestriction,PodSecurityPolicy",
        "1.24.3",
        "1.25.3",
        [("blocker", f"{PLUGINS}PodSecurityPolicy")],
    ),
    "not-in-the-data": ("--a-vendors-flag=1", "1.33.4", "1.34.3", []),
    "target-beyond-the-data": ("--v=2", "1.37.0", "1.38.0", [("unknown", None)]),
}


def control_plane(directory, flag, version, target):
    nodes = pair(directory, version=version)
    nodes[0].change({API_SERVER: {"--secure-port=6443": flag}})
    return host_of(nodes, "cp-1", target_version=target)


@pytest.mark.parametrize(("flag", "version", "target", "expected"), CASES.values(), ids=CASES)
def test_manifests_stand_in_for_the_stored_config(tmp_path, flag, version, target, expected):
    host = control_plane(tmp_path, flag, version, target)
    assert [(each.severity, each.found) for each in diagnostics(CHECK, host)] == expected


def test_the_stored_config_alone_counts_where_it_is_known(tmp_path):
    host = control_plane(tmp_path, "--cloud-provider=external", "1.32.3", "1.33.4")
    stored = Source("ConfigMap kube-system/kubeadm-config", 4)
    host.cluster.config = KubeadmConfig(stored, extra_args={"kube-apiserver": [Flag("insecure-port", "0", stored)]})
    assert [(each.found, each.source) for each in diagnostics(CHECK, host)] == [("--insecure-port", stored)]
