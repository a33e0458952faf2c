# SPDX-License-Identifier: GPL-3.0-or-later
"""Finish or undo a transaction that was cut off. It goes on in the direction that it had taken."""

import contextlib
import signal
from typing import TYPE_CHECKING, Callable, Iterator, Optional, Union

from .._common._process import NodeError
from .._common._reply import reply
from .._host import _journal, _systemctl
from .._host._journal import Refused
from . import _fingerprint, _guards, _services, _transaction

if TYPE_CHECKING:
    from .._common._protocol import ApplyRequest, Reply, UndoRequest


def locked(request: Union["ApplyRequest", "UndoRequest"], work: Callable[[], "Reply"]) -> "Reply":
    """Run `work` under the lock, and answer for any error that it has not dealt with itself."""
    try:
        with _surviving_hangup(), _journal.lock(request["root"], look_only=request.get("check", False)):
            return work()
    except (NodeError, OSError) as error:
        return _transaction.untouched(error)


@contextlib.contextmanager
def _surviving_hangup() -> Iterator[None]:
    """A restart can take the SSH connection with it."""
    try:
        former = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    except ValueError:  # not the main thread, where alone signals arrive
        yield
        return
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, former)


def recover(
    request: Union["ApplyRequest", "UndoRequest"], run: Optional[str] = None, undo: bool = False
) -> Optional["Reply"]:
    """Close what is open. None if nothing was. With `undo`, a repair is undone even where it could be finished."""
    answer = None
    check = request.get("check", False)
    for entry in _journal.unfinished(request["root"]):
        if entry.state == _journal.STAGING:
            answer = _drop(entry, check)
        elif not (undo or check) and entry.plan()["drained"] and not request["drained"]:
            raise Refused("a repair that was cut off here needs the node drained: allow that with lockstep_drain=true")
        else:
            answer = _resume(entry, check, undo, run)
        if answer["outcome"] != "repaired":
            break
    return answer


def _drop(entry: _journal.Entry, check: bool) -> "Reply":
    if not check:
        try:
            _transaction.Transaction(entry.root, entry.plan(), entry.content).close(entry)
        except Refused:  # cut off before its plan was written, and so before anything else
            entry.discard()
    verb = "Would clear" if check else "Cleared"
    return reply("repaired", f"{verb} away a transaction that was cut off before it changed anything.")


def _resume(entry: _journal.Entry, check: bool, undo: bool, run: Optional[str]) -> "Reply":
    plan = entry.plan()
    if entry.root != "/" and (plan["packages"] or plan["api_edits"]):
        raise Refused(
            "a repair that was cut off here changes packages or the API, which cannot be done under lockstep_root"
        )
    plan["services"] = [_services.observe_again(service) for service in plan["services"]]
    transaction = _transaction.Transaction(entry.root, plan, entry.content)
    undo = undo and plan["kind"] == "repair"
    forward = entry.state == _journal.APPLYING and not undo
    for service in [] if check else plan["services"]:
        _systemctl.drop_override(service["unit"])
    _refuse_if_overtaken(entry, transaction, forward)
    if forward:
        transaction.require_etcd()
    if "node" not in plan:  # as in a journal of 0.1.1
        transaction.observe_node()
    what = f"the {plan['kind']} that was cut off ({'; '.join(plan['changes'])})"
    if forward:
        if not check and plan["kind"] != "rollback" and run is not None and run not in plan["runs"]:
            plan["runs"] = [run, *plan["runs"]]  # a rollback of this run undoes what it finished
            entry.save(plan)
        answer = reply("repaired", "", paths=transaction.paths) if check else transaction.finish(entry)
        if answer["outcome"] != "repaired":
            return {**answer, "message": f"Could not finish {what}. {answer['message']}"}
        return {**answer, "message": f"{'Would finish' if check else 'Finished'} {what}.", "finished": plan}
    left = [] if check else transaction.restore(entry, keep_entry=undo)
    if left:
        return transaction.failure(f"Could not undo {what}", left, entry)
    not_ready = transaction.not_ready_again()
    if not_ready:
        return reply("failed", f"Undid {what}. {not_ready}", paths=transaction.paths)
    return reply("repaired", f"{'Would undo' if check else 'Undid'} {what}.", paths=transaction.paths)


def _refuse_if_overtaken(entry: _journal.Entry, transaction: _transaction.Transaction, forward: bool) -> None:
    plan = transaction.plan
    foreign = transaction.files.foreign()
    # After a failure, that is the operator's remedy, and the restore leaves it alone.
    reasons = [f"somebody has changed {path}" for path in foreign if entry.state != _journal.RESTORING]
    # Its own package change may have moved the kubelet.
    upgrade = _fingerprint.upgrade_since(
        plan["marks"], _fingerprint.read(entry.root, None if plan["packages"] else plan["kubelet"])
    )
    reasons += [upgrade] if upgrade else []
    if reasons:
        raise Refused(
            f"a {plan['kind']} was cut off here, and since then {reasons[0]}. Its plan and backups are in "
            f"{entry.directory}: repair the host by hand, then remove that directory"
        )
    for service in plan["services"]:
        if forward or _services.needs_revert(service):
            for path in _guards.pending_since_read(
                entry.root, service, [each for each in transaction.paths if each not in foreign]
            ):
                raise Refused(_guards.objection(service["unit"], path))
