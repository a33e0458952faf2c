# SPDX-License-Identifier: GPL-3.0-or-later
"""Undo one run on this host. A rollback is a transaction too, made from the journal alone."""

from typing import TYPE_CHECKING, Dict, List, Optional, Tuple

from .._cluster import _apiedit
from .._common._reply import reply, sentences
from .._host import _fs, _journal
from .._host._journal import Refused
from . import _atomic, _fileset, _fingerprint, _guards, _recovery, _services, _transaction

if TYPE_CHECKING:
    from .._common._protocol import (
        ApiEdit,
        FileChange,
        LastRun,
        LastRunRequest,
        ObservedService,
        PackageChange,
        Plan,
        Reply,
        Setup,
        UndoRequest,
    )


_NOTHING = "There is no reconcile to roll back."
_CUT_OFF = "Another run was cut off on this host: `reconcile` finishes it."


def last_run(request: "LastRunRequest") -> "LastRun":
    """This host's last run that left a change, whether or not a rollback has undone it since."""
    plans = [plan for _, plan in _newest_first(request["root"]) if plan["kind"] != "rollback"]
    runs = plans[0]["runs"] if plans else []
    for plan in plans:
        if plan["runs"][0] in runs:
            runs = list(dict.fromkeys(runs + plan["runs"]))
    earlier = sorted({run for plan in plans for run in plan["runs"]} - set(runs))
    return {"runs": runs, "earlier": earlier, "started": plans[0]["started"] if plans else ""}


def undo(request: "UndoRequest") -> "Reply":
    """Undo the request's runs. The reply's "paths" are the files that are restored."""
    try:
        if not _journal.entries(request["root"]):
            return reply("unchanged", _NOTHING)
    except OSError as error:
        return _transaction.untouched(error)
    return _recovery.locked(request, lambda: _recover_and_undo(request))


def _recover_and_undo(request: "UndoRequest") -> "Reply":
    root, check = request["root"], request.get("check", False)
    last = last_run(request)
    runs = request.get("runs", last["runs"])
    if last["runs"] and last["runs"][0] not in runs:
        if {*last["runs"], *last["earlier"]} & set(runs):
            raise Refused("a later run has changed this host since the run that is rolled back")
        return reply(
            "unchanged", "The last run did not change this host.", [_CUT_OFF] * bool(_journal.unfinished(root))
        )
    run = _to_undo(root, last["runs"])
    earlier = _recovery.recover(request, undo=True)
    if earlier is None:
        return _undo(root, run, check)
    earlier.pop("finished", None)
    if earlier["outcome"] != "repaired" or check:
        return earlier
    try:
        own = _undo(root, _to_undo(root, last["runs"]), check)
    except Refused as error:
        own = _transaction.untouched(error)
    if own["outcome"] == "unchanged":
        return earlier
    warnings, paths = earlier["warnings"] + own["warnings"], sorted({*earlier["paths"], *own["paths"]})
    return {**own, "message": sentences(earlier["message"], own["message"]), "warnings": warnings, "paths": paths}


def _to_undo(root: str, runs: List[str]) -> List[_journal.Entry]:
    """The finished transactions of these runs that no rollback has undone, oldest first."""
    found: List[_journal.Entry] = []
    for entry, plan in _newest_first(root):
        if plan["kind"] == "rollback" or plan["runs"][0] not in runs:
            break
        if plan["kind"] == "upgrade":
            raise Refused("this host has been upgraded since its last reconcile, and a rollback cannot undo that")
        if entry.state == _journal.DONE:
            found.insert(0, entry)
    return found


def _newest_first(root: str) -> List[Tuple[_journal.Entry, "Plan"]]:
    """The transactions that have changed something, with their plans."""
    found: List[Tuple[_journal.Entry, Plan]] = []
    for entry in reversed(_journal.entries(root)):
        try:
            if entry.state != _journal.STAGING:
                found.append((entry, entry.plan()))
        except Refused:
            if not found:
                raise
            break  # damage to an older record must not stand in the way of undoing a newer one
    return found


def _undo(root: str, run: List[_journal.Entry], check: bool) -> "Reply":
    if not run:
        return reply("unchanged", _NOTHING)
    plans = [entry.plan() for entry in run]
    upgrade = _fingerprint.upgrade_since(plans[-1]["marks"], _fingerprint.read(root, plans[-1]["kubelet"]))
    if upgrade:
        raise Refused(f"since the last reconcile, {upgrade}, so the old settings may no longer fit")
    contents: Dict[str, bytes] = {}
    plan = _inverse(root, plans, _files(root, run, contents))
    left = _what_stays(root, plans, plan)
    if not plan["files"] and not plan["api_edits"]:
        return reply("unchanged", sentences("The last reconcile left no edit to roll back.", *left), left)
    transaction = _transaction.Transaction(root, plan, contents.__getitem__)
    transaction.dry_run()
    answer = transaction.predict() if check else transaction.start()
    if answer["outcome"] != "repaired":
        return answer
    return {**answer, "message": sentences(*left), "warnings": answer["warnings"] + left}


def _what_stays(root: str, plans: List["Plan"], inverse: "Plan") -> List[str]:
    lines = [line for plan in plans if plan["packages"] for line in _package_changes(plan["packages"])]
    if root != "/":
        edits = (edit for plan in plans for edit in plan["api_edits"])
        return lines + [
            f"There is no API server under lockstep_root, so {_apiedit.name(edit)} stays." for edit in edits
        ]
    units = {unit for change in inverse["files"] for unit in change["units"]}
    units -= {service["unit"] for service in inverse["services"]}
    return lines + [
        f"The reconcile was made under lockstep_root, so restart {unit} yourself." for unit in sorted(units)
    ]


def _package_changes(change: "PackageChange") -> List[str]:
    moved = sorted(change["previous"].items()) if change["version"] else []
    held = sorted(set(change["hold"]) - set(change["held"]))
    return [
        *(f"The package {name} stays at {change['version']} (it was {previous})." for name, previous in moved),
        *(f"The package {name} stays held." for name in held),
    ]


def _files(root: str, run: List[_journal.Entry], contents: Dict[str, bytes]) -> List["FileChange"]:
    """The changes that take each file from how the run left it to how the run found it."""
    changes: Dict[str, FileChange] = {}
    for entry in run:
        for change in entry.plan()["files"]:
            first = changes.get(change["path"])
            if first and not _atomic.same(first["new"], change["old"]):
                raise Refused(f"somebody else changed {change['path']} during the last reconcile")
            if not first and change["old"]["kind"] == "file":
                contents[change["old"]["sha256"]] = entry.content(change["old"]["sha256"])
            units = sorted({*change["units"], *(first["units"] if first else [])})
            changes[change["path"]] = {**(first or change), "new": change["new"], "units": units}
    inverses = (_inverse_change(root, change, contents) for change in changes.values())
    return [change for change in inverses if change]


def _inverse_change(root: str, change: "FileChange", contents: Dict[str, bytes]) -> Optional["FileChange"]:
    path, wanted = change["path"], change["old"]
    now = _atomic.look(_fs.outside(root, path))
    if _atomic.has_moved(root, path) or not (_atomic.same(now, change["new"]) or _atomic.same(now, wanted)):
        raise Refused(f"somebody has changed {path} since the last reconcile, and a rollback would overwrite that")
    if _atomic.same(now, wanted):
        return None
    if now["kind"] == "file":
        contents[now["sha256"]] = _atomic.read(_fs.outside(root, path))
        if wanted["kind"] == "file":  # a later chmod or chown is not ours to undo
            wanted = dict(now, sha256=wanted["sha256"], mtime_ns=wanted["mtime_ns"])
    return {**change, "old": now, "new": wanted}


def _inverse(root: str, plans: List["Plan"], files: List["FileChange"]) -> "Plan":
    paths = [change["path"] for change in files]
    edits: Dict[str, ApiEdit] = {}
    for edit in (edit for plan in plans for edit in plan["api_edits"]):
        edits[_apiedit.name(edit)] = {**edits.get(_apiedit.name(edit), edit), "new": edit["new"]}
    api_edits = [edit for edit in map(_apiedit.inverse, edits.values()) if root == "/" and _apiedit.needed(edit)]
    created = [directory for plan in plans for directory in plan["folders"]["created"]]
    return {
        **plans[-1],
        "kind": "rollback",
        "changes": [f"restore {name}" for name in paths + [_apiedit.name(edit) for edit in api_edits]],
        "files": files,
        "folders": {"created": _fileset.directories_to_create(root, paths), "unwanted": created},
        "services": _inverse_services(root, plans, files),
        "daemon_reload": any(plan["daemon_reload"] for plan in plans),
        "api_edits": api_edits,
        "packages": None,
        "images_after": [],
        "drained": False,
    }


def _inverse_services(root: str, plans: List["Plan"], files: List["FileChange"]) -> List["ObservedService"]:
    own = [change["path"] for plan in plans for change in plan["files"]]
    services = []
    for unit in sorted({unit for change in files for unit in change["units"]}, key=lambda unit: unit == "kubelet"):
        steps = [service for plan in plans for service in plan["services"] if service["unit"] == unit]
        if not steps:
            continue
        for path in _guards.pending(root, steps[-1], own):
            raise Refused(_guards.objection(unit, path))
        # The packages stay, and so does the version that runs.
        new: Setup = {**steps[0]["old"], "version": steps[-1]["new"]["version"]}
        reload = all(step["reload"] for step in steps)
        service = _guards.afresh(root, steps[-1])
        service.update({"old": steps[-1]["new"], "new": new, "reload": reload})
        services.append(_services.observe(service))
    return services
