# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask package sources which versions they have.

A source set holds package sources as file texts by name, and is used in place of the node's own.
"""

from typing import TYPE_CHECKING, Any, Dict, List

from .._common._types import Json
from ._dpkg import is_release

if TYPE_CHECKING:
    from .._common._protocol import MinorAnswer, PackageProbe


def probe(request: "PackageProbe") -> Dict[str, "MinorAnswer"]:
    """For each minor, the versions that its source sets have. A later set is asked only if the earlier ones lack it."""
    tool = tool_of(request["manager"])
    reply: Dict[str, MinorAnswer] = {}
    for minor, question in request["minors"].items():
        answers = []
        supplier = None
        for source_set in question["source_sets"]:
            answers.append(
                tool.candidate_versions(source_set, request["names"], question["enable"], question["releases"])
            )
            found = answers[-1]["versions"]
            if all(of_release(found.get(name, []), one) for name in request["names"] for one in question["releases"]):
                supplier = answers[-1]
                break
        versions = {
            name: sorted({version for answer in answers for version in answer["versions"].get(name, [])})
            for name in request["names"]
        }
        first: Json = answers[0] if answers else {"error": "", "certain": False}
        reply[minor] = {
            "url": question["url"],
            "versions": versions,
            "error": first["error"],
            "certain": first["certain"],
            "key": (supplier or first).get("key") or None,
        }
    return reply


def of_release(versions: List[str], release: str) -> List[str]:
    return [version for version in versions if is_release(version, release)]


def tool_of(manager: str) -> Any:
    # Imported late: a node compiles what it imports, on every run.
    if manager == "apt":
        from . import _apt

        return _apt
    from . import _dnf

    return _dnf
