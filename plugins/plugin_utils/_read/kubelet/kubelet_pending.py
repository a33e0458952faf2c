# SPDX-License-Identifier: GPL-3.0-or-later
"""How the running kubelet differs from its files, and who made the difference."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._base.endpoint import same
from ..._data import components
from ..._formats.flags import tokens
from ..._formats.systemd.systemd import Service
from ..._model.base import Problem, Source
from ..._model.evidence import Evidence
from ..._model.files import Files
from ..._model.kubelet import ENDPOINT_FLAG, Kubelet
from .. import loaded

_KUBEADM_BACKUPS = "/etc/kubernetes/tmp"
_BACKUP_SECONDS = 10


def with_pending(kubelet: Kubelet, service: Service, evidence: Evidence) -> Kubelet:
    if kubelet.running is None or not service.argv:
        return kubelet
    argv = evidence.ask("service", "kubelet")["argv"]
    # A wrapper script makes a command line of its own, which the unit does not show.
    comparable = service.exact and (argv[0] == service.words[0].value or argv[0].endswith("/kubelet"))
    comparable = comparable and service.words[0].value.rpartition("/")[2].startswith("kubelet")
    running, on_disk = by_name(argv[1:]), by_name([word.value for word in service.words[1:]])
    changed = sorted(name for name in running.keys() | on_disk.keys() if running.get(name) != on_disk.get(name))
    changed = changed if comparable else []
    edited = [name for name in changed if name in on_disk or not _removed_by_kubeadm(kubelet, name, running[name])]
    files = evidence.files
    # Fetch now what planning will need, which saves it a round trip.
    loaded.stamps(files, [*loaded.by_systemd(evidence, service), *loaded.by_kubelet(files, service)])
    loaded.first_certificate_time(files, service, kubelet.running.started_at)
    newer = [path for path in kubelet.config_files if loaded.is_younger(evidence, "kubelet", path)]
    by_hand = next((path for path in newer if not written_by_kubeadm(files, path)), None)
    kubelet = replace(kubelet, pending_flags=edited, newer_config=by_hand)
    if edited:
        flag = kubelet.flag(edited[0])
        names = ", ".join(f"--{name}" if name else "a word that is no flag" for name in edited)
        problem = Problem(
            f"the kubelet's files and its running process differ in {names}", flag.source if flag else None
        )
        return replace(kubelet, pending=problem, pending_kind="edit")
    if by_hand:
        problem = Problem(f"{by_hand} was written after the kubelet started", Source(by_hand), certain=False)
        return replace(kubelet, pending=problem, pending_kind="newer-config")
    if changed or newer:
        problem = Problem("kubeadm has rewritten the kubelet's files, and the kubelet has not been restarted since")
        return replace(kubelet, pending=problem, pending_kind="kubeadm")
    return kubelet


def by_name(args: Sequence[str]) -> dict[str, list[str | None]]:
    """The values of each flag, whatever the order and the spelling. Other words are under ""."""
    types = components.kubelet_flag_types()
    found: dict[str, list[str | None]] = {}
    for token in tokens(args, types):
        value = "true" if token.value is None and types.get(token.name or "") == "bool" else token.value
        found.setdefault(token.name or "", []).append(value)
    return found


def _removed_by_kubeadm(kubelet: Kubelet, name: str, values: list[str | None]) -> bool:
    """Whether a flag that only the process has is one that an upgrade removes, and the kubelet will not miss."""
    if not kubelet.flags_file.named or kubelet.flags_file.missing or kubelet.instance is None:
        return False
    if name == ENDPOINT_FLAG:
        return kubelet.endpoint is not None and same(kubelet.endpoint.value, values[-1] or "")
    return any(edit.takes_out == name for edit in components.flags_file_edits().values())


def written_by_kubeadm(files: Files, path: str) -> bool:
    """`kubeadm upgrade` copies config.yaml into a new directory the moment before it writes it."""
    if path != "/var/lib/kubelet/config.yaml":
        return False
    backups = [each for each in files.children(_KUBEADM_BACKUPS) if "/kubeadm-kubelet-config" in each]
    written = files.get(path).changed
    return any(0 <= written - directory.mtime < _BACKUP_SECONDS for directory in list(map(files.get, backups)))
