# SPDX-License-Identifier: GPL-3.0-or-later
"""Why kubeadm would refuse a document of its configuration: a field's type, or one of the values that it validates."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable, Iterator

from ..._base import imageref
from ..._base.shapes import fields, text
from ..._data import schemas
from ..._formats.gojson import Decoder, Misfit
from ..._formats.yaml.yamlfile import Document
from ..._model.base import Problem

_NAME = r"[a-z0-9](?:[-a-z0-9]{0,251}[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]{0,251}[a-z0-9])?)*"
_VERSION = r"(?:ci[-\w]*/.*|(?:release/)?(?:v?\d+\.\d+\.\d+[-+\w.]*|(?:latest|stable)(?:-\d+(?:\.\d+)?)?))"


def _is_address(value: str) -> bool:
    try:
        ipaddress.ip_address(value)
    except ValueError:
        return False
    return True


def _are_subnets(value: str) -> bool:
    subnets = [each.partition("/") for each in value.split(",")]
    return all(
        _is_address(re.sub(r"\b0+(?=[0-9])", "", address))  # Kubernetes takes leading zeros
        and re.fullmatch("[0-9]{1,3}", bits)
        and int(bits) <= (128 if ":" in address else 32)
        for address, _, bits in subnets
    )


def _is_endpoint(value: str) -> bool:
    match = re.fullmatch(r"\[?(.*?)\]?:([0-9]{1,5})", value)
    host, port = (match[1], int(match[2])) if match and not _is_address(value) else (value, 1)
    return 0 < port < 2**16 and bool(_is_address(host) or re.fullmatch(_NAME, host))


_Rule = tuple[str, Callable[[str], object]]
_ABSOLUTE: _Rule = ("an absolute path", lambda value: value.startswith("/"))
_SUBNETS: _Rule = ("a subnet with its mask, such as 10.96.0.0/12", _are_subnets)
_ADDRESS: _Rule = ("an IP address", _is_address)
_ENDPOINT: _Rule = ("a host name or an IP address, with a port or none, and no scheme", _is_endpoint)
_DNS_NAME: _Rule = ("a DNS name in lower case", re.compile(_NAME).fullmatch)
_REPOSITORY: _Rule = ("a registry and a path, with no scheme", lambda value: imageref.parse(f"{value}/pause"))
# An upgrade does not validate the stored configuration, but fails late at this value.
_STORED_RULES: dict[str, _Rule] = {"networking.serviceSubnet": _SUBNETS}
_RULES: dict[str, _Rule] = {
    **_STORED_RULES,
    "kubernetesVersion": ("a version with its patch, such as v1.34.3", re.compile(_VERSION).fullmatch),
    "networking.podSubnet": _SUBNETS,
    "networking.dnsDomain": _DNS_NAME,
    "nodeRegistration.name": ("a DNS name", re.compile(_NAME, re.I).fullmatch),
    "controlPlaneEndpoint": _ENDPOINT,
    **dict.fromkeys(("imageRepository", "dns.imageRepository", "etcd.local.imageRepository"), _REPOSITORY),
    **dict.fromkeys(("localAPIEndpoint.advertiseAddress", "controlPlane.localAPIEndpoint.advertiseAddress"), _ADDRESS),
    **dict.fromkeys(("certificatesDir", "etcd.local.dataDir", "caCertPath"), _ABSOLUTE),
    **dict.fromkeys((f"etcd.external.{name}File" for name in ("ca", "cert", "key")), _ABSOLUTE),
}


def header(document: Document, name: str) -> str:
    """`kind` and `apiVersion` alone are found whatever the case of their letters."""
    return text(fields(document.value).get(name.lower()))


def mistyped(document: Document) -> Iterator[Problem]:
    """An unknown field only draws a warning from kubeadm."""
    schema = schemas.of_kind(header(document, "apiVersion"), header(document, "kind"))
    for misfit in Decoder(schemas.types()).misfits(document.value, schema):
        yield Problem(misfit.message(document.file), document.source(*misfit.path))


def invalid(document: Document, stored: bool) -> Iterator[Problem]:
    for name, (wanted, fits) in (_STORED_RULES if stored else _RULES).items():
        path = tuple(name.split("."))
        if (value := text(document.get(*path))) and not fits(value):
            yield Problem(Misfit(path, wanted).message(document.file), document.source(*path))
