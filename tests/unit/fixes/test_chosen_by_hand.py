# SPDX-License-Identifier: GPL-3.0-or-later
"""No repair takes away what works and was chosen by hand, or changes what a setting means."""

import pytest

from plugins.plugin_utils._fixes.cri_socket import SetCriSocket
from plugins.plugin_utils._model.kubelet import INSTANCE_CONFIG
from tests.support import kubelets, runtimes, trees
from tests.support.kubelets import CONFIG, CONTAINERD, CRIO, DROP_IN, EXTRA, NOT_JOINED, extra, pair

PAUSE, GATE, FLAG = "pause-image-mismatch", "feature-gate-removed", "kubelet-flag-removed"
OVERRIDE = "kubelet-unit-overridden"
BASE_IMAGE = "registry.k8s.io/pause:3.10.1"
DIGEST = "@sha256:" + "a" * 64
POD = "kind: Pod\nmetadata: {name: haproxy}\nspec: {containers: [{name: haproxy, image: haproxy}]}\n"


def changes(nodes, **options):
    return trees.plan(*nodes, **options)["worker-1"].change_set.changes


def on_containerd(directory, image):
    return runtimes.containerd_node(directory, {BASE_IMAGE: image})


def on_crio(directory, image):
    return runtimes.crio_node(directory, {"/etc/crio/crio.conf": f'[crio.image]\npause_image = "{image}"\n'})


def on_cri_dockerd(directory, image):
    unit = runtimes.unit(f"/usr/bin/cri-dockerd --container-runtime-endpoint fd:// --pod-infra-container-image={image}")
    socket = "--container-runtime-endpoint=unix:///var/run/cri-dockerd.sock"
    files = {"/etc/systemd/system/cri-docker.service": unit}
    return runtimes.docker_node(directory, "1.33.4", socket, files, **{"cri-dockerd": "0.3.16"})


@pytest.mark.parametrize("worker", [on_containerd, on_crio, on_cri_dockerd])
@pytest.mark.parametrize(
    ("image", "severities"),
    [
        ("own.example/hardened/pause:3.10.1", ["info"]),
        (f"own.example/hardened/pause:3.10.1{DIGEST}", ["info"]),
        ("localhost:5000/pause:3.6", ["warning"]),
        (f"registry.k8s.io/pause:3.9{DIGEST}", ["warning"]),
        (f"registry.k8s.io/pause{DIGEST}", []),
    ],
)
def test_a_pause_image_chosen_by_hand_stays_until_a_variable_asks(tmp_path, worker, image, severities):
    nodes = trees.control_plane(tmp_path), worker(tmp_path, image)
    assert kubelets.severities(PAUSE, nodes, target_version="1.34.3") == severities
    assert changes(nodes, target_version="1.34.3") == changes(nodes, only_role="pause_image") == []
    trees.reconcile(*nodes, target_version="1.34.3", image_repository="new.example/k8s")
    assert nodes[1].node().runtime.sandbox_image.value == "new.example/k8s/pause:3.10.1"


def test_switching_cri_on_keeps_the_pause_image_that_comes_to_light(tmp_path):
    disabled = 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]'
    worker = runtimes.containerd_node(tmp_path, {BASE_IMAGE: "own.example/pause:3.6", "version = 2": disabled})
    trees.reconcile(trees.control_plane(tmp_path), worker, target_version="1.34.3")
    assert worker.node().runtime.sandbox_image.value == "own.example/pause:3.6"


@pytest.mark.parametrize(
    ("tag", "target", "after"), [("3.10.1", None, "3.10.1"), ("3.9", None, "3.10"), ("3.10.1", "1.33.5", "3.10")]
)
def test_only_a_target_takes_the_pause_tag_back(tmp_path, tag, target, after):
    worker = on_containerd(tmp_path, f"registry.k8s.io/pause:{tag}")
    report = trees.reconcile(trees.control_plane(tmp_path), worker, target_version=target)
    assert worker.node().runtime.sandbox_image.value == f"registry.k8s.io/pause:{after}"
    assert trees.findings(report, PAUSE) == []


@pytest.mark.parametrize("target", [None, "1.33.5", "1.34.3"])
def test_what_only_a_later_minor_refuses_stays(tmp_path, target):
    version = "1.34.3" if target is None else "1.33.4"
    flag = "--cloud-config=/c" if target == "1.33.5" else "--feature-gates=ExecProbeTimeout=false"
    check = FLAG if target == "1.33.5" else GATE
    nodes = pair(tmp_path, extra(flag), version)
    assert kubelets.severities(check, nodes, target_version=target) == ["warning"]
    assert changes(nodes, target_version=target, fix=[check]) == []


def test_what_only_a_kubelet_that_is_too_new_refuses_stays(tmp_path):
    nodes = pair(tmp_path, extra("--cloud-config=/c"), kubelet="1.34.3")
    assert kubelets.severities(FLAG, nodes) == ["blocker"]
    assert changes(nodes, fix=[FLAG]) == []


def test_a_locked_gate_keeps_its_allowed_value(tmp_path):
    files = extra("--feature-gates=ExecProbeTimeout=true")
    files[CONFIG] = kubelets.CONFIG_HEAD + "featureGates:\n  ExecProbeTimeout: false\n"
    worker = kubelets.repaired(GATE, pair(tmp_path, files, "1.34.3"), target_version="1.35.0")
    assert (worker.text(EXTRA), worker.text(CONFIG)) == (files[EXTRA], kubelets.CONFIG_HEAD)


@pytest.mark.parametrize(("more", "value"), [("", "true"), (" --kernel-memcg-notification=false", "false")])
def test_a_renamed_flag_keeps_its_value(tmp_path, more, value):
    nodes = pair(tmp_path, extra(f"--experimental-kernel-memcg-notification{more}"), "1.24.3")
    worker = kubelets.repaired(FLAG, nodes, target_version="1.25.3")
    assert worker.node().kubelet.flag("kernel-memcg-notification").value == value


def test_a_node_that_registers_as_unschedulable_is_left_to_its_operator(tmp_path):
    nodes = pair(tmp_path, extra("--register-schedulable=false"))
    assert kubelets.severities(FLAG, nodes, target_version="1.34.3") == ["blocker"]
    assert changes(nodes, target_version="1.34.3") == []


def drop_in(words, restart="always"):
    return {DROP_IN: f"[Service]\nExecStart=\nExecStart=/usr/bin/kubelet {words}\nRestart={restart}\n"}


STANDALONE = {
    "flag": drop_in("--pod-manifest-path=/pods") | {"/pods/haproxy.yaml": POD},
    "config": drop_in("--config=/own.yaml")
    | {"/own.yaml": kubelets.CONFIG_HEAD + "staticPodPath: /pods\n", "/pods/haproxy.yaml": POD},
    "url": drop_in("--manifest-url=http://pods.example/"),
}


@pytest.mark.parametrize("files", STANDALONE.values(), ids=STANDALONE)
@pytest.mark.parametrize(("role", "severity"), [(None, "info"), ("control_plane", "blocker")])
def test_a_standalone_kubelet_keeps_its_drop_in(tmp_path, files, role, severity):
    nodes = pair(tmp_path, files | NOT_JOINED, role=role)
    assert kubelets.severities(OVERRIDE, nodes) == [severity]
    assert changes(nodes, fix=[OVERRIDE]) == []


def test_a_leftover_goes_from_a_host_that_is_to_join(tmp_path):
    files = drop_in("--pod-manifest-path=/etc/kubernetes/manifests") | NOT_JOINED
    assert not kubelets.repaired(OVERRIDE, pair(tmp_path, files)).path(DROP_IN).exists()


def test_a_restart_policy_of_its_own_stays(tmp_path):
    worker = kubelets.repaired(OVERRIDE, pair(tmp_path, drop_in("--v=2", "on-failure")))
    assert worker.text(DROP_IN) == "[Service]\nRestart=on-failure\n"


KUBECONFIG = "--kubeconfig=/etc/kubernetes/kubelet.conf"
HARMS = {
    "stop the static pod haproxy": STANDALONE["flag"],
    "would lack /etc/kubernetes/kubelet.conf": STANDALONE["flag"] | {"/etc/kubernetes/kubelet.conf": None},
    "systemd cgroup driver": drop_in(KUBECONFIG) | {runtimes.CONFIG: {"SystemdCgroup = true": "SystemdCgroup = false"}},
    f"for {CRIO}": drop_in(KUBECONFIG) | kubelets.kubeadm_flags(f"--container-runtime-endpoint={CRIO}"),
}


@pytest.mark.parametrize(("reason", "files"), HARMS.items(), ids=HARMS)
def test_a_drop_in_stays_where_kubeadms_arguments_would_do_harm(tmp_path, reason, files):
    assert reason in kubelets.refusal(OVERRIDE, pair(tmp_path, files))


@pytest.mark.parametrize(("before", "after"), [(CONTAINERD, CRIO), ("unix:///run/shim.sock", "unix:///run/shim.sock")])
def test_the_image_service_moves_only_if_it_was_the_runtimes(tmp_path, before, after):
    change_set = kubelets.draft_of(pair(tmp_path, extra(f"--image-service-endpoint={before}")))
    SetCriSocket(CRIO).apply(change_set)
    assert change_set.node.kubelet.flag("image-service-endpoint").value == after


@pytest.mark.parametrize(("record", "moved"), [("unix:///run/proxy/containerd.sock", False), (CONTAINERD, True)])
def test_a_proxys_socket_that_is_on_record_stays_while_it_is_down(tmp_path, record, moved):
    files = extra("--container-runtime-endpoint=unix:///run/proxy/containerd.sock")
    host = kubelets.host_of(pair(tmp_path, files | {INSTANCE_CONFIG: f"containerRuntimeEndpoint: {record}\n"}))
    host = kubelets.with_node(kubelets.with_kubelet(host, socket_exists=False), live=True, sockets=[CONTAINERD])
    [diagnostic] = kubelets.diagnostics("cri-socket-mismatch", host)
    assert diagnostic.fix == (SetCriSocket(CONTAINERD) if moved else None)
