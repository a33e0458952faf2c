"""Two minor versions with two commands, behind a private registry."""

import json
import os
import re
import signal
import subprocess

import pytest

from plugins.module_utils._disk import SNAPSHOTS
from tests.support import restore
from tests.support.live import wait_for
from tests.support.mirrors import mirror_in_lab
from tests.support.playbooks import environment
from tests.support.watches import deploy_two_replicas, watching

REPOSITORY = "registry.lab/k8s"
ROUTE = "/var/lib/lockstep/route.json"
WALK = {
    "lockstep_target_version": "1.34.3",
    "lockstep_through_minors": True,
    "lockstep_etcd_snapshot_keep": 1,
    # The lab's nodes have the host's kernel and its two cores.
    "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU",
}
BETWEEN = """
- name: Note the visit
  ansible.builtin.shell: echo {{ lockstep_reached_version }} {{ lockstep_next_version }} >>/run/between
- name: Take long, the first time
  ansible.builtin.shell: test "$(wc -l </run/between)" -gt 1 || sleep 60
"""
STATE = (
    "find /etc/kubernetes /etc/apt /etc/default /etc/containerd -type f | sort | xargs sha256sum; "
    f"dpkg-query --show 'kube*'; ls {ROUTE} 2>&1 || true"
)


def cut_off(lab, variables, log, task, node, condition):
    """Kill the run once it has come to `task`, and the shell command `condition` holds on `node`."""
    command = ["ansible-playbook", "-i", lab.inventory, "--become", "lockstep.k8s.kubeadm_upgrade"]
    command += ["-e", json.dumps(variables)]
    with log.open("w") as output:
        run = subprocess.Popen(
            command, env=environment(), stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )

    def has_come():
        assert run.poll() is None, log.read_text()[-8000:]
        current = "".join(re.findall(r"^TASK \[.*", log.read_text(), re.M)[-1:])
        return task in current and lab.attempt(node, condition).returncode == 0

    try:
        wait_for(task, has_come, 2400)
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
        run.wait()


@pytest.fixture(scope="module")
def lab(new_module_lab):
    """The tests that use it build on each other."""
    lab = new_module_lab(kubernetes="1.32.3", sandbox_image=f"{REPOSITORY}/pause:3.10")
    lab.lab("push", REPOSITORY, "--kubernetes", "1.32.3")
    lab.lab("init", "--image-repository", REPOSITORY)
    lab.lab("join")
    return lab


def kubelets(lab):
    columns = "custom-columns=V:.status.nodeInfo.kubeletVersion,U:.spec.unschedulable"
    return lab.kubectl("get", "nodes", "--no-headers", "-o", columns).split()


@pytest.mark.slow
def test_cut_off_in_each_kind_of_step_a_walk_of_two_minors_still_finishes(lab, tmp_path):
    deploy_two_replicas(lab, f"{REPOSITORY}/pause:3.10")
    # kubelet 1.34 is the first to lack this flag.
    lab.put("worker1", "/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--register-schedulable=true\n")
    lab.run("worker1", "systemctl restart kubelet")
    (tmp_path / "between.yml").write_text(BETWEEN)
    walk = {**WALK, "lockstep_between_minors": str(tmp_path / "between.yml")}

    filled = mirror_in_lab(lab, lockstep_target_version="1.34.3", lockstep_image_repository=REPOSITORY)
    assert filled.status == 0, filled.output

    before = [lab.run(node, STATE) for node in ("cp1", "worker1")]
    checked = lab.playbook("kubeadm_upgrade", "--check", **walk)
    (tmp_path / "check.log").write_text(checked.output)
    assert checked.status == 0, checked.output
    assert re.search(r"Route from 1.32.3 to 1.34.3.*\n  1\. 1\.33\.4: .*\n  2\. 1\.34\.3: ", checked.output)
    assert "repaired on the way: kubelet 1.34 does not start with --register-schedulable" in checked.output
    assert [lab.run(node, STATE) for node in ("cp1", "worker1")] == before

    cordoned = "kubectl --kubeconfig=/etc/kubernetes/admin.conf get node cp1 | grep -q SchedulingDisabled"
    cuts = [
        ("Save a snapshot", "cp1", f"ls -A {SNAPSHOTS} | grep -q ."),
        ("Run kubeadm upgrade", "cp1", "grep -q v1.33.4 /etc/kubernetes/manifests/kube-apiserver.yaml"),
        ("Drain the node", "cp1", cordoned),
        ("Install the kubelet", "worker1", "grep -q 'upgrade kubelet:.* 1.33.4' /var/log/dpkg.log"),
        ("Take long", "cp1", "true"),
    ]
    with watching(lab, "deployment/web", "{.status.readyReplicas}") as ready:
        for number, cut in enumerate(cuts, 1):
            cut_off(lab, walk, tmp_path / f"cut{number}.log", *cut)
            stored = json.loads(lab.read("cp1", ROUTE))
            assert (stored["steps"], stored["done"]) == (["1.33.4", "1.34.3"], 0)
        assert "register-schedulable" in lab.read("worker1", "/etc/default/kubelet")
        of_first_step = lab.run("cp1", "ls", SNAPSHOTS).split()
        last = lab.playbook("kubeadm_upgrade", **walk, timeout=3600)
        (tmp_path / "last.log").write_text(last.output)
        assert last.status == 0, last.output[-12000:]
        assert {count for _, count in ready()} == {"1", "2"}

    assert kubelets(lab) == ["v1.34.3", "<none>"] * 2
    assert lab.read("cp1", "/run/between") == "1.33.4 1.34.3\n" * 2
    [cluster] = last.report["clusters"]
    assert (last.report["verdict"], cluster["version"]) == ("ready", "1.34.3")
    assert [(step["version"], step["done"]) for step in cluster["route"]["steps"]] == [
        ("1.33.4", True),
        ("1.34.3", True),
    ]
    assert {record["outcome"] for record in last.report["run"]["nodes"].values()} == {"upgraded"}
    assert [step.partition(" ")[0] for step in last.report["run"]["nodes"]["worker1"]["steps"]] == [
        *("repair", "pull", "install", "kubeadm", "download", "drain", "install", "uncordon", "verify")
    ]
    # Only one snapshot is to be kept, and yet those from before the first step stay.
    *kept, newest = lab.run("cp1", "ls", SNAPSHOTS).split()
    assert kept == of_first_step != []
    assert [snapshot["path"] for snapshot in last.report["run"]["snapshots"]] == [f"{SNAPSHOTS}/{newest}"]

    again = lab.playbook("kubeadm_upgrade", **walk)
    assert (again.status, again.changed) == (0, {"cp1": 0, "worker1": 0}), again.output


@pytest.mark.slow
def test_the_pinned_snapshot_takes_the_whole_cluster_back_to_the_start(lab):
    assert kubelets(lab) == ["v1.34.3", "<none>"] * 2
    snapshot = lab.run("cp1", f"dirname {SNAPSHOTS}/*/pinned").split()[0]
    lab.run("cp1", "cp", f"{snapshot}/etcd.db", "/root/etcd.db")
    members = restore.members_of(lab)
    for node in ("cp1", "worker1"):
        lab.lab("install", node, "kubeadm=1.32.3", "kubelet=1.32.3", "kubectl=1.32.3")
    for script in (restore.STOP, restore.STACKED, restore.PUT_BACK):
        restore.follow(lab, script, ["cp1"], SNAPSHOT=snapshot, MEMBERS=members)
    wait_for("the API server", lambda: restore.attempt(lab, "get", "--raw=/readyz").returncode == 0, 300)
    for script in (restore.SOCKET, restore.ON_A_WORKER):
        lab.run("worker1", "bash", "-ec", script)
    restore.await_the_control_plane(lab)

    assert kubelets(lab) == ["v1.32.3", "<none>"] * 2
    assert "Server Version: v1.32.3" in lab.kubectl("version")
    assert "--container-runtime-endpoint=unix:///" in lab.run("worker1", "pgrep --list-full --exact kubelet")
    lab.kubectl("rollout", "restart", "deployment/web")
    lab.kubectl("rollout", "status", "deployment/web", "--timeout=180s")
    checked = lab.playbook("kubeadm_upgrade", "--check", **WALK)
    assert (checked.status, "Route from 1.32.3 to 1.34.3" in checked.output) == (0, True), checked.output
