# SPDX-License-Identifier: GPL-3.0-or-later
"""Edit the ClusterConfiguration that kubeadm stores in the cluster. An upgrade reads that, and no file."""

from __future__ import annotations

from .._base.errors import CannotRepair
from .._formats.yaml import yaml_keys
from .._read.kubeadm import kubeadm_config
from .._read.kubeadm.api import api_reply
from .change_set import ApiEdit, ChangeSet

PATH = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config"
KEY = ("data", "ClusterConfiguration")


def set_stored_repository(change_set: ChangeSet, repository: str, section: tuple[str, ...] = ()) -> None:
    """Set `imageRepository`, or with `section` that of ("dns",) or ("etcd", "local"). It needs a live host."""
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
    """The stored text with one value of its ClusterConfiguration changed or added."""
    parsed = kubeadm_config.parse(text, kubeadm_config.STORED)
    if "ClusterConfiguration" not in parsed.documents:
        raise CannotRepair(f"{kubeadm_config.STORED} holds no ClusterConfiguration that can be edited")
    return yaml_keys.with_text(parsed.documents["ClusterConfiguration"], path, value, quote_new=False).decode()
