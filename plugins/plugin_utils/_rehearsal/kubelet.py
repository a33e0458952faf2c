# SPDX-License-Identifier: GPL-3.0-or-later
"""The trial of the target's kubelet: what it is given, and what its answer means."""

from __future__ import annotations

import contextlib
import posixpath
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ...module_utils._common._process import NodeError
from .._base import endpoint
from .._base.shapes import mapping, mappings, sequence, text
from .._base.text import decode
from .._data import components
from .._formats.flags import parse_flags
from .._formats.systemd.systemd import read_service
from .._formats.yaml import yamlfile
from .._model.evidence import Evidence
from .._model.files import MAX_PATH, Files
from .._model.fleet import Host
from .._model.rehearsal import Trial
from .._read.kubelet.kubelet import load_config
from . import answers

if TYPE_CHECKING:
    from ...module_utils._common._protocol import KubeletTrial, TrialAnswer

_ROOT = "/var/lib/kubelet"
_CERTIFICATES = "/var/lib/kubelet/pki"  # whatever --root-dir says
_KUBECONFIG_PATHS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_PODS = ("pod-manifest-path", "staticPodPath")
_SOCKETS = {"container-runtime-endpoint": "containerRuntimeEndpoint", "image-service-endpoint": "imageServiceEndpoint"}
# kubespray turns swap off and sets the sysctls before it starts the kubelet.
_BEFORE_KUBESPRAY = ("--fail-swap-on=false", "--protect-kernel-defaults=false")
_BEFORE_JOINING = (
    *("--kubeconfig=", "--bootstrap-kubeconfig=", "--client-ca-file=", "--authentication-token-webhook=false"),
    *("--authorization-mode=AlwaysAllow", "--rotate-certificates=false", "--rotate-server-certificates=false"),
)


def request(host: Host, future: Evidence, written: Mapping[str, bytes], program: str) -> KubeletTrial:
    files, node = future.files, host.node
    service = read_service(files, "kubelet", node.machine.hostname if node.machine else None)
    if service is None or not service.words or service.problem:
        reason = service.problem.message if service and service.problem else "there is no kubelet.service"
        raise NodeError(f"its command line is not known: {reason}")
    if not service.exact or "kubelet" not in posixpath.basename(service.words[0].value):
        raise NodeError("its command line is known only to systemd, or to the program through which the unit starts it")
    words = service.words[1:]
    parsed = parse_flags(words, components.kubelet_flag_types())
    flags = {flag.name: flag.value or "" for flag in parsed}
    config = load_config(future, service, parsed).values
    paths = {name: _joined(service.working_directory, value) for name, value in flags.items() if value}
    beside_config = posixpath.dirname(paths.get("config", "/"))
    values = [value for key, value in _texts("", config) if key not in _PODS]
    providers, binaries = (paths.get(f"image-credential-provider-{name}") for name in ("config", "bin-dir"))
    named = [
        *(path for name, path in paths.items() if name not in _PODS),
        *(_joined(beside_config, value) for value in values),
        *_named_by_kubeconfig(files, paths.get("kubeconfig")),
        *_named_by_kubeconfig(files, paths.get("bootstrap-kubeconfig")),
        *(_joined(binaries, name) for name in _provider_names(files, providers) if binaries),
    ]
    endpoints = [flags.get(flag) or text(config.get(field)) for flag, field in _SOCKETS.items()]
    sockets = {endpoint.with_scheme(each or endpoints[0] or endpoint.DEFAULT) for each in endpoints}
    texts = {path: decode(content) for path, content in written.items()}
    return {
        "program": program,
        "arguments": [
            *(word.value for word in words),
            *(_BEFORE_KUBESPRAY if node.kubespray else ()),
            *(() if node.kubeadm.joined else _BEFORE_JOINING),
        ],
        "environment": answers.without_proxies({name: each.value for name, each in service.environment.items()}),
        "directory": service.working_directory,
        "files": {
            **{path: content for path, content in texts.items() if path in named or _is_in(path, paths, "config-dir")},
            **({paths["lock-file"]: ""} if "lock-file" in paths else {}),
        },
        "root": paths.get("root-dir", _ROOT),
        "named": sorted({path for path in named if len(path) < MAX_PATH and path.isprintable()}),
        "directories": [*filter(None, (paths.get("cert-dir", _CERTIFICATES), paths.get("config-dir"), providers))],
        "empty_directories": [binaries] if binaries else [],
        "sockets": sorted(each.removeprefix("unix://") for each in sockets if each.startswith("unix:///")),
        "sockets_to_come": bool(node.kubespray) or not node.kubeadm.joined,
        "addresses": answers.addresses_in([*flags.values(), *values]),
        "cgroup_driver": node.runtime.reported_driver if node.runtime else None,
    }


def trials(host: Host, reply: TrialAnswer) -> list[Trial]:
    untried = ["the container runtime", "the API server", "its cgroups", "the size of its disk"]
    if host.node.kubespray:
        untried.append("swap and the sysctls, which kubespray sets first")
    if not host.node.kubeadm.joined:
        untried.append("its credentials, which the host gets when it joins")
    return [answers.trial("kubelet", reply, untried)]


def _joined(directory: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(directory, path))


def _is_in(path: str, paths: Mapping[str, str], flag: str) -> bool:
    return flag in paths and path.startswith(paths[flag] + "/")


def _texts(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each text in a document, with the key that it stands under."""
    if text(value):
        yield key, value
    for name, item in (*mapping(value).items(), *((key, item) for item in sequence(value))):
        yield from _texts(name, item)


def _document(files: Files, path: str) -> Any:
    """A file that cannot be read is for the kubelet to complain of."""
    with contextlib.suppress(yamlfile.YamlError):
        return yamlfile.read(files, path).value
    return None


def _named_by_kubeconfig(files: Files, path: str | None) -> list[str]:
    if path is None:
        return []
    found = _texts("", _document(files, path))
    return [_joined(posixpath.dirname(path), value) for key, value in found if key in _KUBECONFIG_PATHS]


def _provider_names(files: Files, path: str | None) -> list[str]:
    """From 1.34 their config may be a directory."""
    documents = [mapping(_document(files, each)) for each in files.children(path) or [path]] if path else []
    return [text(provider.get("name")) for document in documents for provider in mappings(document.get("providers"))]
