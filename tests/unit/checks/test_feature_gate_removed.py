# SPDX-License-Identifier: GPL-3.0-or-later

import pytest

from plugins.plugin_utils._model.base import Gate, Source
from plugins.plugin_utils._model.kubeadm import Api, KubeadmConfig
from plugins.plugin_utils._model.kubespray import Kubespray
from tests.support import kubelets
from tests.support.kubelets import API_SERVER, CONFIG, CONFIG_HEAD, EXTRA, diagnostics, extra, host_of, pair

CHECK = "feature-gate-removed"
GONE_IN_1_34 = "StatefulSetStartOrdinal"
CASES = {
    "gone-at-the-target": (f"{GONE_IN_1_34}=true", "1.34.3", ["blocker"]),
    "gone-one-minor-later": (f"{GONE_IN_1_34}=true", None, ["warning"]),
    "gone-today": ("AppArmor=true", None, ["blocker"]),
    "locked-the-other-way": ("WinDSR=false", "1.34.3", ["blocker"]),
    "locked-this-way": ("WinDSR=true", "1.34.3", []),
    "the-last-value-wins": ("WinDSR=false,WinDSR=true", "1.34.3", []),
    "in-no-release": ("AllAlpha=false,AVendorsGate=true", "1.34.3", ["blocker"]),
    "target-beyond-the-data": ("AllAlpha=false", "1.38.0", ["unknown"]),
}


@pytest.mark.parametrize(("gates", "target", "expected"), CASES.values(), ids=CASES)
def test_severity(tmp_path, gates, target, expected):
    assert (
        kubelets.severities(CHECK, pair(tmp_path, extra(f"--feature-gates={gates}")), target_version=target) == expected
    )


def test_the_repair_takes_the_gate_from_flags_and_config_and_leaves_the_others(tmp_path):
    files = {
        **extra("--feature-gates=AllAlpha=false,AppArmor=true --v=2 --feature-gates AppArmor=true"),
        CONFIG: CONFIG_HEAD + "featureGates:\n  AppArmor: true\n  AllBeta: true\n",
    }
    worker = kubelets.repaired(CHECK, pair(tmp_path, files))
    assert worker.text(EXTRA) == extra("--feature-gates=AllAlpha=false --v=2")[EXTRA]
    assert worker.text(CONFIG) == CONFIG_HEAD + "featureGates:\n  AllBeta: true\n"


def test_a_flag_does_not_hide_the_config_files_gate_from_the_kubelet(tmp_path):
    files = extra("--feature-gates=WinDSR=true") | {CONFIG: CONFIG_HEAD + "featureGates: {WinDSR: false}\n"}
    [diagnostic] = diagnostics(CHECK, host_of(pair(tmp_path, files), target_version="1.34.3"))
    assert diagnostic.source == Source(CONFIG, 3)


def test_a_gate_in_the_manifest_and_in_the_stored_config_is_one_finding(tmp_path):
    nodes = pair(tmp_path)
    nodes[0].change({API_SERVER: {"--secure-port=6443": f"--feature-gates=kube:{GONE_IN_1_34}=true"}})
    host = host_of(nodes, "cp-1", target_version="1.34.3")
    assert [(each.source.file, each.fix) for each in diagnostics(CHECK, host)] == [(API_SERVER, None)]
    stored = Source("ConfigMap kube-system/kubeadm-config", 5)
    host.cluster.config = KubeadmConfig(stored, gates=[Gate("kube-apiserver", GONE_IN_1_34, True, stored)])
    assert [each.source for each in diagnostics(CHECK, host)] == [stored]


def test_config_maps(tmp_path):
    host = host_of(pair(tmp_path), "cp-1", target_version="1.34.3")
    gates = [
        Gate(name, GONE_IN_1_34, True, Source(f"ConfigMap kube-system/{name}")) for name in ("kubelet", "kube-proxy")
    ]
    host.cluster.api = Api("", gates=gates)
    assert [each.fix for each in diagnostics(CHECK, host)] == [None, None]
    host.cluster.admin = host
    assert [(each.fix is not None, each.blocks_restart_of) for each in diagnostics(CHECK, host)] == [
        (True, None),
        (False, None),
    ]


def test_one_inventory_line_for_all_components_is_one_finding(tmp_path):
    gates = [Gate(name, "AppArmor", True, Source("all.yml", 2)) for name in ("kubelet", "kube-proxy")]
    [diagnostic] = diagnostics(CHECK, kubelets.with_node(host_of(pair(tmp_path)), kubespray=Kubespray(gates=gates)))
    assert (diagnostic.found, diagnostic.fix) == ("AppArmor=true", None)
