# SPDX-License-Identifier: GPL-3.0-or-later
"""The variables that a printed command may show. Whatever is not known to be harmless is only named."""

from __future__ import annotations

import re
import shlex
from typing import Any

from .._base.secrets import MASK
from .._variables.options import PREFIX, VARIABLES

_CONNECTING = re.compile(
    "ansible_(ssh_)?(user|host|port|private_key_file|connection|timeout|pipelining|host_key_checking|remote_tmp"
    "|python_interpreter|become|become_user|become_method|become_exe)"
)
_SSH_ARGUMENTS = re.compile("ansible_(ssh|ssh_common|ssh_extra|scp_extra|sftp_extra)_args")
# The flags of kubeadm upgrade and kubectl drain that take no secret.
_FLAG = re.compile(
    r"--(patches|config|kubeconfig|ignore-preflight-errors|certificate-renewal|etcd-upgrade|skip-phases|feature-gates"
    r"|allow-[a-z-]+-upgrades|force|yes|v|delete-emptydir-data|ignore-daemonsets|disable-eviction|grace-period|timeout"
    r"|pod-selector|skip-wait-for-delete-timeout|chunk-size)(=.*)?|-[fy]|-v=?\d*"
)
_SSH_SETTING = re.compile(
    r"(ProxyJump|StrictHostKeyChecking|UserKnownHostsFile|Identit\w+|CertificateFile|User|Port|Control\w+|Connect\w+"
    r"|ServerAlive\w+|ForwardAgent|Compression|BatchMode|LogLevel|\w+Authentications?)[= ]\S+",
    re.I,
)


def connects(name: str) -> bool:
    """Whether the variable says how a host is reached."""
    return name.startswith("ansible_") and bool(
        _CONNECTING.fullmatch(name) or _SSH_ARGUMENTS.fullmatch(name) or re.search("_pass(word)?$|_become_", name)
    )


def is_harmless(name: str, value: Any) -> bool:
    """Whether a printed command may show this variable with this value."""
    ours = VARIABLES.get(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else None
    try:
        if ours and ours.shown and ours.kind == "arguments":
            words = ours.parse(value)
            # A saved report holds them masked.
            return MASK not in str(words) and all(_FLAG.fullmatch(word) for word in words if word.startswith("-"))
        if _SSH_ARGUMENTS.fullmatch(name):
            return _plain_ssh(shlex.split(str(value)))
    except ValueError:
        return False
    return bool(ours.shown if ours else _CONNECTING.fullmatch(name))


def _plain_ssh(words: list[str]) -> bool:
    """A ProxyCommand may be any program, such as sshpass with its password. Only ssh itself is shown."""
    rest, destinations = iter(words), 0
    for word in rest:
        if re.fullmatch(r"-[46ACOqv]+", word):
            continue
        if not word.startswith("-"):
            destinations += 1  # a second such word begins a remote command
            continue
        value = word[2:] or next(rest, "")
        proxy = re.fullmatch(r"ProxyCommand[= ]ssh ([^;|&$`]*)", value, re.I)
        setting = _plain_ssh(shlex.split(proxy[1])) if proxy else _SSH_SETTING.fullmatch(value)
        if not (setting if word.startswith("-o") else re.match("-[FJWilp]", word)):
            return False
    return destinations <= 1
