# SPDX-License-Identifier: GPL-3.0-or-later
"""Audit a copy of the example fleet, then repair it until it is ready. Usage: python -m tools.demo DIRECTORY"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from plugins.plugin_utils._report import terminal

EXAMPLE = Path(__file__).parents[1] / "examples" / "fleet"


def play(fleet: Path, playbook: str, expected: str) -> dict[str, Any]:
    """Run a playbook and return its report. Ansible's own output goes to a log beside the report."""
    command = ["ansible-playbook", "-i", "inventory", f"lockstep.k8s.{playbook}", "-e", "lockstep_report_dir=report"]
    print("$", *command, flush=True)
    log, saved = fleet / f"{playbook}.log", fleet / "report" / "report.json"
    with log.open("wb") as output:
        subprocess.run(command, cwd=fleet, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False)
    report: dict[str, Any] = json.loads(saved.read_bytes()) if saved.exists() else {}
    if report.get("verdict") != expected:
        raise SystemExit(f"{log.read_text()}\nThe verdict of {playbook} should have been {expected}.")
    return report


def audit(fleet: Path) -> dict[str, Any]:
    print("==> Audit two clusters that have five faults. Each node is a directory of files.")
    report = play(fleet, "audit", "blocked")
    # The run: lines are long, and the demo makes the repairs itself.
    print(terminal.render({**report, "findings": [{**finding, "command": None} for finding in report["findings"]]}))
    return report


def mend_by_hand(fleet: Path, patch: dict[str, str]) -> None:
    print("\n==> The inventory is yours to change, so apply its patch.")
    command = patch["command"].split()
    print("$", *command, "report/inventory.patch", flush=True)
    subprocess.run([*command, fleet / "report" / "inventory.patch"], cwd=patch["folder"], check=True)
    print("\n==> On a real node, reconcile installs kubelet 1.33.4. Here, change worker-2's version in the inventory.")
    hosts = fleet / "inventory" / "hosts.yml"
    hosts.write_text(hosts.read_text().replace("kubelet: 1.34.3, kubeadm: 1.34.3", "kubelet: 1.33.4, kubeadm: 1.33.4"))


def reconcile(fleet: Path) -> None:
    print(f"\n==> Repair the other three and audit again. The logs and report/report.html are in {fleet}.")
    report = play(fleet, "reconcile", "ready")
    for repair in report["repairs"]:
        for change in repair["changes"]:
            print(f"{repair['outcome']} {', '.join(repair['hosts'])}: {change}")
    print(
        "\n==> The verdict is marked incomplete, as these nodes have no registry, package source or API server to ask."
    )
    print(terminal.render(report).partition("\n")[0])


def main() -> None:
    fleet = Path(sys.argv[1]).resolve()
    shutil.rmtree(fleet, ignore_errors=True)
    shutil.copytree(EXAMPLE, fleet)
    report = audit(fleet)
    mend_by_hand(fleet, report["inventory_patch"])
    reconcile(fleet)


if __name__ == "__main__":
    main()
