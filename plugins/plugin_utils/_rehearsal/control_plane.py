# SPDX-License-Identifier: GPL-3.0-or-later
"""The trial of the target's control plane: what each component is given, and what its answer means."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ...module_utils._common._process import NodeError
from ...module_utils._rehearsal._control_plane_trial import API_SERVER, CONTROLLER_MANAGER, ETCD, STAND_IN
from .._base.shapes import mapping, mappings, sequence, text
from .._formats.flags import tokens
from .._formats.yaml import yamlfile
from .._model.evidence import Evidence
from .._model.files import Files
from .._model.fleet import Host
from .._model.kubeadm import COMPONENTS, CONTROL_PLANE, MANIFESTS
from .._model.rehearsal import Trial
from .._policy.images.needed import release_for
from .._read.kubeadm.manifests import Manifest, read_manifest
from .._read.registries.routes import runtime_address
from . import answers, pods

if TYPE_CHECKING:
    from ...module_utils._common._protocol import ControlPlaneTrial, HttpProbe, TrialAnswer, TrialPod

_LOOPBACK = "127.0.0.1"
_PORTS = {API_SERVER: 6443, CONTROLLER_MANAGER: 10257, "kube-scheduler": 10259}
_ETCD_HEALTH_PORT, _STAND_IN_PORT = 23810, 23790
_PORT_OFFSET = 24000
_STAND_IN_URL = f"http://{_LOOPBACK}:{_STAND_IN_PORT}"
_ETCD_DATA = "/var/lib/etcd"
_KUBECONFIGS = ("kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig")
_NEEDS_NETWORK = {
    "audit-webhook-config-file": "the audit webhook",
    "authentication-token-webhook-config-file": "the authentication webhook",
    "authorization-webhook-config-file": "the authorization webhook",
    "authentication-config": "the JWT issuers of --authentication-config",
    "authorization-config": "the webhooks of --authorization-config",
    "oidc-issuer-url": "the OIDC issuer",
    "egress-selector-config-file": "the egress proxy",
    "tracing-config-file": "the tracing collector",
    "cloud-provider": "the cloud provider",
    "etcd-servers-overrides": "the etcd of --etcd-servers-overrides",
}


def request(host: Host, future: Evidence, written: Mapping[str, bytes]) -> ControlPlaneTrial:
    manifests = _manifests(future.files)
    runtime = runtime_address(host.node.runtime)
    if API_SERVER not in manifests or runtime is None:
        raise NodeError("the host has no manifest of an API server, or no container runtime")
    advertised = answers.addresses_in([manifests[API_SERVER].value("advertise-address") or ""])
    address = (advertised or [_LOOPBACK])[0]
    name = host.node.machine.hostname if host.node.machine else host.name
    made = {each: pods.pod_of(one, written, name, address, _ready(one)) for each, one in manifests.items()}
    for pod in made.values():
        _move_low_port(pod)
        pod["reads"] = [path for value in _values(pod) if pod["user"] and (path := pods.on_host(pod, value))]
    etcd_data = [_ETCD_DATA]
    if ETCD in made:
        etcd_data += _start_alone(made[ETCD])
    _cut_off(api_server := made[API_SERVER])
    for each in set(made) - {ETCD, API_SERVER}:
        _aim_at(api_server["ready"], address, made[each], future.files)
    if CONTROLLER_MANAGER in made:  # at its usual rate, it takes several seconds to make its service accounts
        _add(made[CONTROLLER_MANAGER], "--kube-api-qps=1000", "--kube-api-burst=1000")
    if stand_in := _stand_in(host, future, made.get(ETCD)):
        made[STAND_IN] = stand_in
    return {
        "runtime": runtime,
        "pods": {**made, API_SERVER: _with_etcd(api_server, _value(api_server, "etcd-servers"), replace_own=False)},
        "uses_own_etcd": _uses_own_etcd(manifests),
        "api_server_with_stand_in": _with_etcd(api_server, _STAND_IN_URL, replace_own=True),
        "etcd_data": etcd_data,
        "addresses": answers.addresses_in(word for pod in made.values() for word in _words(pod)),
        "advertised": advertised,
    }


def trials(future: Evidence, request: ControlPlaneTrial, reply: Mapping[str, TrialAnswer]) -> list[Trial]:
    found = []
    for name, manifest in _manifests(future.files).items():
        answer = reply[name]
        if answer["outcome"] == "refused" and manifest.document.get("spec", "initContainers"):
            reason = f"its init containers are not run, and without them it says: {answer['message']}"
            answer = {"outcome": "not-tried", "message": reason}
        found.append(answers.trial(name, answer, _untried(manifest, request)))
    return found


def _manifests(files: Files) -> dict[str, Manifest]:
    paths = {name: f"{MANIFESTS}/{name}.yaml" for name in COMPONENTS}
    try:
        return {name: read_manifest(files, path) for name, path in paths.items() if files.exists(path)}
    except yamlfile.YamlError as error:
        raise NodeError(error.problem.message) from None


def _words(pod: TrialPod) -> list[str]:
    return [*pod["command"], *pod["arguments"]]


def _add(pod: TrialPod, *flags: str) -> None:
    """The last of two flags wins, and the first must still be well formed."""
    pod["arguments"] = [*pod["arguments"], *flags]


def _value(pod: TrialPod, name: str) -> str:
    """A flag's value, with the pod's variables expanded."""
    return next((token.value or "" for token in reversed([*tokens(_words(pod))]) if token.name == name), "")


def _values(pod: TrialPod) -> list[str]:
    return [token.value for token in tokens(_words(pod)) if token.value]


def _probe(host: str, port: int, path: str, secure: bool) -> HttpProbe:
    return {"name": "readiness", "host": host, "port": port, "path": path, "secure": secure}


def _ready(manifest: Manifest) -> HttpProbe:
    if manifest.name not in CONTROL_PLANE:
        return _probe(_LOOPBACK, _ETCD_HEALTH_PORT, "/health", secure=False)
    bound, port = manifest.value("bind-address") or "0.0.0.0", manifest.value("secure-port") or ""
    # kubeadm gives the scheduler this probe from the release in which it has /readyz.
    has_readyz = manifest.document.get(*manifest.container, "readinessProbe", "httpGet", "path") == "/readyz"
    return _probe(
        _LOOPBACK if bound in ("0.0.0.0", "::") else bound,
        int(port) if port.isdecimal() and int(port) < 1 << 16 else _PORTS[manifest.name],
        "/readyz?verbose" if manifest.name == API_SERVER or has_readyz else "/healthz?verbose",
        secure=True,
    )


def _move_low_port(pod: TrialPod) -> None:
    """A port such as 443 needs a capability."""
    if (port := pod["ready"]["port"]) in range(1, 1024):
        _add(pod, f"--secure-port={port + _PORT_OFFSET}")
        for probe in (pod["ready"], *pod["probes"]):
            probe["port"] += _PORT_OFFSET * (probe["port"] == port)


def _start_alone(pod: TrialPod) -> list[str]:
    """Make etcd the only member of a new cluster. Returns where the host has its real data."""
    peers = (_value(pod, "initial-advertise-peer-urls") or "http://localhost:2380").split(",")
    health = f"http://{_LOOPBACK}:{_ETCD_HEALTH_PORT}"
    _add(
        pod,
        "--initial-cluster=" + ",".join(f"{_value(pod, 'name') or 'default'}={url}" for url in peers),
        "--initial-cluster-state=new",
        "--listen-metrics-urls=" + ",".join(filter(None, (_value(pod, "listen-metrics-urls"), health))),
    )
    paths = [pods.on_host(pod, _value(pod, name)) for name in ("data-dir", "wal-dir")]
    stored = [mount["source"] for mount in pod["mounts"] if mount["name"] == "etcd-data"]
    return [path for path in (*paths, *stored) if path]


def _cut_off(pod: TrialPod) -> None:
    """Let the API server start without its webhooks, its KMS plugin and its old audit logs."""
    if _value(pod, "audit-webhook-mode").startswith("blocking"):
        _add(pod, "--audit-webhook-mode=batch")
    _edit(pod, _value(pod, "authorization-config"), r"""(failurePolicy"?:\s*["']?)Deny""", r"\1NoOpinion")
    path = _value(pod, "encryption-provider-config")
    if source := pods.on_host(pod, path):
        pod["encryption_config"] = (path, source)
    logs = pods.mount_of(pod, log := _value(pod, "audit-log-path"))
    others = [value for value in _values(pod) if value != log]
    # The copy of a directory that holds only logs would cost memory, and tell nothing.
    if logs and logs["path"] == posixpath.dirname(log) and not any(pods.mount_of(pod, one) is logs for one in others):
        logs["source"] = None


def _edit(pod: TrialPod, path: str, pattern: str, replacement: str) -> None:
    if source := pods.on_host(pod, path):
        pod["edits"].append({"path": path, "source": source, "pattern": pattern, "replacement": replacement})


def _aim_at(server: HttpProbe, address: str, pod: TrialPod, files: Files) -> None:
    """A kubeconfig may name a load balancer, which the enclosure lacks."""
    hosts = [address, _LOOPBACK, "localhost"] if server["host"] == _LOOPBACK else [server["host"]]
    own = [f"https://{f'[{host}]' if ':' in host else host}:{server['port']}" for host in hosts]
    for path in sorted({_value(pod, name) for name in _KUBECONFIGS}):
        source = pods.on_host(pod, path)
        for url in _servers(files, source) if source else ():
            if url not in own:
                _edit(pod, path, re.escape(url), own[0])


def _servers(files: Files, kubeconfig: str) -> list[str]:
    with contextlib.suppress(yamlfile.YamlError):
        clusters = mappings(yamlfile.read(files, kubeconfig).get("clusters"))
        return [url for cluster in clusters if (url := text(mapping(cluster.get("cluster")).get("server")))]
    return []


def _uses_own_etcd(manifests: Mapping[str, Manifest]) -> bool:
    if ETCD not in manifests:
        return False
    own = {_LOOPBACK, "localhost", "[::1]", *_hosts(manifests[ETCD].value("listen-client-urls"))}
    return not own.isdisjoint(_hosts(manifests[API_SERVER].value("etcd-servers")))


def _hosts(urls: str | None) -> list[str]:
    return re.findall(r"://(\[[^\]]*\]|[^:/,]*)", urls or "")


def _stand_in(host: Host, future: Evidence, own: TrialPod | None) -> TrialPod | None:
    """An external etcd often runs on this host, and its binary then saves a pull."""
    release, repository = release_for(host), host.wanted.repository
    kubeadms = f"{repository.value.rstrip('/')}/etcd:{release.etcd}" if release and repository else ""
    binary = None if own else future.find(ETCD)
    if not (own or binary or kubeadms):
        return None
    return {
        "image": own["image"] if own else "" if binary else kubeadms,
        "command": [binary or ETCD, "--data-dir=/tmp/etcd", f"--listen-peer-urls=http://{_LOOPBACK}:23800"],
        "arguments": [f"--listen-client-urls={_STAND_IN_URL}", f"--advertise-client-urls={_STAND_IN_URL}"],
        "environment": {},
        "directory": None,
        "user": 0,
        "groups": [0],
        "reads": [],
        "memory_limit": None,
        "mounts": [],
        "files": {},
        "edits": [],
        "encryption_config": None,
        "ready": _probe(_LOOPBACK, _STAND_IN_PORT, "/health", secure=False),
        "probes": [],
    }


def _with_etcd(pod: TrialPod, url: str, replace_own: bool) -> TrialPod:
    """Two --etcd-servers add up, so the value is changed where it stands."""

    def changed(words: list[str]) -> list[str]:
        words = list(words)
        for token in tokens(words):
            if token.value and token.name == "etcd-servers" and replace_own:
                words[token.last] = words[token.last].removesuffix(token.value) + url
            elif token.name == "etcd-servers-overrides":
                words[token.last] = re.sub(r"#[^,]+", lambda _: f"#{url.replace(',', ';')}", words[token.last])
        return words

    return {**pod, "command": changed(pod["command"]), "arguments": changed(pod["arguments"])}


def _untried(manifest: Manifest, request: ControlPlaneTrial) -> Iterator[str]:
    pod, document = request["pods"][manifest.name], manifest.document
    yield from (what for flag, what in _NEEDS_NETWORK.items() if _value(pod, flag))
    if manifest.name == ETCD:
        yield "its data and its peers"
    if manifest.name == API_SERVER:
        yield "the cluster's objects, with their admission webhooks"
        if not request["uses_own_etcd"]:
            yield "the external etcd"
    elif pod["edits"]:
        yield "the server that its kubeconfig names"
    if len(sequence(document.get("spec", "containers"))) > 1 or document.get("spec", "initContainers"):
        yield "the pod's other containers"
