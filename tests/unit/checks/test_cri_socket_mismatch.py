# SPDX-License-Identifier: GPL-3.0-or-later
from dataclasses import replace

import pytest

from plugins.plugin_utils._fixes.cri_socket import SetCriSocket
from plugins.plugin_utils._model.kubeadm import Api, ApiNode
from plugins.plugin_utils._model.kubelet import FLAGS_FILE, INSTANCE_CONFIG
from tests.support import kubelets
from tests.support.kubelets import (
    CONFIG,
    CONFIG_HEAD,
    CONTAINERD,
    CRIO,
    PAUSE_FLAG,
    diagnostics,
    extra,
    host_of,
    kubeadm_flags,
    pair,
)

CHECK = "cri-socket-mismatch"
ON_CRIO = kubeadm_flags(PAUSE_FLAG) | {CONFIG: f"{CONFIG_HEAD}containerRuntimeEndpoint: {CRIO}\n"}


def recorded(endpoint):
    return {INSTANCE_CONFIG: f'containerRuntimeEndpoint: "{endpoint}"\n'}


def live(host, annotation, sockets=(CONTAINERD,)):
    kubeadm = replace(host.node.kubeadm, api=Api("", own_node=ApiNode("worker-1", cri_socket=annotation)))
    return kubelets.with_node(host, live=True, sockets=list(sockets), kubeadm=kubeadm)


FAULTS = {
    "stale-record": (recorded(CRIO), INSTANCE_CONFIG, CONTAINERD),
    "broken-record": ({INSTANCE_CONFIG: "a: b: c"}, INSTANCE_CONFIG, CONTAINERD),
    "empty-record-would-blank-the-config": (ON_CRIO | recorded(""), INSTANCE_CONFIG, CRIO),
    "record-would-come-from-a-hidden-flag": (extra(f"--container-runtime-endpoint={CRIO}"), FLAGS_FILE, CRIO),
    "record-would-come-from-no-flag": (ON_CRIO, FLAGS_FILE, CRIO),
}


@pytest.mark.parametrize(("files", "path", "endpoint"), FAULTS.values(), ids=FAULTS)
def test_the_record_follows_the_kubelet(tmp_path, files, path, endpoint):
    nodes = pair(tmp_path, files)
    nodes[1].options["versions"]["cri-o"] = "1.33.4"
    [diagnostic] = diagnostics(CHECK, host_of(nodes, target_version="1.34.3"))
    assert (diagnostic.severity, diagnostic.source.file, diagnostic.expected) == ("blocker", path, endpoint)
    worker = kubelets.repaired(CHECK, nodes, target_version="1.34.3")
    assert endpoint in worker.text(path)
    assert worker.node().kubelet.endpoint.value == endpoint


@pytest.mark.parametrize("files", [{}, recorded("/var/run/containerd/containerd.sock"), recorded("")])
def test_quiet(tmp_path, files):
    assert kubelets.severities(CHECK, pair(tmp_path, files), target_version="1.34.3") == []


LIVE = {
    "annotation-agrees": ({}, "/var/run/containerd/containerd.sock", [CONTAINERD, CRIO], 0),
    "annotation-is-stale": ({}, CRIO, [CONTAINERD], 1),
    "no-annotation": ({}, None, [CONTAINERD], 1),
    "the-instance-config-supersedes-it": (recorded(CONTAINERD), CRIO, [CONTAINERD], 0),
    "no-record-and-two-sockets": (recorded(""), None, [CONTAINERD, CRIO], 1),
}


@pytest.mark.parametrize(("files", "annotation", "sockets", "count"), LIVE.values(), ids=LIVE)
def test_the_annotation(tmp_path, files, annotation, sockets, count):
    host = live(host_of(pair(tmp_path, files), target_version="1.34.3"), annotation, sockets)
    assert [each.fix for each in diagnostics(CHECK, host)] == [SetCriSocket(CONTAINERD)] * count


@pytest.mark.parametrize(("target", "severity"), [("1.34.3", "warning"), ("1.33.5", "blocker")])
def test_a_workers_upgrade_to_1_34_does_not_read_the_annotation(tmp_path, target, severity):
    host = live(host_of(pair(tmp_path), target_version=target), CRIO)
    assert [each.severity for each in diagnostics(CHECK, host)] == [severity]


def test_a_kubelet_whose_runtime_is_gone_moves_to_the_one_that_is_there(tmp_path):
    worker = kubelets.repaired(CHECK, pair(tmp_path, kubeadm_flags(f"--container-runtime-endpoint={CRIO}")))
    assert worker.node().kubelet.endpoint.value == CONTAINERD


def test_a_kubelet_whose_runtime_is_only_stopped_stays(tmp_path):
    host = live(host_of(pair(tmp_path)), CRIO, [CRIO])
    [diagnostic] = diagnostics(CHECK, kubelets.with_kubelet(host, socket_exists=False))
    assert (diagnostic.fix, diagnostic.blocks_restart_of) == (None, "kubelet")


@pytest.mark.parametrize(("sockets", "count"), [([CONTAINERD], 0), ([CONTAINERD, CRIO], 1)])
def test_before_joining_kubeadm_will_not_guess(tmp_path, sockets, count):
    host = host_of(pair(tmp_path, kubelets.NOT_JOINED))
    assert len(diagnostics(CHECK, kubelets.with_node(host, live=True, sockets=sockets))) == count


def test_the_remedy_names_the_node(tmp_path):
    [diagnostic] = diagnostics(CHECK, live(host_of(pair(tmp_path, {}), target_version="1.34.3"), CRIO))
    assert "kubectl annotate --overwrite node worker-1 " in diagnostic.remedy
