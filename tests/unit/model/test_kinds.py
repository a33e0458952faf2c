"""The kinds that are derived from stored values, which reports of 0.1.1 hold too."""

import pytest

from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.kubeadm import Drift


@pytest.mark.parametrize(
    ("setting", "kind", "name"),
    [
        ("--audit-log-path", "flag", "audit-log-path"),
        ("volume /var/log/a b", "volume", "/var/log/a b"),
        ("env TZ", "env", "TZ"),
        ("resources.limits.cpu", "resource", "limits.cpu"),
        ("container kms", "container", "kms"),
        ("data folder", "data-directory", "data folder"),
        ("containerLogMaxSize", "field", "containerLogMaxSize"),
    ],
)
def test_the_kind_of_a_drift(setting, kind, name):
    drift = Drift("etcd", setting, None, None, Source("/a"))
    assert (drift.kind, drift.name) == (kind, name)


def test_the_kind_of_a_source():
    files = ("ConfigMap kube-system/coredns", "Node annotation a", "/etc/ConfigMap a", "ConfigMaps/all.yml")
    assert [Source(file).kind for file in files] == ["ConfigMap", "Node", "file", "file"]
