# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether a Kubernetes component starts with a flag or a feature gate. Checks and repairs both ask here."""

from __future__ import annotations

from .._base.version import MinorVersion, known
from .._data import components, gates
from .._data.components import Refusal
from .._model.base import Flag, Gate
from .._model.kubelet import Kubelet


def flag_refusal(component: str, flag: Flag, minor_version: MinorVersion) -> Refusal | None:
    """Why this version of the component rejects the flag itself, or an item in its value."""
    gone = sorted(map(known, components.removed_values(component, flag.name, flag.value or "").values()))
    by_value = Refusal("removed", gone[0].short) if gone and gone[0].minor_version <= minor_version else None
    return components.flag_refusal(component, flag.name, minor_version) or by_value


def gate_refusal(gate: Gate, minor_version: MinorVersion) -> Refusal | None:
    """Why this version of the gate's component rejects the gate, or the value that it is set to."""
    return components.gate_refusal(gate.component, gate.name, gate.enabled, minor_version)


def rejected_by_kubelet(kubelet: Kubelet, minor_version: MinorVersion) -> list[Flag | Gate]:
    """The settings that would keep a kubelet of this version from starting."""
    flags = [flag for flag in kubelet.flags if flag_refusal("kubelet", flag, minor_version)]
    refused = [gate for gate in kubelet.gates if gate_refusal(gate, minor_version)]
    return [*flags, *refused, *(gate for gate, _ in unmet_needs(kubelet.gates, minor_version).values())]


def unmet_needs(together: list[Gate], minor_version: MinorVersion) -> dict[str, tuple[Gate, list[str]]]:
    """Of one component's gates, by each gate that is off: the setting to blame, and the gates that need it."""
    by_name = {gate.name: gate for gate in together}
    given = {name: gate.enabled for name, gate in by_name.items()}
    return {
        needed: (by_name[setter], dependents)
        for needed, dependents in gates.unmet_needs(given, minor_version).items()
        if (
            setter := gates.deciding(needed, given, minor_version)
            or gates.deciding(dependents[0], given, minor_version)
        )
    }
