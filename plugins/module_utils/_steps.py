# SPDX-License-Identifier: GPL-3.0-or-later
"""Carry a plan through, or restore the node. Any step may be repeated, so a later run can start from the top.

docs/repairs.md describes the plan, which is what the journal keeps.
"""

import contextlib
import time
from typing import Any, Dict, List, Optional

from . import (
    _apiedit,
    _atomic,
    _fileset,
    _guards,
    _images,
    _journal,
    _marks,
    _package_change,
    _preview,
    _services,
    _systemctl,
    _validate,
)
from ._journal import Refused
from ._process import NodeError
from ._reply import reply

Json = Dict[str, Any]


def explain(error: Exception) -> str:
    if isinstance(error, NodeError):
        return str(error).rstrip(".")
    if isinstance(error, OSError):
        return f"cannot use {error.filename or _journal.HOME}: {error.strerror}"
    # Its text might quote a file.
    return f"lockstep.k8s met an unexpected {type(error).__name__}, which is worth a bug report"


def untouched(error: Exception) -> Json:
    """The reply for an error that came before any change."""
    if isinstance(error, Refused):
        return reply("refused", f"Refused: {explain(error)}. Nothing was changed.")
    return reply("restored", f"Failed: {explain(error)}. Nothing was changed.")


class Transaction:
    def __init__(self, root: str, plan: Json, contents: _atomic.Contents) -> None:
        self.root = root
        self.plan = plan
        self.paths = [change["path"] for change in plan["files"]]
        self.files = _fileset.FileSet(root, plan, contents)
        self._contents = contents
        self._warnings: List[str] = []
        self._validated: List[str] = []
        self._pods: Optional[Dict[str, str]] = None
        # What may have happened. After a crash, anything may.
        self._reached = {"api", "packages", "services"}

    def rehearse(self) -> None:
        """Raise what the real run would, as far as that can be known with nothing written."""
        for edit in self.plan["api_edits"]:
            _apiedit.needed(edit)
        self.files.check_writable()
        for service in self.plan["services"]:
            # A kubelet's new flags are for its new binary.
            later = self.plan["packages"] and service["unit"] == "kubelet"
            if not later and _validate.validate(service["new"], self._candidates(service["unit"])):
                self._validated.append(service["unit"])

    def _candidates(self, unit: str) -> _preview.Candidates:
        """`kubelet --version` reads its arguments and no file."""
        states = {change["path"]: change["new"] for change in self.plan["files"] if unit in change["units"]}
        return {
            path: self._contents(state["sha256"]) if state["kind"] == "file" else state.get("target")
            for path, state in ({} if unit == "kubelet" else states).items()
        }

    def predict(self) -> Json:
        told = {service["unit"]: _services.expected(service) for service in self.plan["services"]}
        return self._success({unit: what for unit, what in told.items() if what})

    def start(self) -> Json:
        """Journal the plan and carry it through. The caller holds the lock."""
        self._reached = set()
        self.plan["marks"] = _marks.read(self.root, self.plan["kubelet"])
        self.plan["started"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        with _fileset.writing(_journal.FOLDER):
            entry = _journal.begin(self.root)
        try:
            with _fileset.writing("the backups in " + _journal.FOLDER):
                entry.save(self.plan)
                states = [change[end] for change in self.plan["files"] for end in ("old", "new")]
                for sha256 in {state["sha256"] for state in states if state["kind"] == "file"}:
                    entry.store(sha256, self._contents(sha256))
            self.files.stage()
            entry.move(_journal.APPLYING)
        except Exception:
            self.close(entry)
            raise
        return self._carry_through(entry, staged=True)

    def finish(self, entry: _journal.Entry) -> Json:
        """Go on with a transaction that was cut off."""
        return self._carry_through(entry, staged=False)

    def restore(self, entry: _journal.Entry, keep_entry: bool = False) -> List[str]:
        """Put the node back as it was, and return what is left where that fails."""
        with contextlib.suppress(OSError):  # a journal that cannot be written must not keep the node broken
            entry.move(_journal.RESTORING)
        self._warnings += [f"Somebody else has changed {path}, so it is left alone." for path in self.files.foreign()]
        left = self.files.put_back()
        self.files.clean()
        self.files.reset_folder_times()
        if self.plan["packages"] and "packages" in self._reached:
            left += _attempt("the packages are not restored", _package_change.restore, self.plan["packages"])
        if self._reached & {"packages", "services"}:
            left += _attempt("systemd has not read the units again", self._reload_units)
            for service in self.plan["services"]:
                left += _attempt(f"{service['unit']} is not back", _services.revert, service)
        for edit in reversed(self.plan["api_edits"] if "api" in self._reached else []):
            left += _attempt(f"{_apiedit.name(edit)} is not restored", self._revert_edit, edit)
        if not left:
            with contextlib.suppress(OSError):  # the next run finds the node restored, and closes the entry
                entry.move(_journal.UNDONE) if keep_entry else entry.discard()
                self._drop_downloads()
        return left

    def close(self, entry: _journal.Entry) -> None:
        """Remove all trace of a transaction that has changed nothing."""
        self.files.clean()
        self.files.reset_folder_times()
        with contextlib.suppress(OSError):
            entry.discard()

    def failure(self, reason: str, left: List[str], entry: _journal.Entry) -> Json:
        message = (
            f"{reason}. The restore failed too: {'; '.join(left)}. All else is as it was. "
            f"The backups are in {entry.folder}, and the next reconcile or rollback tries the restore again."
        )
        return reply("failed", message, self._all_warnings())

    def _carry_through(self, entry: _journal.Entry, staged: bool) -> Json:
        try:
            if not staged:
                self.files.stage()
            self._write()
            told = self._activate()
            if self.plan["packages"]:
                self.plan["marks"] = _marks.read(self.root, self.plan["kubelet"])
                entry.save(self.plan)
            self.files.clean()
            entry.move(_journal.DONE)
        except Exception as error:
            left = self.restore(entry)
            if left:
                return self.failure(f"Failed: {explain(error)}", left, entry)
            outcome, word = ("refused", "Refused") if isinstance(error, Refused) else ("restored", "Failed")
            return reply(outcome, f"{word}: {explain(error)}. The host was restored as it was.", self._all_warnings())
        with contextlib.suppress(OSError):
            _journal.prune(self.root, self.plan["runs"])
            self._drop_downloads()
        return self._success(told)

    def _write(self) -> None:
        if self.plan["packages"]:
            self.files.put([change["path"] for change in self.plan["files"] if not change["units"]])
            _package_change.prepare(self.plan["packages"])
        if "services" not in self._reached:
            # Pulls and downloads take long enough for somebody to make an edit.
            refuse_other_edits(self.root, self.plan["services"], self.paths)
        self.files.put(self.paths)
        _fileset.remove_empty(self.root, self.plan["folders"]["unwanted"])
        self._reached.add("api")
        for edit in self.plan["api_edits"]:
            _apiedit.make(edit)

    def _activate(self) -> Dict[str, str]:
        services = self.plan["services"]
        self._pods = _services.running_pods(self.plan["endpoint"]) if services else None
        if self.plan["packages"]:
            self._reached.add("packages")
            _package_change.install(self.plan["packages"])
        for service in services:
            if service["unit"] not in self._validated:
                _validate.validate(service["new"], {})
        self._reached.add("services")
        self._reload_units()
        told = self._tell([service for service in services if service["unit"] != "kubelet"])
        for step in self.plan["images_after"]:
            _images.perform(step)
        return {**told, **self._tell([service for service in services if service["unit"] == "kubelet"])}

    def _tell(self, services: List[Json]) -> Dict[str, str]:
        told = {service["unit"]: _services.activate(service) for service in services}
        return {unit: what for unit, what in told.items() if what}

    def _drop_downloads(self) -> None:
        if self.plan["packages"]:
            _package_change.discard()

    def _reload_units(self) -> None:
        if self.plan["daemon_reload"]:
            _systemctl.daemon_reload()

    def _revert_edit(self, edit: Json) -> None:
        try:
            _apiedit.make(_apiedit.inverse(edit))
        except Refused:
            self._warnings.append(f"Somebody else has changed {_apiedit.name(edit)}, so it is left alone.")

    def _all_warnings(self) -> List[str]:
        return self._warnings + _services.pod_warnings(self.plan["endpoint"], self._pods)

    def _success(self, told: Dict[str, str]) -> Json:
        notes = [line for service in self.plan["services"] for line in _services.notes(service, told)]
        return dict(
            reply("repaired", "", notes + self._all_warnings(), self.paths),
            changes=self.plan["changes"],
            services=told,
        )


def refuse_other_edits(root: str, services: List[Json], own: List[str]) -> None:
    for service in services:
        for path in _guards.changed(root, service, own):
            raise Refused(f"{path} has changed since it was read, and {service['unit']} would load it")


def _attempt(what: str, step: Any, *arguments: Any) -> List[str]:
    """A restore goes on past a step that fails, whatever the reason."""
    try:
        step(*arguments)
    except Exception as error:
        return [f"{what} ({explain(error)})"]
    return []
