# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `package-unavailable`."""

from __future__ import annotations

from .._base import version
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Skip
from .._model.fleet import Host
from .._model.packages import Packages
from .._policy.packages.skew import skew_of
from .._policy.packages.supply import Need, lacking, managed, need_for_repair, need_for_target, refusal
from ._registry import Verdicts, check

_OTHER_SOURCE = "or name another source with lockstep_package_repository"


@check("package-unavailable", severities=("blocker", "unknown"), role="kubelet_version")
def package_unavailable(host: Host) -> Verdicts:
    """The package source for the needed minor version does not offer the needed version.

    The upgrade would stop at the first node that cannot install it, with the others half done.

    Fix: add the version to your mirror, or name another source with `lockstep_package_repository`.

    Quiet: the kubelet is not installed from a package, or the node's source simply has not been switched to the new
    minor version yet. In that case the audit queries the new source, without changing the node.
    """
    packages, skew = managed(host), skew_of(host)
    if packages is None:
        if host.wanted.target and host.node.kubelet and not host.node.live and host.node.packages is None:
            yield ON_A_TREE
        return
    # Drift stops nothing, so its own finding says if the source cannot supply the repair.
    repair = need_for_repair(host) if skew and skew.kind != "drift" else None
    needs = {need.version: need for need in (need_for_target(host), repair) if need}
    yield from dict.fromkeys(verdict for need in needs.values() if (verdict := _verdict(host, packages, need)))


def _verdict(host: Host, packages: Packages, need: Need) -> Diagnostic | Skip | None:
    offer, unread = packages.offers.get(need.version.short), packages.unread
    if unread and unread.certain:
        return Diagnostic(
            "blocker", unread.message, "Correct it: `apt-get update` shows what is wrong.", source=unread.source
        )
    if offer is None:
        return _not_asked(host, need)
    names = lacking(packages, need)
    if not names:
        return None
    source = next((repository.source for repository in packages.repositories), None)
    if reason := refusal(packages, need):
        offered = (version.parse(text) for text in offer.versions.get(names[0], []))
        newest = max((one for one in offered if one and one.minor_version == need.version.minor_version), default=None)
        remedy = f"Add {need.release} to the source, {_OTHER_SOURCE}."
        if offer.url and ".kubernetes.io" in offer.url:
            remedy = "This source is shut down. Move to pkgs.k8s.io and its signing key, or to a mirror of it."
        return Diagnostic("blocker", reason, remedy, str(newest) if newest else None, need.release, source)
    problem = unread or offer.problem
    summary = f"{offer.url or 'the package sources'} could not be asked for {need.release}"
    remedy = f"Let the node reach it, {_OTHER_SOURCE}. lockstep_probe_packages=false skips this query."
    return Diagnostic("unknown", f"{summary}: {problem.message}" if problem else summary, remedy, source=source)


def _not_asked(host: Host, need: Need) -> Diagnostic | Skip:
    if not host.node.live:
        return ON_A_TREE
    if not host.options.probe_packages:
        return Skip("lockstep_probe_packages is false")
    if host.options.from_reports:
        return Skip("lockstep_from_reports is set, and the saved audit did not ask for this version")
    return Diagnostic("unknown", f"the package source was not asked for {need.release}", "Run the audit again.")
