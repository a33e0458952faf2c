"""Restore a lab cluster from its snapshot, by the very commands of docs/etcd.md."""

import re
import textwrap

from plugins.module_utils._disk import SNAPSHOTS
from tests.support.live import wait_for
from tests.support.playbooks import PROJECT

STOP, STACKED, EXTERNAL, PUT_BACK, SOCKET, ON_A_WORKER = map(
    textwrap.dedent, re.findall(r"^ +```sh\n(.*?)^ +```", (PROJECT / "docs/etcd.md").read_text(), re.M | re.S)
)


def newest(lab, node):
    return lab.run(node, f"ls -d {SNAPSHOTS}/*").split()[-1]


def follow(lab, script, nodes, **variables):
    for node in nodes:
        given = {"SNAPSHOT": newest(lab, node), "DATA": "/var/lib/etcd", **variables}
        lab.run(node, "env", *(f"{name}={value}" for name, value in given.items()), "bash", "-ec", script)


def members_of(lab):
    return ",".join(f"{one['name']}={one['peer_urls'][0]}" for one in lab.call("cp1", "_etcd.collect")["members"])


def attempt(lab, *arguments):
    return lab.attempt("cp1", "kubectl", "--request-timeout=5s", *arguments)


def await_the_control_plane(lab):
    """The controller manager creates a new namespace's account, and each kubelet renews its Lease."""

    def leases():
        return attempt(lab, "-n", "kube-node-lease", "get", "leases", "-ojsonpath={..renewTime}").stdout.split()

    made = wait_for("a write", lambda: attempt(lab, "create", "namespace", "alive").returncode == 0, 300) and leases()
    wait_for("the controllers", lambda: attempt(lab, "-n", "alive", "get", "sa", "default").returncode == 0, 300)
    wait_for("the kubelets", lambda: (now := leases()) and not set(now) & set(made), 300)
    wait_for("Ready", lambda: attempt(lab, "wait", "--for=condition=Ready", "nodes", "--all").returncode == 0, 300)
    lab.kubectl("delete", "namespace", "alive")
