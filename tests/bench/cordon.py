"""Time how long a worker stays cordoned under kubeadm_upgrade, and under a script of kubeadm's documented steps.

Both upgrade a worker of the same lab cluster from 1.33.4 to 1.34.3, and the API server's watch gives the times.
Run it as root, on an idle machine: python -m tests.bench.cordon
"""

import subprocess
import time

from tests.support import live
from tests.support.watches import watching

TARGET = "1.34.3"
VARIABLES = {
    "lockstep_target_version": TARGET,
    "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU",
}
LIMIT = 1.3
KUBECTL = "kubectl --kubeconfig=/etc/kubernetes/admin.conf"


def install(*names):
    held, versions = " ".join(names), " ".join(f"{name}='{TARGET}-*'" for name in names)
    return f"apt-mark unhold {held} && apt-get update && apt-get install -y {versions} && apt-mark hold {held}"


def by_script(lab, worker):
    """The steps of kubernetes.io's page on upgrading Linux nodes, over SSH.

    One is added: like kubeadm_upgrade, it lets pods back only when the Node is Ready under the new kubelet.
    """
    is_new = f"--for=jsonpath={{.status.nodeInfo.kubeletVersion}}=v{TARGET}"
    steps = [
        (worker, f"sed -i s/v1.33/v1.34/ /etc/apt/sources.list.d/kubernetes.list && {install('kubeadm')}"),
        (worker, "kubeadm upgrade node"),
        ("cp1", f"{KUBECTL} drain {worker} --ignore-daemonsets"),
        (worker, f"{install('kubelet', 'kubectl')} && systemctl daemon-reload && systemctl restart kubelet"),
        ("cp1", f"{KUBECTL} wait node/{worker} {is_new} && {KUBECTL} wait node/{worker} --for=condition=Ready"),
        ("cp1", f"{KUBECTL} uncordon {worker}"),
    ]
    for node, script in steps:
        ssh = ["ssh", "-F", lab.directory / "ssh_config", f"lab@{node}.{lab.name}.invalid", "sudo", "sh", "-e"]
        subprocess.run(ssh, input=f"{{ {script}; }} </dev/null", text=True, check=True, stdout=subprocess.DEVNULL)


def by_playbook(lab, name):
    """Run it on cp1 and worker1, and return the seconds that it took."""
    began = time.perf_counter()
    run = lab.playbook(name, "--limit", "cp1,worker1", **VARIABLES, timeout=3600)
    if run.status:
        raise SystemExit(run.output[-6000:])
    return time.perf_counter() - began


def cordoned(lab, worker, upgrade):
    """The seconds for which `upgrade` keeps a worker cordoned that has one pod to evict, and what it returns."""
    pod = f'{{"spec":{{"template":{{"spec":{{"nodeSelector":{{"kubernetes.io/hostname":"{worker}"}}}}}}}}}}'
    lab.kubectl("create", "deployment", worker, "--image=registry.k8s.io/pause:3.10")
    lab.kubectl("patch", "deployment", worker, "--patch", pod)
    lab.kubectl("rollout", "status", f"deployment/{worker}", "--timeout=180s")
    with watching(lab, f"node/{worker}", "{.spec.unschedulable}") as seen:
        result = upgrade()
        live.wait_for("the watch to see the uncordon", lambda: not seen()[-1][1])
        began = next(at for at, value in seen() if value)
        return next(at for at, value in seen() if at > began and not value) - began, result


def main():
    with live.started("cordon", init=True, workers=2) as lab:
        rehearsal = by_playbook(lab, "rehearse")
        ours, upgrade = cordoned(lab, "worker1", lambda: by_playbook(lab, "kubeadm_upgrade"))
        script, _ = cordoned(lab, "worker2", lambda: by_script(lab, "worker2"))
    print(f"cordoned: kubeadm_upgrade {ours:.1f} s, script {script:.1f} s: {ours / script:.2f} (at most {LIMIT})")
    print(f"cp1 and worker1: rehearse {rehearsal:.0f} s, kubeadm_upgrade {upgrade:.0f} s: {rehearsal / upgrade:.2f}")


if __name__ == "__main__":
    main()
