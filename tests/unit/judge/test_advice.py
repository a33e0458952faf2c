import pytest

from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._fixes.diagnostic import Diagnostic, InventoryEdit
from plugins.plugin_utils._judge.advice import advise
from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.kubeadm import Kubeadm
from tests.support.kubespray import CLUSTER_VARS, cluster_of, joined, read

UPGRADE, STANDING = "kube_version: 1.33.4\n", "kube_version: 1.32.3\n"
ENV, TOML = "/etc/kubernetes/kubelet.env", "/etc/containerd/config.toml"
STORED, MANIFEST = "ConfigMap kube-system/kubeadm-config", "/etc/kubernetes/manifests/kube-apiserver.yaml"
FIX = object()


def advised(directory, variables, check, severity, source, node=None, options=None, **texts):
    node = node or joined()
    host = cluster_of([(node, read(directory, variables, node=node))], **(options or {})).hosts[0]
    diagnostic = Diagnostic(severity, texts.pop("summary", "It is off"), "Mend it.", source=source, fix=FIX, **texts)
    return advise(host, all_checks()[check], diagnostic)


CASES = {
    "pause": (UPGRADE, "pause-image-mismatch", "warning", TOML, "info"),
    "pause-with-no-run-ahead": (STANDING, "pause-image-mismatch", "warning", TOML, "warning"),
    "pause-in-a-drop-in": (UPGRADE, "pause-image-mismatch", "warning", "/etc/crio/crio.conf.d/9.conf", "warning"),
    "rendered-flag": (UPGRADE, "kubelet-flag-removed", "blocker", ENV, "info"),
    "drop-in-flag": (UPGRADE, "kubelet-flag-removed", "blocker", "/etc/default/kubelet", "blocker"),
    "stored-gate": (UPGRADE, "feature-gate-removed", "blocker", STORED, "blocker"),
    "gate-under-an-old-release": ("kube_version: v1.26.5", "feature-gate-removed", "blocker", MANIFEST, "info"),
    "stored-drift": (UPGRADE, "image-repository-drift", "warning", STORED, "info"),
    "broken-runtime": (UPGRADE, "runtime-config-invalid", "blocker", TOML, "blocker"),
    "skew": (UPGRADE, "kubelet-too-old", "blocker", None, "blocker"),
    "missing-image": (UPGRADE, "image-unavailable", "blocker", None, "blocker"),
    "lost-encryption": (UPGRADE, "config-drift", "blocker", MANIFEST, "blocker"),
}


@pytest.mark.parametrize(("variables", "check", "before", "file", "after"), CASES.values(), ids=CASES)
def test_only_what_the_run_puts_right_becomes_info(tmp_path, variables, check, before, file, after):
    diagnostic = advised(tmp_path, variables, check, before, file and Source(file, 1))
    assert diagnostic.severity == after
    assert diagnostic.fix is (None if after == "info" else FIX)
    assert "kubespray" in diagnostic.remedy


def test_a_bare_hosts_runtime_is_configured_before_it_is_used(tmp_path):
    node, variables = joined(kubeadm=Kubeadm()), UPGRADE
    assert advised(tmp_path, variables, "runtime-cri-disabled", "blocker", Source(TOML, 1), node).severity == "info"


@pytest.mark.parametrize("options", [{"pause_image": "m.example/pause:3.2"}, {"image_repository": "m.example"}])
def test_a_pause_image_that_was_asked_for_is_not_left_to_kubespray(tmp_path, options):
    diagnostic = advised(tmp_path, UPGRADE, "pause-image-mismatch", "warning", Source(TOML, 1), options=options)
    assert diagnostic.severity == "warning"
    assert "pod_infra_version" in diagnostic.remedy


@pytest.mark.parametrize(("wanted", "new"), [(None, None), ("registry.k8s.io", None), ("m.example", "m.example")])
def test_a_stale_repository_is_deleted_unless_a_mirror_is_wanted(tmp_path, wanted, new):
    line, variables = Source(str(tmp_path / CLUSTER_VARS), 2), UPGRADE + "kube_image_repo: k8s.gcr.io\n"
    options = {"image_repository": wanted}
    diagnostic = advised(tmp_path, variables, "image-repository-retired", "warning", line, options=options)
    assert (diagnostic.severity, diagnostic.fix) == ("warning", None)
    assert diagnostic.inventory_edit == InventoryEdit(line, "kube_image_repo", new)


def test_a_gate_is_traced_to_its_list(tmp_path):
    variables = UPGRADE + "kubelet_feature_gates: [AppArmor=true, AppArmorFields=true]\n"
    line = Source(str(tmp_path / CLUSTER_VARS), 2)
    diagnostic = advised(tmp_path, variables, "feature-gate-removed", "blocker", line, subject="AppArmorFields")
    assert diagnostic.remedy == "Remove AppArmorFields from kubelet_feature_gates in the inventory."
    assert diagnostic.inventory_edit == InventoryEdit(line, "AppArmorFields", None)


@pytest.mark.parametrize(("ignored", "severity"), [("[]", "blocker"), ("[SystemVerification]", "info")])
def test_cgroup_v1_needs_the_consent_of_kubelet_and_kubeadm(tmp_path, ignored, severity):
    variables = f"{UPGRADE}kubelet_fail_cgroup_v1: false\nkubeadm_ignore_preflight_errors: {ignored}"
    assert (
        advised(tmp_path, variables, "host-unsupported", "blocker", None, subject="failCgroupV1").severity == severity
    )
