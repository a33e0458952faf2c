# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `static-pod-invalid`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Host
from ._registry import Verdicts, check
from ._runtime import kubelet_releases

_GATE = "PreventStaticPodAPIReferences"


@check("static-pod-invalid", severities=("blocker",))
def static_pod_invalid(host: Host) -> Verdicts:
    """The kubelet, or the target's, refuses a static pod's manifest.

    The kubelet skips a manifest with a field of the wrong type. From 1.34 it also skips one that refers to an object
    of the API, such as a service account, a Secret or a ConfigMap. If that pod is kube-vip, the cluster's address goes
    with it.

    Fix: correct the field, or take the reference out. A static pod gets its credentials from a `hostPath` volume.

    Quiet: the kubelet's gate `PreventStaticPodAPIReferences` is off.
    """
    kubelet = host.node.kubelet
    is_allowed = kubelet is None or any(gate.name == _GATE and not gate.enabled for gate in kubelet.gates)
    refusing = [release for release in kubelet_releases(host) if release.has("refuses_api_references")]
    for pod in host.node.kubeadm.pods:
        if pod.mistyped:
            yield Diagnostic("blocker", pod.mistyped.message, "Correct the manifest.", source=pod.mistyped.source)
        if pod.api_reference and refusing and not is_allowed:
            yield Diagnostic(
                "blocker",
                f"kubelet {refusing[0].version.short} refuses the static pod {pod.name}, "
                f"because its {pod.api_reference.value} refers to an object of the API",
                "Take that out of the manifest. Give the pod what it needs in a `hostPath` volume.",
                source=pod.api_reference.source,
            )
