# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `package-unavailable`."""

from __future__ import annotations

from datetime import datetime, timezone

from .._base import version
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Skip
from .._model.base import Source
from .._model.fleet import Host
from .._model.packages import Offer, Packages, SigningKey
from .._policy.packages.skew import skew_of
from .._policy.packages.supply import Need, lacking, managed, need_for_repair, need_for_target, refusal
from ._registry import Verdicts, check

_OTHER_SOURCE = "or name another source with lockstep_package_repository"
_NOTICE = 30 * 24 * 3600


@check("package-unavailable", severities=("blocker", "warning", "unknown"), role="kubelet_version", later_steps=True)
def package_unavailable(host: Host) -> Verdicts:
    """The package source for the needed minor version does not offer the needed version, or cannot be verified.

    The upgrade would stop at the first node that cannot install it, with the others half done. A signing key that
    expires within 30 days is a warning, and so is an expired one that the package manager still accepts.

    Fix: add the version to your mirror, or name another source with `lockstep_package_repository`. For an
    expired key, fetch it again: publishers extend their keys, and the node keeps its old copy.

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
    source = next((repository.source for repository in packages.repositories), None)
    reason, key = refusal(packages, need), offer.key
    if key and key.expired and reason:
        return Diagnostic("blocker", reason, _renewal(packages, offer, key), source=source)
    if key and key.problem:
        summary = f"the signatures of {offer.url or 'the package source'} could not be verified: {key.problem.message}"
        remedy = (
            "Have the repository's gpgkey name the key that signs its packages, or import that with `rpm --import`."
        )
        return Diagnostic("blocker" if reason else "unknown", reason or summary, remedy, source=source)
    if not names:
        return _expiring(host, packages, offer, source)
    if reason:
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


def _expiring(host: Host, packages: Packages, offer: Offer, source: Source | None) -> Diagnostic | None:
    key, now = offer.key, host.cluster.now
    if key is None or key.expires is None or key.expires > now + _NOTICE:
        return None
    day = datetime.fromtimestamp(key.expires, timezone.utc).date()
    state = (
        f"expires on {day}" if key.expires > now else f"expired on {day}, though {packages.manager} still accepts it"
    )
    summary = f"the signing key {key.id} of {offer.url or 'the package source'} {state}"
    return Diagnostic("warning", summary, _renewal(packages, offer, key), source=source)


def _renewal(packages: Packages, offer: Offer, key: SigningKey) -> str:
    otherwise = "If the new copy has the same date, the source's publisher must extend the key."
    if packages.manager == "dnf":
        if key.location:
            return f"Have {key.location} hold the extended key, or name another copy in the repository's gpgkey."
        remove = f"rpm --erase gpg-pubkey-{(key.id or '')[-8:].lower()}"
        return f"Remove the node's copy with `{remove}`, so that dnf imports it again from gpgkey. {otherwise}"
    # Only the layout of pkgs.k8s.io and its mirrors says where the key is published.
    url = f"{offer.url.rstrip('/')}/Release.key" if offer.url and offer.url.rstrip("/").endswith("/deb") else "KEY_URL"
    if key.location is None:
        return f"Fetch the key again, and replace the copy that the source's Signed-By holds or names. {otherwise}"
    save = f"-o {key.location}" if key.location.endswith(".asc") else f"| gpg --dearmor --yes -o {key.location}"
    if key.location == "/etc/apt/trusted.gpg":  # it holds other sources' keys too
        save = f"| gpg --no-default-keyring --keyring {key.location} --import"
    return f"Fetch the key again: `curl -fsSL {url} {save}`. {otherwise}"


def _not_asked(host: Host, need: Need) -> Diagnostic | Skip:
    if not host.node.live:
        return ON_A_TREE
    if not host.options.probe_packages:
        return Skip("lockstep_probe_packages is false")
    if host.options.from_reports:
        return Skip("lockstep_from_reports is set, and the saved audit did not ask for this version")
    return Diagnostic("unknown", f"the package source was not asked for {need.release}", "Run the audit again.")
