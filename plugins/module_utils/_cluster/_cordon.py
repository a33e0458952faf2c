# SPDX-License-Identifier: GPL-3.0-or-later
"""Tell a cordon of ours from anybody else's."""

from typing import Any, Dict

ANNOTATION = "lockstep.k8s/cordoned"
MANAGER = "lockstep"


def is_ours(node: Dict[str, Any]) -> bool:
    """Our mark outlives a `kubectl uncordon`, so a later cordon is told from ours by who wrote it."""
    metadata = node["metadata"]
    writers = {
        entry.get("manager")
        for entry in metadata.get("managedFields") or []
        if "f:unschedulable" in entry.get("fieldsV1", {}).get("f:spec", {})
    }
    marked = ANNOTATION in (metadata.get("annotations") or {})
    return bool(marked and node.get("spec", {}).get("unschedulable") and writers <= {MANAGER})
