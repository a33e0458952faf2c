# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `runtime-setting-ignored`."""

from __future__ import annotations

from .._base.imageref import same_image
from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Host
from .._model.runtime import CGROUP_DRIVER, PAUSE_IMAGE, Ignored, Runtime
from ._kubespray import RUNTIME_VARIABLES, WithKubespray, rewrites_file
from ._needs import TARGET_RUNTIME
from ._registry import Verdicts, check
from ._runtime import kubelet_driver, kubelet_releases, named, target_runtime


@check(
    "runtime-setting-ignored",
    severities=("warning",),
    needs=(TARGET_RUNTIME,),
    kubespray=WithKubespray(RUNTIME_VARIABLES, rewrites_file),
)
def runtime_setting_ignored(host: Host) -> Verdicts:
    """A pause image, cgroup driver or registry setting is written down but has no effect.

    The runtimes ignore a key in the wrong table, a table that a later file replaces, and a file that nothing
    imports, mostly without a warning. The file then shows a value that the node does not use.

    Fix: move the setting to where this release reads it, or delete it. docs/runtimes.md says where that is.

    Quiet: a drop-in or flag sets the same key again, unless the value that loses is the wanted one; a driver or
    registry setting equals the one in effect.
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
            "Move what you want to where it takes effect (docs/runtimes.md), and delete the rest.",
            found=first.value,
            source=first.source,
        )


def _was_meant(host: Host, runtime: Runtime, item: Ignored) -> bool:
    if item.subject == PAUSE_IMAGE:
        wanted, used = host.wanted.pause_image, runtime.sandbox_image
        return same_image(item.value, wanted) and not (used and same_image(used.value, wanted))
    if item.subject == CGROUP_DRIVER:
        kubelets = kubelet_driver(host, runtime, next(reversed(kubelet_releases(host)), None))
        return kubelets is not None and kubelets.value == item.value
    return False
