"""Time whole `ansible-playbook` runs in turns, and compare them round by round."""

import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.playbooks import environment


@dataclass
class Case:
    name: str
    arguments: list
    most_rounds: int | None = None  # for a slow case whose figure has no limit to keep
    seconds: list = field(default_factory=list)
    peak: float = 0  # MiB

    def against(self, other):
        """A ratio for each round. A shared machine changes its pace, so only neighbours in time are compared."""
        return [mine / theirs for mine, theirs in zip(self.seconds, other.seconds, strict=False)]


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


def take_turns(cases, base, rounds):
    for done in range(rounds):
        for case in cases:
            if done < (case.most_rounds or rounds):
                seconds, peak = measure(["ansible-playbook", *base, *case.arguments])
                case.seconds.append(seconds)
                case.peak = max(case.peak, peak)


def spread(ratios):
    """The median and, in brackets, the lowest and the highest."""
    median = f"{statistics.median(ratios):.2f}"
    return median if min(ratios) == max(ratios) else f"{median} ({min(ratios):.2f} to {max(ratios):.2f})"


def table(title, hosts, cases, ping):
    lines = [f"| {title} | Seconds | Times `ping` | ms a host | Peak MiB |", "|---|---|---|---|---|"]
    for case in sorted(cases, key=lambda case: (case is not ping, statistics.median(case.seconds))):
        taken = statistics.median(case.seconds)
        cells = (
            case.name,
            f"{taken:.1f}",
            spread(case.against(ping)),
            f"{taken / hosts * 1000:.0f}",
            f"{case.peak:.0f}",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
