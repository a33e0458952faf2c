"""Whole clusters on a private registry: a missing pause tag, and a move to another registry."""

import pytest

from plugins.plugin_utils._base.version import known
from plugins.plugin_utils._data.kubeadm import release
from plugins.plugin_utils._policy.images.needed import kubeadm_images
from plugins.plugin_utils._read.kubeadm.kubeadm_config import read_given
from tests.support import trees
from tests.support.live import wait_for

NODES = ("cp1", "worker1")
PRIVATE = "registry.lab/k8s"
SOCKET = "unix:///run/containerd/containerd.sock"
CUT_OFF = "iptables -{} OUTPUT -d registry.k8s.io -p tcp -j REJECT --reject-with tcp-reset"

HEAD = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
CONFIGURATIONS = [
    "dns: {imageRepository: dns.example/x}\netcd: {local: {imageTag: 3.5.9-0}}",
    "imageRepository: own.example\ndns: {imageRepository: registry.k8s.io, imageTag: v1.11.1}",
    "imageRepository: own.example/k8s\netcd: {local: {imageRepository: etcd.example}}\nproxy: {disabled: true}",
    "dns: {disabled: true}\netcd: {external: {endpoints: ['https://etcd.example:2379']}}",
]


def test_image_lists_with_overrides_equal_kubeadms(spare, tmp_path):
    version = known("1.33.4")
    for settings in CONFIGURATIONS:
        text = f"{HEAD}kubernetesVersion: v{version}\n{settings}\n"
        real = spare.run("worker1", "kubeadm config images list --config /dev/stdin", stdin=text).split()
        config = read_given(trees.tree(tmp_path, files={"/c.yaml": text}, base=None).evidence().files, "/c.yaml")
        repository = config.repository.value if config.repository else release(version).default_repository
        assert [image.name for image in kubeadm_images(release(version), version, repository, config)] == real
    assert "registry.k8s.io/pause:3.10" in spare.call("worker1", "_running.kubeadm_images", "/usr/bin/kubeadm")


def stored(lab):
    return lab.kubectl(
        "-n", "kube-system", "get", "cm", "kubeadm-config", "-o", "jsonpath={.data.ClusterConfiguration}"
    )


def sandbox_images(lab):
    return {lab.call(node, "_cri.describe", SOCKET)["info"]["sandboxImage"] for node in NODES}


@pytest.mark.slow
def test_a_cluster_moves_to_another_registry_and_back(new_lab):
    lab = new_lab(init=True)
    before = stored(lab)
    lab.lab("push", PRIVATE, "--kubernetes=1.33.4", "--without=kube-proxy:v1.33.4")
    refused = lab.playbook("reconcile", lockstep_image_repository=PRIVATE)
    assert refused.report["verdict"] == "blocked", refused.output
    assert (stored(lab), sandbox_images(lab)) == (before, {"registry.k8s.io/pause:3.10"})

    lab.lab("push", f"{PRIVATE}/kube-proxy:v1.33.4")
    lab.lab("push", f"{PRIVATE}/placeholder:1")
    moved = lab.playbook("reconcile", lockstep_image_repository=PRIVATE)
    assert (moved.status, trees.findings(moved.report)) == (0, []), moved.output
    assert stored(lab) == before.replace("imageRepository: registry.k8s.io", f"imageRepository: {PRIVATE}")

    for node in NODES:
        lab.run(node, CUT_OFF.format("I"))
    lab.run("worker1", "ctr -n k8s.io images rm registry.k8s.io/pause:3.10")
    lab.kubectl("run", "hello", f"--image={PRIVATE}/placeholder:1")
    lab.kubectl("wait", "--for=condition=Ready", "pod/hello", "--timeout=180s")
    assert f"{PRIVATE}/pause:3.10" in lab.run("worker1", "ctr -n k8s.io containers ls")
    assert f"{PRIVATE}/etcd:" in lab.run("cp1", "kubeadm config images pull --config /dev/stdin", stdin=stored(lab))

    for node in NODES:
        lab.run(node, CUT_OFF.format("D"))
    undone = lab.playbook("rollback")
    assert undone.status == 0, undone.output
    assert (stored(lab), sandbox_images(lab)) == (before, {"registry.k8s.io/pause:3.10"})


@pytest.mark.slow
def test_an_alias_mends_an_upgrade_that_lacks_its_pause_tag(new_lab):
    lab = new_lab()
    lab.lab("push", PRIVATE, "--kubernetes", "1.33.4", "1.34.3", "--without=pause:3.10.1")
    lab.lab("init", f"--image-repository={PRIVATE}")
    lab.lab("join")
    missing, target = f"{PRIVATE}/pause:3.10.1", {"lockstep_target_version": "1.34.3"}

    audit = lab.playbook("audit", **target)
    blockers = [one for one in audit.report["findings"] if one["severity"] in ("blocker", "unknown")]
    assert [(one["check"], one["expected"], one["hosts"]) for one in blockers] == [
        ("pause-image-unavailable", missing, list(NODES))
    ], audit.output
    assert missing in audit.files["images.txt"].decode().split()

    lab.lab("install", "cp1", "kubeadm=1.34.3")
    preflight = "kubeadm upgrade apply phase preflight v1.34.3 --yes"
    failed = lab.attempt("cp1", "kubeadm upgrade apply v1.34.3 --yes")
    assert failed.returncode
    assert "CreateJob" in failed.stderr or missing in failed.stderr

    mended = lab.playbook("reconcile", lockstep_alias_images=True, **target)
    assert (mended.status, mended.report["verdict"]) == (0, "ready"), mended.output
    assert sandbox_images(lab) == {missing}
    # kubeadm gives its Job 15 s, which a busy machine may need twice.
    wait_for("kubeadm's preflight", lambda: lab.attempt("cp1", preflight).returncode == 0, 120)
