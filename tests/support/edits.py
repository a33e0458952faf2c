# SPDX-License-Identifier: GPL-3.0-or-later
"""Plain file edits on a tree as a transaction's request, and a picture of the tree to compare with."""

import json
import os
import stat
from pathlib import Path

from plugins.plugin_utils._fixes.change_set import ChangeSet
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._model.fleet import Cluster, Host, Wanted
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._plan.wire import to_request

LONG_AGO = 1_600_000_000_123_456_789


def plant(root, files):
    """Write files, or links for a Path, all dated long ago."""
    for name, content in {"/var/lib/other": b"", **files}.items():
        path = root / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(content) if isinstance(content, Path) else path.write_bytes(content)
    for path in root.rglob("*"):
        os.utime(path, ns=(LONG_AGO, LONG_AGO), follow_symlinks=False)
    return root


def empty_change_set(root):
    node = Node("node")
    host = Host(node, Options(root=str(root)), Cluster("cluster"), Wanted())
    return ChangeSet(host, Evidence(Files.of_tree(str(root))), lambda _: node, host)


def request(root, edits, run="run-1", kind="repair", **more):
    change_set = empty_change_set(root)
    change_set.edit(edits, "edit the files")
    change_set.recovers = change_set.empty
    return json.loads(json.dumps(to_request(change_set, run, kind))) | more


def picture(root, times=True):
    """All that is below /etc and /opt: each path's content, mode and owner, and with `times` a file's time."""
    shown = {}
    for path in (path for top in ("etc", "opt") for path in (root / top).rglob("*")):
        status = path.lstat()
        content = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
        dated = times and not stat.S_ISDIR(status.st_mode)
        shown[str(path.relative_to(root))] = (content, status.st_mode, status.st_uid, dated and status.st_mtime_ns)
    return shown


def journal(root):
    """The names in /var/lib/lockstep and in its journal, but for those that always stay."""
    home = root / "var/lib/lockstep"
    return sorted({path.name for path in (*home.glob("*"), *home.glob("journal/*"))} - {"lock", "journal", "originals"})
