# SPDX-License-Identifier: GPL-3.0-or-later
"""Find what a restart would put into effect besides the change set's own edits.

Any file that the service loads, and that is younger than its process, forbids the restart. This module names the few
that are known to be safe all the same; `module_utils/_change/_guards.py` applies the rule, here and again on the node.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...module_utils._change import _guards
from ...module_utils._host import _fs
from .._base.errors import present
from .._base.shapes import Json
from .._fixes.change_set import ChangeSet
from .._formats.systemd import unitfile
from .._formats.systemd.systemd import Service, read_service
from .._formats.systemd.traced import Traced
from .._formats.toml.toml import Unloadable, leaves
from .._model.evidence import Evidence
from .._model.files import Files
from .._model.kubelet import Kubelet
from .._model.node import Node
from .._read import loaded
from .._read.kubelet.kubelet_override import variables_of
from .._read.kubelet.kubelet_pending import by_name, written_by_kubeadm
from .._read.runtime import crio, docker
from .._read.runtime.daemon import find_daemon

if TYPE_CHECKING:
    from ...module_utils._common._protocol import Guards


_SEEN_IN_THE_PROCESS = ("ExecStart", "Environment", "EnvironmentFile")
_RELOADED_BY_CRIO = {
    "pause_image",
    "pause_image_auth_file",
    "pause_command",
    "pinned_images",
    "log_level",
    "log_filter",
}
_SAME_STEP_SECONDS = 2
_UNPACK_SECONDS = 30  # dpkg removes its backup of a file once it has unpacked the whole package


def watch(change_set: ChangeSet, unit: str, reload: bool = False) -> Guards:
    """The part of a service's request that `_guards` reads."""
    evidence, node = change_set.original, change_set.before.node
    files, service = evidence.files, _service_of(node, evidence.files, unit)
    paths = loaded.by_systemd(evidence, service) if service else []
    if unit == "kubelet":
        paths += loaded.by_kubelet(files, service) if service else []
    elif unit == "docker":
        paths.append(
            (node.runtime.config_file if node.runtime and node.runtime.name == "docker" else None) or docker.CONFIG
        )
    elif node.runtime and node.runtime.name != "docker":
        paths += loaded.by_runtime(evidence, node.runtime)
    guards = loaded.stamps(files, paths)
    process = _process(evidence, unit)
    takes_all = (
        unit != "kubelet" and "runtime" in change_set.takes_pending and node.runtime and unit == node.runtime.unit
    )
    takes_binary = unit == "kubelet" and _moves_kubelet(change_set)
    packaged = loaded.unit_files(files, service) if service and takes_binary else []
    younger = [path for path in guards if process and loaded.is_younger(evidence, unit, path)]
    safe: list[str] = []
    reloaded: list[str] = []
    if takes_all:
        safe = list(guards)
    elif unit == "kubelet" and service and node.kubelet and process:
        safe = [*_safe_for_kubelet(change_set, node.kubelet, service, younger)]
        safe += [path for path in packaged if path.startswith(("/usr/lib/", "/lib/"))]
    elif process and node.runtime and node.runtime.name == "cri-o":
        reloaded = [path for path in younger if files.get(path).changed <= process.get("reloaded_at", 0)]
        safe = [path for path in reloaded if _crio_reloads_all_of(evidence, path)]
    safe += _directories_of(files, safe, younger)
    only_reloaded = [path for path in reloaded if reload and path not in safe]
    return {
        "guards": guards,
        "accepted": {
            path: guards[path] for path in (*safe, *only_reloaded) if path in guards and (takes_all or path in younger)
        },
        "takes_all": bool(takes_all),
        "takes_binary": bool(takes_all or takes_binary),
        "packaged": packaged,
        "reload_only": bool(only_reloaded),
    }


def objection(change_set: ChangeSet, unit: str, watched: Guards, daemon_reload: bool) -> str | None:
    """Why the service must not be restarted."""
    evidence, node = change_set.original, change_set.before.node
    process, service = _process(evidence, unit), _service_of(node, evidence.files, unit)
    if unit == "kubelet" and node.kubelet and not _flags_are_undone(change_set, node.kubelet):
        problem = present(node.kubelet.pending)
        return _guards.way_on(unit, problem.message + (f" ({problem.source})" if problem.source else ""))
    if not process or watched["takes_all"]:
        return None
    for path in _guards.unloaded(watched, process, lambda path: loaded.record_of(evidence.files.get(path))):
        return _guards.objection(unit, path)
    if service is None:
        return None
    for name in _changed_variables(service, process):
        setting = service.environment.get(name)
        where = setting.source.file if setting and setting.source else "its unit and environment files"
        return _guards.way_on(unit, f"{unit} runs with another {name} than in {where}")
    units = loaded.unit_files(evidence.files, service)
    if daemon_reload and process.get("needs_reload") and watched["accepted"].keys().isdisjoint(units):
        newest = max(units, key=lambda path: evidence.files.get(path).changed)
        return _guards.way_on(unit, f"systemd has not read {newest} since it was changed")
    return None


def running_command(change_set: ChangeSet, unit: str, from_files: list[str]) -> list[str] | None:
    """The kubelet's command line, where its files as they were found would give it another."""
    kubelet, process = change_set.before.node.kubelet, _process(change_set.original, unit)
    service = _service_of(change_set.before.node, change_set.original.files, unit)
    if unit != "kubelet" or not (kubelet and kubelet.pending and process and service and service.exact and from_files):
        return None
    argv: list[str] = process["argv"]
    direct = all(posixpath.basename(command[0]).startswith("kubelet") for command in (argv, from_files))
    differs = by_name(argv[1:]) != by_name(from_files[1:]) or (argv[0] != from_files[0] and kubelet.overridden_by)
    return argv if direct and differs else None


def _service_of(node: Node, files: Files, unit: str) -> Service | None:
    return read_service(files, unit, node.machine.hostname if node.machine else None)


def _process(evidence: Evidence, unit: str) -> Json:
    answer = evidence.ask("service", unit) or {}
    return answer if answer.get("argv") else {}


def _moves_kubelet(change_set: ChangeSet) -> bool:
    """Whether the change set means to start another version than the one that runs."""
    before, after = (node.kubelet and node.kubelet.running for node in (change_set.before.node, change_set.node))
    installs = change_set.package_change is not None and "kubelet" in change_set.package_change["previous"]
    return installs or bool(before and after and before.version != after.version)


def _flags_are_undone(change_set: ChangeSet, before: Kubelet) -> bool:
    """A fault that nobody restarted for is itself a pending edit. Once it is undone, a restart sets off nothing.

    One fix may undo it and the next remove the same flag, so it counts if it was undone at any stage.
    """
    if not before.pending_flags:
        return True
    stages = (change_set.original.files, *change_set.stages, change_set.files)
    services = (_service_of(change_set.node, files, "kubelet") for files in stages)
    was, *later = (by_name([word.value for word in service.words[1:]] if service else []) for service in services)
    running = by_name(_process(change_set.original, "kubelet").get("argv", [])[1:])

    def is_undone(name: str, now: dict[str, list[str | None]]) -> bool:
        if name != "feature-gates":
            return was.get(name) != now.get(name)
        # A repair takes out one gate, and leaves the others.
        old, new, live = (
            {*",".join(filter(None, each.get(name, []))).split(",")} - {""} for each in (was, now, running)
        )
        return old ^ live <= old ^ new

    return all(any(is_undone(name, now) for now in later) for name in before.pending_flags)


def _changed_variables(service: Service, process: Json) -> list[str]:
    """Other than those that only make up the command line, which is compared itself."""
    if "environment" not in process or not _starts_directly(service, process):
        return []
    commands = [*service.replaced, *filter(None, [service.command])]
    skipped = {name for command in commands for name in variables_of(command)}
    written = {name: _fs.digest(each.value.encode("utf-8", "replace")) for name, each in service.environment.items()}
    names = written.keys() | (process["environment"].keys() - set(process["inherited"]))
    return sorted(name for name in names - skipped if written.get(name) != process["environment"].get(name))


def _starts_directly(service: Service, process: Json) -> bool:
    binaries = [command.words[0].text.text for command in (*service.replaced, *filter(None, [service.command]))]
    return service.exact and process["argv"][0] in binaries


def _safe_for_kubelet(change_set: ChangeSet, kubelet: Kubelet, service: Service, younger: list[str]) -> Iterator[str]:
    files, process = change_set.original.files, _process(change_set.original, "kubelet")
    units = [path for path in loaded.unit_files(files, service) if files.get(path).kind == "file"]
    in_force = {line for path in units if path not in younger for line in _directives(files, path)}
    edited = {files.get(path).real for path in change_set.edits}
    # Its command line and its environment are compared, and they show all that such files do.
    comparable = _starts_directly(service, process)
    for path in younger:
        if path in units:
            is_expected = files.get(path).real in edited or posixpath.basename(path) == "10-kubeadm.conf"
            shown = all(line[0] in _SEEN_IN_THE_PROCESS or line in in_force for line in _directives(files, path))
            is_safe = comparable and is_expected and shown
        elif path == kubelet.kubeconfig:
            is_safe = _written_at_bootstrap(files, service, path, process)
        else:
            is_safe = written_by_kubeadm(files, path) or (
                comparable and path in loaded.environment_files(files, service)
            )
        if is_safe:
            yield path


def _directives(files: Files, path: str) -> list[tuple[str, str]]:
    try:
        return [
            (each.key, each.value.value) for each in unitfile.directives(Traced.of_file(path, files.get(path).data))
        ]
    except unitfile.BadLine:
        return [("", path)]


def _written_at_bootstrap(files: Files, service: Service, path: str, process: Json) -> bool:
    """A kubelet that joins writes its own kubeconfig, and no later than its first client certificate."""
    first = loaded.first_certificate_time(files, service, process["started_at"])
    return first is not None and files.get(path).changed < first + _SAME_STEP_SECONDS


def _crio_reloads_all_of(evidence: Evidence, path: str) -> bool:
    if path.startswith(loaded.REGISTRIES):
        return True
    try:
        documents = crio.load(evidence.files, find_daemon(evidence, "cri-o")).documents
    except Unloadable:
        return False
    tables = [document.table for document in documents if document.path == path]
    return bool(tables) and all(keys[-1] in _RELOADED_BY_CRIO for keys, _ in leaves(tables[0]))


def _directories_of(files: Files, safe: list[str], younger: list[str]) -> list[str]:
    """Those whose last change was the arrival of a safe file."""
    return [
        directory
        for path in safe
        if (directory := posixpath.dirname(path)) in younger
        and files.get(directory).changed < files.get(path).changed + _UNPACK_SECONDS
    ]
