# SPDX-License-Identifier: GPL-3.0-or-later
"""Check whether the target's kubeadm can upgrade CoreDNS from the version that runs now."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import imageref, version
from .._base.version import Version
from .._data.facts import holds
from .._data.kubeadm import KubeadmRelease
from .._data.load import load
from .._fixes.diagnostic import Diagnostic, Severity
from .._model.base import Source
from .._model.fleet import Host
from .._model.kubeadm import Api
from ._api import some

_IGNORE = "pass --ignore-preflight-errors=CoreDNSUnsupportedPlugins"
_ERRORS = ("CoreDNSMigration", "CoreDNSUnsupportedPlugins")
_DEPLOYMENT = Source("Deployment kube-system/coredns")


def coredns(api: Api, target: Version, release: KubeadmRelease) -> Iterator[Diagnostic]:
    """kubeadm's preflight migrates the Corefile to its own version, whatever dns.imageTag and dns.disabled say."""
    image, wanted = imageref.parse(api.coredns_image), version.parse(release.coredns)
    if not image or not image.tag or not wanted or not holds("kubeadm", "migrates_corefile", target):
        return
    tag, data = image.tag.removeprefix("v"), load("coredns")
    if tag == str(wanted) or not api.corefile:
        return
    running, known = version.parse(tag), [version.known(one) for one in data["releases"]]
    if running and running <= wanted and (tag in data["releases"] or (running > known[-1] and tag == str(running))):
        steps = [step for step in known if running < step <= wanted] or known[-1:]
        yield from _corefile(api.corefile, steps, "blocker" if wanted in known else "warning")
        return
    # A later patch than our data may have moved on to the very version that runs.
    unsure = running is not None and running > wanted and not release.covers(target)
    yield Diagnostic(
        "warning" if unsure else "blocker",
        f"kubeadm {target} {'may not' if unsure else 'does not'} know how to upgrade CoreDNS from {image.tag}",
        f"Run a CoreDNS release up to {release.coredns}. If you manage CoreDNS yourself, set dns.disabled in "
        f"kubeadm-config, {_IGNORE},CoreDNSMigration, and waive this finding.",
        found=image.tag,
        expected=f"a release up to {release.coredns}",
        source=_DEPLOYMENT,
    )


def no_coredns(host: Host, api: Api, target: Version) -> Iterator[Diagnostic]:
    """kubeadm's preflight looks for CoreDNS even if dns.disabled is set and its phase is skipped."""
    if "corefile" not in api.absent or not holds("kubeadm", "needs_corefile", target):
        return
    if host.node.kubespray:
        ignored, how = host.node.kubespray.ignored, f"Add {' and '.join(_ERRORS)} to kubeadm_ignore_preflight_errors."
    else:
        step = (host.node.kubeadm.steps or {}).get("apply")
        ignored = step.ignored if step else None
        how = f"If that is intended, have kubeadm ignore {' and '.join(_ERRORS)}."
    if "all" not in (ignored or ()) and not all(name.lower() in (ignored or ()) for name in _ERRORS):
        summary = f"the cluster has no coredns ConfigMap, so the preflight of kubeadm {target} fails"
        yield Diagnostic("blocker", summary, how)


def _corefile(names: list[str], steps: list[Version], severity: Severity) -> Iterator[Diagnostic]:
    unsupported = [name for name in names if not _is_known(name, steps)]
    plugins = [name for name in unsupported if " " not in name or name.partition(" ")[0] not in unsupported]
    if plugins:
        yield Diagnostic(
            severity,
            f"kubeadm's preflight stops at what it cannot migrate in the Corefile: {some(plugins)}",
            f"Check that CoreDNS {steps[-1]} still supports it and {_IGNORE}, or remove it for the upgrade.",
            found=some(plugins, 20),
            source=Source("ConfigMap kube-system/coredns"),
        )


def _is_known(name: str, steps: list[Version]) -> bool:
    data = load("coredns")
    plugin, _, option = name.partition(" ")
    if plugin not in data["plugins"] or (option and option not in data["plugins"][plugin]):
        return False
    since, until = version.parse(data["since"].get(name)), version.parse(data["until"].get(name))
    return (since is None or since <= steps[0]) and (until is None or steps[-1] <= until)
