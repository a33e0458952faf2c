"""kubeadm's step on a real cluster whose Secrets are encrypted through a patch."""

import base64

import pytest
import yaml

from plugins.module_utils._common._process import NodeError
from plugins.module_utils._upgrading._old_manifests import DIRECTORY
from tests.support.live import wait_for
from tests.support.rehearsals import rehearse_healthy
from tests.support.trees import findings

REPOSITORY = "registry.lab/k8s"
CONFIG, PATCHES = "/etc/kubernetes/upgrade.yaml", "/etc/kubernetes/patches"
MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
FLAG = "--encryption-provider-config"
SECRET = "a-value-of-the-test"
# The lab's nodes have the host's kernel and its two cores, on which kubeadm's health check can time out.
OPTIONS = {
    "lockstep_target_version": "1.33.4",
    "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU,CreateJob",
}


def encrypt(lab):
    provider = {"aescbc": {"keys": [{"name": "one", "secret": base64.b64encode(b"k" * 32).decode()}]}}
    resources = [{"resources": ["secrets"], "providers": [provider, {"identity": {}}]}]
    keys = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources}
    added = {
        "containers/0/command": f"{FLAG}=/etc/keys/keys.yaml",
        "containers/0/volumeMounts": {"name": "keys", "mountPath": "/etc/keys", "readOnly": True},
        "volumes": {"name": "keys", "hostPath": {"path": "/etc/keys"}},
    }
    patch = [{"op": "add", "path": f"/spec/{path}/-", "value": value} for path, value in added.items()]
    sections = {command: {"patches": {"directory": PATCHES}} for command in ("apply", "node")}
    lab.put("cp1", "/etc/keys/keys.yaml", yaml.dump(keys))
    lab.put("cp1", f"{PATCHES}/kube-apiserver+json.yaml", yaml.dump(patch))
    lab.put(
        "cp1", CONFIG, yaml.dump({"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "UpgradeConfiguration", **sections})
    )
    init = list(yaml.safe_load_all(lab.read("cp1", "/root/kubeadm.yaml")))
    init[0]["patches"] = {"directory": PATCHES}
    lab.put("cp1", "/root/patched.yaml", yaml.dump_all(init))
    lab.run("cp1", "kubeadm init phase control-plane apiserver --config /root/patched.yaml")
    wait_for("the new API server", lambda: FLAG in lab.attempt("cp1", "cat /proc/[0-9]*/cmdline").stdout, 180)
    create = ("kubectl", "create", "secret", "generic", "kept", f"--from-literal=key={SECRET}")
    wait_for("a Secret to be stored", lambda: lab.attempt("cp1", *create).returncode == 0, 180)
    wait_for("the API server to be ready", lambda: lab.attempt("cp1", "kubectl get --raw /readyz").returncode == 0)
    assert lab.attempt("cp1", "grep", "-rq", SECRET, "/var/lib/etcd").returncode == 1


def read_secret(lab):
    return base64.b64decode(lab.kubectl("get", "secret", "kept", "-o", "jsonpath={.data.key}")).decode()


@pytest.mark.slow
def test_a_cluster_with_the_faults_of_its_age_is_upgraded_and_keeps_its_secrets(new_lab):
    lab = new_lab(kubernetes="1.32.3", sandbox_image=f"{REPOSITORY}/pause:3.8")
    lab.lab("push", REPOSITORY)
    lab.lab("push", f"{REPOSITORY}/pause:3.8")
    lab.lab("init", "--image-repository", REPOSITORY)
    lab.lab("join")
    encrypt(lab)
    verify_files = rehearse_healthy(lab, **OPTIONS, lockstep_kubeadm_config=CONFIG)
    lab.put("worker1", "/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--register-schedulable=true\n")
    lab.run("worker1", "systemctl restart kubelet")

    audit = lab.playbook("audit", **OPTIONS)
    assert audit.report, audit.output
    [finding] = findings(audit.report, "config-drift")
    assert (finding["severity"], PATCHES in finding["remedy"]) == ("blocker", True), audit.output

    run = lab.playbook("kubeadm_upgrade", **OPTIONS, lockstep_kubeadm_config=CONFIG, timeout=2400)
    assert run.status == 0, run.output
    assert lab.kubectl("get", "nodes", "-o", "jsonpath={..kubeletVersion}").split() == ["v1.33.4"] * 2
    assert "kube-apiserver:v1.33.4" in lab.read("cp1", MANIFEST)
    assert read_secret(lab) == SECRET
    assert SECRET not in run.output
    verify_files()


@pytest.mark.slow
def test_encryption_that_a_waiver_let_kubeadm_drop_is_named_and_put_back(new_lab):
    lab = new_lab(kubernetes="1.32.3", init=True)
    encrypt(lab)
    run = lab.playbook("kubeadm_upgrade", **OPTIONS, lockstep_ignore="config-drift", timeout=1800)
    assert run.status != 0
    assert f"lost {FLAG}, volume /etc/keys" in " ".join(run.output.split()), run.output
    assert f"{DIRECTORY}/kube-apiserver.yaml" in run.output
    assert read_secret(lab) == SECRET

    again = lab.playbook("kubeadm_upgrade", **OPTIONS)
    assert [finding["severity"] for finding in findings(again.report, "config-drift")] == ["blocker"], again.output


@pytest.mark.slow
def test_a_copy_of_etcd_that_does_not_fit_is_removed_and_the_reason_is_quoted(new_lab):
    lab = new_lab(init=True, workers=0)
    tmp = "/etc/kubernetes/tmp"
    lab.run(
        "cp1",
        f"mkdir -p {tmp} /var/lib/lockstep; mount -t tmpfs -o size=1m tmp {tmp}; mkdir {tmp}/kubeadm-backup-etcd-old\n"
        "mount -t tmpfs -o size=4k full /var/lib/lockstep; head -c 4096 /dev/zero >/var/lib/lockstep/filler",
    )
    argv = ["kubeadm", "upgrade", "apply", "v1.33.4", "--yes", OPTIONS["lockstep_kubeadm_options"]]
    failure = lab.call("cp1", "_kubeadm.run", argv)
    assert all(words in failure for words in ("failed to back up etcd data", "was removed", "lacks some of its output"))
    assert lab.run("cp1", f"ls -d {tmp}/kubeadm-backup-etcd-*").split() == [f"{tmp}/kubeadm-backup-etcd-old"]


@pytest.mark.slow
def test_an_api_server_that_cannot_read_secrets_is_not_waited_for(new_lab):
    lab = new_lab(init=True, workers=0)
    encrypt(lab)
    lab.run("cp1", f"sed -i /{FLAG}/d {MANIFEST}")
    wait_for(
        "the old API server to end", lambda: FLAG not in lab.attempt("cp1", "cat /proc/[0-9]*/cmdline").stdout, 180
    )
    request = {"stage": "verify", "target": "1.33.4", "command": "apply", "control_plane": True}
    with pytest.raises(NodeError, match=r"cannot read Secrets: .*encrypted data"):
        lab.call("cp1", "_upgrade.kubeadm", request)
