# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps that an administrator takes with stock tools, and what is seen afterwards. None knows of a fault."""

import json
import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

from tests.faults.objects import resource, template
from tests.support.live import PROJECT

LOG = PROJECT / ".build/fault-table.log"
KUBECTL = ("kubectl", "--request-timeout=5s")
MANIFEST_SECONDS = 100
POD_SECONDS = {"cp1": 180, "worker1": 40}  # a new kubelet restarts a control plane's static pods
PATIENCE_SECONDS = 20
SNAPSHOTS = "/var/lib/lockstep/snapshots"
ETCD = (
    "curl -sSf --cacert /etc/kubernetes/pki/etcd/ca.crt --cert /etc/kubernetes/pki/apiserver-etcd-client.crt "
    "--key /etc/kubernetes/pki/apiserver-etcd-client.key https://127.0.0.1:2379/v3/maintenance"
)
_API = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
_UPGRADE = {**_API, "kind": "UpgradeConfiguration", "timeouts": {"upgradeManifests": f"{MANIFEST_SECONDS}s"}}
_SHARED_KERNEL = "--ignore-preflight-errors=SystemVerification,NumCPU,Swap"
# From the most to the least telling.
_ERROR_LINES = (
    r"\[ERROR .*(?:(?<=:)\n.*)?",
    r"(?<=fatal errors occurred:\n).*?(?=\[preflight\]|$)",
    r"\[upgrade.*FATAL.*",
    r"^error when evicting.*",
    r"^cannot delete .*",
    r"^error(?::| execution)(?:(?s:.*)(?=\nTo see the stack trace)|.*)",
    r'(?<="command failed" err=)(?:<\n.*|.*)',
    r'(?<="Failed to start ContainerManager" err=).*',
    r"^E: .*",
    r"^(?:Error|OSError|invalid value)\b.*",
    r'(?<="failed to verify flags","error":").*(?="})',
    r'(?<="Error starting controllers" err=).*',
    r"^containerd: .*",
)


class Failed(Exception):
    """The step, or the node after it, really failed. The text is what was seen."""


def _fatal_line(output):
    return next((match[0] for pattern in _ERROR_LINES if (match := re.search(pattern, output, re.M))), "")


def error_line(output):
    return (_fatal_line(output) or output.strip().rpartition("\n")[2]).strip()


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


def _await(seconds, complaint):
    """Wait until `complaint()` has none."""
    deadline = time.monotonic() + seconds
    while text := complaint():
        if time.monotonic() > deadline:
            raise Failed(f"after {seconds} s, {text}")
        time.sleep(2)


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


def see_a_job_complete(lab, watch=lambda: None):
    """It takes the API server, the controller manager, the scheduler and a kubelet."""
    job = f"probe-{uuid.uuid4().hex[:8]}"

    def complaint():
        watch()
        state = _kubectl(lab, "get", "job", job, "-ojsonpath={.status.succeeded}")
        if "NotFound" in state:
            pod = template(job, {"image": "registry.k8s.io/pause:3.10", "args": ["-v"]}, restartPolicy="Never")
            pod["spec"]["tolerations"] = [{"key": "node-role.kubernetes.io/control-plane"}]
            body = resource("batch/v1", "Job", job, spec={"template": pod, "ttlSecondsAfterFinished": 30})
            lab.attempt("cp1", *KUBECTL, "create", "-f-", stdin=json.dumps(body))
        return None if state == "1" else f"a new Job does not complete: `{state}`"

    _await(POD_SECONDS["cp1"], complaint)


def _refused_pod(lab, owner):
    """Why a controller in kube-system can create no pod, in the API server's words."""
    lines = '{range .items[*]}{.involvedObject.name} {.message}{"\\n"}{end}'
    events = _kubectl(
        lab, "-nkube-system", "get", "events", "--field-selector=reason=FailedCreate", f"-ojsonpath={lines}"
    )
    return next((line.partition(" ")[2] for line in events.splitlines() if line.startswith(owner)), None)


def see_pods_run(lab):
    def complaint():
        for one in ("daemonset/kube-proxy", "deployment/coredns"):
            if "successfully" not in (state := _kubectl(lab, "-nkube-system", "rollout", "status", "-w=false", one)):
                if refusal := _refused_pod(lab, one.partition("/")[2]):
                    raise Failed(f"{one} gets no pod: `{refusal}`")
                return f"{one} is not rolled out: `{state}`"
        return None

    _await(POD_SECONDS["cp1"], complaint)


def _api_complaint(lab, version):
    answer = _kubectl(lab, "get", "--raw=/version")
    found = json.loads(answer)["gitVersion"] if answer.startswith("{") else answer
    if found != f"v{version}":
        return f"the API server answers `{found}`"
    done = lab.attempt("cp1", *KUBECTL, "get", "secrets", "-oname")
    return f"a Secret from before cannot be read: `{error_line(done.stderr)}`" if done.returncode else None


class _NewStaticPods:
    """Watches the static pods that a step brings. One that exits twice with the same words has failed for certain."""

    def __init__(self, lab, node):
        self._run = partial(lab.run, node)
        hashes = r"-ojsonpath={.items[*].metadata.annotations.kubernetes\.io/config\.hash}"
        self._old = self._run(*KUBECTL, "-nkube-system", "get", "pods", hashes)
        self._run("touch /run/began")
        self._said = {}  # by program and log; the kubelet soon removes the log of a container that has exited
        self.last_words = None

    def watch(self):
        logs = self._run("find /var/log/pods -name '*.log' -size +0 -newer /run/began || true")
        for path, uid, name in re.findall(r"(\S+_([0-9a-f]{32})/(\S+)/\S+)", logs):
            if uid in self._old or not (words := _fatal_line(self._run(f"cut -d' ' -f4- {path} || true"))):
                continue
            said = self._said.setdefault(name, {})
            said[path] = words
            self.last_words = f"{name} has said: `{words}`"
            if list(said.values()).count(words) > 1:
                raise Failed(f"{name} exits twice: `{words}`")


def _new_kubelet(lab, node, target):
    _must(lab, node, "apt", f"move-packages {target} kubelet")
    restart(lab, node, "kubelet")
    see_a_pod_start(lab, node, target)


def _with_kubeadm_of(lab, node, target):
    """kubeadm is asked at its best, as the target's. If apt fails, the step itself shows that."""
    _attempt(lab, node, f"move-packages {target} kubeadm")


def ask_init(lab, node, target, options):
    config = {**_API, "kind": "ClusterConfiguration", "kubernetesVersion": f"v{target}"}
    lab.put(node, "/root/preflight.yaml", json.dumps(config))
    return _opinion(lab, node, f"kubeadm init phase preflight --config /root/preflight.yaml {_SHARED_KERNEL}")


def ask_plan(lab, node, target, options):
    _with_kubeadm_of(lab, node, target)
    return _opinion(lab, node, f"kubeadm upgrade plan v{target}")


def ask_dry_run(lab, node, target, options):
    _with_kubeadm_of(lab, node, target)
    return _opinion(lab, node, f"kubeadm upgrade node --dry-run {options.get('kubeadm_options', '')}")


def _join_config(lab, node):
    words = lab.run("cp1", "kubeadm token create --print-join-command").split()
    token = {"apiServerEndpoint": words[2], "token": words[4], "caCertHashes": [words[6]]}
    timeouts = dict.fromkeys(("discovery", "kubernetesAPICall"), f"{PATIENCE_SECONDS}s")
    config = {**_API, "kind": "JoinConfiguration", "discovery": {"bootstrapToken": token}, "timeouts": timeouts}
    lab.put(node, "/root/join.yaml", json.dumps(config))
    return f"--config /root/join.yaml {_SHARED_KERNEL}"


def ask_join(lab, node, target, options):
    return _opinion(lab, node, f"kubeadm join phase preflight {_join_config(lab, node)}")


def join(lab, node, target, options):
    _must(lab, node, "kubeadm", f"kubeadm join {_join_config(lab, node)}")
    see_a_pod_start(lab, node, target)


def drain(lab, node, target, options):
    command = (
        f"kubectl drain worker1 --ignore-daemonsets {options.get('drain_options', '')} --timeout={PATIENCE_SECONDS}s"
    )
    _must(lab, node, "kubectl", command)


def snapshot(lab, node, target, options):
    decode = f"""
import base64, json, sys
with open("{SNAPSHOTS}/by-hand.db", "wb") as file:
    for line in sys.stdin:
        file.write(base64.b64decode(json.loads(line)["result"]["blob"]))
"""
    _must(lab, node, "Saving it", f"{ETCD}/snapshot -d '{{}}' | python3 -c '{decode}'")


def use_client(lab, command):
    time.sleep(3)  # a Service's endpoints follow its pods with a delay
    _must(lab, "cp1", "the step succeeds; then a client", command)


def init(lab, node, target, options):
    try:
        lab.lab("init")
    except AssertionError as error:
        raise Failed(f"kubeadm fails: `{error_line(str(error))}`") from None
    see_a_pod_start(lab, node, target)


def _upgrade_config(lab, node, options, command, **settings):
    if patches := options.get("kubeadm_options", "").removeprefix("--patches="):
        settings["patches"] = {"directory": patches}
    lab.put(node, "/root/upgrade.yaml", json.dumps({**_UPGRADE, command: settings}))
    return "--config /root/upgrade.yaml"


def _watched_kubeadm(lab, node, arguments, pods):
    """Run kubeadm to its end, unless a new static pod fails first."""
    with ThreadPoolExecutor() as pool:
        run = pool.submit(_must, lab, node, "kubeadm", f"echo $$ >/run/kubeadm.pid; exec kubeadm {arguments}")
        try:
            while not wait([run], timeout=4).done:
                pods.watch()
        except Failed:
            lab.attempt(node, "kill $(cat /run/kubeadm.pid)")
            raise
    try:
        run.result()
    except Failed as failure:
        job = re.search(r"upgrade-health-check-\d+", str(failure))
        if refusal := job and _refused_pod(lab, job[0]):
            raise Failed(f"kubeadm exits 1, as its Job gets no pod: `{refusal}`") from None
        if "failed to obtain static Pod hash" in str(failure) and pods.last_words:
            raise Failed(f"kubeadm times out and rolls back; {pods.last_words}") from None
        raise


def upgrade_apply(lab, node, target, options, with_etcd=False):
    config = _upgrade_config(lab, node, options, "apply", etcdUpgrade=with_etcd)
    _must(lab, node, "apt", f"move-packages {target} kubeadm")
    pods = _NewStaticPods(lab, node)
    _watched_kubeadm(lab, node, f"upgrade apply v{target} --yes {config}", pods)
    try:
        _await(30, lambda: _api_complaint(lab, target))
        see_a_job_complete(lab, pods.watch)
        see_pods_run(lab)
        _new_kubelet(lab, node, target)
        _await(60, lambda: _api_complaint(lab, target))
    except Failed as failure:
        raise Failed(f"kubeadm exits 0; {failure}") from None


def upgrade_node(lab, node, target, options):
    _must(lab, node, "apt", f"move-packages {target} kubeadm")
    _must(lab, node, "kubeadm", f"kubeadm upgrade node {_upgrade_config(lab, node, options, 'node')}")
    try:
        _new_kubelet(lab, node, target)
    except Failed as failure:
        raise Failed(f"kubeadm exits 0; {failure}") from None


def restart_and_upgrade_node(lab, node, target, options):
    restart(lab, node, "containerd")
    upgrade_node(lab, node, target, options)
