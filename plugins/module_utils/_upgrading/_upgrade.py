# SPDX-License-Identifier: GPL-3.0-or-later
"""Run kubeadm's upgrade on a node, and note how far it got, so that a later run goes on from there."""

import contextlib
import json
import os
import signal
import time
from typing import TYPE_CHECKING, Dict, Iterator, Optional

from .. import _disk
from .._change import _verify
from .._cluster import _etcd, _kube
from .._common._polling import attempts
from .._common._process import NodeError
from .._common._types import Json
from .._host import _journal
from . import _kubeadm, _old_manifests, _snapshot

if TYPE_CHECKING:
    from .._common._protocol import (
        KubeadmReply,
        KubeadmRequest,
        SnapshotReply,
        SnapshotRequest,
        UpgradeNote,
        UpgradeProgress,
        UpgradeRequest,
    )


FORMAT = 1
PROGRESS = _journal.HOME + "/upgrade.json"
HEALTHY_SECONDS = 300
# A kubelet of a new minor restarts the static pods some seconds after it has started.
STEADY_SECONDS = 15
# An API server that has just started may refuse a request or two.
UNREADABLE_SECONDS = 20
# To find none by this name, the API server decrypts every Secret, and sends us nothing of any.
_NO_SECRETS = "/api/v1/secrets?fieldSelector=metadata.name%3Dlockstep.k8s.none"


def progress(request: "UpgradeRequest") -> "UpgradeProgress":
    """Return the noted target and its steps, after waiting for what a run that was cut off left in motion."""
    noted = _noted()
    if noted["steps"] and not request.get("check"):
        with _lock(_kubeadm.SECONDS):
            noted = _noted()
        if "begun" in noted["steps"].values():
            with contextlib.suppress(NodeError):  # the audit that follows names it
                _await_api(request, 0, secrets=os.path.exists(_old_manifests.UNVERIFIED))
    return noted


def note(request: "UpgradeNote") -> Json:
    """Note that "step" is in "state", once the API has been healthy for a while if "steady" is set."""
    if request.get("steady"):
        _await_api(request, STEADY_SECONDS)
    with _lock(_journal.LOCK_SECONDS):
        _save(request["target"], request["step"], request["state"])
    return {}


def kubeadm(request: "KubeadmRequest") -> "KubeadmReply":
    """Carry out one "stage" of the step "command", which is `apply` or `node`. Only `verify` notes it as done."""
    # Half an upgrade is worse than a complete one, so a lost connection does not end it.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    stages = {"run": _run, "put_back": _put_back, "release": _release, "verify": _confirm}
    with _lock(_journal.LOCK_SECONDS):
        try:
            return stages[request["stage"]](request)
        except OSError as error:
            raise NodeError(f"{error.filename or _journal.HOME} cannot be written: {error.strerror}") from None


def etcd_snapshot(request: "SnapshotRequest") -> "SnapshotReply":
    """Save a snapshot, unless the upgrade is under way and has one from before it began."""
    with _lock(_kubeadm.SECONDS):  # a run that was cut off may still be saving one
        steps = _load(request["target"] or "")
        earlier = _snapshot.from_before(request, "apply" in steps or "node" in steps) if request["resumes"] else None
        return earlier or _snapshot.save(request)


def _run(request: "KubeadmRequest") -> "KubeadmReply":
    if request["control_plane"]:
        _etcd.require_writable()
    _await_api(request, 0, secrets=request["control_plane"])
    if request["control_plane"]:
        _etcd.require_other_members_healthy()
        if request["upgrades_etcd"]:
            _disk.require_room_for_kubeadm()
        if request["copy_manifests"]:
            _old_manifests.keep()
    _save(request["target"], request["command"], "begun")
    failure = _kubeadm.run(request["argv"])
    return {
        "failure": failure,
        "api_away": bool(failure and _api_problem(_kube.collect(request.get("kubeconfig") or ""))),
    }


def _put_back(request: "KubeadmRequest") -> "KubeadmReply":
    if "etcd" in request["manifests"]:
        _etcd.require_other_members_healthy()
    _old_manifests.replace(request["manifests"])
    _old_manifests.release()
    # The old API server answers for a while yet, and cannot read Secrets: that is no reason to give up here.
    _await_api(request, STEADY_SECONDS)
    _await_api(request, 0, secrets=True)
    return {}


def _release(request: "KubeadmRequest") -> "KubeadmReply":
    _old_manifests.release()
    return {}


def _confirm(request: "KubeadmRequest") -> "KubeadmReply":
    target = request["target"]
    running = (_await_api(request, 0, secrets=request["control_plane"]).get("local") or {}).get("version")
    if request["control_plane"] and _verify.release(running or "") != _verify.release(target):
        raise NodeError(f"this host's API server is {running or 'silent'}, not {target}")
    _old_manifests.release()
    _save(target, request["command"], "done")
    return {}


def _secrets_error(request: "UpgradeRequest") -> Optional[NodeError]:
    """Ask this host's own API server: behind a load balancer, another could answer."""
    given = request.get("kubeconfig")
    kubeconfig = given if given and not os.path.exists(_kube.ADMIN_CONF) else _kube.ADMIN_CONF
    try:
        with contextlib.closing(_kube.Client(kubeconfig, timeout=70, address=_kube.own_address())) as client:
            try:
                client.get(_NO_SECRETS)
            except _kube.ApiError as error:
                # While its cache of Secrets is not filled, only a plain page is read from etcd and shows why.
                if error.status == 429:
                    client.get("/api/v1/secrets?limit=100")
                raise
    except NodeError as error:
        return error
    return None


def _api_problem(api: Json) -> Optional[str]:
    own = api.get("local") or {}
    failing = "its checks fail: " + ", ".join(own["failing"]) if own.get("failing") else None
    return api.get("error") or own.get("error") or failing


def _await_api(request: "UpgradeRequest", steady: float, secrets: bool = False) -> Json:
    healthy_since = readable_at = time.monotonic()
    for _ in attempts(HEALTHY_SECONDS, pause=2):
        api = _kube.collect(request.get("kubeconfig") or "")
        secrets_error = _secrets_error(request) if secrets else None
        problem, now = _api_problem(api) or (secrets_error and f"it reads no Secret: {secrets_error}"), time.monotonic()
        # An API server that reaches etcd and answers with an error of its own will not get better.
        failing = (api.get("local") or {}).get("failing") or ()
        if not isinstance(secrets_error, _kube.ApiError) or secrets_error.status not in (403, 500) or "etcd" in failing:
            readable_at = now
        elif now - readable_at > UNREADABLE_SECONDS:
            raise NodeError(f"this host's API server cannot read Secrets: {secrets_error}")
        if problem:
            healthy_since = now
        elif now - healthy_since >= steady:
            return api
    raise NodeError(
        f"the API server did not become healthy within {HEALTHY_SECONDS} s: {problem or 'it comes and goes'}"
    )


@contextlib.contextmanager
def _lock(seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    with contextlib.ExitStack() as held:
        while True:
            try:
                held.enter_context(_journal.lock("/"))
                break
            except _journal.Refused:
                if time.monotonic() > deadline:
                    raise
        yield


def _load(target: str) -> Dict[str, str]:
    noted = _noted()
    return noted["steps"] if noted["target"] == target else {}


def _noted() -> "UpgradeProgress":
    try:
        with open(PROGRESS, encoding="utf-8") as stream:
            noted = json.load(stream)
        if noted["format"] != FORMAT:
            raise NodeError(f"{PROGRESS} was written by a newer release of lockstep.k8s: use that release")
        return {"target": noted["target"], "steps": dict(noted["steps"])}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {"target": "", "steps": {}}  # every step can be repeated


def _save(target: str, step: str, state: str) -> None:
    steps = {**_load(target), step: state}
    with open(PROGRESS + ".new", "w", encoding="utf-8") as stream:
        json.dump({"format": FORMAT, "target": target, "steps": steps}, stream)
        stream.flush()
        os.fsync(stream.fileno())
    os.rename(PROGRESS + ".new", PROGRESS)
