"""The checks after each node of an upgrade, called directly on a real cluster."""

import contextlib
import json

import pytest

from plugins.module_utils._upgrading._node_pods import ANNOTATION
from plugins.module_utils._upgrading._test_pod import LABEL
from tests.support.live import wait_for

pytestmark = pytest.mark.slow

PAUSE = "registry.k8s.io/pause:3.10"
ABSENT = "registry.lab/absent:1"
SPEC = {"terminationGracePeriodSeconds": 0, "containers": [{"name": "main", "image": PAUSE}]}
MANIFEST = "/etc/kubernetes/manifests/own.yaml"
NETWORK = "/etc/cni/net.d/10-lab.conflist"
STATIC = json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "own"}, "spec": SPEC})
REQUEST = {"node": "worker1", "target": "1.34.3", "image": PAUSE, "new_kubelet": True}


@pytest.fixture
def lab(cluster):
    with cluster.preserved("worker1", MANIFEST):
        yield cluster
    cluster.kubectl("delete", "daemonset,resourcequota", "--all")
    cluster.kubectl("delete", "resourcequota", "--all", "--namespace=kube-system")
    cluster.kubectl("annotate", "node", "worker1", f"{ANNOTATION}-")
    cluster.call("cp1", "_drain.uncordon", {"node": "worker1"})
    assert cluster.kubectl("get", "pods", "-A", f"-l{LABEL}", "-oname") == ""


def daemon_set(lab, name, image=PAUSE, **more):
    spec = {**SPEC, "containers": [{"name": "main", "image": image}], "tolerations": [{"operator": "Exists"}]}
    spec["nodeSelector"] = more or {"kubernetes.io/hostname": "worker1"}
    labels = {"app": name}
    body = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}}
    manifest = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name}, "spec": body}
    lab.kubectl("apply", "-f-", stdin=json.dumps(manifest))


def note(lab, *awaited):
    def noted():
        lab.call("cp1", "_node_pods.note", REQUEST)
        ready = json.loads(node(lab)["metadata"]["annotations"][ANNOTATION])["ready"]
        return all(ready.get(name) for name in awaited)

    wait_for(f"{awaited} to be ready", noted)


def verify(lab, **more):
    return lab.call("cp1", "_node_pods.verify", {**REQUEST, **more})


def node(lab):
    return json.loads(lab.kubectl("get", "node", "worker1", "-ojson"))


@contextlib.contextmanager
def hostile(lab):
    """A cordon of somebody else's, a taint, a full quota, a quota that insists on limits, and Pod Security."""
    lab.kubectl("cordon", "worker1")
    lab.kubectl("taint", "node", "worker1", "own=1:NoSchedule")
    lab.kubectl("create", "quota", "full", "--hard=pods=0", "--namespace=kube-system")
    lab.kubectl("create", "quota", "limits", "--hard=limits.cpu=1,limits.memory=1Gi", "--namespace=kube-public")
    lab.kubectl("label", "namespace", "kube-public", "pod-security.kubernetes.io/enforce=restricted")
    lab.kubectl("create", "quota", "full", "--hard=pods=0")
    try:
        yield
    finally:
        lab.kubectl("label", "namespace", "kube-public", "pod-security.kubernetes.io/enforce-")
        lab.kubectl("delete", "quota", "limits", "--namespace=kube-public")
        lab.kubectl("taint", "node", "worker1", "own-")
        lab.kubectl("uncordon", "worker1")


def test_a_healthy_node_passes_whatever_else_has_changed(lab):
    for name in ("rolled", "deleted", "moved"):
        daemon_set(lab, name)
    daemon_set(lab, "never-ready", ABSENT)
    lab.put("worker1", MANIFEST, STATIC)
    note(lab, "static pod default/own-worker1", *(f"DaemonSet default/{x}" for x in ("rolled", "deleted", "moved")))
    lab.kubectl("rollout", "restart", "daemonset/rolled")
    lab.kubectl("delete", "daemonset/deleted")
    daemon_set(lab, "moved", other="nodes")
    lab.kubectl("rollout", "status", "daemonset/rolled")
    lab.run("worker1", "systemctl", "restart", "kubelet")
    with hostile(lab):
        reply = verify(lab)
        assert node(lab)["spec"]["unschedulable"]
    assert (reply["outcome"], reply["warnings"]) == (
        "unchanged",
        ["The DaemonSet default/moved no longer selects worker1."],
    ), reply
    assert ANNOTATION not in node(lab)["metadata"]["annotations"]


def test_pods_that_do_not_come_back_are_named_even_after_a_second_note(lab):
    daemon_set(lab, "agent")
    lab.put("worker1", MANIFEST, STATIC)
    note(lab, "static pod default/own-worker1", "DaemonSet default/agent")
    daemon_set(lab, "agent", ABSENT)
    lab.put("worker1", MANIFEST, STATIC.replace('"image"', '"command": ["/absent"], "image"'))
    wait_for("the rollout", lambda: ABSENT in lab.kubectl("get", "pods", "-lapp=agent", "-oyaml"))
    note(lab)
    reply = verify(lab, timeout=5)
    assert reply["outcome"] == "failed"
    for part in ("pod agent-", "of DaemonSet default/agent is not ready", ABSENT, "default/own-worker1 is not ready"):
        assert part in reply["message"]
    assert node(lab)["spec"]["unschedulable"]
    daemon_set(lab, "agent")
    lab.run("worker1", "rm", MANIFEST)
    assert "the static pod default/own-worker1 is gone" in verify(lab, timeout=1)["message"]
    lab.put("worker1", MANIFEST, STATIC)
    assert verify(lab)["outcome"] == "unchanged"
    assert "unschedulable" not in node(lab)["spec"]


def test_a_broken_network_plugin_shows(lab):
    note(lab)
    with lab.preserved("worker1", NETWORK):
        lab.put("worker1", NETWORK, lab.read("worker1", NETWORK).replace("host-local", "no-such-plugin"))
        reply = verify(lab, timeout=1)
    assert reply["outcome"] == "failed"
    assert "no new sandbox starts" in reply["message"]
    assert "no-such-plugin" in reply["message"]


def test_a_kubelet_that_has_died_does_not_pass_on_its_old_statuses(lab):
    note(lab)
    lab.run("worker1", "systemctl", "stop", "kubelet")
    try:
        assert "no new sandbox starts" in verify(lab, timeout=1)["message"]
    finally:
        lab.run("worker1", "systemctl", "start", "kubelet")
