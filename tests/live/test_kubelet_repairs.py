# SPDX-License-Identifier: GPL-3.0-or-later
"""The kubelet's checks and repairs on a real cluster, and kubeadm-flags.env under the real kubeadm."""

import json
import time

import pytest

from plugins.plugin_utils._fixes.kubelet_files import SOCKET_ANNOTATION
from plugins.plugin_utils._formats.systemd.traced import Traced
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, INSTANCE_CONFIG
from plugins.plugin_utils._plan.planner import new_change_set, plan_host
from plugins.plugin_utils._plan.wire import to_request
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.kubelet.kubeadm_flags import as_systemd_reads, read_flags_file
from plugins.plugin_utils._read.round_trips import fetch_until_complete
from plugins.plugin_utils._variables.options import parse_options
from tests.support.kubelets import CONFIG, CONTAINERD, CRIO, DROP_IN, EXTRA, SOCKET_FLAG
from tests.support.live import CACHE, wait_for
from tests.support.repairs import Repairs, writing

RESTART = "systemctl daemon-reload; systemctl reset-failed kubelet; systemctl restart kubelet"
TARGET = {"target_version": "1.34.3", "probe_images": False, "probe_packages": False}
KUBEADM = "/tmp/lockstep-kubeadm"


def observed(lab, name):
    """What the kubelet's checks say of one node, and an empty draft for it."""
    node, evidence = lab.survey(name, **TARGET)
    judgement = judge(build_fleet([(node, parse_options(TARGET, name))], time.time()))
    seen = [each for each in judgement.findings if each.check.role == "kubelet_config"]
    return seen, new_change_set(judgement.fleet.judged[0], evidence)


def checks(lab, name):
    return sorted(each.check.id for each in observed(lab, name)[0])


def planned(lab, name):
    seen, change_set = observed(lab, name)

    def collect(request):
        return lab.call(name, "_collect.collect", request)

    return fetch_until_complete(
        change_set.original, collect, "/", lambda: plan_host(change_set, seen, "kubelet_config")
    )


def repair(lab, name):
    plan = planned(lab, name)
    assert not plan.refusals
    reply = lab.call(name, "_apply.apply", {**to_request(plan.change_set, f"run-{time.time_ns()}"), "check": False})
    assert reply["outcome"] == "repaired", reply
    assert checks(lab, name) == []


def running_args(lab):
    return lab.attempt("worker1", "cat /proc/$(systemctl show -P MainPID kubelet)/cmdline").stdout.split("\0")


@pytest.fixture
def worker(cluster):
    paths = (DROP_IN.rpartition("/")[0], EXTRA, FLAGS_FILE, CONFIG, INSTANCE_CONFIG, "/var/lib/lockstep")
    with cluster.preserved("worker1", *paths, "/etc/kubernetes/tmp", KUBEADM, then=RESTART):
        yield cluster
    wait_for("the kubelet", lambda: f"--config={CONFIG}" in running_args(cluster))


@pytest.fixture
def upgrade(worker):
    """The command of kubeadm 1.34 that rewrites the kubelet's files. It is unpacked, not installed."""
    package = next((CACHE / "kubernetes/1.34.3").glob("kubeadm_*.deb"))
    worker.run("worker1", "dpkg-deb", "-x", "-", KUBEADM, stdin=package.read_bytes())
    # kubeadm takes the annotation away, and needs it again for the next run.
    socket = worker.survey("worker1")[0].kubeadm.api.own_node.cri_socket
    annotate = "kubectl --kubeconfig=/etc/kubernetes/kubelet.conf annotate --overwrite node/worker1"
    phase = f"{KUBEADM}/usr/bin/kubeadm upgrade node phase kubelet-config"
    return f"(trap '{annotate} {SOCKET_ANNOTATION}={socket}' EXIT; {phase})"


def test_an_override_and_what_it_hides_are_repaired_with_one_restart(worker):
    healthy = running_args(worker)
    flags = worker.read("worker1", FLAGS_FILE)
    worker.put("worker1", DROP_IN, "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --address=127.0.0.1\n")
    worker.put("worker1", EXTRA, 'KUBELET_EXTRA_ARGS="--cloud-config=x --feature-gates=WinDSR=false"\n')
    worker.put("worker1", FLAGS_FILE, "# managed\n" + flags)
    assert checks(worker, "worker1") == ["kubelet-unit-overridden"]
    repair(worker, "worker1")
    assert running_args(worker) == healthy
    assert worker.read("worker1", FLAGS_FILE) == flags
    assert not worker.exists("worker1", DROP_IN)


def test_an_override_that_runs_on_a_host_that_has_not_joined_is_ended(spare):
    """Without the drop-in, the kubelet rightly exits until `kubeadm join` writes its configuration."""

    def answers():
        return spare.call("worker1", "_verify.is_healthy", "127.0.0.1", 10248)

    alone = "--address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd"
    with spare.preserved("worker1", DROP_IN.rpartition("/")[0], "/var/lib/lockstep", then=RESTART):
        spare.put(
            "worker1", DROP_IN, f"[Service]\nExecStart=\nExecStart=/usr/bin/kubelet {alone} --fail-swap-on=false\n"
        )
        spare.run("worker1", RESTART)
        wait_for("the kubelet", answers)
        repair(spare, "worker1")
        assert not spare.exists("worker1", DROP_IN)
        assert not answers()  # it would hold the port that kubeadm's preflight wants free


def test_somebody_elses_edit_is_not_set_off(worker):
    worker.put("worker1", EXTRA, 'KUBELET_EXTRA_ARGS="--cloud-config=x --max-pods=7"\n')
    plan = planned(worker, "worker1")
    assert plan.change_set.empty
    assert any("--max-pods" in reason for _, reason in plan.refusals)


@pytest.mark.slow
def test_a_lost_flags_file_comes_back_from_the_process(worker):
    flags = worker.read("worker1", FLAGS_FILE)
    worker.run("worker1", "rm", FLAGS_FILE)
    repair(worker, "worker1")
    assert worker.read("worker1", FLAGS_FILE) == flags


def test_a_stale_annotation(worker):
    def annotation():
        return json.loads(worker.kubectl("get", "node/worker1", "-ojson"))["metadata"]["annotations"][SOCKET_ANNOTATION]

    before = annotation()
    worker.kubectl("annotate", "--overwrite", "node/worker1", f"{SOCKET_ANNOTATION}={CRIO}")
    try:
        assert checks(worker, "worker1") == ["cri-socket-mismatch"]
        repair(worker, "worker1")
        assert annotation() == before
    finally:
        worker.kubectl("annotate", "--overwrite", "node/worker1", f"{SOCKET_ANNOTATION}={before}")


def test_a_gate_in_the_config_map(cluster):
    where = ("-n", "kube-system", "configmap", "kubelet-config")

    def stored():
        return json.loads(cluster.kubectl("get", *where, "-ojson"))["data"]["kubelet"]

    def store(text):
        cluster.kubectl("patch", *where, "-p", json.dumps({"data": {"kubelet": text}}))

    before = stored()
    store(before + "featureGates:\n  WinDSR: false\n")
    try:
        with cluster.preserved("cp1", "/var/lib/lockstep"):
            assert checks(cluster, "cp1") == ["feature-gate-removed"]
            repair(cluster, "cp1")
        assert stored() == before
    finally:
        store(before)


LINE = f'KUBELET_KUBEADM_ARGS="{SOCKET_FLAG} --node-ip=192.0.2.1"\n'
FORMS = {
    "plain": LINE,
    "crlf": LINE.replace("\n", "\r\n"),
    "blank-lines": f"\n  {LINE}\n",
    "no-quotes": LINE.replace('"', ""),
    "value-as-the-next-word": LINE.replace("ip=", "ip "),
    "line-break-in-the-quotes": LINE.replace(" ", "\n"),
    "bom": "\ufeff" + LINE,
    "comment-above": "# x\n" + LINE,
    # The last value keeps its closing quote, which then swallows the flags that kubeadm sorts after it.
    "comment-below": LINE.replace(" ", " --v=2 ") + "# x\n",
    "single-quotes": LINE.replace('"', "'"),
    "continued": LINE.replace(" ", " \\\n"),
    "bare-flag": LINE.replace(" ", " --rotate-certificates "),
    "short-flag": LINE.replace(" ", " -v=2 "),
    "empty": 'KUBELET_KUBEADM_ARGS=""\n',
}


def test_the_flags_file_under_kubeadm_1_34(worker, upgrade, tmp_path):
    def flags(text):
        return as_systemd_reads(Traced.of_file(FLAGS_FILE, text.encode()))

    ours, real = {}, {}
    for name, text in FORMS.items():
        state = read_flags_file(Files.of_tree(str(tmp_path)).with_edits({FLAGS_FILE: text.encode()}), named=True)
        ours[name] = "stops" if state.rejected or state.empty else "garbles" if state.garbled else "works"
        script = f"rm -f {INSTANCE_CONFIG}; cat >{FLAGS_FILE}; {upgrade} >&2; cat {INSTANCE_CONFIG} {FLAGS_FILE}"
        done = worker.attempt("worker1", script, stdin=text)
        record, _, written = done.stdout.partition("\n")
        kept = CONTAINERD in record and flags(written) == [pair for pair in flags(text) if pair[0] != ENDPOINT_FLAG]
        real[name] = "stops" if done.returncode else "works" if kept else "garbles"
    assert ours == real


@pytest.mark.slow
def test_kubeadms_own_rewrite_is_no_foreign_edit(worker, upgrade):
    worker.run("worker1", upgrade)
    assert worker.survey("worker1")[0].kubelet.pending_kind == "kubeadm"
    node = Repairs(worker)
    reply = node.apply(node.plan(writing(EXTRA, "KUBELET_EXTRA_ARGS=--v=2\n", "kubelet")), check=True)
    assert reply["outcome"] == "repaired", reply
