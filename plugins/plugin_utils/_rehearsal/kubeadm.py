# SPDX-License-Identifier: GPL-3.0-or-later
"""The trial of kubeadm: the commands that it is given on a host, and what their answers mean."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from ...module_utils._common._process import NodeError
from .._base import version
from .._base.errors import present
from .._base.shapes import Json, mapping, text
from .._checks._joining import will_init
from .._model.evidence import Evidence
from .._model.fleet import Host
from .._model.kubeadm import MANIFESTS
from .._model.rehearsal import Trial
from .._policy import kubeadm_step
from .._read.kubeadm import api, kubeadm_config
from .._read.kubeadm.manifests import read_manifests

if TYPE_CHECKING:
    from ...module_utils._common._protocol import KubeadmAnswer

Command = Literal["apply", "node", "init", "join"]

DRY_RUN = "--dry-run"
ETCD_PHASE = ("init", "phase", "etcd", "local")

_OWN_CONFIG = "/etc/kubernetes/lockstep-rehearsal.yaml"
_ENDPOINT = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
_PREFLIGHT_ERROR = re.compile(r"\[ERROR [^\]]+\].*?(?=\[ERROR |\nerror|\Z)", re.S)
# A run that only prints can fail in many ways. In these phases, the real command would fail too.
_OF_THE_FILES = re.compile(r"error execution phase (?:etcd|control-plane|kubelet-start)")
_QUOTED_PATCH = re.compile(r'(?<=":)\n[\[{].*\n:')  # it may hold secrets
_NO_CLUSTER = "failed to request the cluster-info"
# These speak of the network or of the enclosure, and not of a setting.
_NO_ANSWER = re.compile(
    r"connection refused|no route to host|i/o timeout|TLS handshake timeout|Client\.Timeout|too many requests"
    rf"|{_NO_CLUSTER}|read-only file system|unable to load kernel module|unable to chroot",
    re.I,
)


@dataclass(frozen=True)
class Commands:
    """The arguments of kubeadm's runs. Those of `printing` only print future files that `judged` does not."""

    judged: list[list[str]]
    printing: list[list[str]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # that only these runs see


def command_of(host: Host) -> Command:
    if not host.node.kubeadm.joined:
        return "init" if will_init(host) else "join"
    if host.node.kubespray:
        first = next((each for each in host.cluster.hosts if each.node.kubeadm.pod("kube-apiserver")), None)
        return "apply" if host is first else "node"
    return "apply" if "apply" in kubeadm_step.steps(host) and not _is_applied(host) else "node"


def commands(host: Host, evidence: Evidence, command: Command) -> Commands:
    """For a host that is not kubespray's. Raises NodeError if there are none."""
    if command in ("init", "join"):
        return _before_joining(host, evidence, command)
    step = present(host.node.kubeadm.steps)[command]
    if any(word.startswith(DRY_RUN) for word in step.arguments):
        raise NodeError(f"kubeadm's options have a {DRY_RUN} of their own, which could turn ours off")
    # At the end it could be taken for the value of a flag, and the run would be a real one.
    own = ["upgrade", command, DRY_RUN, *kubeadm_step.arguments(host, command)[2:]]
    if not host.node.kubeadm.pod("kube-apiserver") or "kube-apiserver" in step.leaves:
        return Commands([own])
    printing = []
    if command == "node" and not _is_applied(host):
        # `node` takes its version from the stored configuration, which `apply` has yet to change.
        patches = [f"--patches={step.patches}"] if step.patches else []
        forced = ["--force", "--ignore-preflight-errors=all"]
        printing.append(["upgrade", "apply", f"v{host.wanted.target}", DRY_RUN, *forced, *patches])
    # No dry run of an upgrade prints etcd's manifest. `init` makes it with the same code.
    config = None if "etcd" in step.leaves else _etcd_config(host, evidence, step.patches)
    if config is None:
        return Commands([own], printing)
    return Commands([own], [*printing, [*ETCD_PHASE, f"--config={_OWN_CONFIG}", DRY_RUN]], {_OWN_CONFIG: config})


def trials(host: Host, given: Commands, answers: Sequence[KubeadmAnswer]) -> list[Trial]:
    """Their messages are not yet masked."""
    complaint = answers[-1]["complaint"]
    if complaint is None or (len(answers) > len(given.judged) and not _OF_THE_FILES.search(complaint)):
        pretended = ["its health-check Job and its changes to the API"]
        return [Trial("kubeadm", "passed", untried=pretended if host.node.kubeadm.joined else [])]
    if _NO_CLUSTER in complaint and host.cluster.version is None:
        return [Trial("kubeadm", "passed", untried=["the discovery of its cluster, which is not there yet"])]
    messages = [one_sentence(each) for each in _PREFLIGHT_ERROR.findall(complaint) or [complaint]]
    # kubeadm wraps a socket that does not answer in an error of its own, and that is a refusal.
    return [
        Trial("kubeadm", "not-tried" if _NO_ANSWER.search(each) and "ERROR CRI" not in each else "refused", each)
        for each in messages
    ]


def printed(given: Commands, answers: Sequence[KubeadmAnswer]) -> dict[str, str]:
    """The files that kubeadm would write, by path. The manifests are left out unless it has printed them all."""
    files: dict[str, str] = {}
    for arguments, answer in zip([*given.judged, *given.printing], answers, strict=False):
        # The kubelet's config is as the host's own command writes it.
        only = MANIFESTS if arguments in given.printing and arguments[0] == "upgrade" else "/"
        files |= {path: content for path, content in answer["files"].items() if path.startswith(only)}
    if answers[-1]["complaint"]:
        return {path: content for path, content in files.items() if not path.startswith(MANIFESTS)}
    return files


def one_sentence(complaint: str) -> str:
    return " ".join(_QUOTED_PATCH.sub("", complaint).split()).removeprefix("error: ")


def _is_applied(host: Host) -> bool:
    stored = host.cluster.config.version if host.cluster.config else None
    return stored is not None and version.parse(stored.value) == host.wanted.target


def _before_joining(host: Host, evidence: Evidence, command: Command) -> Commands:
    """The preflight validates the file first, and as leniently as the real command does."""
    path = host.options.kubeadm_config
    if path is None:
        raise NodeError(f"lockstep_kubeadm_config does not name the file that `kubeadm {command}` will be given")
    config = f"--config={path}"
    if command == "init":
        preflight, kubelet = (["init", "phase", phase, config, DRY_RUN] for phase in ("preflight", "kubelet-start"))
        return Commands([preflight], [kubelet])
    # This phase only reads and pulls. Its dry run would wait for ever, as it knows no token but one of its own.
    documents = kubeadm_config.read_file(evidence.files, path).documents
    files = {path: _as_text([_impatient(each.value) for each in documents.values()])} if documents else {}
    return Commands([["join", "phase", "preflight", config]], files=files)


def _impatient(document: Json) -> Json:
    """By default, `join` looks for its cluster for five minutes."""
    if document.get("kind") != "JoinConfiguration":
        return document
    section, key = (
        ("discovery", "timeout") if text(document.get("apiVersion")).endswith("v1beta3") else ("timeouts", "discovery")
    )
    return {**document, section: {**mapping(document.get(section)), key: "20s"}}


def _as_text(documents: list[Json]) -> str:
    return "\n---\n".join(map(json.dumps, documents)) + "\n"


def _etcd_config(host: Host, evidence: Evidence, patches: str | None) -> str | None:
    """All that etcd's manifest is made from, and no more: `init` validates what an upgrade lets pass."""
    stored = api.stored_config(api.api_reply(evidence, host.options) or {})
    manifests = read_manifests(evidence.files, None).own
    if stored is None or stored.cluster is None or stored.config.external_etcd or "kube-apiserver" not in manifests:
        return None
    cluster, kubelet = stored.cluster, host.node.kubelet
    endpoint = text(manifests["kube-apiserver"].document.get("metadata", "annotations", _ENDPOINT))
    local = {key: value for key, value in mapping(cluster.get("etcd", "local")).items() if not key.endswith("SANs")}
    documents: list[Json] = [
        {
            "kind": "InitConfiguration",
            "localAPIEndpoint": {"advertiseAddress": endpoint.rpartition(":")[0].strip("[]")},
            "nodeRegistration": {
                "name": host.node.kubeadm.node_name,
                "criSocket": kubelet.endpoint.value if kubelet and kubelet.endpoint else None,
            },
            "patches": {"directory": patches},
        },
        {
            "kind": "ClusterConfiguration",
            "kubernetesVersion": f"v{host.wanted.target}",
            "etcd": {"local": local},
            "featureGates": {"RootlessControlPlane": True}
            if cluster.get("featureGates", "RootlessControlPlane")
            else {},
            **{key: cluster.get(key) for key in ("imageRepository", "certificatesDir")},
        },
    ]
    return _as_text([{"apiVersion": cluster.get("apiVersion"), **each} for each in documents])
