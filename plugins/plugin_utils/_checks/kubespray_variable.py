# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubespray-variable`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import imageref
from .._base import version as _version
from .._base.version import Version
from .._data import kubespray as releases
from .._data.load import HOW_TO_ADD
from .._data.runtimes import Release
from .._data.schemas import kubeadm_lacks_gate
from .._fixes.diagnostic import Diagnostic, InventoryEdit, Severity, Skip
from .._model.fleet import Host
from .._model.kubespray import Kubespray, Variable
from ._assertions import failures
from ._kubespray import NO_CHECKOUT, RUNTIMES, set_variable
from ._registry import Verdicts, check


@check("kubespray-variable", severities=("blocker", "warning", "info", "unknown"))
def kubespray_variable(host: Host) -> Verdicts:
    """The inventory sets a variable that this kubespray has dropped, pins a value that does not fit the target,
    or has a value that one of kubespray's own assertions refuses.

    An inventory is a copy of some older release's sample, and overrides every newer default. kubespray silently ignores
    a dropped variable, and fails on most stale values only after it has begun to change hosts.

    A file that kubespray will write and that cannot be rendered is *unknown*.

    Fix: edit the inventory, or apply `inventory.patch` from the report directory. Deleting an override is usually
    right.

    Quiet: for a pinned version that the checkout has a checksum for, and for a pause image from a repository of your
    own. Without a checkout, only what holds for every release that can install `kube_version` is judged.
    """
    kubespray = host.node.kubespray
    if kubespray is None:
        return
    release = _version.parse(kubespray.release)
    if kubespray.release is None:
        yield NO_CHECKOUT
    elif release is None or release.minor_version > releases.newest().minor_version:
        yield Skip(f"the variables that kubespray {kubespray.release} dropped are not known: {HOW_TO_ADD}")
    refused = [diagnostic for name, diagnostic in failures(kubespray, host.node.role) if name]
    yield from refused
    places = {diagnostic.source for diagnostic in refused}
    others = (diagnostic for diagnostic in _faults(host, kubespray, release) if diagnostic.source not in places)
    # A value that kubespray refuses also keeps its templates from being rendered.
    yield from (diagnostic for diagnostic in others if not (refused and diagnostic.severity == "unknown"))


def _faults(host: Host, kubespray: Kubespray, release: Version | None) -> Iterator[Diagnostic]:
    able = releases.installing(_version.parse(kubespray.version.value) if kubespray.version else None)
    at_least = release or (able[0] if able else None)
    yield from _unresolved(kubespray)
    yield from _kube_version(host, kubespray)
    yield from _pins(host, kubespray)
    yield from _repositories(kubespray)
    yield from _pause(host, kubespray)
    yield from _dropped(kubespray, at_least)
    yield from _shapes(kubespray, at_least)
    yield from _cgroup_v1(host, kubespray)
    yield from _groups(kubespray, at_least)
    yield from _kubeadm_config(host, kubespray)


def _diagnostic(severity: Severity, name: str, variable: Variable, fault: str, set_to: str | None = None) -> Diagnostic:
    """A diagnostic whose remedy is to set a new value, or else to go back to the default."""
    default = f" ({variable.default})" if variable.default else ""
    return Diagnostic(
        severity,
        f"{name} {fault}",
        f'Set {name} to "{set_to}".' if set_to else f"Delete {name}, so that kubespray's default{default} applies.",
        found=f"{name}: {variable.value}",
        expected=set_to or variable.default,
        source=variable.source,
        inventory_edit=InventoryEdit(variable.source, name, set_to),
    )


def _by_hand(severity: Severity, name: str, variable: Variable, fault: str, remedy: str) -> Diagnostic:
    found = f"{name}: {variable.value}" if variable.value else name
    return Diagnostic(severity, f"{name} {fault}", remedy, found=found, source=variable.source)


def _unresolved(kubespray: Kubespray) -> Iterator[Diagnostic]:
    remedy = "Define it in the inventory or with -e; most facts do not exist yet."
    if kubespray.release is None:
        remedy += " If it is one of kubespray's defaults, run from the checkout or set lockstep_kubespray_dir."
    for problem in kubespray.unresolved:
        yield Diagnostic("unknown", problem.message, remedy, source=problem.source)
    for problem in kubespray.future.unrendered if kubespray.future else ():
        if problem.source is None or all(problem.source != each.source for each in kubespray.unresolved):
            remedy = "Correct the variable, or give its value with -e. Until then, the file is judged as it is today."
            yield Diagnostic("unknown", problem.message, remedy, source=problem.source)


def _kube_version(host: Host, kubespray: Kubespray) -> Iterator[Diagnostic]:
    name, variable = "kube_version", kubespray.variables.get("kube_version")
    version = _version.parse(kubespray.version.value) if kubespray.version else None
    if version and host.wanted.target and not _is_asked(host, version):
        yield Diagnostic(
            "blocker" if kubespray.gating else "info",
            f"kubespray would install {version}, not the target {host.wanted.target}",
            "Set kube_version to the target, the same for all hosts; lockstep_target_version is then not needed.",
            found=f"{name}: {version}",
            expected=str(host.wanted.target),
            source=variable.source if variable else None,
        )
    if variable is None or _is_unresolved(kubespray, variable):
        return
    choose = "Choose a version that this kubespray has, such as " + (variable.default or "its default") + "."
    if version is None:
        yield _by_hand("blocker", name, variable, "is not a full version", "Write all three parts, as in 1.33.4.")
    elif name in kubespray.unfetchable:
        yield _by_hand("blocker", name, variable, f"has no checksum in kubespray {kubespray.release}", choose)


def _is_asked(host: Host, version: Version) -> bool:
    """A target that names only a minor is met by any of its patches."""
    return version == host.wanted.target or (host.options.target_version or "").removeprefix("v") == version.short


def _is_unresolved(kubespray: Kubespray, variable: Variable) -> bool:
    return any(problem.source == variable.source for problem in kubespray.unresolved)


def _pins(host: Host, kubespray: Kubespray) -> Iterator[Diagnostic]:
    variables = kubespray.variables
    for name in kubespray.unfetchable:
        if name != "kube_version":
            yield _diagnostic("blocker", name, variables[name], f"has no checksum in kubespray {kubespray.release}")
    manager = variables.get("container_manager")
    if manager and manager.value not in RUNTIMES and not _is_unresolved(kubespray, manager):
        fault = "is not a runtime that kubespray knows"
        yield _by_hand("blocker", "container_manager", manager, fault, f"Use one of {', '.join(RUNTIMES)}.")
    crio, target = variables.get("crio_version"), host.wanted.target
    pinned = _version.parse(crio.value) if crio and "crio_version" not in kubespray.unfetchable else None
    in_use = kubespray.runtime is not None and kubespray.runtime.value == "cri-o"
    if crio and pinned and target and in_use and pinned.minor_version != target.minor_version:
        yield _diagnostic("warning", "crio_version", crio, f"is not of the target's minor, {target.short}")


def _repositories(kubespray: Kubespray) -> Iterator[Diagnostic]:
    for name, variable in kubespray.variables.items():
        valid = variable.value and imageref.parse(f"{variable.value}/pause")
        if name.endswith("_image_repo") and not valid and not _is_unresolved(kubespray, variable):
            remedy = "Write it as HOST/PATH, with no scheme, tag or final slash."
            yield _by_hand("blocker", name, variable, "is not an image repository", remedy)


def _pause(host: Host, kubespray: Kubespray) -> Iterator[Diagnostic]:
    variables = kubespray.variables
    if host.options.pause_image:
        yield from _asked_pause(host, kubespray, host.options.pause_image)
        return
    kubeadms = imageref.parse(host.wanted.kubeadm_pause_image)
    for name, variable in ((name, variables.get(name)) for name in ("pod_infra_version", "pod_infra_image_tag")):
        if variable is None:
            continue
        written, _, digest = (variable.value or "").partition("@")
        tag = _version.parse(written)
        stock = _version.parse((variable.default or "").partition("@")[0] or (kubeadms.tag if kubeadms else None))
        if variable.kind == "float" and variable.value == "3.1":
            yield _diagnostic(
                "warning", name, variable, "is the number 3.1, which is also how YAML reads 3.10 without quotes"
            )
        elif tag and stock and tag < stock and "pod_infra_image_repo" not in variables:
            fault = "holds the pause image at an older tag than the target's"
            if digest:
                yield _by_hand("warning", name, variable, fault, "Pin the target's tag, with its digest.")
            else:
                yield _diagnostic("warning", name, variable, fault)


def _asked_pause(host: Host, kubespray: Kubespray, asked: str) -> Iterator[Diagnostic]:
    """One diagnostic for each variable that must change, or kubespray's next run undoes the repair."""
    if host.node.role == "etcd" and kubespray.future is None:
        return
    given = kubespray.pause_image.value if kubespray.pause_image else host.wanted.kubeadm_pause_image
    if given and imageref.same_image(given, asked):
        return
    (repository, tag), (old_repository, old_tag) = _name_and_tag(asked), _name_and_tag(given or "")
    values = {"pod_infra_image_repo": repository} if repository != old_repository else {}
    if tag != old_tag:
        # containerd's tag follows pod_infra_version, unless the inventory sets it apart.
        values["pod_infra_version"] = tag
        values |= {"pod_infra_image_tag": tag} if "pod_infra_image_tag" in kubespray.variables else {}
    if "crio_pause_image" in kubespray.variables:
        values["crio_pause_image"] = asked
    is_for_all = all(member.options.pause_image == asked for member in host.cluster.hosts if member.node.role != "etcd")
    for name, value in values.items():
        variable = kubespray.variables.get(name)
        if variable and variable.value == value:
            continue
        loses_pin = variable is not None and "@" in (variable.value or "") and "@" not in asked
        yield Diagnostic(
            "warning",
            f"kubespray would set another pause image than lockstep_pause_image, because of {name}",
            f'Set {name} to "{value}" in the inventory' + (", with that image's digest." if loses_pin else "."),
            found=given,
            expected=asked,
            source=variable.source if variable else None,
            inventory_edit=None if loses_pin or not is_for_all else set_variable(kubespray, name, value),
        )


def _name_and_tag(image: str) -> tuple[str, str]:
    """The two parts that kubespray joins with a colon. A digest stays with the tag."""
    directory, slash, last = image.rpartition("/")
    name, _, tag = last.partition(":")
    return directory + slash + name, tag or "latest"


def _dropped(kubespray: Kubespray, release: Version | None) -> Iterator[Diagnostic]:
    for name, variable in kubespray.variables.items():
        successor = releases.successor(name)
        remedy = f"Move its value to {successor}, whose form may differ." if successor else f"Delete {name}."
        edit = None if successor else InventoryEdit(variable.source, name, None)
        if release and releases.is_dropped(name, release):
            summary = f"{name} has had no effect since kubespray {releases.dropped()[name].short}"
            yield Diagnostic("warning", summary, remedy, found=name, source=variable.source, inventory_edit=edit)


def _shapes(kubespray: Kubespray, release: Version | None) -> Iterator[Diagnostic]:
    for name, kind, change in (
        ("kubelet_custom_flags", "text", "custom_flags_list_only"),
        ("kubeadm_patches", "mapping", "patches_list"),
    ):
        variable = kubespray.variables.get(name)
        if variable and variable.kind == kind and release and release.minor_version >= releases.since(change):
            fault = "must be a list from kubespray {}.{}".format(*releases.since(change))
            yield _by_hand("blocker", name, variable, fault, f"Write {name} as a list, as kubespray's defaults do.")


def _cgroup_v1(host: Host, kubespray: Kubespray) -> Iterator[Diagnostic]:
    """host-unsupported accepts the node's own config, which kubespray is about to replace."""
    machine, kubelet, target = host.node.machine, host.node.kubelet, host.wanted.target
    if not (machine and machine.cgroup_version == 1 and kubelet and target) or kubespray.allows_cgroup_v1:
        return
    if kubelet.config.get("failCgroupV1") is False and Release("kubelet", target).has("refuses_cgroup_v1"):
        yield Diagnostic(
            "blocker",
            "kubespray would drop `failCgroupV1: false`, without which the kubelet refuses this host's cgroup v1",
            "Set kubelet_fail_cgroup_v1 to false, and add SystemVerification to kubeadm_ignore_preflight_errors.",
            found="kubelet_fail_cgroup_v1",
        )


def _kubeadm_config(host: Host, kubespray: Kubespray) -> Iterator[Diagnostic]:
    """What kubeadm itself refuses in the configuration that kubespray will write for it."""
    future, target = kubespray.future, host.wanted.target
    if future is None or future.kubeadm is None:
        return
    for gate in future.kubeadm.own_gates or ():
        if target and kubeadm_lacks_gate(gate.value, target) and (names := future.lines.get(str(gate.source))):
            name, _, place = future.trace(names, [gate.value])
            yield Diagnostic(
                "blocker",
                f"{name} sets the gate {gate.value}, which kubeadm {target.short} does not have",
                f"Remove {gate.value} from {name} in the inventory.",
                found=gate.value,
                source=place,
                inventory_edit=InventoryEdit(place, gate.value, None),
            )
    if problem := future.kubeadm.problem:
        names = future.lines.get(str(problem.source))
        if names or kubespray.release:
            yield Diagnostic(
                "blocker" if problem.certain else "unknown",
                f"kubeadm would not read the configuration that kubespray writes: {problem.message}",
                f"Correct {names[0] if names else 'the variable behind that line of the template'} in the inventory.",
                source=future.origins[names[0]].source if names else problem.source,
            )


def _groups(kubespray: Kubespray, release: Version | None) -> Iterator[Diagnostic]:
    if kubespray.only_old_groups and release and release.minor_version >= releases.since("derives_k8s_cluster"):
        yield Diagnostic(
            "blocker" if kubespray.release else "warning",
            "The old group names leave the host out of k8s_cluster, so kubespray's plays would skip it",
            "Rename kube-master to kube_control_plane, kube-node to kube_node, calico-rr to calico_rr and k8s-cluster "
            "to k8s_cluster, in the inventory and under group_vars.",
            found="kube-master, kube-node or calico-rr",
            expected="k8s_cluster",
        )
