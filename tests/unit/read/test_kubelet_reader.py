# SPDX-License-Identifier: GPL-3.0-or-later
"""The kubelet's effective settings, and how its process differs from them."""

import json
import time
from dataclasses import replace

import pytest

from plugins.module_utils._change._guards import CLOCK_TICKS
from plugins.plugin_utils._model import codec
from plugins.plugin_utils._model.base import Setting, Source
from plugins.plugin_utils._model.kubelet import INSTANCE_CONFIG, Kubelet
from plugins.plugin_utils._read.kubelet.kubelet import read_kubelet
from tests.support.kubelets import (
    CONFIG,
    CONFIG_HEAD,
    CONTAINERD,
    CRIO,
    PAUSE_FLAG,
    SOCKET_FLAG,
    extra,
    kubeadm_flags,
)
from tests.support.trees import tree

IN_CONFIG = {CONFIG: f"{CONFIG_HEAD}containerRuntimeEndpoint: {CRIO}\n"}


def read(directory, files, version="1.33.4", joined=True):
    return read_kubelet(tree(directory, files=files, versions={"kubelet": version}).evidence(), joined)


@pytest.mark.parametrize(
    ("files", "version", "endpoint"),
    [
        (IN_CONFIG, "1.33.4", CONTAINERD),
        (IN_CONFIG | kubeadm_flags(""), "1.27.0", CRIO),
        (IN_CONFIG | kubeadm_flags(""), "1.26.0", None),
        (kubeadm_flags(""), "1.33.4", CONTAINERD),
        (extra(f"--container_runtime_endpoint {CRIO}"), "1.33.4", CRIO),
        ({}, "1.23.6", None),
        (extra("--container-runtime=remote"), "1.23.6", CONTAINERD),
    ],
)
def test_endpoint(tmp_path, files, version, endpoint):
    found = read(tmp_path, files, version).endpoint
    assert (found and found.value) == endpoint


def test_before_joining_the_absent_files_say_nothing(tmp_path):
    kubelet = read(tmp_path, {CONFIG: None, "/var/lib/kubelet/kubeadm-flags.env": None}, joined=False)
    assert (kubelet.problem, kubelet.endpoint, kubelet.cgroup_driver) == (None, None, None)


def test_a_drop_in_beats_the_config_file_and_a_flag_beats_both(tmp_path):
    files = {
        CONFIG: CONFIG_HEAD + "cgroupDriver: systemd\nstaticPodPath: pods\nfeatureGates: {A: true, B: true}\n",
        "/etc/k.d/1.conf": CONFIG_HEAD + "cgroupDriver: cgroupfs\nfeatureGates: {C: true}\n",
        **extra("--config-dir=/etc/k.d --feature-gates=B=false"),
    }
    kubelet = read(tmp_path, files)
    assert kubelet.cgroup_driver == Setting("cgroupfs", Source("/etc/k.d/1.conf", 3))
    assert {gate.name: gate.enabled for gate in kubelet.gates} == {"A": True, "B": False, "C": True}
    assert kubelet.static_pod_folder == "/var/lib/kubelet/pods"


def test_a_named_version_counts_as_installed(tmp_path):
    assert read_kubelet(tree(tmp_path, "a", base=None, versions={}).evidence(), False) is None
    assert read_kubelet(tree(tmp_path, "b", base=None).evidence(), False).version == "1.33.4"


def test_the_model_holds_no_secret_and_survives_a_report(tmp_path):
    files = {
        CONFIG: CONFIG_HEAD + "staticPodURL: https://me:hunter2@pods\nstaticPodURLHeader: {X-Key: [hunter2]}\n",
        "/etc/default/kubelet": "HTTPS_PROXY=http://me:hunter2@proxy\n"
        "KUBELET_EXTRA_ARGS=--storage-driver-password hunter2 --manifest-url-header=X-Key:hunter2\n",
    }
    kubelet = read(tmp_path, files)
    saved = json.dumps(codec.encode(kubelet))
    assert "hunter2" not in saved
    assert codec.decode(Kubelet, json.loads(saved)) == kubelet


def started_then_changed(directory, files, backup=False):
    """The kubelet of a node on which these files changed after it started."""
    node = tree(directory)
    argv = ["/usr/bin/kubelet", *read_kubelet(node.evidence(), True).args]
    started = time.time()
    time.sleep(2 * CLOCK_TICKS)
    if backup:
        node.path("/etc/kubernetes/tmp/kubeadm-kubelet-config123").mkdir(parents=True)
    answers = {
        "service": {"kubelet": {"argv": argv, "binary": argv[0], "started_at": started}},
        "program": {argv[0]: {"version": "1.33.4"}},
    }
    return read_kubelet(replace(node.change(files).evidence(), live=True, answers=answers), True)


MIGRATED = {
    **kubeadm_flags(PAUSE_FLAG),
    INSTANCE_CONFIG: f"containerRuntimeEndpoint: {CONTAINERD}\n",
    CONFIG: f"{CONFIG_HEAD}containerRuntimeEndpoint: {CONTAINERD}\n",
}


@pytest.mark.parametrize(
    ("files", "backup", "kind", "flags"),
    [
        ({}, False, None, []),
        (kubeadm_flags(f"{PAUSE_FLAG} {SOCKET_FLAG.replace('=', ' ')}"), False, None, []),
        (extra("--max-pods=5"), False, "edit", ["max-pods"]),
        (kubeadm_flags(SOCKET_FLAG), False, "edit", ["pod-infra-container-image"]),
        ({CONFIG: CONFIG_HEAD}, False, "newer-config", []),
        (MIGRATED, True, "kubeadm", []),
        (MIGRATED | extra("--max-pods=5"), True, "edit", ["max-pods"]),
        (MIGRATED | IN_CONFIG, True, "edit", ["container-runtime-endpoint"]),
    ],
)
def test_pending(tmp_path, files, backup, kind, flags):
    kubelet = started_then_changed(tmp_path, files, backup)
    assert (kubelet.pending_kind, kubelet.pending_flags, bool(kubelet.pending)) == (kind, flags, bool(kind))
