# SPDX-License-Identifier: GPL-3.0-or-later
"""Run kubeadm's upgrade on a node, and note how far it got, so that a later run goes on from there."""

import contextlib
import json
import os
import signal
import time
from typing import Any, Dict, Iterator, List, Optional

from . import _journal, _kube, _prove
from ._process import NodeError, run

Json = Dict[str, Any]

FORMAT = 1
PROGRESS = _journal.HOME + "/upgrade.json"
LOG = _journal.HOME + "/upgrade.log"
KUBEADM_SECONDS = 3600
SETTLE_SECONDS = 300
# A kubelet of a new minor restarts the static pods some seconds after it has started.
STEADY_SECONDS = 15
ATTEMPTS = 3


def progress(request: Json) -> Json:
    """Return the steps noted for "target", after waiting for what a run that was cut off left in motion."""
    steps = _load(request["target"])
    if steps and not request.get("check"):
        with _lock(KUBEADM_SECONDS):
            steps = _load(request["target"])
        if "begun" in steps.values():
            with contextlib.suppress(NodeError):  # the audit that follows names it
                _await_api(request, 0)
    return {"steps": steps}


def note(request: Json) -> Json:
    """Note that "step" is in "state", once the API has been well for a while if "steady" is set."""
    if request.get("steady"):
        _await_api(request, STEADY_SECONDS)
    with _lock(_journal.LOCK_SECONDS):
        _save(request["target"], request["step"], request["state"])
    return {}


def kubeadm(request: Json) -> Json:
    """Run `kubeadm upgrade` with "command", which is `apply` or `node`, and the user's "options"."""
    # Half an upgrade is worse than a whole one, so a lost connection does not end it.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    target, command = request["target"], request["command"]
    arguments = ["apply", f"v{target}", "--yes"] if command == "apply" else ["node"]
    with _lock(_journal.LOCK_SECONDS):
        _save(target, command, "begun")
        _run_kubeadm([request["binary"], "upgrade", *arguments, *request["options"]], request)
        running = (_await_api(request, 0).get("local") or {}).get("version")
        if request["control_plane"] and _prove.release(running or "") != _prove.release(target):
            raise NodeError(f"kubeadm succeeded, but this host's API server is {running or 'silent'}, not {target}")
        _save(target, command, "done")
    return {}


def _run_kubeadm(argv: List[str], request: Json) -> None:
    for attempts_left in reversed(range(ATTEMPTS)):
        _await_api(request, 0)
        result = run(argv, KUBEADM_SECONDS)
        with open(LOG, "a", encoding="utf-8") as log:
            log.write(f"{time.ctime()}: kubeadm upgrade {argv[2]}\n{result.out}{result.err}\n")
        if result.status == 0:
            return
        # Only an API server that went away meanwhile is a reason to try again.
        if not attempts_left or _doubt(_kube.collect(request.get("kubeconfig") or "")) is None:
            lines = [line.strip() for line in result.err.splitlines() if "error" in line.lower() and "--v=" not in line]
            said = " ".join(lines[-4:])[-800:] or result.complaint
            raise NodeError(f"kubeadm upgrade {argv[2]} failed: {said} (all of its output is in {LOG})")


def _doubt(survey: Json) -> Optional[str]:
    own = survey.get("local") or {}
    failing = "its checks fail: " + ", ".join(own["failing"]) if own.get("failing") else None
    return survey.get("error") or own.get("error") or failing


def _await_api(request: Json, steady: float) -> Json:
    deadline = time.monotonic() + SETTLE_SECONDS
    well_since = time.monotonic()
    while True:
        survey = _kube.collect(request.get("kubeconfig") or "")
        doubt, now = _doubt(survey), time.monotonic()
        if doubt:
            well_since = now
        elif now - well_since >= steady:
            return survey
        if now > deadline:
            raise NodeError(f"the API server did not settle within {SETTLE_SECONDS} s: {doubt or 'it comes and goes'}")
        time.sleep(2)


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
    try:
        with open(PROGRESS, encoding="utf-8") as stream:
            noted = json.load(stream)
        if noted["format"] != FORMAT:
            raise NodeError(f"{PROGRESS} was written by a newer release of lockstep.k8s: use that release")
        return dict(noted["steps"]) if noted["target"] == target else {}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # every step can be repeated


def _save(target: str, step: str, state: str) -> None:
    steps = {**_load(target), step: state}
    with open(PROGRESS + ".new", "w", encoding="utf-8") as stream:
        json.dump({"format": FORMAT, "target": target, "steps": steps}, stream)
        stream.flush()
        os.fsync(stream.fileno())
    os.rename(PROGRESS + ".new", PROGRESS)
