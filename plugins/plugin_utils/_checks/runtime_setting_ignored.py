# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `runtime-setting-ignored`."""

from __future__ import annotations

from .._base.imageref import same_image
from .._fixes.diagnostic import Diagnostic
from .._fixes.pullable import CORRECT_HOSTS_FILE
from .._model.fleet import Host
from .._model.runtime import CGROUP_DRIVER, PAUSE_IMAGE, Ignored, Runtime
from ._kubespray import RUNTIME_VARIABLES, WithKubespray, rewrites_file
from ._needs import TARGET_RUNTIME
from ._registry import Verdicts, check
from ._runtime import kubelet_driver, kubelet_releases, named, runtimes, target_runtime
from .image_unavailable import image_unavailable
from .pause_image_unavailable import pause_image_unavailable


@check(
    "runtime-setting-ignored",
    severities=("warning", "info"),
    needs=(TARGET_RUNTIME,),
    kubespray=WithKubespray(RUNTIME_VARIABLES, rewrites_file),
)
def runtime_setting_ignored(host: Host) -> Verdicts:
    """A pause image, cgroup driver or registry setting is written down but has no effect.

    The runtimes ignore a key in the wrong table, a table that a later file replaces, and a file that nothing
    imports, mostly without a warning. The file then shows a value that the node does not use. containerd drops a
    whole `hosts.toml` for one mistake, and then pulls from the registry itself instead of the mirror.

    Fix: move the setting to where this release reads it, or delete it. docs/runtimes.md says where that is.
    containerd's `registry.mirrors` and `registry.configs.*.tls` are deprecated, which is info while they still work.

    Quiet: a drop-in or flag sets the same key again, unless the value that loses is the wanted one; a driver or
    registry setting equals the one in effect; the finding about an image that cannot be pulled already names the
    `hosts.toml`.
    """
    runtime = target_runtime(host)
    if runtime is None:
        return
    by_cause: dict[tuple[str, str], list[Ignored]] = {}
    for item in runtime.ignored:
        if not item.overridden or _was_meant(host, runtime, item):
            by_cause.setdefault((item.source.file, item.reason), []).append(item)
    for first, *others in by_cause.values():
        *subjects, last = dict.fromkeys(item.subject for item in (first, *others))
        what = f"{', '.join(subjects)} and {last} settings have" if subjects else f"{last} setting has"
        yield Diagnostic(
            "warning",
            f"the {what} no effect on {named(host, runtime)}: {first.reason}",
            first.remedy or "Move what you want to where it takes effect (docs/runtimes.md), and delete the rest.",
            found=first.value,
            source=first.source,
        )
    yield from _hosts_files(host)
    for source in runtime.deprecated or ():
        yield Diagnostic(
            "info",
            "containerd has deprecated registry.mirrors and registry.configs.*.tls",
            "Move them to /etc/containerd/certs.d/REGISTRY/hosts.toml, and set registry.config_path in the same edit.",
            source=source,
        )


def _hosts_files(host: Host) -> Verdicts:
    """Those of the installed release count too, as it pulls the images until it is upgraded."""
    found = {
        problem.source: (runtime, problem)
        for runtime in reversed(runtimes(host))
        for problem in (runtime.hosts_files or {}).values()
        if problem
    }
    pulls = [*image_unavailable.run(host), *pause_image_unavailable.run(host)] if found else []
    for source, (runtime, problem) in found.items():
        if not any(isinstance(one, Diagnostic) and one.source == source for one in pulls):
            yield Diagnostic("warning", f"{named(host, runtime)} {problem.message}", CORRECT_HOSTS_FILE, source=source)


def _was_meant(host: Host, runtime: Runtime, item: Ignored) -> bool:
    if item.subject == PAUSE_IMAGE:
        wanted, used = host.wanted.pause_image, runtime.sandbox_image
        return same_image(item.value, wanted) and not (used and same_image(used.value, wanted))
    if item.subject == CGROUP_DRIVER:
        kubelets = kubelet_driver(host, runtime, next(reversed(kubelet_releases(host)), None))
        return kubelets is not None and kubelets.value == item.value
    return False
