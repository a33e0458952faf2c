# SPDX-License-Identifier: GPL-3.0-or-later
"""The recorded rows: whether they keep the audit's promise, and their page."""

import json
from pathlib import Path

from tests.faults import steps
from tests.faults.faults import FAULTS, NOT_STAGED

RESULTS = Path(__file__).with_name("results.json")
PAGE = Path(__file__).resolve().parents[2] / "docs/fault-table.md"
_QUOTE = 170

_INTRODUCTION = """\
<!-- `make fault-table` writes this page from tests/faults/results.json. -->

# The fault table

Each row is a fault planted on real nodes in [the lab](lab.md), with what kubeadm and the audit said beforehand, and
what happened when the step was run anyway.

{summary}

```sh
make fault-table                                    # as root; every row
make fault-table ROWS="kubelet-flag missing-pause"  # these rows; the others keep their results
```

The command fails if a blocker was no real failure and is not named above, a real failure was `ready`, or a fault was
blocked by another check than its own.
The faults are in `tests/faults/faults.py`, and the programs' whole output in `.build/fault-table.log`.

## Method

1. The fault is planted on a cluster of one control plane and one worker, with containerd 1.7. The rows on
   cgroups assume a machine with cgroup v1.
2. **The audit** is the `audit` playbook with the target, before any package is touched.
3. **kubeadm beforehand** is the target's kubeadm, where apt can install it: `init phase preflight` on a new host,
   `upgrade plan` on a control plane, and `upgrade node --dry-run` on a worker, whose control plane is at the target.
4. **Run anyway** is kubeadm's step, then the new kubelet and its restart, with no drain. It works if every command
   exits 0, the Node is Ready at the target and a new pod runs on it, within {worker} s on a worker and {plane} s on a
   control plane. After `upgrade apply`, the API server must also be at the target and return a Secret from before.

`upgrade apply` waits {manifest} s for a component instead of 5 minutes, and leaves etcd alone in all rows but one,
since every etcd tag in the lab holds one binary. The controls have the same limits. Long messages are cut in the
middle.
"""
_LIMITS = """\
A row tries one way in which its check fires, and most checks have several. Some of those enforce Kubernetes' support
policy and need not fail at once: a kubelet that is newer than its API server is refused by `init`, but may run on a
node that has joined.
"""


def load():
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


def save(rows):
    rows = {fault.name: rows[fault.name] for fault in FAULTS if fault.name in rows}
    RESULTS.write_text(json.dumps(rows, indent=2) + "\n")
    PAGE.write_text(render(rows))


def problem(fault, row):
    """How a row breaks the promise, if it does."""
    if row is None:
        return "it has not been measured"
    if row["verdict"] == "blocked" and not row["failure"] and not fault.blocked_anyway:
        return "the audit blocked a step that works"
    if row["verdict"] == "ready" and row["failure"]:
        return "the audit was ready for a step that fails"
    if fault.check is None:
        return None if row["verdict"] == "ready" else "the healthy control was not ready"
    return None if fault.check in row["blockers"] else f"{fault.check} did not block"


def problems(rows):
    return [f"`{fault.name}`: {text}" for fault in FAULTS if (text := problem(fault, rows.get(fault.name)))]


def render(rows):
    seconds = {"worker": steps.POD_SECONDS["worker1"], "plane": steps.POD_SECONDS["cp1"]}
    lines = [_INTRODUCTION.format(summary=_summary(rows), manifest=steps.MANIFEST_SECONDS, **seconds)]
    measured = [fault for fault in FAULTS if fault.name in rows]
    for scene in dict.fromkeys(fault.scene for fault in measured):
        lines += [f"## {scene.title}", "", "| Row | Planted | kubeadm beforehand | Run anyway | The audit |"]
        lines += ["|---|---|---|---|---|", *(_line(one, rows[one.name]) for one in measured if one.scene is scene), ""]
    lines += ["## Not staged", "", "| Blocker | Why not |", "|---|---|"]
    lines += [f"| {_link(check)} | {reason} |" for check, reason in NOT_STAGED.items()]
    return "\n".join([*lines, "", _LIMITS])


def _summary(rows):
    planted = [rows[fault.name] for fault in FAULTS if fault.check and fault.name in rows]
    healthy = [rows[fault.name] for fault in FAULTS if not fault.check and fault.name in rows]
    failed = [row for row in planted if row["failure"]]
    worked = [row for row in healthy if row["verdict"] == "ready" and not row["failure"]]
    machines = "; ".join(sorted({row["machine"] for row in rows.values()}))
    text = (
        f"Of {len(planted)} faults, {len(failed)} made the step fail. The audit blocked "
        f"{sum(row['verdict'] == 'blocked' for row in failed)} of those, and kubeadm objected beforehand to "
        f"{sum(row['kubeadm']['status'] != 0 for row in failed)}.\n"
        f"Of {len(healthy)} controls, healthy or with a harmless change, {len(worked)} "
        f"were `ready` and worked. The rows took {round(sum(row['seconds'] for row in rows.values()) / 60)} minutes "
        f"on {machines}."
    )
    for fault in FAULTS:
        if fault.blocked_anyway and fault.name in rows and not rows[fault.name]["failure"]:
            text += f"\n\n**Blocked although the step worked:** `{fault.name}`. {fault.blocked_anyway}."
    broken = "".join(f"\n- {one}." for one in problems(rows))
    return f"{text}\n\n**These rows fail the command:**\n{broken}" if broken else text


def _line(fault, row):
    kubeadm = row["kubeadm"]
    cells = (
        f"`{fault.name}`",
        fault.what,
        _cell(f"Objects: `{kubeadm['line']}`") if kubeadm["status"] else "No objection",
        f"**Fails**: {_cell(row['failure'])}" if row["failure"] else "Works",
        " ".join([f"`{row['verdict']}`", ", ".join(map(_link, row["blockers"]))]).strip(),
    )
    return f"| {' | '.join(cells)} |"


def _cell(text):
    """Make one code span of a program's words, whatever they hold."""
    ours, _, theirs = text.partition("`")
    quote = " ".join(theirs.replace("`", "").split())
    if len(quote) > _QUOTE:
        quote = f"{quote[: _QUOTE // 2].rpartition(' ')[0]} ... {quote[-_QUOTE // 2 :].split(' ', 1)[-1]}"
    return f"{ours}`{quote}`".replace("|", "\\|") if quote else ours


def _link(check):
    return f"[`{check}`](checks/{check}.md)"
