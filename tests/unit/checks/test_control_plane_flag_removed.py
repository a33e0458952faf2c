# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from plugins.plugin_utils._model.base import Flag, Setting, Source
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


def stored(directory, component, arguments, version, target, **config):
    host = host_of(pair(directory, version=version), "cp-1", target_version=target)
    flags = [Flag(*argument.split("=", 1)) for argument in arguments.split()]
    host.cluster.config = KubeadmConfig(Source("ConfigMap kube-system/x"), extra_args={component: flags}, **config)
    return [each.found for each in diagnostics(CHECK, host) if each.severity == "blocker"]


@pytest.mark.parametrize(
    ("argument", "found"),
    [
        ("runtime-config=api/all=true,networking.k8s.io/v1alpha1=false", "networking.k8s.io/v1alpha1"),
        ("runtime-config=networking.k8s.io/v1alpha1/ipaddresses", "networking.k8s.io/v1alpha1"),
        ("runtime-config=batch/v1beta1=true,scheduling.k8s.io/v1alpha1=true", None),
        ("disable-admission-plugins=PersistentVolumeLabel", "PersistentVolumeLabel"),
    ],
)
def test_items_of_a_value(tmp_path, argument, found):
    expected = [f"--{argument.partition('=')[0]}={found}"] if found else []
    assert stored(tmp_path, "kube-apiserver", argument, "1.33.4", "1.34.3") == expected


@pytest.mark.parametrize(
    ("arguments", "version", "target", "found"),
    [
        ("enable-v2=false proxy-failure-wait=1", "1.33.4", "1.34.3", ["--enable-v2", "--proxy-failure-wait"]),
        ("enable-v2=true experimental-initial-corrupt-check=true", "1.32.3", "1.33.4", []),
        ("v2-deprecation=not-yet", "1.33.4", "1.34.3", ["--v2-deprecation"]),
        ("v2-deprecation=write-only experimental-max-learners=2", "1.33.4", "1.34.3", []),
        ("max-learners=2 experimental-max-learners=2", "1.33.4", "1.34.3", ["--experimental-max-learners"]),
        ("feature-gates=LeaseCheckpoint=true experimental-initial-corrupt-check=true", "1.33.4", "1.34.3", []),
        ("experimental-max-learners=2 discovery-srv=a", "1.36.3", "1.37.0", ["--experimental-max-learners"]),
    ],
)
def test_etcds_flags(tmp_path, arguments, version, target, found):
    assert stored(tmp_path, "etcd", arguments, version, target) == found


@pytest.mark.parametrize("config", [{"etcd_tag": Setting("3.5.21-0")}, {"external_etcd": True}])
def test_an_etcd_that_does_not_move_keeps_its_flags(tmp_path, config):
    assert stored(tmp_path, "etcd", "enable-v2=true", "1.33.4", "1.34.3", **config) == []
