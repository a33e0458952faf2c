# SPDX-License-Identifier: GPL-3.0-or-later
"""Start the target's control plane on an empty etcd, and wait until each component is ready or has stopped."""

import contextlib
import http.client
import re
import socket
import time
from functools import partial
from typing import TYPE_CHECKING, Dict, List, Optional, Tuple

from .._cluster import _kube
from .._cluster._kube_client import Client
from .._common._network import tls_context
from .._common._polling import attempts
from .._common._process import NodeError
from . import _pod_files, _production, _refusal, _stand_ins
from ._addresses import own_addresses
from ._enclosure import Enclosure, Process, Program
from ._image_files import Image, image_files

if TYPE_CHECKING:
    from .._common._protocol import ControlPlaneTrial, HttpProbe, TrialAnswer, TrialPod

ETCD, API_SERVER, CONTROLLER_MANAGER = "etcd", "kube-apiserver", "kube-controller-manager"
STAND_IN = "stand-in"  # an etcd of ours, for an API server whose own is external or does not start

_SECONDS = 120  # for each stage; the API server gives up a start-up hook after a minute
_MEMORY = 1024 << 20
_STUCK_SECONDS = 25
_PROBE_SECONDS = 3
_SETTLE_SECONDS = 0.5  # a controller that has just been started may still end its manager
_CLOSED, _SILENT = -1, 0  # in place of an HTTP status
_NEEDS_NETWORK = "dial (?:tcp|udp|unix)|no such host"
_NEEDS_TIME = "timed out|[Tt]imeout|deadline exceeded|in a timely fashion"


def run(request: "ControlPlaneTrial") -> Dict[str, "TrialAnswer"]:
    """By component. Raises NodeError if the real control plane cannot spare the trial."""
    pods, answers, images = request["pods"], {}, {}
    _production.require_room(_MEMORY)
    for name, pod in pods.items():
        try:
            images[name] = image_files(request["runtime"], pod["image"]) if pod["image"] else None
        except NodeError as error:
            answers[name] = _not_tried(str(error))
    _production.require_room(_MEMORY)  # a pull can take minutes
    addresses = sorted({*own_addresses(request["addresses"]), *request["advertised"]})
    with contextlib.closing(_production.RealServer()) as real:
        real.require_ready()
        with Enclosure(5 * _SECONDS, _MEMORY, addresses) as enclosure:
            _Trial(request, images, answers, enclosure, real).run()
    return {name: answer for name, answer in answers.items() if name != STAND_IN}


def _not_tried(reason: str) -> "TrialAnswer":
    return {"outcome": "not-tried", "message": reason}


def _refused(message: str) -> "TrialAnswer":
    return {"outcome": "refused", "message": message}


class _Trial:
    def __init__(
        self,
        request: "ControlPlaneTrial",
        images: Dict[str, Optional[Image]],
        answers: Dict[str, "TrialAnswer"],
        enclosure: Enclosure,
        real: _production.RealServer,
    ) -> None:
        self._request, self._pods, self._images = request, request["pods"], images
        self._answers, self._enclosure, self._real = answers, enclosure, real
        self._running: Dict[str, Process] = {}
        self._failing: Dict[str, List[str]] = {}  # the checks that each component named when it last answered
        self._since: Dict[str, float] = {}  # when they last changed
        self._starved = False  # one that had answered did not answer in time, so a timeout may be the machine's

    def run(self) -> None:
        self._stage([ETCD])
        if ETCD in self._running and self._request["uses_own_etcd"]:
            self._stage([API_SERVER], needs=ETCD)
        else:
            self._stage([STAND_IN])
            if STAND_IN in self._running:
                self._pods[API_SERVER] = self._request["api_server_with_stand_in"]
                self._stage([API_SERVER], needs=STAND_IN)
            else:
                reason = self._answers.get(STAND_IN, _not_tried("no image of etcd is known"))["message"]
                self._answers.setdefault(API_SERVER, _not_tried(f"no etcd could be started for it: {reason}"))
        self._stage([name for name in self._pods if name not in (ETCD, STAND_IN, API_SERVER)], needs=API_SERVER)
        time.sleep(_SETTLE_SECONDS)
        self._note_exits()

    def _stage(self, names: List[str], needs: Optional[str] = None) -> None:
        """Afterwards each has its answer, and only those that are ready still run."""
        names = [name for name in names if name in self._pods and name not in self._answers]
        for name in names:
            self._start(name)
        alone = needs is not None and needs not in self._running
        for _ in attempts(_SECONDS, pause=0.1):
            self._real.require_ready()
            self._note_exits()
            waiting = [name for name in names if name not in self._answers]
            if not waiting:
                return
            for name in waiting:
                if needs and not alone and needs not in self._running:
                    self._give_up(name, f"{needs} stopped before it was ready")
                elif alone and self._get(self._pods[name]["ready"])[0] > _SILENT:
                    self._give_up(name, f"it accepts its flags, but cannot finish its start without {needs}")
                elif not alone and self._is_ready(name):
                    self._answers[name] = self._kept_running(name)
                elif name == API_SERVER and self._is_stuck(name):
                    self._running.pop(name).stop()
                    self._answers[name] = _refused(
                        f"it never gets ready: /readyz fails {', '.join(self._failing[name])}"
                    )
        for name in (name for name in names if name not in self._answers):
            failing = ", ".join(self._failing.get(name, [])[:5])
            self._give_up(name, f"it was not ready after {_SECONDS} s" + (failing and f", and still failed {failing}"))

    def _start(self, name: str) -> None:
        pod, image = self._pods[name], self._images[name]
        failure = _pod_files.mount_failure(pod) or _pod_files.read_failure(pod)
        if failure:
            self._answers[name] = _refused(failure)
            return
        self._real.require_ready()
        sockets = _pod_files.kms_sockets(pod)
        listeners = [self._enclosure.inside(partial(_abstract, path)) for path in sockets if path[0] == "@"]
        self._running[name] = process = self._enclosure.start(
            Program(
                _argv(pod, image),
                pod["environment"],
                image,
                _pod_files.volumes(pod, self._request["etcd_data"]),
                _pod_files.files(pod),
                pod["directory"],
                (pod["user"], pod["groups"][0]),
                [path for path in sockets if path[0] != "@"],
            )
        )
        for listener in (*listeners, *process.listeners.values()):
            _stand_ins.serve(listener, _stand_ins.kms)

    def _note_exits(self) -> None:
        for name, process in list(self._running.items()):
            status = process.poll()
            if status is not None:
                needs_more = f"{_NEEDS_NETWORK}|{_NEEDS_TIME}" if self._starved else _NEEDS_NETWORK
                self._answers[name] = _refusal.answer(status, self._running.pop(name).output(), needs_more)

    def _give_up(self, name: str, reason: str) -> None:
        self._running.pop(name).stop()
        self._answers[name] = _not_tried(reason)

    def _is_ready(self, name: str) -> bool:
        probe = self._pods[name]["ready"]
        asked = time.monotonic()
        status, body = self._get(probe)
        if status <= _SILENT:
            self._starved |= name in self._failing and time.monotonic() >= asked + _PROBE_SECONDS
            return False
        if name == API_SERVER and status in (401, 403):
            status, body = self._enclosure.inside(lambda: _get_as_admin(probe))
        failing = re.findall(r"\[-\]([\w./-]+) failed", body)
        if failing != self._failing.get(name):
            self._failing[name], self._since[name] = failing, asked
        if name == CONTROLLER_MANAGER:  # it adds a check for each controller once it has started them all
            return status == 200 and bool(set(re.findall(r"\[\+\](\S+)", body)) - {"leaderElection", "ping"})
        return status == 200

    def _is_stuck(self, name: str) -> bool:
        """Once its start-up hooks have ended, an API server that answers promptly is not waiting for the machine."""
        failing = self._failing.get(name)
        if self._starved or not failing or any(check.startswith("poststarthook/") for check in failing):
            return False
        return time.monotonic() > self._since[name] + _STUCK_SECONDS

    def _kept_running(self, name: str) -> "TrialAnswer":
        """A component that is ready is still restarted for ever if its probes fail, or it outgrows its limit."""
        pod = self._pods[name]
        for probe in pod["probes"]:
            status = self._get(probe)[0]
            if status in (_CLOSED, 401, 404) and self._running[name].poll() is None:
                result = "connection refused" if status == _CLOSED else f"HTTP probe failed with statuscode: {status}"
                return _refused(f"its {probe['name']} of {probe['path']} on port {probe['port']} fails: {result}")
        if pod["memory_limit"] and _heap_bytes(self._running[name]) > pod["memory_limit"]:
            return _refused("it needs more memory than resources.limits.memory allows, even with an empty etcd")
        untried = ["the KMS plugin"] if _pod_files.kms_sockets(pod) else []
        return {"outcome": "passed", "message": "", "untried": untried}

    def _get(self, probe: "HttpProbe") -> Tuple[int, str]:
        return self._enclosure.inside(lambda: _get(probe))


def _argv(pod: "TrialPod", image: Optional[Image]) -> List[str]:
    """As a container runtime joins them."""
    if pod["command"] or not image:
        return [*pod["command"], *pod["arguments"]]
    return [*image.entrypoint, *(pod["arguments"] or image.command)]


def _heap_bytes(process: Process) -> int:
    """The memory that the kernel could not take back from it."""
    with open(f"/proc/{process.told['host_pid']}/status") as stream:
        return sum(int(line.split()[1]) << 10 for line in stream if line.startswith("RssAnon:"))


def _abstract(name: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind("\0" + name[1:])
    listener.listen()
    return listener


def _get(probe: "HttpProbe") -> Tuple[int, str]:
    """As the kubelet asks: with no credentials, and trusting any certificate."""
    place = (probe["host"], probe["port"])
    connection = (
        http.client.HTTPSConnection(*place, timeout=_PROBE_SECONDS, context=tls_context(verify=False))
        if probe["secure"]
        else http.client.HTTPConnection(*place, timeout=_PROBE_SECONDS)
    )
    try:
        with contextlib.closing(connection):
            connection.request("GET", probe["path"])
            response = connection.getresponse()
            return response.status, response.read(1 << 16).decode("utf-8", "replace")
    except ConnectionRefusedError:
        return _CLOSED, ""
    except (OSError, ValueError, http.client.HTTPException):
        return _SILENT, ""


def _get_as_admin(probe: "HttpProbe") -> Tuple[int, str]:
    host = f"[{probe['host']}]" if ":" in probe["host"] else probe["host"]
    try:
        with contextlib.closing(Client(_kube.ADMIN_CONF, _PROBE_SECONDS, f"{host}:{probe['port']}")) as client:
            status, body = client.request("GET", probe["path"])
    except NodeError:
        return _SILENT, ""
    return status, body.decode("utf-8", "replace")
