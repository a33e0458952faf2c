# SPDX-License-Identifier: GPL-3.0-or-later
"""Find out whether a drop-in has cut the kubelet off from what kubeadm or kubespray gives it."""

from __future__ import annotations

import posixpath

from ..._data import components
from ..._formats.flags import parse_flags
from ..._formats.systemd.systemd import Command, Service
from ..._formats.systemd.unitwords import BadWord, lone_variable
from ..._model.base import Flag
from ..._model.kubelet import KUBEADM_VARIABLE

# Only a few ExecStart lines are ever stacked; the limit bounds the work of expanding each.
_MAX_REPLACED = 8


def flags_of(service: Service, command: Command) -> list[Flag]:
    try:
        words = service.expand(command)[1:]
    except BadWord:
        return []
    return parse_flags([word.setting for word in words], components.kubelet_flag_types())


def installers_command(service: Service) -> Command | None:
    """Of the commands that were replaced, the one that joined the kubelet to its cluster."""
    replaced = reversed(service.replaced[-_MAX_REPLACED:])
    joining = [each for each in replaced if any(flag.name == "kubeconfig" for flag in flags_of(service, each))]
    return next((each for each in joining if KUBEADM_VARIABLE in variables_of(each)), joining[-1] if joining else None)


def variables_of(command: Command) -> list[str]:
    return [name for name in map(lone_variable, command.words) if name]


def lost_arguments(service: Service, flags: list[Flag], joined: bool) -> list[str]:
    """What the installer's command line has, and the one in force lacks."""
    command = service.command
    source = command.line.source if command else None
    if command is None or source is None or source.file == service.files[0]:
        return []
    if "kubelet" not in posixpath.basename(command.words[0].text.value):
        return []  # a shell or another wrapper may well pass them on
    names = {flag.name for flag in flags}
    if "kubeconfig" in names and "kubeadm" in posixpath.basename(source.file):
        return []
    installers = installers_command(service)
    if installers is None:
        return ["--kubeconfig"] if "kubeconfig" not in names else []
    paths = ("kubeconfig", "config") if joined else ("kubeconfig", "config", "bootstrap-kubeconfig")
    given = {(flag.name, flag.value) for flag in flags}
    theirs = flags_of(service, installers)
    lost = [f"--{flag.name}" for flag in theirs if flag.name in paths and (flag.name, flag.value) not in given]
    if KUBEADM_VARIABLE in variables_of(installers) and KUBEADM_VARIABLE not in variables_of(command):
        written = [word.setting for word in service.expand(installers) if word.variable == KUBEADM_VARIABLE]
        if not joined or any(flag.name not in names for flag in parse_flags(written)):
            lost.append(f"${KUBEADM_VARIABLE}")
    return list(dict.fromkeys(lost))
