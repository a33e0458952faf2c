# SPDX-License-Identifier: GPL-3.0-or-later
"""Reports as plain data, for the tests of the formats. The schema keeps them true to the real ones."""

from collections import Counter

from plugins.plugin_utils._model.codec import encode
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._model.options import Options

PAUSE = "registry.k8s.io/pause:3.10.1"
OLD_PAUSE = "registry.k8s.io/pause:3.8"
CLUSTER = "api.example.com:6443"
READ_AT = 1769824800  # the report's generated_at
MARKUP = "<img src=x onerror=alert(1)></script></pre>\"'&amp;{{ 7*7 }}"
CONTROLS = "\x1b[2J\x00\x07\r\x9b\u202e\ud800\uffff"


def node(name, role="worker", cluster=CLUSTER, pause=PAUSE, kubelet="1.33.4", runtime="2.1.4", options=None, **facts):
    entry = {
        "cluster": cluster,
        "role": role,
        "repository": "registry.k8s.io",
        "read_at": "2026-01-31T02:00:00Z",
        "runtime": {
            "name": "containerd",
            "version": runtime,
            "loads": True,
            "cri_enabled": True,
            "sandbox_image": pause,
            "cgroup_driver": "systemd",
        },
        "kubelet": {"version": kubelet, "args": [], "endpoint": None},
        "options": encode(options or Options()),
        "facts": encode(Node(name, role=role, **{"read_at": READ_AT, **facts})),
    }
    if role is None:
        entry |= {"cluster": None, "repository": None, "runtime": None, "kubelet": None}
    return entry


def finding(hosts, severity="warning", check="pause-image-mismatch", **changes):
    return {
        "check": check,
        "severity": severity,
        "hosts": list(hosts),
        "summary": "containerd starts pods with pause 3.8, but kubeadm 1.34 pulls 3.10.1",
        "found": OLD_PAUSE,
        "expected": PAUSE,
        "source": {"file": "/etc/containerd/config.toml", "line": 12},
        "why": "Every pod needs this image, and a mirror stocked for the target may lack the old one.",
        "remedy": "Set sandbox_image and restart containerd.",
        "docs": f"docs/checks/{check}.md",
        "fixable": True,
        "repair_with": "",
        "command": {
            "parts": ["ansible-playbook lockstep.k8s.reconcile", "--check"],
            "withheld": [],
            "also_repairs": [],
        },
        "waived": False,
        "waiver": None,
        **changes,
    }


def repair(hosts, outcome, **changes):
    return {"hosts": list(hosts), "outcome": outcome, "changes": [], "message": "", "warnings": [], **changes}


def _verdict(findings):
    severities = {one["severity"] for one in findings if not one["waived"]}
    return "blocked" if "blocker" in severities else "unknown" if "unknown" in severities else "ready"


def report(*findings, nodes=None, **changes):
    if nodes is None:
        nodes = {"cp-1": node("cp-1", "control_plane"), **{name: node(name) for name in ("worker-1", "worker-2")}}
    counts = Counter("waived" if one["waived"] else one["severity"] for one in findings)
    clusters = {}
    for name, entry in nodes.items():
        if entry["cluster"]:
            clusters.setdefault(entry["cluster"], []).append(name)
    return {
        "schema_version": 1,
        "verdict": _verdict(findings),
        "complete": not changes.get("skipped"),
        "failed": _verdict(findings) != "ready",
        "generated_at": "2026-01-31T02:00:00Z",
        "target_version": "1.34.3",
        "counts": {level: counts[level] for level in ("blocker", "warning", "unknown", "info", "waived")},
        "notes": [],
        "clusters": [
            {
                "name": name,
                "verdict": _verdict([one for one in findings if set(one["hosts"]) & set(hosts)]),
                "version": "1.33.4",
                "target_version": "1.34.3",
                "repository": "registry.k8s.io",
                "hosts": hosts,
            }
            for name, hosts in clusters.items()
        ],
        "inventory": list(nodes),
        "nodes": nodes,
        "findings": list(findings),
        "skipped": [],
        "images": [PAUSE],
        "mirror": {"format": 1, "images": [], "steps": [], "notes": []},
        "inventory_patch": None,
        **changes,
    }


def large_report():
    """1,000 nodes. 900 share a warning; worker-777 has its own pause image, and worker-950 too new a kubelet."""
    workers = [f"worker-{number:03}" for number in range(1, 998)]
    nodes = {f"cp-{number}": node(f"cp-{number}", "control_plane") for number in (1, 2, 3)}
    nodes |= {name: node(name) for name in workers}
    nodes["worker-777"] = node("worker-777", pause=OLD_PAUSE)
    nodes["worker-950"] = node("worker-950", kubelet="1.35.0")
    plain = {"found": None, "expected": None, "source": None, "why": "Nodes drift apart.", "remedy": "Hold it."}
    return report(
        finding(workers[:900], check="package-unheld", summary="the kubelet package is not held", **plain),
        finding(["worker-777"]),
        finding(["worker-950"], "blocker", "kubelet-too-new", summary="kubelet 1.35 is newer than 1.33", **plain),
        nodes=nodes,
    )


def report_saying(text):
    """A report with this text wherever a node, an inventory or a user could have put it."""
    entry = node(text, cluster=text, pause=text, kubelet=text, runtime=text) | {"repository": text}
    fields = dict.fromkeys(("summary", "found", "expected", "remedy"), text) | {"source": {"file": text, "line": 1}}
    return report(
        finding([text], "blocker", **fields),
        finding([text], waived=True, waiver={"reason": text, "until": None}, **fields),
        nodes={text: entry, **{f"cp-{n}": node(f"cp-{n}", cluster=text) for n in range(13)}, "other": node("other")},
        notes=[text],
        images=[text],
        skipped=[{"check": "image-unavailable", "hosts": [text], "reason": text}],
        repairs=[repair([text], "failed", message=text, changes=[text], warnings=[text])],
        inventory_patch={"diff": text, "folder": text, "command": "git apply"},
    )
