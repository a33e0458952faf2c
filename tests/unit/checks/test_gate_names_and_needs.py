# SPDX-License-Identifier: GPL-3.0-or-later
"""Gates that no release has, and gates that need others."""

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._base.version import known
from plugins.plugin_utils._data import gates
from plugins.plugin_utils._model.base import Gate, Process, Source
from plugins.plugin_utils._model.kubeadm import Api
from plugins.plugin_utils._policy.packages.refusals import check_starts
from tests.support.kubelets import API_SERVER, CONFIG, diagnostics, extra, host_of, pair, with_kubelet

CHECK = "feature-gate-removed"
OFF = "GracefulNodeShutdown=false"
OTHERS_OFF = "GracefulNodeShutdownBasedOnPodPriority=false,WindowsGracefulNodeShutdown=false"


def worker(directory, flags="", config="", version="1.34.3", target="1.35.4"):
    files = extra(f"--feature-gates={flags}") if flags else {}
    files[CONFIG] = {"kind:": f"featureGates: {{{config.replace('=', ': ')}}}\nkind:"}
    return host_of(pair(directory, files, version), target_version=target)


def judged(host):
    return [(one.severity, one.found, one.blocks_restart_of, one.fix) for one in diagnostics(CHECK, host)]


@pytest.mark.parametrize("minor", [35, 36, 37])
@pytest.mark.parametrize("given", [{}, {"AllBeta": True}, {"AllBeta": False}, {"AllAlpha": True, "AllBeta": True}])
def test_whole_stages_meet_their_needs(minor, given):
    assert gates.unmet_needs(given, (1, minor)) == {}


@pytest.mark.parametrize(
    ("given", "minor", "unmet"),
    [
        ({"GracefulNodeShutdown": False}, 34, {}),
        ({"APIServerIdentity": False}, 35, {}),
        ({"APIServerIdentity": False}, 36, {"APIServerIdentity": ["UnknownVersionInteroperabilityProxy"]}),
        ({"UserNamespacesSupport": False}, 35, {"UserNamespacesSupport": ["ProcMountType"]}),
        ({"UserNamespacesSupport": False}, 36, {}),  # locked, which is a fault of its own
        ({"DRADeviceTaintRules": True}, 35, {"DRADeviceTaints": ["DRADeviceTaintRules"]}),
        ({"DRADeviceTaintRules": True}, 36, {}),
        ({"DRADeviceTaintRules": True, "AllAlpha": True}, 35, {}),
        ({"AllBeta": False, "ProcMountType": True}, 35, {"UserNamespacesSupport": ["ProcMountType"]}),
    ],
)
def test_needs_follow_each_minors_defaults(given, minor, unmet):
    assert gates.unmet_needs(given, (1, minor)) == unmet


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"flags": OFF}, [("blocker", OFF, None, None)]),
        ({"config": OFF, "version": "1.35.4"}, [("blocker", OFF, "kubelet", None)]),
        ({"config": OFF, "version": "1.33.4", "target": "1.34.3"}, [("info", OFF, None, None)]),
        ({"config": OFF, "flags": OTHERS_OFF}, []),
        ({"config": OTHERS_OFF, "flags": OFF}, [("blocker", OFF, None, None)]),
        ({"flags": "NodeSwaps=true"}, [("blocker", "NodeSwaps=true", "kubelet", None)]),
        ({"flags": "NodeSwaps=true", "version": "1.26.0", "target": "1.27.0"}, []),
        ({"flags": "AllAlpha=false,AtomicFIFO=true", "version": "1.36.3", "target": "1.37.0"}, []),
    ],
)
def test_the_kubelets_gates(tmp_path, settings, expected):
    assert judged(worker(tmp_path, **settings)) == expected


def test_a_gate_that_a_running_kubelet_took_is_no_typo(tmp_path):
    host = with_kubelet(worker(tmp_path, "AVendorsGate=true"), running=Process(1, "/usr/bin/kubelet"))
    assert judged(host) == []
    assert len(judged(with_kubelet(host, pending_kind="edit"))) == 1


@pytest.mark.parametrize(("flags", "count"), [("", 1), (OTHERS_OFF, 0)])
def test_the_stored_gates_are_judged_with_the_nodes_flags(tmp_path, flags, count):
    host = worker(tmp_path, flags)
    stored = Gate("kubelet", "GracefulNodeShutdown", False, Source("ConfigMap kube-system/kubelet-config", 3))
    host.cluster.api = Api("admin.conf", gates=[stored])
    assert [one.source for one in diagnostics(CHECK, host)] == [stored.source] * count


def test_a_manifests_gates(tmp_path):
    nodes = pair(tmp_path, version="1.35.4")
    nodes[0].change({API_SERVER: {"--secure-port=6443": "--feature-gates=kube:APIServerIdentity=false,Watchlist=true"}})
    typo, needed = diagnostics(CHECK, host_of(nodes, "cp-1", target_version="1.36.3"))
    assert (typo.severity, typo.subject, "WatchList" in typo.remedy) == ("blocker", "Watchlist", True)
    assert (needed.severity, needed.subject) == ("blocker", "APIServerIdentity")


def test_no_kubelet_is_installed_that_would_miss_a_gate(tmp_path):
    with pytest.raises(CannotRepair, match="GracefulNodeShutdown"):
        check_starts(worker(tmp_path, OFF), known("1.35.4"))
