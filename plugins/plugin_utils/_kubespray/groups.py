# SPDX-License-Identifier: GPL-3.0-or-later
"""The groups that kubespray builds at run time. Their variables are invisible until a host has joined them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ansible.errors import AnsibleError

from .._ansible_core.store import once
from .._base import version
from .._base.errors import BadInput
from .._data import kubespray as releases
from .checkout import find_checkout
from .defaults import read_defaults

CLUSTER = "k8s_cluster"
MEMBERS = {"kube_control_plane": "kube-master", "kube_node": "kube-node", "calico_rr": "calico-rr"}

_RENAMED = {new: (old,) for new, old in {**MEMBERS, "no_floating": "no-floating"}.items()}
_DERIVING = {**_RENAMED, CLUSTER: tuple(MEMBERS)}
_RENAMING = {**_RENAMED, CLUSTER: ("k8s-cluster",)}


def any_to_join(groups: Mapping[str, Collection[str]]) -> bool:
    """Whether some host would join a group, by the rule of any release."""
    return any(
        not set(groups.get(new, ())).issuperset(groups.get(old, ()))
        for rule in (_DERIVING, _RENAMING)
        for new, olds in rule.items()
        for old in olds
    )


def groups_to_join(variables: Mapping[str, Any], templar: Any) -> list[str]:
    """What kubespray's first play would add the host to."""
    now = set(variables.get("group_names", ()))
    declared = _declared(variables)
    deriving, renaming = (
        [new for new, olds in rule.items() if new not in now and declared.intersection(olds)]
        for rule in (_DERIVING, _RENAMING)
    )
    return deriving if deriving == renaming or _derives(variables, templar) else renaming


def only_old_groups(variables: Mapping[str, Any]) -> bool:
    """Whether a host's hyphenated groups leave it outside k8s_cluster."""
    names = set(variables.get("group_names", ()))
    return CLUSTER not in names and not names.isdisjoint(MEMBERS.values())


def in_cluster_group(variables: Mapping[str, Any]) -> bool:
    return not {CLUSTER, "k8s-cluster", *MEMBERS, *MEMBERS.values()}.isdisjoint(variables.get("group_names", ()))


def _declared(variables: Mapping[str, Any]) -> set[str]:
    """The host's groups when it was first seen: a second audit must not build on what the first one added."""
    names = {str(name) for name in variables.get("group_names", ())}
    if names.isdisjoint(MEMBERS.values()):
        return names
    return once(f"groups {variables.get('inventory_hostname')}", lambda: names)


def _derives(variables: Mapping[str, Any], templar: Any) -> bool:
    """With no checkout the newest rule holds, unless only older releases can install the inventory's kube_version."""
    try:
        given = templar.template(variables.get("lockstep_kubespray_dir"))
    except AnsibleError:
        raise BadInput("lockstep_kubespray_dir holds a template that cannot be evaluated") from None
    release = read_defaults(find_checkout(variables, str(given) if given else None)).release
    able = releases.installing(version.parse(str(variables.get("kube_version"))))
    return releases.has(release or (str(able[-1]) if able else None), "derives_k8s_cluster") is not False
