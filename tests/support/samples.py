"""The sample output in the README and the walk-through. `python -m tests.support.samples` writes it into the pages.

The audits and the repair really run, on copies of nodes' files. An upgrade needs live nodes, so its record is made
up here, and only its report is the product's.
"""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._plan import diff
from plugins.plugin_utils._report import terminal
from plugins.plugin_utils._report.command import Invocation
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._report.run import NodeRecord, RunRecord, with_run
from tests.support import trees

PROJECT = Path(__file__).resolve().parents[2]
PAGES = [PROJECT / "README.md", PROJECT / "docs/walkthrough.md"]
TARGET = "1.34.3"
MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
BACKUP = f"{MANIFEST}.bak"
_BLOCK = re.compile(r"(<!-- make docs: (\w+) -->\n```\w+\n).*?(?=^```)", re.S | re.M)


def _audit(*nodes):
    """Without the checks that were skipped because the nodes are not live."""
    command = Invocation(directory="/srv/ansible", options=[("-i", "hosts.ini"), ("--become",)])
    report = build_report(judge(trees.fleet_of(*nodes, target_version=TARGET)), command=command)
    return {**report, "skipped": [], "complete": True}


def _upgraded(report):
    old = {"kubelet": "1.33.4", "kubeadm": "1.33.4"}
    new = dict.fromkeys(old, TARGET)
    pull, install, verify = "pull images", f"install kubeadm and kubectl {TARGET}", "verify the pods"
    packages = f"kubelet and kubectl {TARGET}"
    kubelet, end = [f"download {packages}", "drain", f"install {packages}"], ["uncordon", verify]
    worker = NodeRecord("upgraded", old, new, [pull, install, "kubeadm upgrade node", *kubelet, *end])
    applying = [pull, "save a snapshot of etcd", install, "kubeadm upgrade apply", verify]
    control_plane = replace(
        worker,
        before={**old, "API server": "1.33.4"},
        after={**new, "API server": TARGET},
        steps=[*applying, *kubelet, "wait for the API server", *end],
    )
    nodes = {"cp-1": control_plane, "worker-1": worker, "worker-2": worker}
    return with_run(report, RunRecord("kubeadm_upgrade", "finished", nodes=nodes))


def samples(directory):
    control_plane = trees.control_plane(directory)
    control_plane.change({BACKUP: control_plane.text(MANIFEST)})
    flag = {"/etc/default/kubelet": 'KUBELET_EXTRA_ARGS="--node-ip=10.0.0.11 --register-schedulable=true"\n'}
    pause = {"/etc/containerd/config.toml": {"pause:3.10.1": "pause:3.8"}}
    nodes = [control_plane, trees.tree(directory, "worker-1", flag), trees.tree(directory, "worker-2", pause)]
    blocked = terminal.render(_audit(*nodes))
    control_plane.change({BACKUP: None})
    planned = [plan.change_set for plan in trees.plan(*nodes, target_version=TARGET).values()]
    diffs = "\n".join(diff.show(change_set).rstrip() for change_set in planned if not change_set.empty)
    trees.reconcile(*nodes, target_version=TARGET)
    ready = _audit(*nodes)
    return {
        "blocked": blocked,
        "first": "\n\n".join(blocked.split("\n\n")[:2]) + "\n...",
        "diff": diffs,
        "ready": terminal.render(ready),
        "upgraded": terminal.render(_upgraded(ready)),
    }


def filled(page, texts):
    return _BLOCK.sub(lambda block: f"{block[1]}{texts[block[2]]}\n", page.read_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = samples(scratch)
    for path in PAGES:
        path.write_text(filled(path, made))
