# SPDX-License-Identifier: GPL-3.0-or-later
"""What kubespray gathers or asks on a node before it writes its files, taken from the node's evidence."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Mapping
from typing import Any

from ..._ansible_core.private import trusted
from ..._model.files import Files
from ..._model.node import Node
from .variables import Final

_ANY_ADDRESS = "192.0.2.1"  # no check compares the addresses in the rendered files
_ARCHITECTURES = {"amd64": "x86_64", "arm64": "aarch64", "arm": "armv7l"}
# By ID in os-release: Ansible's names for the distribution and its family.
_DISTRIBUTIONS = {
    "ubuntu": ("Ubuntu", "Debian"),
    "debian": ("Debian", "Debian"),
    "rhel": ("RedHat", "RedHat"),
    "centos": ("CentOS", "RedHat"),
    "rocky": ("Rocky", "RedHat"),
    "almalinux": ("AlmaLinux", "RedHat"),
    "ol": ("OracleLinux", "RedHat"),
    "fedora": ("Fedora", "RedHat"),
    "amzn": ("Amazon", "RedHat"),
    "opensuse": ("openSUSE Leap", "Suse"),
    "suse": ("SLES", "Suse"),
    "flatcar": ("Flatcar", "Flatcar"),
}


def of_any_host(name: str, variables: Mapping[str, Any], address: str | None = None) -> dict[str, Any]:
    """Stand-ins for facts that were not gathered. Ansible's fact cache, where there is one, outranks them."""
    known = next(filter(_is_ipv4, (address, variables.get("ansible_host"))), _ANY_ADDRESS)
    return _final(
        ansible_default_ipv4={"address": "".join(str(known))},
        ansible_default_ipv6={},
        ansible_hostname=name.partition(".")[0],
        ansible_fqdn=name,
        ansible_play_role_names=[],
        omit="",
    )


def of_node(node: Node, files: Files, variables: Mapping[str, Any]) -> dict[str, Any]:
    text = files.get("/etc/os-release").data.decode(errors="replace")
    release = dict(re.findall(r"""^(\w+)=["']?([^"'\n]*)""", text, re.M))
    own = release.get("ID", "")
    like = next((name for name in (own, *release.get("ID_LIKE", "").split()) if name in _DISTRIBUTIONS), None)
    distribution, family = _DISTRIBUTIONS[like] if like else ("NA", "NA")
    version, coreos = release.get("VERSION_ID", "NA"), release.get("VARIANT_ID") == "coreos"
    arch = node.machine.arch if node.machine else "amd64"
    hostname = node.kubeadm.hostname or node.name
    address = node.kubelet.flag("node-ip") if node.kubelet else None
    specification = files.get("/etc/containerd/cri-base.json").data.decode(errors="replace")
    facts = _final(
        ansible_distribution=distribution if like == own else release.get("NAME", distribution),
        ansible_os_family=family,
        ansible_distribution_version=version,
        ansible_distribution_major_version=version.partition(".")[0],
        ansible_distribution_release=release.get("VERSION_CODENAME", "NA"),
        ansible_architecture=_ARCHITECTURES.get(arch, arch),
        ansible_system="Linux",
        ansible_service_mgr="systemd",
        ansible_hostname=hostname.partition(".")[0],
        ansible_nodename=hostname,
        **({"ansible_kernel": node.machine.kernel} if node.machine else {}),
    )
    facts = {**of_any_host(node.name, variables, (address.value or "").partition(",")[0] if address else None), **facts}
    short = {name.removeprefix("ansible_"): fact.value for name, fact in facts.items()}
    return {
        **facts,
        "ansible_facts": {**short, **(variables.get("ansible_facts") or {})},
        # What its tasks register. Each runtime answers with the driver that kubespray has just given it.
        **_final(
            systemd_version={"stdout": "245"},  # compared only with releases older than any supported system's
            ostree={"stat": {"exists": coreos}},
            os_variant_coreos={"changed": not coreos},
            usr={"stat": {"writeable": not coreos and family != "Flatcar"}},
            ctr_oci_spec={
                "stdout": specification if specification.rstrip().endswith("}") else '{"ociVersion": "1.1.0"}'
            },
        ),
        "crio_cgroup_driver_result": {"stdout": trusted("{{ crio_cgroup_manager }}")},
        "docker_cgroup_driver_result": {"stdout": trusted("{{ docker_cgroup_driver }}")},
        **({"bin_dir": "/opt/bin"} if family == "Flatcar" else {}),
    }


def gathered(facts: Mapping[str, Any]) -> dict[str, Any]:
    """What Ansible's setup module returned, under both of the names that Ansible gives each fact."""
    return {**_final(**facts), "ansible_facts": {name.removeprefix("ansible_"): fact for name, fact in facts.items()}}


def _final(**facts: Any) -> dict[str, Any]:
    return {name: Final(value) for name, value in facts.items()}


def _is_ipv4(text: object) -> bool:
    try:
        return isinstance(text, str) and bool(ipaddress.IPv4Address(text))
    except ValueError:
        return False
