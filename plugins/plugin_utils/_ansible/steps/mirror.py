# SPDX-License-Identifier: GPL-3.0-or-later
"""Fill a mirror, from the hosts that were read or from a saved list."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path

from ..._base.errors import BadInput
from ..._base.imageref import ImageRef
from ..._base.text import count, one_line
from ..._mirror import saved_list, skopeo, transfer
from ..._mirror.transfer import Places, Result, Transfer
from ..gather import gather
from ..task import Json, Task
from . import verdict

_EXCLUSIVE = (("load_from", "list"), ("load_from", "save_to"))


def prepare(task: Task) -> Json:
    """Refuse what would fail later, before any host is read."""
    skopeo.require_installed()
    for pair in _EXCLUSIVE:
        if all(task.setting(f"mirror_{name}") for name in pair):
            raise BadInput("give either lockstep_mirror_{} or lockstep_mirror_{}".format(*pair))
    if task.setting("mirror_from_auth") and not task.setting("mirror_from"):
        raise BadInput("lockstep_mirror_from_auth is for lockstep_mirror_from, which is not set")
    return {"reads_hosts": _saved_list(task) is None}


def fill(task: Task) -> Json:
    saved = _saved_list(task)
    document, missing = (saved_list.load(saved), set()) if saved else _from_hosts(task)
    notes = [one_line(str(note)) for note in document["notes"]]
    if not document["images"]:
        hint = f"{saved} lists no image." if saved else "No image is known: give an inventory, or lockstep_mirror_list."
        raise BadInput(" ".join([hint, *notes]))
    # A list that was made just now has each host's own lockstep_image_repository in it.
    repository = task.options.image_repository if saved else None
    places = Places(
        task.setting("mirror_from"), repository, _path(task, "mirror_save_to"), _path(task, "mirror_load_from")
    )
    transfers, left_out = transfer.plan(saved_list.images_of(document), places)
    if not transfers:
        raise BadInput("these images are pulled from upstream: name your mirror in lockstep_image_repository")
    if left_out:
        notes.append(f"Left out, as they are not pulled from the mirror's registry: {', '.join(left_out)}")
    from_auth, to_auth = task.setting("mirror_from_auth"), _destination_credentials(task, transfers)
    results = []
    with skopeo.cert_dir(_path(task, "mirror_ca_file")) as cert_dir:
        listed = bool(places.save_to and not task.check_mode and saved_list.save(places.save_to, document))
        logins = {transfer.registry_of(places.mirror_from): from_auth} if places.mirror_from and from_auth else {}
        sides = skopeo.Side(logins, cert_dir), skopeo.Side(to_auth, cert_dir)
        for each in transfers:
            lacking = str(each.destination) in missing
            results.append(transfer.carry_out(each, *sides, check=task.check_mode, lacking=lacking))
            task.say(_line(results[-1]))
    tally = Counter(result.status for result in results)
    summary = f"{count(len(results), 'image')}: {', '.join(f'{n} {status}' for status, n in sorted(tally.items()))}."
    task.say("\n".join([*(f"note: {note}" for note in notes), summary]))
    failed = [result.destination for result in results if result.status == "failed"]
    return {
        "changed": listed or bool(tally["copied"] or tally["would copy"]),
        "fails": bool(failed),
        "msg": summary + (f" The reasons are above, for {', '.join(failed)}." if failed else ""),
    }


def _from_hosts(task: Task) -> tuple[Json, set[str]]:
    """The list, and the images that a node found missing in its registry."""
    gathered = gather(task)
    hosts = () if gathered.from_reports else gathered.fleet.judged
    missing = {name for host in hosts for name, pull in host.node.images.pulls.items() if pull.status == "missing"}
    return verdict.conclude(task, gathered, quietly=True)["mirror"], missing


def _path(task: Task, name: str) -> Path | None:
    value = task.setting(name)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None


def _saved_list(task: Task) -> Path | None:
    return _path(task, "mirror_load_from") or _path(task, "mirror_list")


def _destination_credentials(task: Task, transfers: list[Transfer]) -> skopeo.Credentials:
    login = task.setting("registry_auth")
    registries = sorted({each.destination.host for each in transfers if isinstance(each.destination, ImageRef)})
    if login and registries[1:]:
        raise BadInput(
            f"lockstep_registry_auth is for one registry, and the images go to {' and '.join(registries)}: "
            "take one cluster at a time, or use `skopeo login`"
        )
    return dict.fromkeys(registries, login) if login else {}


def _line(result: Result) -> str:
    origin = "" if result.status == "present" else f" from {result.source}"
    return f"{result.status:10} {result.destination}" + (f": {result.reason}" if result.reason else origin)
