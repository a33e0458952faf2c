# SPDX-License-Identifier: GPL-3.0-or-later
"""Apply what the controller planned for this host: all of it, or none. `_plan/wire.py` writes the request."""

import base64
import posixpath
from typing import TYPE_CHECKING, Dict, List, Optional, Tuple

from .._cluster import _apiedit
from .._common._process import NodeError
from .._common._reply import reply, sentences
from .._host import _fs, _journal
from .._host._journal import Refused
from .._registries import _images
from . import _atomic, _fileset, _guards, _recovery, _services, _transaction

if TYPE_CHECKING:
    from .._common._protocol import ApplyRequest, FileChange, FileEdit, ImageStep, ObservedService, Plan, Reply, Service


_NOTHING = "Nothing needed a change."


def apply(request: "ApplyRequest") -> "Reply":
    """Finish any interrupted transaction, and then make this one. The reply's "paths" are the files written."""
    try:
        if not (_needs_journal(request) or _journal.unfinished(request["root"]) or _images_needed(request)):
            return reply("unchanged", _NOTHING)
    except (NodeError, OSError) as error:
        return _transaction.untouched(error)
    return _recovery.locked(request, lambda: _recover_and_apply(request))


def _needs_journal(request: "ApplyRequest") -> bool:
    """Images are only ever added, so there is nothing to undo about them."""
    return any((request["files"], request["services"], request["api_edits"], request["packages"]))


def _images_needed(request: "ApplyRequest") -> bool:
    return any(_images.needed(step) for step in request["images"])


def _recover_and_apply(request: "ApplyRequest") -> "Reply":
    earlier = _recovery.recover(request, request["run"])
    if earlier is None:
        return _apply(request)
    finished = earlier.pop("finished", None)
    if earlier["outcome"] != "repaired":
        return earlier
    if request.get("check") and earlier["paths"]:
        return earlier  # the rest depends on what this leaves
    try:
        own = _apply(_less(request, finished) if finished else request, finished)
    except (NodeError, OSError) as error:
        own = _transaction.untouched(error)
    if own["outcome"] == "unchanged":
        return earlier
    if own["outcome"] == "refused":
        warning = f"The rest of this run was not made, so run it again. {own['message']}"
        return {**earlier, "warnings": earlier["warnings"] + own["warnings"] + [warning]}
    return {
        **own,
        "message": sentences(earlier["message"], own["message"]),
        "warnings": earlier["warnings"] + own["warnings"],
        "paths": list(dict.fromkeys(earlier["paths"] + own["paths"])),
    }


def _less(request: "ApplyRequest", finished: "Plan") -> "ApplyRequest":
    """The request without what has just been done. It was planned from files that were half-way."""
    written = {change["path"]: change["new"].get("sha256") for change in finished["files"]}
    files = [
        edit for edit in request["files"] if written.get(_target(request["root"], edit), "") != _wanted_digest(edit)
    ]
    packages = None if request["packages"] == finished["packages"] else request["packages"]
    done = {service["unit"] for service in finished["services"]}
    done -= {unit for edit in files for unit in edit["units"]} | ({"kubelet"} if packages else set())
    return {
        **request,
        "files": files,
        "packages": packages,
        "services": [service for service in request["services"] if service["unit"] not in done],
        "api_edits": [edit for edit in request["api_edits"] if edit not in finished["api_edits"]],
    }


def _apply(request: "ApplyRequest", finished: Optional["Plan"] = None) -> "Reply":
    """`finished` is the interrupted transaction that this run has just finished."""
    root, check = request["root"], request.get("check", False)
    contents: Dict[str, bytes] = {}
    files = [_change(root, edit, contents) for edit in request["files"]]
    written = [change["path"] for change in finished["files"]] if finished else []
    _transaction.refuse_other_edits(root, request["services"], written)
    if request["unsafe"] and not written:
        raise Refused(request["unsafe"])
    request = {**request, "api_edits": [edit for edit in request["api_edits"] if _apiedit.needed(edit)]}
    if not _needs_journal(request):
        return _only_images(request)

    # They are as they were read, but for what the finished transaction wrote.
    planned: List[Service] = (
        [{**each, "guards": _guards.restamp(root, each["guards"])} for each in request["services"]]
        if written
        else request["services"]
    )
    services = [_services.observe(service) for service in planned]
    for other in (other for service in services for other in _services.restarted_along(service)):
        if other["unsafe"]:
            raise Refused(other["unsafe"])
    before, after, skipped = _order_images(request, services)
    # A rollback treats a repair that this run finished as a part of this run.
    finished_runs = finished["runs"] if finished and finished["kind"] != "rollback" else []
    plan: Plan = {
        "kind": request["kind"],
        "runs": list(dict.fromkeys([request["run"], *finished_runs])),
        "changes": request["changes"],
        "files": files,
        "folders": {"created": _fileset.directories_to_create(root, [each["path"] for each in files]), "unwanted": []},
        "services": services,
        "daemon_reload": request["daemon_reload"],
        "images_after": after,
        "api_edits": request["api_edits"],
        "packages": request["packages"],
        "drained": request["drained"],
        "endpoint": request["endpoint"],
        "kubelet": request["kubelet"],
        "node": request["own_node"],
    }
    transaction = _transaction.Transaction(root, plan, contents.__getitem__)
    transaction.dry_run()
    for step in [] if check else before:
        _images.perform(step)
    answer = transaction.predict() if check else transaction.start()
    return {**answer, "warnings": answer["warnings"] + skipped}


def _only_images(request: "ApplyRequest") -> "Reply":
    check = request.get("check", False)
    changed = [_images.needed(step) if check else _images.perform(step) for step in request["images"]]
    return reply("repaired", "") if any(changed) else reply("unchanged", _NOTHING)


def _order_images(
    request: "ApplyRequest", services: List["ObservedService"]
) -> Tuple[List["ImageStep"], List["ImageStep"], List[str]]:
    """The steps before the restart, those after it, and a warning for any that are left out."""
    before = [step for step in request["images"] if step["action"] != "pin"]
    after = [step for step in request["images"] if step["action"] == "pin"]
    runtime = next((service for service in services if service["unit"] != "kubelet"), None)
    if runtime is None or (runtime["found"] == _services.UP and runtime["old"]["endpoint"]):
        return before, after, []
    # An alias asks a registry and not the runtime, and its credentials must stay out of the journal.
    aliases = [step for step in before if step["action"] == "alias"]
    rest = [step for step in before + after if step["action"] != "alias"]
    if runtime["found"] != _services.IDLE:  # down, or with CRI disabled
        return aliases, rest, []
    return aliases, [], [f"No image was pulled or pinned, because {runtime['unit']} is stopped."] if rest else []


def _change(root: str, edit: "FileEdit", contents: Dict[str, bytes]) -> "FileChange":
    """Turn an edit into the states before and after, and keep both contents. Refuse if it rests on a stale reading."""
    record = _fs.read_record(root, edit["path"])
    real = None if record["kind"] == "missing" else record.get("real", edit["path"])
    if [record["kind"], real, record.get("sha256")] != edit["read_as"]:
        raise Refused(f"{edit['path']} has changed since it was read")
    if record["kind"] == "null" and edit["content"] is not None:
        raise Refused(f"{edit['path']} is a link to /dev/null")
    path = _target(root, edit)
    old = _atomic.look(_fs.outside(root, path))
    if old["kind"] == "file":
        contents[old["sha256"]] = _atomic.read(_fs.outside(root, path))
        if not _fs.digest(contents[old["sha256"]]) == old["sha256"] == record["sha256"]:
            raise Refused(f"{edit['path']} is being changed")
    elif old["kind"] == "other":
        raise Refused(f"{edit['path']} is not a file")
    sha256 = _wanted_digest(edit)
    if sha256:
        contents[sha256] = base64.b64decode(edit["content"] or "")
    new = _atomic.successor(root, path, old, sha256) if sha256 else _atomic.MISSING
    return {"path": path, "old": old, "new": new, "units": edit["units"]}


def _target(root: str, edit: "FileEdit") -> str:
    """An edit goes through a link, and a removal takes the link itself."""
    if edit["content"] is not None:
        return _fs.resolve(root, edit["path"])[0]
    directory, name = posixpath.split(edit["path"])
    return str(posixpath.join(_fs.resolve(root, directory)[0], name))


def _wanted_digest(edit: "FileEdit") -> Optional[str]:
    return None if edit["content"] is None else _fs.digest(base64.b64decode(edit["content"]))
