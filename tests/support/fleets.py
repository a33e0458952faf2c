"""The fleets of tests/data/fleets, and what they must give."""

import json
from pathlib import Path

import yaml

from tests.support.trees import contents, findings, tree

DIRECTORY = Path(__file__).resolve().parents[1] / "data/fleets"
NAMES = sorted(path.stem for path in DIRECTORY.glob("*.yml"))


def description(name):
    return yaml.safe_load((DIRECTORY / f"{name}.yml").read_text())


def for_playbooks():
    return [name for name in NAMES if description(name)["expected"].get("playbooks", True)]


def files(directory):
    return {str(path.relative_to(directory)): data for path, data in contents(directory).items()}


def lay_out(name, directory):
    """Write a fleet's inventory and trees into a directory, and return the inventory's path."""
    return write(description(name), directory)


def write(fleet, directory):
    for path, text in fleet["inventory"].items():
        Path(directory, path).parent.mkdir(parents=True, exist_ok=True)
        Path(directory, path).write_text(text)
    for host, node in fleet["nodes"].items():
        tree(Path(directory, "nodes"), host, node.get("files"), base=node["base"])
    return next(Path(directory).glob("inventory.*"))


def faults(report, expected):
    """How an audit's report departs from a fleet's `expected`."""
    found = [] if report["verdict"] in _listed(expected["verdict"]) else [f"the verdict is {report['verdict']}"]
    found += _differences(report["nodes"], expected.get("nodes", {}), "nodes")
    for wanted in expected["findings"]:
        hosts = {host for finding in findings(report) if _fits(finding, wanted) for host in finding["hosts"]}
        if not hosts or hosts != set(wanted.get("hosts", hosts)):
            found.append(f"wanted {wanted}, found it on {sorted(hosts)}")
    for finding in findings(report):
        known = {host for wanted in _akin(finding, expected) for host in wanted.get("hosts", finding["hosts"])}
        if finding["check"] not in expected.get("may", ()) and not known.issuperset(finding["hosts"]):
            found.append(f"false alarm: {finding['check']} on {finding['hosts']}: {finding['summary']}")
    return found


def faults_after_reconcile(report, expected, before, after):
    """`before` and `after` are the fleet's files, by their paths in it."""
    found = [f"{name} was changed" for name in expected.get("untouched", ()) if after.get(name) != before[name]]
    for name, text in expected.get("keeps", {}).items():
        found += [] if text.encode() in after.get(name, b"") else [f"{name} has lost {text!r}"]
    for finding in findings(report):
        is_known = finding["check"] in expected.get("may", ()) or _akin(finding, expected)
        if finding["check"] in expected.get("repaired", ()) or not is_known:
            found.append(f"after reconcile: {finding['check']} on {finding['hosts']}: {finding['summary']}")
    return found + (["a healthy fleet was changed"] if is_healthy(expected) and after != before else [])


def is_healthy(expected):
    return not expected["findings"] and not expected.get("may")


def _listed(value):
    return value if isinstance(value, list) else [value]


def _akin(finding, expected):
    return [one for one in expected["findings"] if one.get("check") == finding["check"] or _fits(finding, one)]


def _fits(finding, wanted):
    source = finding["source"] or {}
    return (
        finding["check"] == wanted.get("check", finding["check"])
        and finding["severity"] in _listed(wanted["severity"])
        and all(word.lower() in json.dumps(finding).lower() for word in wanted.get("mentions", ()))
        and all(wanted[key] in str(finding[key]) for key in ("found", "expected") if key in wanted)
        and str(source.get("file")).endswith(wanted.get("file", ""))
        and source.get("line") == wanted.get("line", source.get("line"))
    )


def _differences(actual, wanted, path):
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return [fault for key in wanted for fault in _differences(actual.get(key), wanted[key], f"{path}.{key}")]
    return [] if actual == wanted else [f"{path} is {actual!r}, not {wanted!r}"]
