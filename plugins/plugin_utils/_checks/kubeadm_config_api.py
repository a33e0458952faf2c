# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubeadm-config-api`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import version as _version
from .._base.version import Version
from .._data import kubeadm as releases
from .._data.schemas import kubeadm_lacks_gate
from .._fixes.diagnostic import ON_A_TREE, Diagnostic
from .._model.base import Problem
from .._model.fleet import Host
from .._model.kubeadm import Api, KubeadmConfig
from ._registry import Verdicts, check

_EDIT = "Correct it with `kubectl -n kube-system edit configmap`."
_UPLOAD = "`kubeadm init phase upload-config {} --config FILE`"


@check("kubeadm-config-api", severities=("blocker", "unknown"))
def kubeadm_config_api(host: Host) -> Verdicts:
    """The target's kubeadm cannot read the stored configuration, or the file that `init` or `join` will be given.

    kubeadm drops old versions of its configuration API, and stops at a field of the wrong type. An upgrade reads the
    `kubeadm-config`, `kubelet-config` and `kube-proxy` ConfigMaps before anything else. In a file, kubeadm also refuses
    a malformed version, repository, subnet, address or path, a gate of its own that it lacks, and a comment that stands
    alone before or after a `---`.

    Fix: correct the field. Convert an old version with `kubeadm config migrate`, using a kubeadm that still reads it.

    Quiet: the version is only deprecated, or the file is not named in `lockstep_kubeadm_config`.
    """
    kubeadm = host.node.kubeadm
    if kubeadm.given:
        yield from _given(host, kubeadm.given)
    if kubeadm.joined and not host.node.live:
        yield ON_A_TREE
    # The stored configuration is judged on one host only. cluster-unhealthy reports an API server that was not reached.
    elif kubeadm.api and kubeadm.api is host.cluster.api and not kubeadm.api.problem:
        yield from _stored(host, kubeadm.api)


def _given(host: Host, given: KubeadmConfig) -> Iterator[Diagnostic]:
    if given.problem:
        yield _broken(given.problem, "Correct the file, or lockstep_kubeadm_config, which is a path on the host.")
        return
    readers = [host.wanted.version]
    if not host.node.kubeadm.joined:
        readers.append(_version.parse(host.node.kubeadm.version))
    reader = max((version for version in readers if version), default=None)
    yield from _unsupported(given, reader, "")
    for gate in given.own_gates or ():
        if reader and not host.node.kubeadm.joined and kubeadm_lacks_gate(gate.value, reader):
            summary = f"kubeadm {reader.short} has no feature gate {gate.value}"
            remedy = "Take it out of featureGates, which is for kubeadm's own gates. A component's go in its extraArgs."
            yield Diagnostic("blocker", summary, remedy, source=gate.source)


def _stored(host: Host, api: Api) -> Iterator[Diagnostic]:
    target, version = host.cluster.target, host.cluster.version
    for problem in (api.stored.problem if api.stored else None, api.kubelet_problem, *(api.mistyped or ())):
        if problem:
            yield _broken(problem, _EDIT)
    if target is None:
        return
    for part, phase in (("kubeadm_config", "kubeadm"), ("kubelet_config", "kubelet")):
        name = part.replace("_", "-")
        if part in api.absent:
            summary = f"the cluster has no {name} ConfigMap, which an upgrade reads"
            yield Diagnostic("blocker", summary, f"Store it again with {_UPLOAD.format(phase)}.")
        elif part in api.denied:
            summary = f"{api.kubeconfig} may not read the {name} ConfigMap"
            yield Diagnostic("unknown", summary, f"Restore it and kubeadm's RBAC rules with {_UPLOAD.format(phase)}.")
    # If several minor versions lie between, each upgrade stores the configuration in a newer version.
    if api.stored and not api.stored.problem and version and target.minor <= version.minor + 1:
        yield from _unsupported(api.stored, target, f" Store the result with {_UPLOAD.format('kubeadm')}.")


def _broken(problem: Problem, remedy: str) -> Diagnostic:
    return Diagnostic("blocker" if problem.certain else "unknown", problem.message, remedy, source=problem.source)


def _unsupported(config: KubeadmConfig, reader: Version | None, then: str) -> Iterator[Diagnostic]:
    release = releases.release(reader) if reader else None
    if not reader or not release or not release.config_api or config.api_version in release.config_api:
        return
    newest = release.config_api[-1]
    remedy = (
        "With a kubeadm that reads both versions, run `kubeadm config migrate --old-config OLD --new-config FILE`."
        if config.api_version < newest
        else f"Write it in {newest}."
    )
    yield Diagnostic(
        "blocker",
        f"kubeadm {reader.short} does not read configuration in {config.api_version}",
        remedy + then,
        found=config.api_version,
        expected=" or ".join(release.config_api),
        source=config.source,
    )
