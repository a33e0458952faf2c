# SPDX-License-Identifier: GPL-3.0-or-later
"""Read what kubespray would make of a host, from the inventory and the checkout's defaults."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .._base import version as _version
from .._checks._kubespray import RUNTIMES
from .._data import kubespray as releases
from .._formats.systemd.systemd import read_service
from .._model.base import Setting
from .._model.evidence import Evidence
from .._model.files import Files
from .._model.kubespray import Kubespray, Variable
from .._model.node import Node
from .._model.options import Options
from . import arguments, groups, images, origin, pins
from .assertions.run import assertions
from .checkout import Checkout, find_checkout
from .defaults import read_defaults
from .drain import read_drain
from .faults import read_faults
from .render import facts
from .render.files import Rendering, render, set_facts
from .render.future import read_future
from .render.plan import read_plan
from .scope import Scope

# kube_version is not among them: home-made kubeadm inventories use that name too.
_SIGNS = (
    *("kube_image_repo", "kubeadm_image_repo", "container_manager", "kube_network_plugin", "etcd_deployment_type"),
    *("kubelet_custom_flags", "kube_feature_gates", "pod_infra_version", "pod_infra_image_repo", "pod_infra_image_tag"),
)
_SHOWN = (
    *pins.PINS,
    *images.SINGLE_REPOSITORIES,
    *("kube_image_repo", "kubeadm_image_repo", "container_manager"),
    *("pod_infra_version", "pod_infra_image_tag", "crio_pause_image"),
)
_SHAPED = (
    *(arguments.SHARED_GATES, *arguments.GATES.values(), *arguments.EXTRA_ARGS.values()),
    *("kubelet_custom_flags", "kubeadm_patches"),
)
_WHOLE_VERSION = re.compile(r"v?\d+\.\d+\.\d+\S*")


@dataclass(frozen=True)
class NodeAccess:
    """The node's evidence, and how to get more of it."""

    evidence: Evidence
    until_complete: Callable[[Callable[[], Any]], Any] = lambda interpret: interpret()
    gather_facts: Callable[[], Mapping[str, Any]] | None = None  # None on a tree


def read_kubespray(
    variables: Mapping[str, Any], templar: Any, node: Node, options: Options, access: NodeAccess | None = None
) -> Kubespray | None:
    """None for a host that is not kubespray's. `variables` are the task's, and `templar` is the action's."""
    if node.role is None or node.unreachable or node.distribution:
        return None
    preflight = bool(variables.get("_lockstep_kubespray_run"))
    access = access or NodeAccess(Evidence(Files({}, lambda path: {"kind": "missing"})))
    layout = node.kubelet.layout if node.kubelet else None
    if layout == "kubeadm" and groups.in_cluster_group(variables) and _has_its_unit(access.evidence.files):
        layout = "kubespray"  # beneath a package's drop-in
    if not (layout == "kubespray" or groups.in_cluster_group(variables) or (preflight and node.role == "etcd")):
        return None
    checkout = find_checkout(variables, options.kubespray_dir)
    if not (preflight or _belongs(variables, layout, checkout)):
        return None
    scope, rendering = render_host(variables, templar, node, checkout, access)
    defaults = scope.defaults
    base = Kubespray(release=defaults.release, gating=preflight or bool(checkout and checkout.follows))
    base = replace(base, faults=read_faults(scope, base.release))
    if checkout:
        base = replace(base, assertions=assertions(checkout, scope, variables, templar, node.machine, base.gating))
    if node.role == "etcd" and not groups.in_cluster_group(variables):
        return base  # It does not see group_vars/k8s_cluster, and gets no kubelet.
    future = access.until_complete(lambda: read_future(node, access.evidence, scope, rendering))
    return _read(replace(base, future=future), scope, variables, node)


def render_host(
    variables: Mapping[str, Any], templar: Any, node: Node, checkout: Checkout | None, access: NodeAccess
) -> tuple[Scope, Rendering]:
    """The host's variables as kubespray will see them, and the files that it will write."""
    plan, defaults = read_plan(checkout), read_defaults(checkout)
    roles = f"{checkout.directory}/roles/" if checkout else None
    control_plane = node.role == "control_plane" or "kube_control_plane" in variables.get("group_names", ())

    def with_facts(known: Mapping[str, Any]) -> tuple[Scope, Rendering]:
        scope = Scope(variables, templar, defaults, roles, plan.code, known)
        if checkout is None:
            _assume_defaults(scope, node)
        set_facts(scope, plan)
        has_kubelet = node.role != "etcd" or groups.in_cluster_group(variables)
        return scope, render(scope, plan, control_plane) if has_kubelet else Rendering()

    known = access.until_complete(lambda: facts.of_node(node, access.evidence.files, variables))
    scope, rendering = with_facts(known)
    lacks_fact = any(error.may_lack_fact for _, error in rendering.failures)
    if lacks_fact and checkout and access.gather_facts:
        return with_facts({**known, **facts.gathered(access.gather_facts())})
    return scope, rendering


def _assume_defaults(scope: Scope, node: Node) -> None:
    """With no checkout: what all releases that can install kube_version agree on, and what the node has now."""
    version = _version.parse(scope.text("kube_version"))
    tags = releases.pause_tags(version)
    scope.assume("pod_infra_version", tags.pop() if len(tags) == 1 else None)
    scope.assume("kube_image_repo", releases.agreed(version, "kube_image_repo"))
    scope.assume("container_manager", _manager_in_use(node) or "containerd")


def _manager_in_use(node: Node) -> str | None:
    return next((name for name, ours in RUNTIMES.items() if node.runtime and node.runtime.name == ours), None)


def _has_its_unit(files: Files) -> bool:
    service = read_service(files, "kubelet")
    return service is not None and any(each.value.endswith("/kubelet.env") for each in service.environment_files)


def _belongs(variables: Mapping[str, Any], layout: str | None, checkout: Checkout | None) -> bool:
    if layout == "kubespray" or (checkout and checkout.named) or any(name in variables for name in _SIGNS):
        return True
    return layout is None and checkout is not None


def _read(base: Kubespray, scope: Scope, variables: Mapping[str, Any], node: Node) -> Kubespray:
    version = scope.setting("kube_version")
    parsed = _version.parse(version.value) if version and _WHOLE_VERSION.fullmatch(version.value) else None
    manager = scope.setting("container_manager") if base.release or scope.is_set("container_manager") else None
    names, future = variables.get("group_names", ()), base.future
    control_plane = node.role == "control_plane" or "kube_control_plane" in names
    ignored = _ignored_preflight_errors(scope)
    read = replace(
        _with_arguments(base, scope, control_plane),
        version=version if parsed else None,
        repository=images.repository(scope),
        other_repositories=images.other_repositories(scope),
        pause_image=images.pause_image(scope, future),
        runtime=Setting(RUNTIMES[manager.value], manager.source) if manager and manager.value in RUNTIMES else None,
        images=images.images(scope, control_plane, "etcd" in names) if parsed else None,
        images_copied=any(scope.value(name) is True for name in ("download_run_once", "download_force_cache")),
        variables=_variables(scope),
        unfetchable=pins.unfetchable(scope, node.machine.arch if node.machine else "amd64"),
        variables_file=origin.file_for_cluster(variables),
        only_old_groups=groups.only_old_groups(variables),
        allows_cgroup_v1=bool(future and future.kubelet and future.kubelet.config.get("failCgroupV1") is False),
        skips_system_check=bool({"all", "systemverification"}.intersection(ignored or ())),
        ignored=ignored,
        etcd_version=scope.setting("etcd_version") if control_plane else None,
        drain=read_drain(scope),
        skipped=_skipped_phases(scope),
    )
    return replace(read, unresolved=list(scope.unresolved.values()))


def _with_arguments(base: Kubespray, scope: Scope, control_plane: bool) -> Kubespray:
    extra_args = arguments.extra_args(scope) if control_plane else {}
    if base.release:  # the rendered files have the rest
        return replace(base, extra_args=extra_args)
    flags = arguments.kubelet_flags(scope)
    components = ["kubelet"]
    if control_plane:
        components += [*arguments.EXTRA_ARGS, *(["kube-proxy"] if images.proxy_deployed(scope) else [])]
    gates = arguments.gates(scope, components, {"kubelet": flags, **extra_args})
    return replace(base, kubelet_flags=flags, extra_args=extra_args, gates=gates)


def _ignored_preflight_errors(scope: Scope) -> list[str] | None:
    ignored = scope.value("kubeadm_ignore_preflight_errors")
    return [str(name).lower() for name in ignored] if isinstance(ignored, list) else None


def _skipped_phases(scope: Scope) -> list[str]:
    skipped = scope.value("kubeadm_init_phases_skip")
    if isinstance(skipped, list):
        return [str(name) for name in skipped]
    return ["addon/coredns", *([] if images.proxy_deployed(scope) else ["addon/kube-proxy"])]


def _variables(scope: Scope) -> dict[str, Variable]:
    """Some of the dropped variables hold passwords, so none of them is evaluated."""
    found = {}
    for name in (*_SHOWN, *_SHAPED, *releases.dropped()):
        source = scope.source(name)
        if source and name in _SHOWN:
            found[name] = Variable(source, _kind(scope.value(name)), scope.text(name), scope.default(name))
        elif source:
            found[name] = Variable(source, _kind(scope.raw(name)))
    return found


def _kind(value: object) -> str:
    if isinstance(value, str) and ("{{" in value or "{%" in value):
        return "other"
    for kind, name in ((str, "text"), (float, "float"), (list, "list"), (dict, "mapping"), (int | None, "other")):
        if isinstance(value, kind):
            return name if value else "empty"
    return "other"
