# SPDX-License-Identifier: GPL-3.0-or-later
"""Nested types, fixed sets and labels. What kubelet 1.33.4 does with each label was seen by running it."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.kubeadm import Drift
from plugins.plugin_utils._model.node import Machine
from tests.support.kubelets import CONFIG, CONFIG_HEAD, diagnostics, extra, host_of, pair, with_node

CHECK = "kubelet-args-invalid"
STOPS = [("blocker", "kubelet")]


def judged(directory, files, version="1.33.4", **options):
    host = host_of(pair(directory, files, version), **options)
    return [(one.severity, one.blocks_restart_of) for one in diagnostics(CHECK, host)]


def drop_in(text, flags=""):
    return {**extra(f"--config-dir=/etc/kubelet.d {flags}"), "/etc/kubelet.d/a.conf": f"{CONFIG_HEAD}{text}\n"}


@pytest.mark.parametrize(
    "labels", ["a", "a=", "a=b,,c=d", "x.node.kubernetes.io/a=b", "beta.kubernetes.io/instance-type=x"]
)
def test_labels_that_the_kubelet_takes(tmp_path, labels):
    assert judged(tmp_path, extra(f"--node-labels={labels}")) == []


@pytest.mark.parametrize(
    "labels", ["a=b=c", "=b", "Ex.com/a=b", "a/b/c=d", "a=-b", "k8s.io/a=b", "kubernetes.io/role=b"]
)
def test_labels_that_it_refuses_even_in_an_earlier_flag(tmp_path, labels):
    assert judged(tmp_path, extra(f"--node-labels={labels} --node-labels=z=z")) == STOPS


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({CONFIG: CONFIG_HEAD + "authentication: {webhook: {cacheTTL: 120}}\n"}, STOPS),
        (drop_in("logging: {verbosity: '2'}"), STOPS),
        (drop_in("authentication: {webhook: {cacheTTL: null}}"), []),
        (drop_in("memoryManagerPolicy: static"), STOPS),
        (drop_in("memoryManagerPolicy: static", "--memory-manager-policy=None"), []),
        (drop_in("memorySwap: {swapBehavior: ''}"), []),
        (extra("--topology-manager-policy=single-numa"), STOPS),
    ],
)
def test_types_and_fixed_sets(tmp_path, files, expected):
    assert judged(tmp_path, files) == expected


def test_a_value_that_only_the_target_refuses(tmp_path):
    files = {CONFIG: {"memorySwap: {}": "memorySwap: {swapBehavior: UnlimitedSwap}"}}
    assert judged(tmp_path, files, "1.29.4", target_version="1.30.3") == [("blocker", None)]


@pytest.mark.parametrize(
    ("behavior", "cgroup_version", "expected"), [("LimitedSwap", 1, STOPS), ("LimitedSwap", 2, []), ("NoSwap", 1, [])]
)
def test_limited_swap_needs_cgroup_v2(tmp_path, behavior, cgroup_version, expected):
    host = host_of(pair(tmp_path, drop_in(f"memorySwap: {{swapBehavior: {behavior}}}"), "1.32.3"))
    host = with_node(host, machine=Machine("worker-1", "amd64", "6.1.0", cgroup_version))
    assert [(one.severity, one.blocks_restart_of) for one in diagnostics(CHECK, host)] == expected


def test_a_value_that_the_upgrade_writes(tmp_path):
    host = host_of(pair(tmp_path), target_version="1.34.3")
    drift = Drift("kubelet", "memorySwap.swapBehavior", None, "UnlimitedSwap", Source(CONFIG))
    [found] = diagnostics(CHECK, with_node(host, kubeadm=replace(host.node.kubeadm, drift=[drift])))
    assert (found.severity, found.source.kind, found.blocks_restart_of) == ("blocker", "ConfigMap", None)
