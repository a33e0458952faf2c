"""Nodes as file trees, judged and repaired in this process.

    worker = tree(tmp_path, "worker-1", {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--x\\n"})
    report = audit(control_plane(tmp_path), worker, target_version="1.34.3")

The base nodes are a healthy 1.33.4 cluster on containerd 1.7.24, with the pause image of 1.34.
"""

import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from plugins.module_utils._change import _apply
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._plan.fleet import plan_fleet
from plugins.plugin_utils._plan.planner import HostPlan, new_change_set
from plugins.plugin_utils._plan.wire import to_request
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._read.round_trips import of_local_tree
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._variables.options import parse_options
from tests.support.schema import validate

BASES = Path(__file__).resolve().parents[1] / "data/nodes"
VERSIONS = {"kubelet": "1.33.4", "kubeadm": "1.33.4", "containerd": "1.7.24"}


@dataclass
class Tree:
    name: str
    root: Path
    options: dict = field(default_factory=dict)  # the host's lockstep_* variables, without the prefix

    def path(self, path):
        return self.root / path.lstrip("/")

    def text(self, path):
        return self.path(path).read_bytes().decode()

    def change(self, files):
        """By path: text or bytes, a mapping of old to new text, or None to remove the file."""
        for path, content in files.items():
            target = self.path(path)
            if content is None:
                target.unlink()
                continue
            if isinstance(content, dict):
                edits, content = content, self.text(path)
                for old, new in edits.items():
                    assert old in content, f"{path} lacks {old!r}"
                    content = content.replace(old, new)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def parsed_options(self, **options):
        return parse_options({"root": str(self.root), **options, **self.options}, self.name)

    def evidence(self):
        return of_local_tree(self.parsed_options())

    def node(self, **options):
        return read_node(self.name, self.evidence(), self.parsed_options(**options))


def tree(directory, name="worker-1", files=None, *, base="worker", **options):
    """A copy of a base node (`worker`, `control_plane` or None for an empty one) with some differences."""
    root = Path(directory, name)
    if base:
        shutil.copytree(BASES / base, root)
    root.mkdir(parents=True, exist_ok=True)
    return Tree(name, root, {"versions": VERSIONS, **options}).change(files or {})


def control_plane(directory, name="cp-1", files=None, **options):
    return tree(directory, name, files, base="control_plane", **options)


def fleet_of(*trees, **options):
    return build_fleet([(one.node(**options), one.parsed_options(**options)) for one in trees], time.time())


def audit(*trees, **options):
    """The report. `options` are the lockstep_* variables of all hosts."""
    report = build_report(judge(fleet_of(*trees, **options)))
    validate(report)
    return report


def plan(*trees, only_role=None, **options):
    """Each host's HostPlan, by name, as a reconcile plans it. A host with nothing to repair gets an empty one."""

    def empty_change_set(host):
        return new_change_set(host, of_local_tree(host.options))

    fleet = fleet_of(*trees, **options)
    plans = plan_fleet(judge(fleet), empty_change_set, only_role).plans
    return {host.name: plans.get(host) or HostPlan(empty_change_set(host)) for host in fleet.judged}


def reconcile(*trees, only_role=None, **options):
    """Repair the trees, and return the second audit's report."""
    for planned in plan(*trees, only_role=only_role, **options).values():
        if not planned.change_set.empty:
            reply = _apply.apply({**to_request(planned.change_set, f"run-{time.time_ns()}"), "check": False})
            assert reply["outcome"] == "repaired", reply
    return audit(*trees, **options)


def findings(report, check=None):
    """The findings of one check; with no check, all that count: blockers, warnings and unknowns."""
    if check:
        return [finding for finding in report["findings"] if finding["check"] == check]
    return [finding for finding in report["findings"] if finding["severity"] != "info" and not finding["waived"]]


def contents(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}
