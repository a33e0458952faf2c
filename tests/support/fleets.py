"""The fleets of tests/data/fleets, and what they must give."""

from pathlib import Path

import yaml

from tests.support.trees import findings, tree

FOLDER = Path(__file__).resolve().parents[1] / "data/fleets"
NAMES = sorted(path.stem for path in FOLDER.glob("*.yml"))


def description(name):
    return yaml.safe_load((FOLDER / f"{name}.yml").read_text())


def lay_out(name, folder):
    """Write a fleet's inventory and trees into a folder, and return the inventory's path."""
    fleet = description(name)
    for path, text in fleet["inventory"].items():
        Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, path).write_text(text)
    for host, node in fleet["nodes"].items():
        tree(Path(folder, "nodes"), host, node.get("files"), base=node["base"])
    return next(Path(folder).glob("inventory.*"))


def faults(report, expected):
    """How a report departs from a fleet's `expected`."""
    found = [] if report["verdict"] == expected["verdict"] else [f"the verdict is {report['verdict']}"]
    found += _differences(report["nodes"], expected.get("nodes", {}), "nodes")
    for wanted in expected["findings"]:
        hosts = {host for finding in findings(report) if _fits(finding, wanted) for host in finding["hosts"]}
        if not hosts or hosts != set(wanted.get("hosts", hosts)):
            found.append(f"wanted {wanted}, found it on {sorted(hosts)}")
    for finding in findings(report):
        known = {h for w in expected["findings"] if w["check"] == finding["check"] for h in w.get("hosts", ())}
        if finding["check"] not in expected.get("may", ()) and not known.issuperset(finding["hosts"]):
            found.append(f"false alarm: {finding['check']} on {finding['hosts']}: {finding['summary']}")
    return found


def _fits(finding, wanted):
    source = finding["source"] or {}
    return (
        (finding["check"], finding["severity"]) == (wanted["check"], wanted["severity"])
        and all(wanted[key] in str(finding[key]) for key in ("found", "expected") if key in wanted)
        and str(source.get("file")).endswith(wanted.get("file", ""))
        and source.get("line") == wanted.get("line", source.get("line"))
    )


def _differences(actual, wanted, path):
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return [fault for key in wanted for fault in _differences(actual.get(key), wanted[key], f"{path}.{key}")]
    return [] if actual == wanted else [f"{path} is {actual!r}, not {wanted!r}"]
