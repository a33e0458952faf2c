# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `api-removed`."""

from __future__ import annotations

from datetime import datetime, timezone

from .._base import version
from .._fixes.diagnostic import Diagnostic
from .._model.answers import DeprecatedApi
from .._model.fleet import Cluster, Host
from .._policy.fleet import joined_hosts
from ._api import no_answer, unanswered
from ._registry import Verdicts, check

_FIND = "The API server's audit log names the client, in the events with the annotation k8s.io/removed-release."

_Use = tuple[Host, float | None, DeprecatedApi]  # with the time at which that host's API server started


@check("api-removed", severities=("warning", "unknown", "info"), scope="cluster")
def api_removed(cluster: Cluster) -> Verdicts:
    """A client has called an API that the target no longer serves.

    The upgrade itself succeeds, and stored objects are kept. That client, or a manifest that is applied again, then
    fails.

    Fix: move the client to the version that replaces it.

    Each API server counts its own requests since it started, so a rare client can be missed, and one that was corrected
    stays listed until the next restart. Helm releases and manifests in files are not read: use
    [Pluto](https://github.com/FairwindsOps/pluto) for those. It is only information where the control plane itself
    explains the requests, because the resource has no newer version yet.
    """
    target, today = cluster.target, cluster.version
    if target is None or today is None or target.minor_version <= today.minor_version:
        return
    if cluster.admin is None:
        yield unanswered(cluster, "the deprecated APIs in use")
        return
    uses: dict[str, list[_Use]] = {}
    for host in (host for host in joined_hosts(cluster) if host.node.role == "control_plane"):
        requested = host.node.answers.deprecated if host.node.answers else None
        if requested is None:
            yield no_answer(cluster, "deprecated", "the deprecated APIs in use", host)
            continue
        for api in (api for api in requested.apis if _removed_in(api) <= target.minor_version):
            name = f"{api.resource}.{api.version}.{api.group}".rstrip(".")
            uses.setdefault(name, []).append((host, requested.since, api))
    for name, found in uses.items():
        yield _diagnostic(name, found, (today.major, today.minor + 1))


def _removed_in(api: DeprecatedApi) -> version.MinorVersion:
    return version.known(f"{api.removed_in}.0").minor_version


def _diagnostic(name: str, uses: list[_Use], next_minor: version.MinorVersion) -> Diagnostic:
    api = uses[0][2]
    reads, writes = sum(one.reads for *_, one in uses), sum(one.writes for *_, one in uses)
    started = min((since for _, since, _ in uses if since), default=None)
    since = f" since {datetime.fromtimestamp(started, timezone.utc):%Y-%m-%d %H:%M} UTC" if started else ""
    has_successor = api.preferred != api.version
    # The controller manager lists every resource, and the API server writes some, at the newest version of each.
    is_explained = not has_successor and (not writes or _removed_in(api) > next_minor)
    return Diagnostic(
        "info" if is_explained else "warning",
        f"a client calls {api.resource} in {api.group}/{api.version}, which {api.removed_in} no longer serves",
        _FIND,
        found=f"{reads} reads and {writes} writes{since}",
        expected=f"{api.group}/{api.preferred}" if has_successor and api.preferred else None,
        hosts=tuple(host.name for host, *_ in uses),
        object=f"APIResource {name}",
    )
