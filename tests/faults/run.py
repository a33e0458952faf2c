# SPDX-License-Identifier: GPL-3.0-or-later
"""Plant each fault in the lab, run the step anyway, and write docs/fault-table.md from what happened."""

import argparse
import json
import os
import sys
import time
import traceback
from pathlib import Path

from tests.faults import page, steps, table
from tests.faults.faults import FAULTS
from tests.faults.stage import Stage


def _judged(lab, playbook, fault):
    variables = {f"lockstep_{name}": value for name, value in fault.options.items()}
    run = lab.playbook(playbook, "--limit", fault.scene.hosts, lockstep_target_version=fault.scene.target, **variables)
    assert run.report, run.output
    steps.LOG.with_name(f"fault-{fault.name}-{playbook}.json").write_text(json.dumps(run.report, indent=1))
    found = {"blocker": {}, "warning": {}, "unknown": {}}
    for finding in run.report["findings"]:
        found.get(finding["severity"], {}).setdefault(finding["check"], finding["summary"])
    return {"verdict": run.report["verdict"], **{f"{severity}s": one for severity, one in found.items()}}


def said(lab, fault):
    """What we say of the fault beforehand."""
    playbooks = ("audit", "rehearse") if fault.scene.rehearsed else ("audit",)
    return {playbook: _judged(lab, playbook, fault) for playbook in playbooks}


def step(lab, fault):
    """What stock tools make of the fault. No code of the collection runs, so this outlasts a change to it."""
    scene, failure = fault.scene, None
    opinion = scene.ask(lab, scene.node, scene.target, fault.options)
    try:
        scene.step(lab, scene.node, scene.target, fault.options)
        if fault.client:
            steps.use_client(lab, fault.client)
    except steps.Failed as seen:
        failure = str(seen)
    cgroups = 2 if Path("/sys/fs/cgroup/cgroup.controllers").exists() else 1
    return {"kubeadm": opinion, "failure": failure, "machine": f"{os.cpu_count()} cores with cgroup v{cgroups}"}


HALVES = {"said": said, "step": step}


def record(stage, fault, halves):
    print(f"{time.strftime('%T')} {fault.name}: {fault.what}", flush=True)
    table.save(fault, dict.fromkeys(halves))  # an older result must not pass for this run's
    try:
        with stage.planted(fault) as lab:
            for half in halves:
                result = HALVES[half](lab, fault)
                table.save(fault, {half: result})
                print(f"  {half}: {json.dumps(result)}", flush=True)
    except (AssertionError, steps.Failed):
        traceback.print_exc()


def main():
    names = [fault.name for fault in FAULTS]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The rows: {' '.join(names)}")
    parser.add_argument("--half", choices=HALVES, help="measure only what we say, or only the real step")
    parser.add_argument("rows", nargs="*", help="default: all")
    arguments = parser.parse_args()
    wanted = arguments.rows or names
    if unknown := set(wanted) - set(names):
        parser.error(f"no row {' '.join(sorted(unknown))}; there are: {' '.join(names)}")
    steps.LOG.write_text("")
    stage = Stage()
    try:
        for fault in sorted(FAULTS, key=lambda fault: (fault.scene.start, fault.scene.stage)):
            if fault.name in wanted:
                record(stage, fault, [arguments.half] if arguments.half else list(HALVES))
    finally:
        if os.environ.get("LAB_KEEP", "") in ("", "0"):
            stage.clear()
    page.PAGE.write_text(page.render(table.load()))
    problems = table.problems(table.load())
    print("\n".join(problems) or "Every blocker was a real failure, and no real failure was ready.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
