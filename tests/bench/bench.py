"""Time the audit against Ansible's own floor, side by side. docs/performance.md has the method."""

import argparse
import os
import platform
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support import live
from tests.support.playbooks import environment, inventory_of, playbook_of
from tests.support.trees import control_plane, tree

BY_HAND = Path(__file__).with_name("by_hand.yml")
TARGET = ("-e", "lockstep_target_version=1.34.3")


def memory_of(pid):
    """The proportional set size of a process and its children, in MiB, so that what forks share counts once."""
    try:
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
        return int(rollup.split("Pss:")[1].split()[0]) / 1024 + sum(map(memory_of, children))
    except (OSError, IndexError):
        return 0


def measure(command):
    """Seconds, and the controller's peak memory."""
    with tempfile.TemporaryFile("w+") as log:
        started, peak = time.perf_counter(), 0
        run = subprocess.Popen(command, env=environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while True:
            try:
                status = run.wait(0.25)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, memory_of(run.pid))
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if status or "changed=1" in output:
        raise SystemExit(f"{command} failed, or changed something:\n{output[-6000:]}")
    return seconds, peak


def compare(title, hosts, folder, base, rounds, today):
    cases = {}
    for module in ("ping", "setup") if today else ("ping",):
        (folder / module).mkdir()
        cases[module] = [playbook_of(folder / module, {f"ansible.builtin.{module}": None})]
    if today:
        cases["facts and nine tasks"] = [BY_HAND]
    reports = ("-e", f"lockstep_report_dir={folder}/report")
    cases["audit"] = ["lockstep.k8s.audit", *reports]
    cases["audit with a target"] = ["lockstep.k8s.audit", *reports, *TARGET]
    cases["reconcile, nothing to repair"] = ["lockstep.k8s.reconcile", *reports]
    results = {name: [] for name in cases}
    for _ in range(rounds):  # in turns, so that a busy moment does not fall on one case
        for name, arguments in cases.items():
            results[name].append(measure(["ansible-playbook", *base, *arguments]))
    seconds = {name: statistics.median(seconds for seconds, _ in runs) for name, runs in results.items()}
    print(f"\n| {title} | Seconds | Times `ping` | ms a host | Peak MiB |\n|---|---|---|---|---|")
    for name, taken in seconds.items():
        peak = max(memory for _, memory in results[name])
        print(f"| {name} | {taken:.1f} | {taken / seconds['ping']:.2f} | {taken / hosts * 1000:.0f} | {peak:.0f} |")
    print(f"\nreconcile / audit: {seconds['reconcile, nothing to repair'] / seconds['audit']:.2f}", flush=True)
    return seconds["audit"] / hosts


def on_trees(folder, count):
    healthy = {"/etc/containerd/config.toml": {"3.10.1": "3.10"}, "/etc/hostname": None}
    hosts = [control_plane(folder, files=healthy), *(tree(folder, f"w{n}", healthy) for n in range(1, count))]
    # A tree has no programs for the hand-written playbook to run.
    return compare(f"{count} trees", count, folder, ["-i", inventory_of(folder, *hosts)], 1, today=False)


def on_lab(folder, rounds):
    with live.started("bench", init=True, workers=9) as lab:
        base = ["-i", lab.inventory, "--become"]
        measure(["ansible", *base, "all", "-m", "ping"])  # opens the SSH connections that every case then reuses
        compare("10 lab nodes over SSH", 10, folder, base, rounds, today=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fleets", nargs="+", help="`lab` (needs root), or a number of trees")
    parser.add_argument("--rounds", type=int, default=3, help="on the lab; a run on trees is long enough by itself")
    args = parser.parse_args()
    ansible = subprocess.check_output(["ansible", "--version"], env=environment(), stdin=subprocess.DEVNULL, text=True)
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {ansible.splitlines()[0]}")
    per_host = {}
    for fleet in args.fleets:
        with tempfile.TemporaryDirectory() as folder:
            if fleet == "lab":
                on_lab(Path(folder), args.rounds)
            else:
                per_host[int(fleet)] = on_trees(Path(folder), int(fleet))
    if len(per_host) > 1:
        few, many = min(per_host), max(per_host)
        print(f"\ntime for each host, {many} / {few}: {per_host[many] / per_host[few]:.2f}")


if __name__ == "__main__":
    main()
