# SPDX-License-Identifier: GPL-3.0-or-later
"""Edit the ClusterConfiguration that kubeadm stores in the cluster. An upgrade reads that, and no file."""

from __future__ import annotations

from .._base.errors import CannotRepair
from .._formats.yaml.yamlfile import Document
from .._read.kubeadm import kubeadm_config
from .._read.kubeadm.api import api_reply
from .change_set import ApiEdit, ChangeSet

PATH = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config"
KEY = ("data", "ClusterConfiguration")


def set_stored_repository(change_set: ChangeSet, repository: str, section: tuple[str, ...] = ()) -> None:
    """Set `imageRepository`, or with `section` that of ("dns",) or ("etcd", "local"). A tree stores nothing."""
    if not change_set.original.live:
        return
    api = change_set.node.kubeadm.api
    stored = (api_reply(change_set.original, change_set.host.options) or {}).get("kubeadm_config")
    if not api or not api.admin or not stored:
        raise CannotRepair(f"{kubeadm_config.STORED} cannot be edited from here: that needs a working admin.conf")
    earlier = next((edit for edit in change_set.api_edits if (edit.path, edit.key) == (PATH, KEY)), None)
    before: str = (earlier and earlier.new) or stored["text"]
    after = with_value(before, (*section, "imageRepository"), repository)
    if after == before:
        return
    if earlier:
        change_set.api_edits.remove(earlier)
    change_set.api_edits.append(ApiEdit(api.kubeconfig, PATH, KEY, stored["text"], after))
    change_set.changes.append(
        f"set {'.'.join((*section, 'imageRepository'))} to {repository} in {kubeadm_config.STORED}"
    )


def with_value(text: str, path: tuple[str, ...], value: str) -> str:
    """Change the bytes of one value, or add its key. The result is read again, to prove that nothing else changed."""
    document = _cluster(text)
    if document.get(*path) == value:
        return text
    holder, item = document.item(*path[:-1]), document.item(*path)
    if holder is None or not isinstance(holder.value, dict):
        raise _by_hand(path)
    if item:
        quote = item.style if item.style in ("'", '"') else ""
        gap = " " if item.start == item.end else ""
        start, end, written = item.start, item.end, f"{gap}{quote}{value}{quote}"
    elif holder.style == "flow":
        start = end = holder.start + 1
        written = f'"{path[-1]}": "{value}"' + (", " if holder.value else "")
    else:
        start = end = min(key.start for key in holder.keys.values())
        indent = start - document.text.rfind("\n", 0, start) - 1
        written = f"{path[-1]}: {value}" + ("\r\n" if "\r\n" in text else "\n") + " " * indent
    edited = document.encode(document.text[:start] + written + document.text[end:]).decode()
    if _cluster(edited).value != _replaced(document.value, path, value):
        raise _by_hand(path)
    return edited


def _cluster(text: str) -> Document:
    parsed = kubeadm_config.parse(text, kubeadm_config.STORED)
    if "ClusterConfiguration" not in parsed.documents:
        raise CannotRepair(f"{kubeadm_config.STORED} holds no ClusterConfiguration that can be edited")
    return parsed.documents["ClusterConfiguration"]


def _replaced(values: dict[str, object], path: tuple[str, ...], value: str) -> dict[str, object]:
    inner = values.get(path[0])
    return {**values, path[0]: _replaced(inner, path[1:], value) if path[1:] and isinstance(inner, dict) else value}


def _by_hand(path: tuple[str, ...]) -> CannotRepair:
    return CannotRepair(f"{'.'.join(path)} in {kubeadm_config.STORED} cannot be changed safely: edit it by hand")
