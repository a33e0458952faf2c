# SPDX-License-Identifier: GPL-3.0-or-later
"""Make a service take its new settings, or its old ones again, and notice the pods that this costs."""

import contextlib
import time
from typing import TYPE_CHECKING, Callable, Dict, List, Optional

from .._common._process import NodeError
from .._host import _service_log, _systemctl
from .._runtime import _cri
from . import _verify

if TYPE_CHECKING:
    from typing import Final

    from .._common._protocol import Neighbour, ObservedService, Service, Setup


PODS_NAMED = 20

UP: "Final" = "up"
DOWN: "Final" = "down"  # meant to run, and failing
IDLE: "Final" = "idle"  # stopped by somebody, or a kubelet that waits for `kubeadm join`


def observe(service: "Service") -> "ObservedService":
    """The service's entry, with how it was found."""
    status = _systemctl.status(service["unit"])
    healthz = service["old"]["healthz"]
    is_up = status.pid and (not healthz or _verify.is_healthy(*healthz))
    is_idle = status.state == "inactive" or not service["required"]
    return {
        **service,
        "found": UP if is_up else IDLE if is_idle else DOWN,
        "identity": status.identity,
        "dependents": _systemctl.dependents(service["unit"]),
    }


def observe_again(service: "ObservedService") -> "ObservedService":
    """For a transaction that was cut off: how it found the service holds, unless somebody has stopped it since."""
    return {**service, "found": IDLE} if _systemctl.status(service["unit"]).state == "inactive" else service


def expected(service: "ObservedService") -> Optional[str]:
    if service["found"] == IDLE:
        return None
    return "reload" if service["reload"] and service["found"] == UP else "restart"


def restarted_along(service: "ObservedService") -> List["Neighbour"]:
    """The kubelet or Docker, where systemd restarts it because it requires this service."""
    return [other for other in service.get("neighbours", ()) if f"{other['unit']}.service" in service["dependents"]]


def notes(service: "ObservedService", actions: Dict[str, str]) -> List[str]:
    """What the operator might not expect."""
    unit = service["unit"]
    if service["found"] == IDLE and service["required"]:
        return [f"{unit} is stopped and stays so. It takes the change at its next start."]
    others = service["dependents"] if actions.get(unit) == "restart" else []
    return [f"systemd restarts {other} too, as that requires {unit}." for other in others]


def activate(service: "ObservedService", has_started: Callable[[], bool] = lambda: False) -> Optional[str]:
    """Return the action taken: `reload`, `restart` or nothing."""
    if service["found"] == IDLE:
        return None
    if _reloaded(service, service["new"], service["old"]):
        return "reload"
    unit, setup, since = service["unit"], service["new"], time.time()
    if service.get("reload_only"):
        raise NodeError(f"{unit} did not take the reload, and a restart would load edits that it has only reloaded")
    try:
        with contextlib.ExitStack() as stack:
            if setup.get("overrides_files"):  # they hold an edit that was not in effect, and is to stay so
                stack.enter_context(_systemctl.command_override(unit, setup["words"]))
            _systemctl.restart(unit)
        if not setup.get("awaits_kubeadm"):  # older journals lack the key
            _verify.verify(unit, setup, service["old"], has_started)
    except NodeError as error:
        raise NodeError(f"{error}{_service_log.reason(unit, since, setup['environment'])}") from None
    return "restart"


def revert(service: "ObservedService") -> bool:
    """Bring a service back to its restored files, and say whether it runs with them anew."""
    if service["found"] == DOWN:
        with contextlib.suppress(NodeError):
            _systemctl.restart(service["unit"])
        return False
    return needs_revert(service) and bool(activate({**service, "new": service["old"], "old": service["new"]}))


def needs_revert(service: "ObservedService") -> bool:
    """One that never saw our files is left running."""
    return bool(service["found"] == DOWN or (service["found"] == UP and (service["reload"] or _has_restarted(service))))


def with_edited_files(service: "ObservedService") -> "ObservedService":
    """Once somebody has changed its files, the service need only run and answer with them."""
    return {**service, "old": {**service["old"], "words": [], "image": None, "overrides_files": False}}


def _has_restarted(service: "ObservedService") -> bool:
    return bool(_systemctl.status(service["unit"]).identity != service["identity"])


def _reloaded(service: "ObservedService", setup: "Setup", former: "Setup") -> bool:
    """CRI-O reports no failed reload, and misses a directory made since its start. Only what it says it runs counts."""
    try:
        if not (service["reload"] and setup["endpoint"] and _verify.reported_pause_image(setup["endpoint"])):
            return False
        _systemctl.reload(service["unit"])
        _verify.verify(service["unit"], setup, former)
    except (NodeError, ValueError):
        return False
    return True


def running_pods(endpoint: Optional[str]) -> Optional[Dict[str, str]]:
    """Names by sandbox id; None where the runtime cannot be asked."""
    try:
        sandboxes = _cri.sandboxes(endpoint) if endpoint else []
    except (NodeError, ValueError):
        return None
    return {pod["id"]: f"{pod['namespace']}/{pod['name']}" for pod in sandboxes if pod["ready"]}


def pod_warnings(endpoint: Optional[str], before: Optional[Dict[str, str]]) -> List[str]:
    if not before:
        return []
    after = running_pods(endpoint)
    if after is None:
        return ["The runtime does not say whether its pods are still running."]
    lost = sorted(name for sandbox, name in before.items() if sandbox not in after)
    warnings = [f"Pod {name} did not keep running through the restart." for name in lost[:PODS_NAMED]]
    return warnings + [f"Nor did {len(lost) - PODS_NAMED} more pods."] * (len(lost) > PODS_NAMED)
