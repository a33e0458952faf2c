# SPDX-License-Identifier: GPL-3.0-or-later
"""Distinguish a cordon of ours from anybody else's."""

from typing import Any, Dict

ANNOTATION = "lockstep.k8s/cordoned"
MANAGER = "lockstep"


def is_ours(node: Dict[str, Any]) -> bool:
    """Our annotation outlives a `kubectl uncordon`, so only the field manager shows whether a later cordon is ours."""
    metadata = node["metadata"]
    writers = {
        entry.get("manager")
        for entry in metadata.get("managedFields") or []
        if "f:unschedulable" in entry.get("fieldsV1", {}).get("f:spec", {})
    }
    annotated = ANNOTATION in (metadata.get("annotations") or {})
    return bool(annotated and node.get("spec", {}).get("unschedulable") and writers <= {MANAGER})
