# SPDX-License-Identifier: GPL-3.0-or-later
"""docs/fault-table.md, from the recorded rows."""

from pathlib import Path

from tests.faults import steps, table
from tests.faults.fault import REHEARSAL
from tests.faults.faults import FAULTS, NOT_STAGED

PAGE = Path(__file__).resolve().parents[2] / "docs/fault-table.md"
_QUOTE = 130

_INTRODUCTION = """\
<!-- `make fault-table` writes this page from tests/faults/results.json. -->

# The fault table

Each row is a fault planted on real nodes in [the lab](lab.md), with what kubeadm and lockstep said beforehand, and
what happened when the step was run anyway.

{summary}

```sh
make fault-table                                    # as root; every row, which takes hours
make fault-table ROWS="kubelet-flag missing-pause"  # these rows; the others keep their results
make fault-table HALF=said                          # only what lockstep says; HALF=step runs only the real steps
```

The command fails if a fault's step works and it is not named above, if a fault is missed or found only by another
check than its own, or if a control fails or raises an alarm. The faults are in `tests/faults/rows/`. The reports, and
the programs' whole output in `fault-table.log`, go to `.build/`.

## Method

1. The fault is planted on a cluster of one control plane and at most one worker, with containerd 1.7. The rows on
   cgroups assume a machine with cgroup v1.
2. **The audit** and **the rehearsal** are the playbooks `audit` and `rehearse`, with the target and the step's options,
   before any package is touched.
3. **kubeadm beforehand** is the target's kubeadm, where apt can install it: its `preflight` phase on a new host,
   `upgrade plan` on a control plane, and `upgrade node --dry-run` on a worker, whose control plane is at the target.
4. **Run anyway** uses stock tools alone. An upgrade is kubeadm's step, then the new kubelet and its restart, with no
   drain. It works if every command exits 0, the Node is Ready at the target and a new pod runs on it, within {worker} s
   on a worker and {plane} s on a control plane. After `upgrade apply`, the API server must also be at the target and
   return the Secrets from before, a Job must complete, and CoreDNS and kube-proxy must roll out.

In place of 5 minutes, `upgrade apply` waits {manifest} s for a component, and `join` and a drain wait {patience} s. A
step also ends when a new static pod exits twice with the same words. etcd, which is 3.5 under every tag in the lab, is
upgraded only where a row changes its settings or keys. The controls have the same limits; one that says "together"
puts several look-alikes through one step. Long messages are cut in the middle.
"""
_LIMITS = """\
A row tries one way in which its check fires, and most checks have several. Some of those enforce Kubernetes' support
policy and need not fail at once: a kubelet that is newer than its API server is refused by `init`, but may run on a
node that has joined.
"""


def render(rows):
    measured = [(fault, rows[fault.name]) for fault in FAULTS if table.is_measured(rows.get(fault.name))]
    seconds = {"worker": steps.POD_SECONDS["worker1"], "plane": steps.POD_SECONDS["cp1"]}
    seconds |= {"manifest": steps.MANIFEST_SECONDS, "patience": steps.PATIENCE_SECONDS}
    summary = _summary(measured)
    if broken := "".join(f"\n- {one}." for one in table.problems(rows)):
        summary += f"\n\n**These rows fail the command:**\n{broken}"
    lines = [_INTRODUCTION.format(summary=summary, **seconds)]
    for title, rehearsed in dict.fromkeys((fault.scene.title, fault.scene.rehearsed) for fault, _ in measured):
        heads = ["Row", "Planted", "kubeadm beforehand", "Run anyway", "The audit", *["The rehearsal"] * rehearsed]
        lines += [f"## {title}", "", f"| {' | '.join(heads)} |", "|---" * len(heads) + "|"]
        lines += [*(_line(fault, row) for fault, row in measured if fault.scene.title == title), ""]
    lines += ["## Not staged", "", "| Blocker | Why not |", "|---|---|"]
    lines += [f"| {_link(check)} | {reason} |" for check, reason in NOT_STAGED.items()]
    return "\n".join([*lines, "", _LIMITS])


def _summary(measured):
    def count(what, chosen, kept):
        group = [(fault, row) for fault, row in measured if chosen(fault)]
        failed = [(fault, row) for fault, row in group if row["step"]["failure"]]
        found = sum(not table.problem(*one) for one in failed)
        objected = sum(row["step"]["kubeadm"]["status"] != 0 for _, row in failed)
        return f"| {what} | {len(group)} | {len(failed)} | {kept} {found} | {objected} |"

    controls = [one for one in measured if not one[0].check]
    machines = "; ".join(sorted({row["step"]["machine"] for _, row in measured}))
    lines = [
        "| Faults | Planted | Really failed | Of those, beforehand | kubeadm objected to |",
        "|---|---|---|---|---|",
        count(
            "With a blocker", lambda one: one.check not in (None, REHEARSAL) and not one.warning, "the audit blocked"
        ),
        count("With a warning", lambda one: one.warning, "the audit warned of"),
        count("With no check", lambda one: one.check == REHEARSAL, "the rehearsal named"),
        "",
        f"Of {len(controls)} controls, healthy or with harmless changes, "
        f"{sum(not table.problem(*one) for one in controls)} were `ready` and worked. The rows ran on {machines}.",
    ]
    for fault, row in measured:
        if fault.blocked_anyway and not row["step"]["failure"]:
            lines += ["", f"**Blocked although the step worked:** `{fault.name}`. {fault.blocked_anyway}."]
    return "\n".join(lines)


def _line(fault, row):
    audit, failure = row["said"]["audit"], row["step"]["failure"]
    verdict = f"`{audit['verdict']}` {', '.join(map(_link, audit['blockers']))}".strip()
    if fault.warning and fault.check in audit["warnings"]:
        verdict += f", with the warning {_link(fault.check)}"
    cells = [
        f"`{fault.name}`",
        fault.what,
        "Objects" if row["step"]["kubeadm"]["status"] else "No objection",
        f"**Fails**: {_cell(failure)}" if failure else "Works",
        verdict,
    ]
    if rehearsal := row["said"].get("rehearse"):
        words = (_cell(f"`{one}`") for one in rehearsal["blockers"].values())
        cells.append(" ".join([f"`{rehearsal['verdict']}`", *words]))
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
