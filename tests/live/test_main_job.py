"""Audit and reconcile a real cluster with the faults from the field, through the playbooks over SSH."""

import base64
import re

import pytest

from tests.support.live import wait_for
from tests.support.playbooks import examples, play, playbook_of
from tests.support.trees import findings

REPOSITORY = "registry.lab/k8s"
CONFIG = "/etc/containerd/config.toml"
DROP_IN = "/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf"
OVERRIDE = "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --pod-manifest-path=/etc/kubernetes/manifests\n"
TARGET = {"lockstep_target_version": "1.34.3"}
FILES = "find /etc /var/lib/kubelet/*.* /var/lib/lockstep /usr/bin/kube* -type f -printf '%p %s %T@\\n' 2>&1 | sort"


def named(run):
    assert run.report, run.output
    return {(finding["check"], host) for finding in findings(run.report) for host in finding["hosts"]}


def test_a_healthy_cluster_is_ready(cluster):
    run = cluster.playbook("audit")
    assert (run.status, run.report["verdict"], run.report["complete"]) == (0, "ready", True), run.output
    assert findings(run.report) == []


def test_without_become_there_is_one_message(cluster):
    run = play("audit", cluster.inventory, ansible_become=False)
    [finding] = run.report["findings"]
    assert (run.status, run.report["verdict"], finding["hosts"]) == (2, "unknown", ["cp1", "worker1"])
    assert "--become" in finding["summary"]


def test_the_faults_from_the_field_are_named_and_repaired(new_lab):
    lab = new_lab(sandbox_image=f"{REPOSITORY}/pause:3.2")
    lab.lab("push", REPOSITORY, "--without", "pause:3.10.1")
    lab.lab("push", f"{REPOSITORY}/pause:3.2")
    lab.lab("init", "--image-repository", REPOSITORY)
    lab.lab("join")
    lab.put("cp1", DROP_IN, OVERRIDE)
    lab.run("cp1", "systemctl daemon-reload")
    lab.lab("install", "worker1", "kubelet=1.34.3", "--restart")

    audit = lab.playbook("audit", **TARGET)
    assert audit.status != 0
    assert named(audit) >= {
        ("pause-image-mismatch", "worker1"),
        ("pause-image-unavailable", "worker1"),
        ("kubelet-too-new", "worker1"),
        ("kubelet-unit-overridden", "cp1"),
    }, audit.output
    assert "-e lockstep_drain=true" in findings(audit.report, "kubelet-too-new")[0]["repair_with"]
    assert f"{REPOSITORY}/pause:3.10.1" in findings(audit.report, "pause-image-unavailable")[0]["summary"]

    before = [lab.run(node, FILES) for node in ("cp1", "worker1")]
    check = lab.playbook("reconcile", "--check", "--diff", lockstep_drain=True)
    assert [lab.run(node, FILES) for node in ("cp1", "worker1")] == before
    repair = lab.playbook("reconcile", lockstep_drain=True)
    assert (repair.status, named(repair)) == (0, set()), repair.output
    assert (check.status, check.changed) == (repair.status, repair.changed), check.output

    assert lab.playbook("reconcile", **TARGET).report["verdict"] == "blocked"
    assert f'{REPOSITORY}/pause:3.10"' in lab.read("worker1", CONFIG), "repaired toward an image that is missing"
    lab.lab("push", f"{REPOSITORY}/pause:3.10.1")
    assert lab.playbook("reconcile", **TARGET).report["verdict"] == "ready"
    assert lab.playbook("reconcile", **TARGET).changed == {"cp1": 0, "worker1": 0}

    lab.kubectl("wait", "--for=condition=Ready", "node", "--all", "--timeout=60s")
    wait_for("the default account", lambda: "default" in lab.kubectl("get", "serviceaccounts"))
    lab.kubectl("run", "hello", "--image=registry.k8s.io/placeholder:1")
    lab.kubectl("wait", "--for=condition=Ready", "pod/hello", "--timeout=90s")
    sandboxes = lab.run("worker1", "ctr", "-n", "k8s.io", "containers", "ls", 'labels."io.kubernetes.pod.name"==hello')
    assert f"{REPOSITORY}/pause:3.10.1" in sandboxes
    assert "v1.33.4" in lab.kubectl("get", "node", "worker1")


def spellings(secret):
    """The secret, and what it looks like inside base64 at each alignment."""
    encoded = [base64.b64encode(b"x" * shift + secret.encode()).decode()[4:-4] for shift in range(3)]
    return [secret, secret.encode().hex(), *encoded]


@pytest.mark.parametrize("pipelining", ["true", "false"])
def test_no_secret_reaches_a_log_a_diff_or_a_report(spare, pipelining):
    secrets = [f"{name}-7f3a9c1e5b-never-shown" for name in ("registry", "proxy", "header", "login", "leftover")]
    table = 'plugins."io.containerd.grpc.v1.cri".registry.configs."registry.k8s.io".auth'
    proxy = "/etc/systemd/system/containerd.service.d/proxy.conf"
    with spare.preserved("worker1", CONFIG, proxy, DROP_IN, "/etc/default/kubelet", then="systemctl daemon-reload"):
        config = spare.read("worker1", CONFIG) + f'[{table}]\nusername = "me"\npassword = "{secrets[0]}"\n'
        spare.put("worker1", CONFIG, config)
        spare.put("worker1", proxy, f"[Service]\nEnvironment=HTTPS_PROXY=http://me:{secrets[1]}@127.0.0.1:9\n")
        spare.put(
            "worker1",
            "/etc/default/kubelet",
            f"KUBELET_EXTRA_ARGS=--cloud-config= --manifest-url-header=A:{secrets[2]}",
        )
        spare.put("worker1", DROP_IN, f"{OVERRIDE}Environment=ANYTHING={secrets[4]}\n")
        credentials = spare.directory / "login.yml"
        credentials.write_text(
            f"lockstep_registry_auth: {{username: me, password: {secrets[3]}}}\nlockstep_alias_images: true"
        )
        arguments = ["-vvv", "--check", "--diff", "-e", f"@{credentials}"]
        run = spare.playbook("reconcile", *arguments, env={"ANSIBLE_PIPELINING": pipelining}, **TARGET)
    assert re.search(r"^-KUBELET_EXTRA_ARGS=.*--manifest-url-header", run.output, re.M), run.output
    shown = run.output + b"".join(run.files.values()).decode()
    assert [text for secret in secrets for text in spellings(secret) if text in shown] == []


def test_the_examples_of_the_image_modules_run(spare, tmp_path):
    spare.lab("push", "registry.lab/examples/pause:3.10")
    tasks = [task for module in ("image_info", "runtime_image", "image_alias") for task in examples(module)]
    playbook = playbook_of(tmp_path, *tasks)
    images = ["registry.k8s.io/pause:3.10.1", "registry.example.com/k8s/pause:3.10.1"]
    spare.run("worker1", "ctr", "-n", "k8s.io", "images", "rm", *images)
    try:
        runs = [spare.playbook(playbook, my_repository="registry.lab/examples") for _ in range(2)]
        assert [(run.status, run.changed["worker1"]) for run in runs] == [(0, 3), (0, 0)], runs[0].output
        assert images[1] in spare.run("worker1", "ctr", "-n", "k8s.io", "images", "ls", "-q")
    finally:
        spare.run("worker1", "ctr", "-n", "k8s.io", "images", "rm", *images)
