# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps that an administrator takes with stock tools, and what is seen afterwards. None knows of a fault."""

import json
import re
import time
import uuid

from tests.support.live import PROJECT

LOG = PROJECT / ".build/fault-table.log"
KUBECTL = ("kubectl", "--kubeconfig=/etc/kubernetes/super-admin.conf", "--request-timeout=5s")
MANIFEST_SECONDS = 100
POD_SECONDS = {"cp1": 180, "worker1": 40}  # a new kubelet restarts a control plane's static pods
_API = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
# Every etcd tag in the lab holds one binary, so there is no etcd to upgrade.
_UPGRADE = {
    **_API,
    "kind": "UpgradeConfiguration",
    "apply": {"etcdUpgrade": False},
    "timeouts": {"upgradeManifests": f"{MANIFEST_SECONDS}s"},
}
_SHARED_KERNEL = "--ignore-preflight-errors=SystemVerification,NumCPU,Swap"
# From the most to the least telling.
_ERROR_LINES = (
    r"\[ERROR .*(?:(?<=:)\n.*)?",
    r"(?<=fatal errors occurred:\n).*?(?=\[preflight\]|$)",
    r"\[upgrade.*FATAL.*",
    r"^error(?::| execution).*",
    r'(?<="command failed" err=).*',
    r'(?<="Failed to start ContainerManager" err=).*',
    r"^E: .*",
    r"^containerd: .*",
)


class Failed(Exception):
    """The step, or the node after it, really failed. The text is what was seen."""


def error_line(output):
    found = (match[0] for pattern in _ERROR_LINES if (match := re.search(pattern, output, re.M)))
    return next(found, output.strip().rpartition("\n")[2]).strip()


def _attempt(lab, node, script):
    done = lab.attempt(node, script)
    with LOG.open("a") as log:
        log.write(f"{time.strftime('%T')} {node}# {script}\n{done.stdout}{done.stderr}exit {done.returncode}\n")
    return done


def _must(lab, node, title, script):
    done = _attempt(lab, node, script)
    if done.returncode:
        raise Failed(f"{title} exits {done.returncode}: `{error_line(done.stderr or done.stdout)}`")


def _opinion(lab, node, script):
    done = _attempt(lab, node, script)
    return {"status": done.returncode, "line": error_line(done.stderr or done.stdout) if done.returncode else None}


def _kubectl(lab, *args):
    done = lab.attempt("cp1", *KUBECTL, *args)
    return done.stdout if done.returncode == 0 else error_line(done.stderr)


def _await(seconds, stderr_summary):
    """Wait until `complaint()` has none."""
    deadline = time.monotonic() + seconds
    while text := stderr_summary():
        if time.monotonic() > deadline:
            raise Failed(f"after {seconds} s, {text}")
        time.sleep(1)


def _journal(lab, node, unit):
    """What the unit has said since our last restart, newest first."""
    return _attempt(lab, node, f"journalctl -u {unit} --since @$(cat /run/restarted || echo 0) -n 40 -r -o cat").stdout


def restart(lab, node, unit):
    lab.run(node, f"date +%s >/run/restarted; systemctl daemon-reload; systemctl reset-failed {unit}")
    done = _attempt(lab, node, f"systemctl restart {unit}")
    if done.returncode:
        raise Failed(f"{unit} does not start: `{error_line(_journal(lab, node, unit))}`")


def _node_complaint(lab, node, version, pod):
    if lab.run(node, "systemctl show kubelet -P SubState").strip() in ("auto-restart", "failed"):
        raise Failed(f"the kubelet exits: `{error_line(_journal(lab, node, 'kubelet'))}`")
    fields = '{.status.nodeInfo.kubeletVersion} Ready={.status.conditions[?(@.type=="Ready")].status}'
    state = _kubectl(lab, "get", "node", node, f"-ojsonpath={fields}")
    if state != f"v{version} Ready=True":
        return f"the Node shows `{state}`"
    phase = _kubectl(lab, "get", "pod", pod, "-ojsonpath={.status.phase}")
    if "NotFound" in phase:
        spec = json.dumps({"spec": {"nodeName": node, "terminationGracePeriodSeconds": 0}})
        _kubectl(lab, "run", pod, "--image=registry.k8s.io/placeholder:1", f"--overrides={spec}")
    return None if phase == "Running" else f"a new pod is {phase}"


def see_a_pod_start(lab, node, version):
    pod = f"probe-{uuid.uuid4().hex[:8]}"
    try:
        _await(POD_SECONDS[node], lambda: _node_complaint(lab, node, version, pod))
    except Failed as failure:
        warnings = f"--field-selector=involvedObject.name={pod},type=Warning"
        event = _kubectl(lab, "get", "events", warnings, "-ojsonpath={.items[*].message}")
        if event and "a new pod" in str(failure):
            raise Failed(f"{failure}: `{event}`") from None
        raise
    finally:
        _kubectl(lab, "delete", "pod", pod, "--wait=false")


def api_complaint(lab, version):
    answer = _kubectl(lab, "get", "--raw=/version")
    found = json.loads(answer)["gitVersion"] if answer.startswith("{") else answer
    return None if found == f"v{version}" else f"the API server answers `{found}`"


def _secret_complaint(lab, name):
    answer = _kubectl(lab, "get", "secret", name, "-oname")
    return None if answer.startswith("secret/") else f"a Secret from before cannot be read: `{answer}`"


def _new_kubelet(lab, node, target):
    _must(lab, node, "apt", f"move-packages {target} kubelet")
    restart(lab, node, "kubelet")
    see_a_pod_start(lab, node, target)


def _with_kubeadm_of(lab, node, target):
    """kubeadm is asked at its best, as the target's. If apt fails, the step itself shows that."""
    _attempt(lab, node, f"move-packages {target} kubeadm")


def ask_init(lab, node, target):
    config = {**_API, "kind": "ClusterConfiguration", "kubernetesVersion": f"v{target}"}
    lab.put(node, "/root/preflight.yaml", json.dumps(config))
    return _opinion(lab, node, f"kubeadm init phase preflight --config /root/preflight.yaml {_SHARED_KERNEL}")


def ask_plan(lab, node, target):
    _with_kubeadm_of(lab, node, target)
    return _opinion(lab, node, f"kubeadm upgrade plan v{target}")


def ask_dry_run(lab, node, target):
    _with_kubeadm_of(lab, node, target)
    return _opinion(lab, node, "kubeadm upgrade node --dry-run")


def init(lab, node, target):
    try:
        lab.lab("init")
    except AssertionError as error:
        raise Failed(f"kubeadm fails: `{error_line(str(error))}`") from None
    see_a_pod_start(lab, node, target)


def upgrade_apply(lab, node, target, with_etcd=False):
    secret = f"before-{uuid.uuid4().hex[:8]}"
    lab.run(node, *KUBECTL, "create", "secret", "generic", secret, "--from-literal=a=b")
    lab.put(node, "/root/upgrade.yaml", json.dumps({**_UPGRADE, "apply": {"etcdUpgrade": with_etcd}}))
    _must(lab, node, "apt", f"move-packages {target} kubeadm")
    _must(lab, node, "kubeadm", f"kubeadm upgrade apply v{target} --yes --config /root/upgrade.yaml")

    def stderr_summary():
        return api_complaint(lab, target) or _secret_complaint(lab, secret)

    try:
        _await(30, stderr_summary)
        _new_kubelet(lab, node, target)
        _await(60, stderr_summary)
    except Failed as failure:
        raise Failed(f"kubeadm exits 0; {failure}") from None


def upgrade_node(lab, node, target):
    _must(lab, node, "apt", f"move-packages {target} kubeadm")
    _must(lab, node, "kubeadm", "kubeadm upgrade node")
    try:
        _new_kubelet(lab, node, target)
    except Failed as failure:
        raise Failed(f"kubeadm exits 0; {failure}") from None


def restart_and_upgrade_node(lab, node, target):
    restart(lab, node, "containerd")
    upgrade_node(lab, node, target)
