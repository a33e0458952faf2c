# SPDX-License-Identifier: GPL-3.0-or-later
"""A rehearsal changes nothing on a real cluster, whether it ends or is killed.

cp1 has a custom --root-dir and CRI socket, and worker1 has the defaults.
"""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import live, playbooks
from tests.support.enclosure import leftovers
from tests.support.rehearsals import outcomes

pytestmark = pytest.mark.slow

TARGET = "1.34.3"
OPTIONS = {
    "lockstep_target_version": TARGET,
    "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU,CreateJob",
}
SOCKETS = {"cp1": "/run/custom/cri.sock", "worker1": "/run/containerd/containerd.sock"}
CUSTOMISE = f"""
kubectl annotate --overwrite node cp1 kubeadm.alpha.kubernetes.io/cri-socket=unix://{SOCKETS["cp1"]}
systemctl stop kubelet containerd
sed -i -E 's,(/var)?{SOCKETS["worker1"]},{SOCKETS["cp1"]},' /etc/containerd/config.toml /var/lib/kubelet/*.env
echo KUBELET_EXTRA_ARGS=--root-dir=/var/lib/containerd/kubelet >/etc/default/kubelet
systemctl start containerd kubelet
"""
# The sysctls that are left out count things. Pulled images stay, so only the snapshots that are no image's are listed.
NODE_STATE = """
find /etc /var/lib/kubelet /var/lib/containerd/kubelet -printf '%p %m %U %s %T@\\n' 2>/dev/null | sort
sysctl -a 2>/dev/null | grep -vE 'random|-nr|-state|ns_last_pid|pty.nr|_count|quota|perf_event'
ctr="ctr -a $0 -n k8s.io"; $ctr containers ls; $ctr tasks ls | sort; $ctr leases ls; $ctr snapshots ls | grep -v ^sha256
cat /proc/1/mounts | grep -v /run/user; ip -brief address; ip route; systemctl show -p MainPID kubelet containerd
"""
# Wait for a program in an enclosure, and print the id of the module, which is in the unit's command line.
AWAIT = """
units() { for pid in $(pgrep -f "^[^ ]*$0"); do grep -so 'lockstep-rehearsal-.*' /proc/$pid/cgroup; done; }
until units | grep -m1 . >/run/unit; do sleep 0.02; done
systemctl show -p ExecStart "$(cat /run/unit)" | sed -E 's,.*/proc/([0-9]+)/fd.*,\\1,'
"""


@pytest.fixture(scope="module")
def lab(new_module_lab):
    lab = new_module_lab(init=True)
    lab.run("cp1", CUSTOMISE)
    seen = []

    def settled():
        lab.kubectl("wait", "--for=condition=Ready", "pods", "--all", "--all-namespaces", "--timeout=120s")
        seen.append(state(lab))
        return len(seen) > 8 and all(one == seen[-1] for one in seen[-8:])

    live.wait_for("the cluster to settle", settled, 600)
    return lab


@pytest.fixture
def unchanged(lab):
    before = state(lab)
    yield
    live.wait_for("the rehearsal to end", lambda: not any(leftovers(lab, node) for node in SOCKETS))
    assert state(lab) ^ before == set()


def state(lab):
    """Of API objects, all but what the cluster itself keeps writing: events, and the heartbeats of Leases and Nodes."""
    lines = {
        f"{node}: {line}"
        for node, socket in SOCKETS.items()
        for line in lab.run(node, "sh", "-c", NODE_STATE, socket).splitlines()
    }
    kinds = [kind for kind in lab.kubectl("api-resources", "--verbs=list", "-oname").split() if "events" not in kind]
    for item in json.loads(lab.kubectl("get", ",".join(kinds), "--all-namespaces", "-ojson"))["items"]:
        kind, metadata = item["kind"], item["metadata"]
        node = [metadata.get("labels"), metadata.get("annotations"), item.get("spec")]
        version = {"Lease": "", "Node": node}.get(kind, metadata.get("resourceVersion"))
        lines.add(f"{kind} {metadata.get('namespace')}/{metadata['name']} {version}")
    return lines


@pytest.mark.usefixtures("unchanged")
def test_a_whole_rehearsal_with_the_controllers_programs(lab, tmp_path):
    directory = tmp_path / f"v{TARGET}/amd64"
    directory.mkdir(parents=True)
    for name in ("kubeadm", "kubelet"):
        [package] = live.CACHE.glob(f"kubernetes/{TARGET}/{name}_*.deb")
        subprocess.run(["dpkg-deb", "--extract", package, tmp_path], check=True)
        (tmp_path / "usr/bin" / name).rename(directory / name)
    run = lab.playbook("rehearse", lockstep_programs_dir=tmp_path, **OPTIONS)
    assert {outcome for node in SOCKETS for outcome in outcomes(run.report, node).values()} == {"passed"}, run.output
    assert run.status == 0, run.output
    assert lab.run("cp1", "find /home/lab/.ansible /tmp -name 'kube*' -size +1M") == ""


@pytest.mark.usefixtures("unchanged")
@pytest.mark.parametrize(
    ("command", "program"),
    [("kubeadm upgrade", "kubeadm"), ("kubelet .*--config", "kubelet"), ("kube-apiserver ", "kube-apiserver")],
)
def test_the_module_is_killed(lab, command, program):
    with ThreadPoolExecutor() as pool:
        killer = pool.submit(lab.run, "cp1", "timeout", "600", "sh", "-c", f"kill -KILL $({AWAIT})", command)
        run = lab.playbook("rehearse", **OPTIONS)
        killer.result()
    assert (outcomes(run.report, "cp1")[program], run.status != 0) == ("not-tried", True)


@pytest.mark.usefixtures("unchanged")
def test_the_playbook_is_killed(lab):
    argv = ["ansible-playbook", "-i", lab.inventory, "--become", "-e", json.dumps(OPTIONS)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*argv, "lockstep.k8s.rehearse"], env=playbooks.environment(), stdout=quiet) as playbook:
        try:
            assert lab.run("cp1", "timeout", "600", "sh", "-c", AWAIT, "etcd ").strip().isdigit()
        finally:
            playbook.kill()
