"""What follows from a runtime's files in other checks."""

import time
from dataclasses import replace

import pytest

from plugins.module_utils._cluster import _kube
from plugins.plugin_utils._model.base import Setting
from plugins.plugin_utils._model.runtime import Runtime
from tests.support import trees
from tests.support.clusters import diagnostics, live, reply
from tests.support.images import CONFIG, Live
from tests.support.runtimes import verdicts

HOSTS_FILE = "/c/registry.k8s.io/hosts.toml"


@pytest.mark.parametrize(
    ("status", "check"), [("unreachable", "image-unavailable"), ("pullable", "runtime-setting-ignored")]
)
def test_a_dropped_hosts_file_is_one_finding(tmp_path, status, check):
    cluster = Live(tmp_path, target_version="1.34.3")
    worker = cluster.trees["worker-1"]
    registry = '[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/c"\n'
    worker.change({CONFIG: worker.text(CONFIG) + registry, HOSTS_FILE: '\n[host."https://m.example]\n'})
    cluster.change("worker-1", runtime=worker.node().runtime).probe(worker_1={"kube-proxy": status})
    [finding] = [one for one in trees.findings(cluster.report()) if "hosts.toml" in one["summary"]]
    assert (finding["check"], finding["source"]) == (check, {"file": HOSTS_FILE, "line": 2})


def test_dockershim_never_uses_its_built_in_pause_image_after_init(tmp_path):
    cluster = Live(tmp_path, repository="mirror.example", target_version="1.33.4")
    runtime = Runtime("docker", "20.10.24", "kubelet", sandbox_image=Setting("k8s.gcr.io/pause:3.6"))
    cluster.change("worker-1", runtime=runtime, kubeadm=replace(cluster.nodes["worker-1"].kubeadm, joined=False))
    cluster.change("worker-1", images=replace(cluster.nodes["worker-1"].images, held=[]))
    [finding] = cluster.probe({"k8s.gcr.io": "unreachable", "pause": "missing"}).findings("pause-image-unavailable")
    assert finding["expected"] == "mirror.example/pause:3.10"


@pytest.mark.parametrize(
    ("label", "reason", "age", "found"),
    [
        ("kube-proxy", "CrashLoopBackOff", 600, ["warning"]),
        ("kube-dns", "ContainerCreating", 600, ["warning"]),
        ("kube-dns", "ContainerCreating", 0, []),
        ("kube-dns", "Completed", 600, []),
        ("kube-proxy", None, 600, []),
    ],
)
def test_an_addon_that_does_not_run(tmp_path, label, reason, age, found):
    state = {"waiting": {"reason": reason}} if reason else {"running": {}}
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - age))
    status = {"startTime": started, "containerStatuses": [{"state": state, "restartCount": 4}]}

    class Server:
        def items(self, path):
            pod = {"metadata": {"labels": {"k8s-app": label}}, "spec": {"nodeName": "cp-1"}, "status": status}
            return [pod] if label in path else []

    host = live(trees.control_plane(tmp_path), reply(pods=_kube._pods(Server())))
    assert [one.severity for one in diagnostics("cluster-unhealthy", host)] == found


@pytest.mark.parametrize(
    ("path", "text", "versions"),
    [
        ("/etc/containers/registries.conf", '[[registry]]\nlocation = "https://a.example"\n', {"cri-o": "1.33.0"}),
        ("/etc/docker/daemon.json", '{"log-opts": {"max-file": 3}}', {"docker": "27.3.1", "cri-dockerd": "0.3.16"}),
    ],
)
def test_a_refused_file_forbids_a_restart_and_any_edit(tmp_path, path, text, versions):
    node = trees.tree(tmp_path, files={path: text}, base=None, versions=versions, role="worker")
    [diagnostic] = verdicts("runtime-config-invalid", node)
    assert diagnostic.blocks_restart_of == "runtime"
    assert trees.plan(node, pause_image="a.example/pause:9")[node.name].change_set.empty
