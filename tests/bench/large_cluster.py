"""What 5,000 pods and 500 disruption budgets add to an audit, on a lab's real API server."""

import json
import statistics

from tests.bench.measure import measure
from tests.support import live

PODS, BUDGETS, NAMESPACES = 5000, 500, 10
CLOSED_EVERY = 10

# Runs on the control plane. No controller and no kubelet is there to write the statuses.
FILL = """
import json, sys
from concurrent.futures import ThreadPoolExecutor
from module_utils._cluster._kube import ADMIN_CONF, Client

pods, budgets, namespaces, closed_every = map(int, sys.argv[1:])
size = pods // budgets

def create(client, path, name, status=None, metadata={}, **fields):
    client.post(path, dict(fields, metadata=dict(metadata, name=name)))
    if status:
        client.patch(f"{path}/{name}/status", {"status": status})

def fill(number):
    client, namespace = Client(ADMIN_CONF, timeout=120), f"team-{number}"
    create(client, "/api/v1/namespaces", namespace)
    create(client, f"/api/v1/namespaces/{namespace}/serviceaccounts", "default")
    env = [{"name": f"SETTING_{n}", "value": "x" * 40} for n in range(20)]
    spec = {"nodeName": "worker1", "containers": [{"name": "app", "image": "app:1", "env": env}]}
    running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    for index, app in enumerate(f"app-{n}" for n in range(number, budgets, namespaces)):
        owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": app, "uid": app, "controller": True}
        metadata = {"labels": {"app": app}, "ownerReferences": [owner]}
        for n in range(size):
            create(client, f"/api/v1/namespaces/{namespace}/pods", f"{app}-{n}", running, metadata, spec=spec)
        allowed = 1 if index % closed_every else 0
        status = {"observedGeneration": 1, "disruptionsAllowed": allowed, "expectedPods": size}
        status.update(currentHealthy=size, desiredHealthy=size - allowed)
        budget = {"maxUnavailable": allowed, "selector": {"matchLabels": {"app": app}}}
        create(client, f"/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets", app, status, spec=budget)

with ThreadPoolExecutor(4) as pool:
    list(pool.map(fill, range(namespaces)))
"""
ASK = """
import resource, time
from module_utils._cluster import _kube, _questions

started = time.monotonic()
reply = _questions.ask({"kubeconfig": _kube.ADMIN_CONF, "questions": {"drains": {"cp1": "", "worker1": ""}}})
assert not reply["errors"], reply["errors"]
print(time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def on_node(lab, script, *arguments):
    return lab.run("cp1", "env", f"PYTHONPATH={lab.node_code('cp1')}", "python3", "-c", script, *arguments)


def figures(lab, directory, rounds):
    """The audit's seconds and the controller's MiB, then those of the question about drains on the node."""
    given = ["lockstep_target_version=1.34.3", "lockstep_fail_on=never", f"lockstep_report_dir={directory}"]
    command = ["ansible-playbook", "-i", lab.inventory, "--become", "lockstep.k8s.audit", "-e", " ".join(given)]
    runs = [(*measure(command), *map(float, on_node(lab, ASK).split())) for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def compare(lab, directory, rounds):
    """Print the table. The lab is of no use afterwards."""
    lab.run("worker1", "systemctl stop kubelet")
    lab.run("cp1", "cd /etc/kubernetes/manifests && rm kube-controller-manager.yaml kube-scheduler.yaml")
    empty = figures(lab, directory, rounds)
    on_node(lab, FILL, PODS, BUDGETS, NAMESPACES, CLOSED_EVERY)
    full = figures(lab, directory, rounds)
    findings = json.loads((directory / "report.json").read_text())["findings"]
    if sum(finding["check"] == "drain-blocked" for finding in findings) != BUDGETS // CLOSED_EVERY:
        raise SystemExit("the audit did not find each closed budget")
    added = [after - before for before, after in zip(empty, full, strict=True)]
    print(
        "\n| Audit with a target | Seconds | Controller's MiB | Seconds for the drains | Node's MiB |\n"
        + "|---" * 5
        + "|"
    )
    for name, row in (("Empty cluster", empty), (f"{PODS:,} pods, {BUDGETS} budgets", full), ("Added", added)):
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in row)} |", flush=True)


def on_large_cluster(directory, rounds=3):
    with live.started("large", init=True) as lab:
        compare(lab, directory, rounds)
