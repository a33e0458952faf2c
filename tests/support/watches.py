"""Watch an object at a lab's API server, through the restarts of an upgrade."""

import contextlib
import json
import shlex


@contextlib.contextmanager
def watching(lab, what, jsonpath):
    """Gives a function that returns each value so far, with the time at which the API server reported it."""
    unit = f"watch-{what.replace('/', '-')}"
    watch = ["kubectl", "--kubeconfig=/etc/kubernetes/admin.conf", "get", what, "--watch"]
    watch.append(f'--output=jsonpath={jsonpath}{{"\\n"}}')
    stamp = 'while read -r value; do echo "$EPOCHREALTIME $value"; done'
    lab.put("cp1", f"/run/{unit}.sh", f"while :; do {shlex.join(watch)}; sleep 2; done | {stamp} >/run/{unit}.log\n")
    lab.run("cp1", "systemd-run", "--collect", f"--unit={unit}", "--setenv=HOME=/root", "bash", f"/run/{unit}.sh")

    def seen():
        lines = (line.partition(" ") for line in lab.read("cp1", f"/run/{unit}.log").splitlines())
        return [(float(time), value) for time, _, value in lines]

    try:
        yield seen
    finally:
        lab.run("cp1", "systemctl", "stop", unit)


def deploy_two_replicas(lab, image):
    """The Deployment `web`, which may run on a control plane, with a disruption budget that keeps one pod."""
    lab.kubectl("create", "deployment", "web", f"--image={image}", "--replicas=2")
    pod = {"tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}]}
    lab.kubectl("patch", "deployment", "web", "--patch", json.dumps({"spec": {"template": {"spec": pod}}}))
    lab.kubectl("create", "poddisruptionbudget", "web", "--selector=app=web", "--min-available=1")
    lab.kubectl("rollout", "status", "deployment/web", "--timeout=180s")
