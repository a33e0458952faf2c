# SPDX-License-Identifier: GPL-3.0-or-later
"""Write schemas.json: the types of the config files that a release's programs decode, and kubeadm's own gates."""

from __future__ import annotations

import json
import re
from typing import Any

from plugins.plugin_utils._base.version import Version, known
from tools.release.binaries import Binaries
from tools.release.go_types import GoProgram

_KUBEADM_KINDS = ("ClusterConfiguration", "InitConfiguration", "JoinConfiguration")
_KUBEADM_KINDS_SINCE_V1BETA4 = ("ResetConfiguration", "UpgradeConfiguration")
_OTHER_KINDS = (
    ("kubelet", "v1", "Pod"),
    ("kubelet", "kubelet.config.k8s.io/v1beta1", "KubeletConfiguration"),
    ("kubeadm", "kubeproxy.config.k8s.io/v1alpha1", "KubeProxyConfiguration"),
)


def enter(text: str, binaries: Binaries, version: Version, config_apis: list[str]) -> str:
    """Return the file with this release in it. A field that a release drops stays, as older ones still decode it."""
    data: dict[str, Any] = json.loads(text)
    programs = {name: GoProgram(binaries.directory / name) for name in ("kubeadm", "kubelet")}
    own = [
        ("kubeadm", f"kubeadm.k8s.io/{api}", kind)
        for api in config_apis
        for kind in (*_KUBEADM_KINDS, *(_KUBEADM_KINDS_SINCE_V1BETA4 if api != "v1beta3" else ()))
    ]
    for program, api, kind in (*own, *_OTHER_KINDS):
        data["kinds"][f"{api} {kind}"] = programs[program].add(f"{api.rpartition('/')[2]}.{kind}")
    for binary in programs.values():
        for name, fields in binary.types.items():
            data["types"][name] = {**data["types"].get(name, {}), **fields}
    listed = re.findall(r"^\s+(\w+)=true\|false \(", binaries._run("kubeadm", "init", "--help"), re.M)
    data["kubeadm_gates"][version.short] = sorted({*data["kubeadm_gates"].get(version.short, ()), *listed})
    order = {"kubeadm_gates": lambda row: known(f"{row[0]}.0")}
    parts = []
    for part, table in data.items():
        rows = sorted(table.items(), key=order.get(part))
        lines = (f"{json.dumps(key)}:{json.dumps(row, separators=(',', ':'), sort_keys=True)}" for key, row in rows)
        parts.append(f'"{part}":{{\n' + ",\n".join(lines) + "\n}")
    return "{\n" + ",\n".join(parts) + "\n}\n"
