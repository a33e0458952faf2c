"""The playbook rehearse, and the trials in the upgrade's gate, on real clusters."""

import contextlib
import json

import pytest

from tests.support.rehearsals import outcomes, rehearse_healthy
from tests.support.trees import findings

OPTIONS = {
    "lockstep_target_version": "1.34.3",
    # The lab's nodes have the host's kernel and its two cores, on which kubeadm's health check can time out.
    "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU,CreateJob",
}
DEFAULTS = "/etc/default/kubelet"


@contextlib.contextmanager
def stored(lab, name, key, edit):
    """Change one of kubeadm's ConfigMaps for a while."""

    def put(text):
        lab.kubectl("-n", "kube-system", "patch", "configmap", name, "--patch", json.dumps({"data": {key: text}}))

    old = lab.kubectl("-n", "kube-system", "get", "configmap", name, "-o", f"jsonpath={{.data.{key}}}")
    put(edit(old))
    try:
        yield edit(old).splitlines()
    finally:
        put(old)


def test_a_refusal_that_no_check_knows_stops_the_upgrade_before_any_repair(cluster):
    with stored(cluster, "kubelet-config", "kubelet", lambda text: f"{text}\ncontainerLogMaxFiles: 1\n") as lines:
        run = cluster.playbook("kubeadm_upgrade", **OPTIONS)
    assert (run.status, run.changed) == (2, {"cp1": 0, "worker1": 0}), run.output
    [finding] = findings(run.report, "rehearsal-refused")
    assert (finding["hosts"], "containerLogMaxFiles" in finding["summary"]) == (["cp1", "worker1"], True)
    assert finding["source"] == {"file": "ConfigMap kube-system/kubelet-config", "line": len(lines)}
    assert outcomes(run.report, "cp1")["kube-apiserver"] == "not-needed"


@pytest.mark.slow
def test_refusals_are_traced_and_confirm_what_a_check_found(cluster):
    argument = "scheduler:\n  extraArgs:\n  - {name: leader-elect-resource-lock, value: nothing-like-it}"
    with (
        stored(cluster, "kubeadm-config", "ClusterConfiguration", lambda text: text.replace("scheduler: {}", argument)),
        cluster.preserved("worker1", DEFAULTS),
    ):
        cluster.put("worker1", DEFAULTS, "KUBELET_EXTRA_ARGS=--register-schedulable=true\n")
        run = cluster.playbook("rehearse", **OPTIONS)
    [refused], [removed] = (findings(run.report, check) for check in ("rehearsal-refused", "kubelet-flag-removed"))
    assert (refused["hosts"], refused["source"]["file"]) == (["cp1"], "ConfigMap kube-system/kubeadm-config")
    assert removed["confirmed"].endswith("unknown flag: --register-schedulable")
    assert outcomes(run.report, "worker1") == {"kubeadm": "passed", "kubelet": "refused"}


@pytest.mark.slow
def test_three_control_planes_are_ready_and_get_the_files_that_were_foretold(new_lab):
    lab = new_lab(init=True, control_planes=3, workers=0, sandbox_image="registry.k8s.io/pause:3.10.1")
    verify = rehearse_healthy(lab, **OPTIONS)
    run = lab.playbook("kubeadm_upgrade", **OPTIONS, timeout=3600)
    assert run.status == 0, run.output
    verify()
