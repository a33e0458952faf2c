# SPDX-License-Identifier: GPL-3.0-or-later
"""What every format says about a run that changes hosts: how it ended, and what became of each node."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .._base.shapes import Json
from .._base.text import count, host_list, natural

GONE_WRONG = ("failed", "unfinished", "restored")
# Worst first. `restored` also covers a failure before any change, so its title does not say "undone".
_TITLES = {
    "failed": "failed",
    "unfinished": "unfinished",
    "restored": "failed and left as it was",
    "refused": "refused",
    "not-attempted": "not attempted",
    "upgraded": "upgraded",
    "rolled-back": "rolled back",
    "repaired": "repaired",
    "planned": "planned",
    "unchanged": "unchanged",
}
_RUNS = {"kubeadm_upgrade": "the upgrade", "reconcile": "the reconcile", "rollback": "the rollback"}
_ROOM = 40  # for the hosts in a line that sums up


@dataclass(frozen=True)
class Group:
    """The nodes whose records are the same."""

    hosts: list[str]
    outcome: str
    before: dict[str, str]
    after: dict[str, str] | None
    steps: list[str]
    current: str | None
    message: str
    left: list[str]

    @property
    def title(self) -> str:
        return _TITLES[self.outcome]

    def fields(self) -> list[tuple[str, str]]:
        fields = [
            ("left", ", ".join(self.left)),
            ("at", self.current or ""),
            ("why" if self.outcome in (*GONE_WRONG, "refused", "not-attempted") else "note", self.message),
            ("plan" if self.outcome == "planned" else "done", "; ".join(self.steps)),
            *self._versions(),
        ]
        return [(label, text) for label, text in fields if text]

    def _versions(self) -> list[tuple[str, str]]:
        before, after = self.before, self.after
        if after is None:
            touched = self.outcome not in ("unchanged", "planned", "not-attempted", "refused")
            return [("was", _listed(before)), ("now", "not read since it was changed" if touched else "")]
        moved = [
            f"{name} {before.get(name, 'unknown')} -> {after.get(name, 'unknown')}"
            for name in before | after
            if before.get(name) != after.get(name)
        ]
        kept = {name: version for name, version in before.items() if after.get(name) == version}
        return [("would" if self.outcome == "planned" else "now", "\n".join(moved)), ("same", _listed(kept))]


def _listed(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def _records(report: Json) -> dict[str, Json]:
    return report["run"]["nodes"] if report.get("run") else {}


def groups(report: Json) -> list[Group]:
    merged: dict[str, Group] = {}
    for name, record in sorted(_records(report).items(), key=lambda item: natural(item[0])):
        merged.setdefault(repr(record), Group([], **record)).hosts.append(name)
    return sorted(merged.values(), key=lambda group: (list(_TITLES).index(group.outcome), not group.left))


def has_projection(report: Json) -> bool:
    """Whether the report is from check mode, and also holds the findings that the real run would leave."""
    after = report.get("after_repairs")
    planned = any(repair["outcome"] == "planned" for repair in report.get("repairs") or [])
    return bool(after and (planned or after["counts"] != report["counts"]))


def statuses(report: Json) -> dict[str, str]:
    """The nodes that do not pass, whatever was judged of them."""
    worst = {"failed": "blocker", "restored": "blocker", "unfinished": "unknown"}
    if report.get("run") and report["run"]["state"] == "failed":
        worst["refused"] = "blocker"
    return {name: worst[node["outcome"]] for name, node in _records(report).items() if node["outcome"] in worst}


def repair_title(report: Json, outcome: str) -> str:
    noun = "rollback" if report.get("run") and report["run"]["playbook"] == "rollback" else "repair"
    return f"{noun} " + {"repaired": "made", "restored": "not made"}.get(outcome, outcome.replace("-", " "))


def sentence(report: Json) -> str:
    """Such as `the upgrade failed on cp-1; left cordoned: cp-1`. Empty for an audit, and where there was no work."""
    run = report.get("run")
    if not run:
        return ""
    name, hosts = _RUNS.get(run["playbook"], "the run"), _by_outcome(report)
    at_fault = [host for outcome in GONE_WRONG for host in hosts.get(outcome, [])]
    on = f" on {host_list(at_fault, _ROOM)}" if at_fault else ""
    if run["state"] == "running":
        parts = [f"{name} was interrupted{on}, or is still running"]
    elif run["state"] == "failed":
        parts = [f"{name} {'would fail' if run['check_mode'] else 'failed'}{on}"]
    else:
        done = (outcome for outcome in ("upgraded", "rolled-back", "repaired") if outcome in hosts)
        parts = [f"{_TITLES[outcome]} {count(len(hosts[outcome]), 'node')}" for outcome in done]
        parts += [f"{name} would change {count(len(hosts['planned']), 'node')}"] if "planned" in hosts else []
    return "; ".join([*parts, *_refusals(report), *_left(report)])


def closing(report: Json) -> list[str]:
    """The last lines: how many nodes had each outcome, and then how the run ended."""
    run = report.get("run")
    if not run:
        return []
    hosts = _by_outcome(report)
    tally = ", ".join(f"{len(hosts[outcome])} {title}" for outcome, title in _TITLES.items() if outcome in hosts)
    last = sentence(report) or ("there is nothing to do" if run["check_mode"] else "nothing was changed")
    last = f"check mode changed nothing; {last}" if run["check_mode"] else last
    saved = [f"snapshot of etcd: {one['path']} on {one['host']}" for one in run.get("snapshots", ()) if one["etcd"]]
    return [*([f"{run['playbook']}: {tally}"] if tally else []), *saved, f"{last[0].upper()}{last[1:]}."]


def _by_outcome(report: Json) -> dict[str, list[str]]:
    hosts = defaultdict(list)
    for name, record in _records(report).items():
        hosts[record["outcome"]].append(name)
    return hosts


def _refusals(report: Json) -> list[str]:
    refused = [repair for repair in report.get("repairs") or [] if repair["outcome"] == "refused"]
    hosts = [*_by_outcome(report).get("refused", []), *(host for repair in refused for host in repair["hosts"])]
    checks = ", ".join(sorted({repair["check"] for repair in refused if repair.get("check")}))
    what = f"{repair_title(report, 'refused')}{f' ({checks})' if checks else ''}"
    return [f"{what} on {host_list(hosts, _ROOM)}"] if hosts else []


def _left(report: Json) -> list[str]:
    hosts = defaultdict(list)
    for name, record in _records(report).items():
        for what in record["left"]:
            hosts[what].append(name)
    return [f"left on {host_list(names, _ROOM)}: {what}" for what, names in hosts.items()]
