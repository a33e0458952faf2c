# SPDX-License-Identifier: GPL-3.0-or-later
"""Add a Kubernetes release to the data files, from its real binaries. See docs/releases.md."""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path
from typing import Any

from plugins.plugin_utils._base.version import Version, known
from tools.release import schemas, tables
from tools.release.binaries import COMPONENTS, Binaries, ReleaseError

DATA = Path(__file__).parents[1] / "plugins" / "plugin_utils" / "_data" / "tables"

# The files that hold facts about a Kubernetes release, and that this tool does not write.
BY_HAND = (
    "release-facts.json",
    "kubeadm-defaults.json",
    "faults.yml",
    "kubeadm-upgrade-flags.json",
    "skew.json",
    "runtime-rules.json",
    "coredns.json",
)

# How many levels of each table stand on lines of their own, so that a diff shows one fact a line.
_DEPTHS = {"releases": 1, "flags": 2, "feature_gates": 1, "kubelet_flag_types": 1}


def add_release(version: Version, directory: Path, data: Path = DATA) -> list[str]:
    """Return the names of the files that changed. None is written until every program has answered."""
    paths = [data / "kubeadm-images.json", data / "component-flags.json", data / "schemas.json"]
    texts = [path.read_text("utf-8") for path in paths]
    images, flags = map(json.loads, texts[:2])

    earlier = [row for row in images["releases"] if known(row["from"]) <= version]
    if not earlier:
        raise ReleaseError(f"{version} is older than the data")
    previous = max(earlier, key=lambda row: known(row["from"]))
    last = known(previous["from"])
    if version.minor_version > (last.major, last.minor + 1):
        raise ReleaseError(f"add {last.major}.{last.minor + 1} first: the data may not skip a minor")

    binaries = Binaries(directory, str(version))
    constants = binaries.constants(previous.get("config_api") or [])
    images["releases"] = tables.enter_kubeadm(images["releases"], version, constants)
    _enter_flags(flags, binaries, version)
    types = schemas.enter(texts[2], binaries, version, constants["config_api"])

    changed = []
    for path, old, new in zip(paths, texts, (rewrite(texts[0], images), rewrite(texts[1], flags), types), strict=True):
        if new != old:
            path.write_text(new, "utf-8")
            changed.append(path.name)
    return changed


def _enter_flags(data: dict[str, Any], binaries: Binaries, version: Version) -> None:
    minor = tables.Minor.among(version, data["run"])
    for component in COMPONENTS:
        table = data["flags"][component]
        alive = [name for name, row in table.items() if not minor.is_after(row["gone"])]
        tables.enter_names(table, binaries.flags(component, alive), minor)
        data["flags"][component] = dict(sorted(table.items()))
    tables.enter_types(data["kubelet_flag_types"], binaries.listed_flags("kubelet"))

    gates = binaries.gates(data["feature_gates"])
    tables.enter_names(data["feature_gates"], gates, minor)
    tables.enter_locks(data["feature_gates"], gates, minor)
    data["feature_gates"] = dict(sorted(data["feature_gates"].items()))
    data["run"] = sorted({*data["run"], str(version)}, key=known)
    data["source_minors"] = [other for other in data["source_minors"] if other != version.short]


def facts_to_confirm(version: Version, data: Path = DATA) -> list[str]:
    """The facts that are said to begin or end with this minor version of Kubernetes. No binary is asked about them."""
    table = json.loads((data / "release-facts.json").read_bytes())
    found = []
    for program in ("kubeadm", "kubelet"):
        for name, row in table[program].items():
            limits = [*row.get("from", ()), row.get("before")]
            if any(limit and known(limit).minor_version == version.minor_version for limit in limits):
                found.append(f"{program}: {name} {json.dumps(row)}")
    return found


def rewrite(text: str, document: dict[str, Any]) -> str:
    """Replace the top-level values that changed, and leave the text of the others as it is."""
    decoder, position = json.JSONDecoder(), 0
    for key, value in document.items():
        after_key = text.index(f'"{key}":', position) + len(f'"{key}":')
        start = len(text) - len(text[after_key:].lstrip())
        old, position = decoder.raw_decode(text, start)
        if old != value:
            new = _dump(value, _DEPTHS.get(key, 0))
            text, position = text[:start] + new + text[position:], start + len(new)
    return text


def _dump(value: Any, depth: int) -> str:
    if depth == 0:
        return json.dumps(value, separators=(",", ":"))
    if isinstance(value, list):
        return "[\n" + ",\n".join(_dump(item, depth - 1) for item in value) + "\n]"
    return "{\n" + ",\n".join(f"{json.dumps(key)}:{_dump(item, depth - 1)}" for key, item in value.items()) + "\n}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="such as 1.38.0")
    parser.add_argument("binaries", type=Path, help=f"a directory with kubeadm, {', '.join(COMPONENTS)}")
    arguments = parser.parse_args()
    if not re.fullmatch(r"v?[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}", arguments.version):
        parser.error(f"{arguments.version!r} is not a release such as 1.38.0")
    try:
        changed = add_release(known(arguments.version), arguments.binaries)
    except ReleaseError as error:
        raise SystemExit(f"add-release: {error}") from error
    print(f"Changed {' and '.join(changed)}; read the diff." if changed else "The data already says all of this.")
    print(f"Compare these with the release notes by hand (docs/releases.md): {', '.join(BY_HAND)}.")
    for fact in facts_to_confirm(known(arguments.version)):
        print(f"Confirm in release-facts.json, under {fact}")


if __name__ == "__main__":
    main()
