import pytest

from plugins.plugin_utils._fixes.diagnostic import ON_A_TREE, Skip
from tests.support.clusters import (
    API_SERVER,
    KUBELET_CONF,
    MANIFESTS,
    REFUSED,
    api_node,
    diagnostics,
    live,
    no_reply,
    reply,
    verdicts,
    worker_reply,
)
from tests.support.trees import control_plane, tree

CHECK = "cluster-unhealthy"
DOWN = {"error": REFUSED, "down": True}
TAINTED = ["a:NoSchedule"]


def judged(directory, answer, worker=None, files=None):
    hosts = live(control_plane(directory, files=files), answer), live(tree(directory), worker or worker_reply())
    return [
        (diagnostic.severity, *diagnostic.hosts) for diagnostic in diagnostics(CHECK, *hosts, target_version="1.34.3")
    ]


def pod(stopped, restarts=5):
    return [{"component": "kube-scheduler", "node": "cp-1", "stopped": stopped, "restarts": restarts}]


BLOCKED = [("blocker", "cp-1")]
CASES = {
    "healthy": (reply(), []),
    "own-server-down-behind-a-balancer": (reply(local=DOWN), BLOCKED),
    "etcd": (reply(local={"version": "v1.33.4", "failing": ["etcd"]}), BLOCKED),
    "balancer-down": (no_reply({"version": "v1.33.4", "failing": []}), BLOCKED),
    "runs-another-version": (reply(local={"version": "v1.32.3", "failing": []}), BLOCKED),
    "own-server-refuses-us": (reply(local={"error": "TLS failed", "down": False}), [("unknown", "cp-1")]),
    "control-plane-not-ready": (reply(nodes=[api_node("cp-1", ready=False), api_node("worker-1")]), BLOCKED),
    "worker-not-ready": (reply(nodes=[api_node("cp-1"), api_node("worker-1", ready=False)]), [("warning", "worker-1")]),
    "other-control-plane-not-ready": (reply(nodes=[api_node("cp-1"), api_node("cp-9", ready=False)]), BLOCKED),
    "crash-loop": (reply(pods=pod("CrashLoopBackOff")), BLOCKED),
    "no-image": (reply(pods=pod("ImagePullBackOff", 0)), BLOCKED),
    "starting": (reply(pods=pod("ContainerCreating")), []),
    "ended-once": (reply(pods=pod("Error", 0)), []),
    "all-tainted": (reply(nodes=[api_node("cp-1", cordoned=True), api_node("worker-1", taints=TAINTED)]), BLOCKED),
    "only-the-control-plane-is-open": (reply(nodes=[api_node("cp-1"), api_node("worker-1", taints=TAINTED)]), []),
    "all-cordoned": (reply(nodes=[api_node("cp-1", cordoned=True)]), []),
}


@pytest.mark.parametrize(("answer", "expected"), CASES.values(), ids=CASES)
def test_what_the_api_says(tmp_path, answer, expected):
    assert judged(tmp_path, answer) == expected


def test_an_api_server_that_is_down(tmp_path):
    found = diagnostics(CHECK, live(control_plane(tmp_path), no_reply(DOWN)), live(tree(tmp_path), no_reply()))
    assert [(diagnostic.severity, *diagnostic.hosts) for diagnostic in found] == [
        ("blocker", "cp-1"),
        ("unknown", "worker-1"),
    ]
    assert all("only the files were judged" in diagnostic.summary for diagnostic in found)


@pytest.mark.parametrize("files", [{f"{MANIFESTS}/kube-scheduler.yaml": None}, {API_SERVER: "a: ["}])
def test_a_manifest_that_is_missing_or_broken(tmp_path, files):
    assert judged(tmp_path, reply(), files=files) == BLOCKED


def test_a_renamed_pod_still_makes_a_control_plane_and_blocks_it(tmp_path):
    renamed = control_plane(tmp_path, files={API_SERVER: {"\n  name: kube-apiserver": "\n  name: api"}})
    assert renamed.node().role == "control_plane"
    diagnostic, _ = verdicts(CHECK, renamed)
    assert diagnostic.severity == "blocker"
    assert diagnostic.summary == f"{API_SERVER} names its pod api, and kubeadm looks for kube-apiserver"


def test_a_control_plane_without_admin_conf(tmp_path):
    answer = worker_reply(kubeconfig=KUBELET_CONF, node=api_node("cp-1"))
    assert judged(tmp_path, answer) == [("blocker", "cp-1"), ("unknown", "cp-1")]


def test_a_lockstep_kubeconfig_that_no_host_has(tmp_path):
    [diagnostic] = diagnostics(CHECK, live(control_plane(tmp_path), reply()), kubeconfig="/root/typo")
    assert (diagnostic.severity, diagnostic.summary) == (
        "unknown",
        "lockstep_kubeconfig names /root/typo, which does not exist",
    )


def test_workers_alone_speak_for_their_own_nodes(tmp_path):
    skip, diagnostic = verdicts(CHECK, live(tree(tmp_path), worker_reply(node=api_node("worker-1", ready=False))))
    assert isinstance(skip, Skip)
    assert (diagnostic.severity, diagnostic.hosts) == ("warning", ("worker-1",))


def test_a_tree_is_skipped(tmp_path):
    assert verdicts(CHECK, control_plane(tmp_path)) == [ON_A_TREE]
