# SPDX-License-Identifier: GPL-3.0-or-later
"""Pods and budgets that stop a drain, and a webhook that a drain leaves with no backend."""

from tests.faults.fault import Fault, created, write
from tests.faults.objects import budget, pod, service, webhook, workload
from tests.faults.scenes import DRAIN

_RUNNING = """
for one in $(kubectl get deployments,daemonsets -o name); do kubectl rollout status --timeout=90s $one; done
for one in $(kubectl get pods -l app=bare -o name); do kubectl wait --for=condition=Ready --timeout=90s $one; done
sleep 2
"""
_SCRATCH = [{"name": "scratch", "emptyDir": {}}]
_BARE = pod("bare")
_CACHE = workload("Deployment", "cache", volumes=_SCRATCH)
_WEB = workload("Deployment", "web", volumes=[{"name": "logs", "hostPath": {"path": "/var/log"}}])
_FINISHED = pod("finished", {"image": "registry.k8s.io/pause:3.10", "args": ["-v"]}, restartPolicy="Never")

_ADMIT_ALL = """
import http.server, json, os, ssl
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": True}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/tls/tls.crt", "/tls/tls.key")
server = http.server.ThreadingHTTPServer(("", 8443), Handler)
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""
_NEW_POD = "kubectl run new --image=registry.k8s.io/placeholder:1 --dry-run=server"


def _policy(replicas):
    """A working webhook on pods. No image in the lab has a web server, so its pods run the node's Python."""
    paths = {"usr": "/usr", "lib": "/lib", "lib64": "/lib64"}
    container = {
        "command": ["/usr/bin/python3", "-c", _ADMIT_ALL],
        "ports": [{"containerPort": 8443}],  # with the host's network, so one pod to a node
        "readinessProbe": {"tcpSocket": {"port": 8443}, "periodSeconds": 2},
        "volumeMounts": [{"name": n, "mountPath": p, "readOnly": True} for n, p in (paths | {"tls": "/tls"}).items()],
    }
    volumes = [{"name": name, "hostPath": {"path": path}} for name, path in paths.items()]
    volumes.append({"name": "tls", "secret": {"secretName": "policy"}})
    tolerations = [{"key": "node-role.kubernetes.io/control-plane"}] * (replicas > 1)
    backend = workload("Deployment", "policy", container, hostNetwork=True, volumes=volumes, tolerations=tolerations)
    backend["spec"]["replicas"] = replicas
    register = f"""
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=policy -addext subjectAltName=DNS:policy.default.svc \\
    -keyout /root/policy.key -out /root/policy.crt
kubectl create secret tls policy --key /root/policy.key --cert /root/policy.crt
{_RUNNING}
{write("/root/webhook.json", webhook("policy", "", "pods", "BUNDLE"))}
sed "s|BUNDLE|$(base64 -w0 /root/policy.crt)|" /root/webhook.json | kubectl create -f-
sleep 3
"""
    planted = created(backend, service("policy"), then=register, undo="kubectl delete secret policy")
    planted["undo"] = f"kubectl delete validatingwebhookconfiguration policy\n{planted['undo']}"
    return planted | {"client": _NEW_POD}


# fmt: off
ROWS = (
    Fault("bare-pod", "drain-blocked", DRAIN, "A pod has no controller.", **created(_BARE, then=_RUNNING),
          cause="default/bare"),
    Fault("local-data", "drain-blocked", DRAIN, "A pod has an `emptyDir`.", **created(_CACHE, then=_RUNNING),
          cause="default/cache"),
    Fault("spent-budget", "drain-blocked", DRAIN, "A budget wants the only replica to stay.",
          **created(_WEB, budget("web", "web", minAvailable=1), then=_RUNNING), cause="disruption budget"),
    Fault("two-budgets", "drain-blocked", DRAIN, "Two budgets select a pod, and each allows its eviction.",
          **created(_WEB, *(budget(name, "web", maxUnavailable=1) for name in ("web", "team")), then=_RUNNING),
          cause="more than one PodDisruptionBudget"),
    Fault("harmless-pods", None, DRAIN,
          "Together: a finished pod with no controller; a DaemonSet with an `emptyDir`; a pod with a `hostPath`, whose "
          "budget allows one eviction; a budget that allows none and selects nothing.",
          **created(_FINISHED, workload("DaemonSet", "agent", volumes=_SCRATCH), _WEB,
                    budget("web", "web", maxUnavailable=1), budget("gone", "gone", maxUnavailable=0), then=_RUNNING)),
    Fault("drain-options", None, DRAIN, "The pods of `bare-pod` and `local-data`, and the options that allow them.",
          **created(_BARE, _CACHE, then=_RUNNING), options={"drain_options": "--force --delete-emptydir-data"}),
    Fault("lone-backend", "webhook-at-risk", DRAIN, "A webhook on pods fails closed, and has one backend.",
          **_policy(1), cause="policy.example.com", warning=True),
    Fault("two-backends", None, DRAIN, "The same webhook has a backend on each node.", **_policy(2)),
)
# fmt: on
