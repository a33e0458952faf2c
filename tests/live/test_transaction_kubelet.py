# SPDX-License-Identifier: GPL-3.0-or-later
"""Transactions on a joined worker: its kubelet, its packages, its Node object and its pods."""

import json

import pytest

from plugins.plugin_utils._fixes.change_set import ApiEdit
from plugins.plugin_utils._fixes.packages import InstallVersion
from tests.support.live import wait_for
from tests.support.repairs import CONFIG, NEW, OLD, Repairs, recovering, replacing, writing

DEFAULTS = "/etc/default/kubelet"
RESTORED = "Its files, packages and services were restored."


@pytest.fixture
def node(cluster):
    with Repairs(cluster).left_as_found("kubelet", DEFAULTS) as node:
        yield node
    cluster.kubectl("annotate", "node", "worker1", "test-")
    wait_for("the kubelet", lambda: node.call("_verify.is_healthy", "127.0.0.1", 10248))


def flags(text):
    return writing(DEFAULTS, f"KUBELET_EXTRA_ARGS={text}\n", "kubelet")


def annotating(change_set):
    key = ("metadata", "annotations", "test")
    change_set.api_edits.append(ApiEdit("/etc/kubernetes/kubelet.conf", "/api/v1/nodes/worker1", key, None, "ours"))


def state(node):
    """The kubelet's command line, and the annotation."""
    words = node.sh(f"tr '\\0' ' ' </proc/{node.pid('kubelet')}/cmdline")
    return words, node.lab.kubectl("get", "node", "worker1", "-o", "jsonpath={.metadata.annotations.test}")


def test_a_flag_and_an_api_edit_are_made_and_rolled_back_together(node):
    before, request = state(node), node.plan(flags("--v=3"), annotating)
    assert (node.apply(request, check=True)["services"], state(node)) == ({"kubelet": "restart"}, before)
    assert node.apply(request)["outcome"] == "repaired"
    assert state(node) == (before[0] + " --v=3", "ours")

    node.lab.kubectl("annotate", "--overwrite", "node", "worker1", "test=theirs")
    for reply in (node.roll_back(), node.repair(annotating)):
        assert (reply["outcome"], "somebody else has changed test of" in reply["message"]) == ("refused", True)
    node.lab.kubectl("annotate", "--overwrite", "node", "worker1", "test=ours")
    assert (node.roll_back()["outcome"], state(node)) == ("repaired", before)


@pytest.mark.slow
def test_a_kubelet_that_does_not_stay_up_is_restored_with_the_api_edit(node):
    """`kubelet --version` does not look at feature gates."""
    before = state(node)
    reply = node.repair(flags("--feature-gates=NoSuchGate=true"), annotating)
    assert reply["message"].startswith("Failed: kubelet did not stay up: ")
    assert ("unrecognized feature gate: NoSuchGate" in reply["message"], RESTORED in reply["message"]) == (True, True)
    assert (state(node), node.journal()) == (before, [])


@pytest.mark.slow
def test_a_new_drop_in_directory_is_read_and_a_failing_kubelet_is_brought_up(node):
    node.put(DEFAULTS, "KUBELET_EXTRA_ARGS=--no-such-flag\n")
    node.sh("systemctl restart kubelet")
    drop_in = '[Service]\nEnvironment="KUBELET_EXTRA_ARGS=--v=2"\n'
    directory = "/etc/systemd/system/kubelet.service.d"
    reply = node.repair(writing(DEFAULTS, None, "kubelet"), writing(f"{directory}/20-test.conf", drop_in, "kubelet"))
    assert (reply["outcome"], state(node)[0].endswith(" --v=2")) == ("repaired", True)


@pytest.fixture
def runtime(cluster):
    placed = json.dumps({"spec": {"nodeName": "worker1"}})
    cluster.kubectl("run", "guest", "--image=registry.k8s.io/placeholder:1", "--overrides", placed)
    try:
        cluster.kubectl("wait", "--for=condition=Ready", "pod/guest", "--timeout=90s")
        with Repairs(cluster).left_as_found("containerd", CONFIG) as node:
            yield node
    finally:
        cluster.kubectl("delete", "pod", "guest", "--grace-period=1")


def test_pods_keep_running_and_one_that_did_not_is_reported(runtime):
    def tasks():
        return sorted(runtime.sh("ctr -n k8s.io tasks ls").splitlines())

    runtime.before_start("true")
    before = tasks()
    reply = runtime.repair(replacing(CONFIG, OLD, NEW))
    assert (reply["outcome"], reply["warnings"], tasks()) == ("repaired", [], before)

    endpoint = "unix:///run/containerd/containerd.sock"
    (sandbox,) = (
        pod["id"] for pod in runtime.call("_cri.sandboxes", endpoint) if pod["name"] == "guest" and pod["ready"]
    )
    (pid,) = (line.split()[1] for line in before if line.startswith(sandbox))
    runtime.put("/run/before-start", f"kill -KILL {pid} || true")
    assert runtime.roll_back()["warnings"] == ["Pod default/guest did not keep running through the restart."]


@pytest.fixture
def packages(node):
    yield node
    node.sh("rm -f /etc/apt/apt.conf.d/99test")
    node.lab.lab("install", "worker1", "kubelet=1.33.4", "kubeadm=1.33.4", "kubectl=1.33.4")


def installed(node):
    running = node.sh(f"/proc/{node.pid('kubelet')}/exe --version")
    return running, node.sh("dpkg-query -W kubelet kubeadm kubectl; apt-mark showhold"), node.picture("/etc/apt")


@pytest.mark.slow
def test_a_failed_install_puts_packages_holds_sources_and_flags_back(packages):
    """dpkg has unpacked the new programs by the time this hook fails."""
    hook = "! kubelet --version | grep -q v1.32"
    packages.put("/etc/apt/apt.conf.d/99test", f'DPkg::Post-Invoke {{"{hook}";}};\n')
    before = installed(packages), state(packages)
    reply = packages.repair(flags("--v=3"), InstallVersion("1.32.3"))
    assert (reply["outcome"], reply["message"].endswith(RESTORED)) == ("restored", True)
    assert ((installed(packages), state(packages)), packages.journal()) == (before, [])


@pytest.mark.slow
def test_a_killed_install_is_finished_with_one_restart_and_a_rollback_names_what_it_leaves(packages):
    with packages.lab.preserved("worker1", "/etc/apt/sources.list.d"):
        packages.before_start("echo start >>/run/starts", "kubelet")
        packages.sh("rm -f /run/starts; systemctl restart kubelet; rm /run/starts")
        wait_for("the kubelet", lambda: packages.call("_verify.is_healthy", "127.0.0.1", 10248))
        before = installed(packages)
        assert packages.killed("daemon-reload", packages.plan(flags("--v=3"), InstallVersion("1.32.3")))
        assert packages.apply(packages.plan(recovering) | {"drained": True})["outcome"] == "repaired"
        assert (installed(packages)[0], packages.sh("cat /run/starts")) == ("Kubernetes v1.32.3", "start")

        reply = packages.roll_back()
        assert "The package kubelet stays at 1.32.3 (it was 1.33.4" in reply["message"]
        assert (installed(packages)[::2], "--v=3" in state(packages)[0]) == (("Kubernetes v1.32.3", before[2]), False)


@pytest.mark.slow
def test_a_rollback_refuses_after_a_kubeadm_upgrade_by_hand(node):
    node.repair(flags("--v=3"))
    with node.lab.preserved("worker1", "/etc/kubernetes/tmp", "/var/lib/kubelet/config.yaml"):
        node.sh("kubeadm upgrade node")
        reply = node.roll_back()
    assert (reply["outcome"], "`kubeadm upgrade` has run here" in reply["message"]) == ("refused", True)
