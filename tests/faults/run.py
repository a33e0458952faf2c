# SPDX-License-Identifier: GPL-3.0-or-later
"""Plant each fault in the lab, run the step anyway, and write docs/fault-table.md from what happened."""

import argparse
import os
import sys
import time
import traceback
from pathlib import Path

from tests.faults import steps, table
from tests.faults.faults import FAULTS
from tests.faults.scenes import Stage


def audit(lab, target):
    run = lab.playbook("audit", lockstep_target_version=target)
    assert run.report, run.output
    said = {"blocker": {}, "unknown": {}}
    for finding in run.report["findings"]:
        said.get(finding["severity"], {}).setdefault(finding["check"], finding["summary"])
    return {"verdict": run.report["verdict"], "blockers": said["blocker"], "unknowns": said["unknown"]}


def measure(stage, fault):
    scene, began = fault.scene, time.monotonic()
    with stage.planted(fault) as lab:
        row = audit(lab, scene.target)
        row["kubeadm"] = scene.ask(lab, scene.node, scene.target)
        try:
            scene.step(lab, scene.node, scene.target)
            row["failure"] = None
        except steps.Failed as failure:
            row["failure"] = str(failure)
    cgroups = 2 if Path("/sys/fs/cgroup/cgroup.controllers").exists() else 1
    machine = f"{os.cpu_count()} cores with cgroup v{cgroups}"
    return row | {"seconds": round(time.monotonic() - began), "machine": machine}


def record(stage, fault):
    print(f"{fault.name}: {fault.what}", flush=True)
    try:
        row = measure(stage, fault)
    except (AssertionError, steps.Failed):
        traceback.print_exc()
        # An older result must not pass for this run's.
        table.save({name: row for name, row in table.load().items() if name != fault.name})
        return
    table.save(table.load() | {fault.name: row})
    print(f"  audit: {row['verdict']} {' '.join(row['blockers'])}")
    print(f"  kubeadm: {row['kubeadm']['line'] or 'no objection'}")
    print(f"  step: {row['failure'] or 'works'} ({row['seconds']} s)", flush=True)


def main():
    names = [fault.name for fault in FAULTS]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The rows: {' '.join(names)}")
    parser.add_argument("rows", nargs="*", help="default: all")
    wanted = parser.parse_args().rows or names
    if unknown := set(wanted) - set(names):
        parser.error(f"no row {' '.join(sorted(unknown))}; there are: {' '.join(names)}")
    steps.LOG.write_text("")
    stage = Stage()
    try:
        for fault in FAULTS:
            if fault.name in wanted:
                record(stage, fault)
    finally:
        if os.environ.get("LAB_KEEP", "") in ("", "0"):
            stage.clear()
    problems = table.problems(table.load())
    print("\n".join(problems) or "Every blocker was a real failure, and no real failure was ready.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
