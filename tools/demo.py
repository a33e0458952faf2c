# SPDX-License-Identifier: GPL-3.0-or-later
"""Audit the example fleet, show the repair, make it on a copy, and audit again."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def play(title: str, fleet: Path, playbook: str, *options: str) -> None:
    command = ["ansible-playbook", "-i", "inventory", f"lockstep.k8s.{playbook}", *options]
    print(f"\n==> {title}\n$ {' '.join(command)}", flush=True)
    report = fleet / "report" / "report.json"
    report.unlink(missing_ok=True)
    command += ["-e", json.dumps({"lockstep_report_dir": str(report.parent)})]
    # A fleet that is not ready gives a status of 2, which is the point here.
    subprocess.run(command, cwd=fleet, stdin=subprocess.DEVNULL, check=False)
    if not report.exists() or not json.loads(report.read_bytes())["nodes"]:
        raise SystemExit(f"{playbook} judged no host")


def main() -> None:
    fleet = Path(sys.argv[1]).resolve()
    shutil.rmtree(fleet, ignore_errors=True)
    shutil.copytree(ROOT / "examples" / "fleet", fleet)
    print("This fleet has faults on purpose, so each of the three runs ends in a failed task: that is the gate.")
    play("Audit a copy of the example fleet", fleet, "audit")
    play("Show the repair", fleet, "reconcile", "--check", "--diff")
    play("Repair, and audit again", fleet, "reconcile")
    print(
        "\n==> The three faults in files are repaired. Two are left, as they should be: a tree has no packages to\n"
        "    install, and the inventory is yours to change, with report/inventory.patch.\n"
        f"    The report is also in {fleet / 'report' / 'report.html'}"
    )


if __name__ == "__main__":
    main()
