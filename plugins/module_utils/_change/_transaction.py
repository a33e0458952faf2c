# SPDX-License-Identifier: GPL-3.0-or-later
"""Carry out a plan, or restore the node. Any step may be repeated, so a later run can start from the top.

`_protocol.pyi` declares the plan, which is what the journal keeps.
"""

import contextlib
import time
from typing import TYPE_CHECKING, Any, Callable, Dict, List, Optional, Sequence

from .._cluster import _apiedit, _etcd
from .._common._process import NodeError
from .._common._reply import reply, sentences
from .._host import _journal, _systemctl
from .._host._journal import Refused
from .._packaging import _package_change
from .._registries import _images
from . import _atomic, _fileset, _fingerprint, _guards, _preview, _readiness, _services, _validate

if TYPE_CHECKING:
    from .._common._protocol import ApiEdit, ObservedService, Outcome, Plan, Reply, Service


_RESTORED = "Its files, packages and services were restored."


def explain(error: Exception) -> str:
    if isinstance(error, NodeError):
        return str(error).rstrip(".")
    if isinstance(error, OSError):
        return f"cannot use {error.filename or _journal.HOME}: {error.strerror}"
    # Its text might quote a file.
    return f"lockstep.k8s met an unexpected {type(error).__name__}, which is worth a bug report"


def untouched(error: Exception) -> "Reply":
    """The reply for an error that came before any change."""
    if isinstance(error, Refused):
        return reply("refused", f"Refused: {explain(error)}. Nothing was changed.")
    return reply("restored", f"Failed: {explain(error)}. Nothing was changed.")


class Transaction:
    def __init__(self, root: str, plan: "Plan", contents: _atomic.Contents) -> None:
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
        self._activated_at: Dict[str, float] = {}  # by unit

    def dry_run(self) -> None:
        """Raise what the real run would, as far as that can be known with nothing written."""
        for edit in self.plan["api_edits"]:
            _apiedit.needed(edit)
        self.files.check_writable()
        for service in self.plan["services"]:
            self._refuse_pending(service, _guards.pending, self.paths if self.plan["kind"] == "rollback" else [])
            _refuse_other_flags(service)
            # A kubelet's new flags are for its new binary.
            later = self.plan["packages"] and service["unit"] == "kubelet"
            if not later and self._validates(service):
                self._validated.append(service["unit"])
        self.require_etcd()
        self.observe_node()

    def observe_node(self) -> None:
        self.plan["node"] = _readiness.observe(self.plan) if self.plan["services"] else None

    def _refuse_pending(self, service: "ObservedService", find: Callable[..., List[str]], own: List[str]) -> None:
        for loader in (service, *_services.restarted_along(service)):
            for path in find(self.root, loader, own):
                raise Refused(_guards.objection(loader["unit"], path))

    def _validates(self, service: "ObservedService") -> bool:
        try:
            return _validate.validate(service["new"], self._candidates(service["unit"]))
        except NodeError as error:
            if _attempt("", _validate.validate, service["old"], {}):
                raise NodeError(f"{explain(error)}. It rejects the files as they were found too") from None
            raise

    def require_etcd(self) -> None:
        """A restart or a new package may restart this host's etcd member."""
        if self.plan["packages"] or any(map(_services.expected, self.plan["services"])):
            try:
                _etcd.require_other_members_healthy()
            except NodeError as error:
                raise Refused(explain(error)) from None

    def _candidates(self, unit: str) -> _preview.Candidates:
        """`kubelet --version` reads its arguments and no file."""
        states = {change["path"]: change["new"] for change in self.plan["files"] if unit in change["units"]}
        return {
            path: self._contents(state["sha256"]) if state["kind"] == "file" else state.get("target")
            for path, state in ({} if unit == "kubelet" else states).items()
        }

    def predict(self) -> "Reply":
        actions = {service["unit"]: _services.expected(service) for service in self.plan["services"]}
        return self._success({unit: what for unit, what in actions.items() if what})

    def start(self) -> "Reply":
        """Journal the plan and carry it through. The caller holds the lock."""
        self._reached = set()
        self.plan["marks"] = _fingerprint.read(self.root, self.plan["kubelet"])
        self.plan["started"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        with _fileset.writing(_journal.DIRECTORY):
            entry = _journal.begin(self.root)
        try:
            with _fileset.writing("the backups in " + _journal.DIRECTORY):
                entry.save(self.plan)
                states = [state for change in self.plan["files"] for state in (change["old"], change["new"])]
                for sha256 in {state["sha256"] for state in states if state["kind"] == "file"}:
                    entry.store(sha256, self._contents(sha256))
            for service in self.plan["services"]:
                _guards.remember(self.root, service, [], leave_out=service.get("accepted", ()))
            self.files.stage()
            entry.move(_journal.APPLYING)
        except Exception:
            self.close(entry)
            raise
        return self._carry_through(entry, staged=True)

    def finish(self, entry: _journal.Entry) -> "Reply":
        """Go on with a transaction that was cut off."""
        return self._carry_through(entry, staged=False)

    def restore(self, entry: _journal.Entry, keep_entry: bool = False) -> List[str]:
        """Put the node back as it was, and return what is left where that fails."""
        self._activated_at = {}
        with contextlib.suppress(OSError):  # a journal that cannot be written must not keep the node broken
            entry.move(_journal.RESTORING)
        self._warnings += [f"Somebody else has changed {path}, so it is left alone." for path in self.files.foreign()]
        left = self.files.put_back()
        self.files.clean()
        if self.plan["packages"] and "packages" in self._reached:
            left += _attempt("the packages are not restored", _package_change.restore, self.plan["packages"])
            self._accept_packaged_units()
        if self._reached & {"packages", "services"}:
            all_back = not left
            left += _attempt("systemd has not read the units again", self._reload_units)
            for service in self.plan["services"]:
                left += _attempt(f"{service['unit']} is not back", self._revert, service, all_back)
        for edit in reversed(self.plan["api_edits"] if "api" in self._reached else []):
            left += _attempt(f"{_apiedit.name(edit)} is not restored", self._revert_edit, edit)
        if not left:
            with contextlib.suppress(OSError):  # the next run finds the node restored, and closes the entry
                entry.move(_journal.UNDONE) if keep_entry else entry.discard()
                self._drop_downloads()
        return left

    def _revert(self, service: "ObservedService", files_are_back: bool) -> None:
        unit, foreign = service["unit"], self.files.foreign()
        own = [path for path in self.paths if path not in foreign]
        if _services.needs_revert(service):
            self._refuse_pending(service, _guards.pending_since_read, own)
        edited = _guards.changed(self.root, service, own)
        try:
            restarted = _services.revert(_services.with_edited_files(service) if edited else service)
        except NodeError as error:
            if not files_are_back:
                raise
            raise NodeError(
                f"{explain(error)}. It fails without our change too, so the cause lies in the files as they were "
                "found, or elsewhere on this host"
            ) from None
        if restarted:
            self._activated_at[unit] = time.time()
            _guards.remember(self.root, service, own)

    def not_ready_again(self) -> Optional[str]:
        """After a restore, a sentence if the Node that was Ready is not."""
        not_ready = self._wait_for_node() if self._node_was_ready() else None
        if not_ready is None:
            return None
        return (
            f"The Node is not Ready even so ({not_ready.reason}), so the cause lies in the files as they were found, "
            "or outside this change."
        )

    def _node_was_ready(self) -> bool:
        node = self.plan.get("node")
        return bool(node and node["was_ready"])

    def _wait_for_node(self) -> Optional[_readiness.NotReady]:
        node = self.plan.get("node")
        if not (self._activated_at and node):
            return None
        # A kubelet that started after the runtime knows nothing older.
        return _readiness.wait(self.plan, node, max(self._activated_at.values()), "kubelet" not in self._activated_at)

    def close(self, entry: _journal.Entry) -> None:
        """Remove all trace of a transaction that has changed nothing."""
        self.files.clean()
        with contextlib.suppress(OSError):
            entry.discard()

    def failure(self, reason: str, left: List[str], entry: _journal.Entry) -> "Reply":
        message = (
            f"{reason}. The restore failed too: {'; '.join(left)}. All else was restored. "
            f"The backups are in {entry.directory}, and once the cause is fixed, "
            "the next reconcile or rollback completes the restore."
        )
        return reply("failed", message, self._all_warnings())

    def _carry_through(self, entry: _journal.Entry, staged: bool) -> "Reply":
        try:
            if not staged:
                self.files.stage()
            self._write()
            actions = self._activate()
            not_ready = self._wait_for_node()
            if not_ready and self._node_was_ready():
                raise NodeError(f"the Node was not seen Ready after the restart: {not_ready.reason}")
            if self.plan["packages"]:
                self.plan["marks"] = _fingerprint.read(self.root, self.plan["kubelet"])
                entry.save(self.plan)
            self.files.clean()
            entry.move(_journal.DONE)
        except Exception as error:
            left = self.restore(entry)
            if left:
                return self.failure(f"Failed: {explain(error)}", left, entry)
            if_not_ready = self.not_ready_again()
            outcome: Outcome = "refused" if isinstance(error, Refused) else "restored"
            prefix = "Refused" if outcome == "refused" else "Failed"
            message = sentences(f"{prefix}: {explain(error)}.", _RESTORED, if_not_ready or "")
            return reply("failed" if if_not_ready else outcome, message, self._all_warnings())
        with contextlib.suppress(OSError):
            _journal.prune(self.root, self.plan["runs"])
            self._drop_downloads()
        if not_ready and not not_ready.seen:
            message = (
                f"The change was made to a Node that was not Ready, and it cannot be verified: {not_ready.reason}."
            )
            return {**self._success(actions), "outcome": "failed", "message": message}
        self._warnings += (
            [f"The Node was not Ready before the change, nor is it now: {not_ready.reason}."] if not_ready else []
        )
        return self._success(actions)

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
            self.require_etcd()
            self._reached.add("packages")
            _package_change.install(self.plan["packages"])
            self._accept_packaged_units()
        for service in services:
            if service["unit"] not in self._validated:
                _validate.validate(service["new"], {})
        self._reached.add("services")
        self._reload_units()
        actions = self._activate_each([service for service in services if service["unit"] != "kubelet"])
        for step in self.plan["images_after"]:
            _images.perform(step)
        return {**actions, **self._activate_each([service for service in services if service["unit"] == "kubelet"])}

    def _activate_each(self, services: List["ObservedService"]) -> Dict[str, str]:
        actions = {}
        for service in filter(_services.expected, services):
            self.require_etcd()
            self._refuse_pending(service, _guards.pending_since_read, self.paths)
            # A new kubelet posts its status while it is being verified, and its node may be cordoned meanwhile.
            is_new = bool(self.plan["packages"]) and service["unit"] == "kubelet"
            actions[service["unit"]] = str(_services.activate(service, self._has_posted_ready if is_new else bool))
            new = _guards.running("kubelet") if is_new else {}
            self._activated_at[service["unit"]] = new.get("started_at") or time.time()
            _guards.remember(self.root, service, self.paths)
        return actions

    def _has_posted_ready(self) -> bool:
        node, started = self.plan.get("node"), _guards.running("kubelet").get("started_at")
        return bool(node and started and _readiness.posted_ready(node, started))

    def _accept_packaged_units(self) -> None:
        """A package brings its own unit files."""
        for service in self.plan["services"]:
            for loader in (service, *service.get("neighbours", ())):
                brought = _guards.restamp(self.root, loader.get("packaged", ()))
                loader["guards"].update(brought)
                loader.setdefault("accepted", {}).update(brought)

    def _drop_downloads(self) -> None:
        if self.plan["packages"]:
            _package_change.discard()

    def _reload_units(self) -> None:
        if self.plan["daemon_reload"]:
            _systemctl.daemon_reload()

    def _revert_edit(self, edit: "ApiEdit") -> None:
        try:
            _apiedit.make(_apiedit.inverse(edit))
        except Refused:
            self._warnings.append(f"Somebody else has changed {_apiedit.name(edit)}, so it is left alone.")

    def _all_warnings(self) -> List[str]:
        return self._warnings + _services.pod_warnings(self.plan["endpoint"], self._pods)

    def _success(self, actions: Dict[str, str]) -> "Reply":
        notes = [line for service in self.plan["services"] for line in _services.notes(service, actions)]
        return {
            **reply("repaired", "", notes + self._all_warnings(), self.paths),
            "changes": self.plan["changes"],
            "services": actions,
        }


def refuse_other_edits(root: str, services: Sequence["Service"], own: List[str]) -> None:
    for service in services:
        for path in _guards.changed(root, service, own):
            raise Refused(f"{path} has changed since it was read, and {service['unit']} would load it")


def _refuse_other_flags(service: "ObservedService") -> None:
    """A rollback to files that hold a pending edit starts the command line of that time, which must still be right."""
    argv = _guards.running(service["unit"]).get("argv") if service["new"].get("overrides_files") else None
    if argv and argv != service["old"]["words"]:
        raise Refused(
            f"the old files hold an edit that was never in effect, and {service['unit']} has been given other flags "
            "since, so it cannot be started without that edit: undo the reconcile by hand"
        )


def _attempt(what: str, step: Any, *arguments: Any) -> List[str]:
    """A restore goes on past a step that fails, whatever the reason."""
    try:
        step(*arguments)
    except Exception as error:
        return [f"{what} ({explain(error)})"]
    return []
