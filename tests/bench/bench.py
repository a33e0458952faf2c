"""Time the audit against Ansible's own floor, side by side. docs/performance.md has the method."""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench import cordon
from tests.bench.large_cluster import on_large_cluster
from tests.bench.measure import Case, measure, spread, table, take_turns
from tests.support import fleets, live
from tests.support.playbooks import environment, inventory_of, playbook_of
from tests.support.trees import control_plane, tree

BY_HAND = Path(__file__).with_name("by_hand.yml")
TARGET = ("-e", "lockstep_target_version=1.34.3")


def module_case(directory, module, most_rounds=None):
    (directory / module).mkdir(exist_ok=True)
    return Case(module, [playbook_of(directory / module, {f"ansible.builtin.{module}": None})], most_rounds)


def compare(title, hosts, directory, base, rounds, others=()):
    """Print the table, and return the audit's seconds for each host."""
    reports = ("-e", f"lockstep_report_dir={directory}/report")
    ping = module_case(directory, "ping")
    audit = Case("audit", ["lockstep.k8s.audit", *reports])
    targeted = Case("audit with a target", ["lockstep.k8s.audit", *reports, *TARGET])
    reconcile = Case("reconcile, nothing to repair", ["lockstep.k8s.reconcile", *reports])
    cases = [reconcile, audit, ping, targeted, *others]  # each next to the case that it is compared with
    take_turns(cases, base, rounds)
    print(f"\n{table(title, hosts, cases, ping)}\n\nreconcile / audit: {spread(reconcile.against(audit))}", flush=True)
    return statistics.median(audit.seconds) / hosts


def on_trees(directory, count):
    healthy = {"/etc/containerd/config.toml": {"3.10.1": "3.10"}, "/etc/hostname": None}
    hosts = [control_plane(directory, files=healthy), *(tree(directory, f"w{n}", healthy) for n in range(1, count))]
    # A tree has no facts of its own, and no programs for the hand-written playbook to run.
    return compare(f"{count} trees", count, directory, ["-i", inventory_of(directory, *hosts)], 1)


def kubespray_on_trees(directory, count, checkout):
    """The gate with a checkout and its sample inventory. Three hosts are control planes and etcd members."""
    fleets.lay_out("healthy-kubespray", directory)
    shutil.copytree(checkout / "inventory/sample/group_vars", directory / "group_vars", dirs_exist_ok=True)
    planes, workers = [f"cp-{n}" for n in (1, 2, 3)], [f"worker-{n}" for n in range(1, count - 2)]
    for first, *others in (planes, workers):
        for name in others:
            shutil.copytree(directory / "nodes" / first, directory / "nodes" / name, symlinks=True)
            shutil.copy(directory / f"host_vars/{first}.yml", directory / f"host_vars/{name}.yml")
            (directory / f"nodes/{name}/etc/hostname").write_text(name)
    groups = {"kube_control_plane": planes, "etcd": planes, "kube_node": workers}
    inventory = directory / "inventory.ini"
    inventory.write_text("".join(f"[{group}]\n" + "".join(f"{n}\n" for n in names) for group, names in groups.items()))
    # The copies share one certificate, and so one Node's name. Findings must not end the run.
    given = [f"lockstep_kubespray_dir={checkout}", "lockstep_fail_on=never", "kube_version=1.33.4"]
    given.append(f"ansible_python_interpreter={sys.executable}")
    ping = module_case(directory, "ping")
    gate = Case("kubespray_preflight", ["lockstep.k8s.kubespray_preflight"])
    take_turns([gate, ping], ["-i", str(inventory), *(word for one in given for word in ("-e", one))], 1)
    print(f"\n{table(f'{count} trees with kubespray', count, [gate, ping], ping)}", flush=True)
    return statistics.median(gate.seconds) / count


def on_lab(directory, rounds):
    with live.started("bench", init=True, workers=9) as lab:
        base = ["-i", lab.inventory, "--become"]
        measure(["ansible", *base, "all", "-m", "ping"])  # opens the SSH connections that every case then reuses
        today = [module_case(directory, "setup", 3), Case("facts and nine tasks", [BY_HAND], 3)]
        compare("10 lab nodes over SSH", 10, directory, base, rounds, today)
        compare("The same with pipelining", 10, directory, [*base, "-e", "ansible_pipelining=true"], rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fleets", nargs="+", help="a number of trees; or, as root, `lab`, `large` or `upgrade`")
    parser.add_argument("--rounds", type=int, default=9, help="on the lab; a run on trees is long enough by itself")
    parser.add_argument("--kubespray", type=Path, help="time the gate on trees with this checkout, 2.29 to 2.31")
    args = parser.parse_args()
    ansible = subprocess.check_output(["ansible", "--version"], env=environment(), stdin=subprocess.DEVNULL, text=True)
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {ansible.splitlines()[0]}")
    per_host = {}
    for fleet in args.fleets:
        with tempfile.TemporaryDirectory() as directory:
            if fleet == "lab":
                on_lab(Path(directory), args.rounds)
            elif fleet == "large":
                on_large_cluster(Path(directory))
            elif fleet == "upgrade":
                cordon.main()
            elif args.kubespray:
                per_host[int(fleet)] = kubespray_on_trees(Path(directory), int(fleet), args.kubespray.resolve())
            else:
                per_host[int(fleet)] = on_trees(Path(directory), int(fleet))
    if len(per_host) > 1:
        few, many = min(per_host), max(per_host)
        print(f"\ntime for each host, {many} / {few}: {per_host[many] / per_host[few]:.2f}")


if __name__ == "__main__":
    main()
