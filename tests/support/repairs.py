# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan edits for a lab node in this process, and have the node's own code apply them."""

import contextlib
import json
import time
from pathlib import Path

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._plan.planner import new_change_set
from plugins.plugin_utils._plan.wire import to_request
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._read.round_trips import fetch_until_complete, first_round_trip
from tests.support.live import qualified, wait_for

CONFIG = "/etc/containerd/config.toml"
ENDPOINT = "unix:///run/containerd/containerd.sock"
OLD, NEW = "registry.k8s.io/pause:3.10", "registry.k8s.io/pause:3.10.1"
JOURNAL = "/var/lib/lockstep/journal"


class Repairs:
    """One node of a lab."""

    def __init__(self, lab, node="worker1"):
        self.lab, self.node = lab, node

    def sh(self, script):
        return self.lab.run(self.node, script).strip()

    def put(self, path, content, mode=None):
        self.lab.put(self.node, path, content, mode)

    def call(self, function, *args):
        return self.lab.call(self.node, function, *args)

    def plan(self, *fixes, **options):
        """The request for some fixes. A plain function of the draft will do for one."""
        options = Options(**options)

        def collect(request):
            return self.call("_collect.collect", request)

        def make():
            node = read_node(self.node, evidence, options)
            if evidence.misses or evidence.files.misses:
                return None
            change_set = new_change_set(build_fleet([(node, options)], time.time()).hosts[0], evidence)
            try:
                for fix in fixes:
                    getattr(fix, "apply", fix)(change_set)
            except CannotRepair:
                if not evidence.files.misses:  # else it only wants another trip
                    raise
            return to_request(change_set, f"run-{time.time_ns()}")

        evidence = first_round_trip(collect, options)
        return fetch_until_complete(evidence, collect, "/", make)

    def apply(self, request, check=False):
        return self.call("_apply.apply", request | {"check": check})

    def repair(self, *fixes, **options):
        return self.apply(self.plan(*fixes, **options))

    def roll_back(self, check=False):
        return self.call("_rollback.undo", {"root": "/", "check": check})

    def killed(self, when, request, function="_apply.apply"):
        """Run a request, and kill it as tests/support/kills.py does. False if it ended first."""
        directory = self.lab.node_code(self.node)
        self.put(f"{directory}/kills.py", Path(__file__).with_name("kills.py").read_text())
        done = self.lab.attempt(
            self.node,
            "python3",
            "-B",
            f"{directory}/kills.py",
            qualified(function),
            str(when),
            stdin=json.dumps(request),
        )
        assert not done.stderr, done.stderr
        return done.returncode != 0

    def pid(self, unit="containerd"):
        return int(self.sh(f"systemctl show --value --property=MainPID {unit}"))

    def running_image(self, endpoint=ENDPOINT):
        return self.call("_cri.describe", endpoint)["info"]["sandboxImage"]

    def journal(self):
        return self.sh(f"ls {JOURNAL} 2>/dev/null || true").split()

    def picture(self, *directories):
        """Names, modes, owners, contents and the files' times, with any temporary file of ours."""
        where = " ".join(directories or ["/etc/containerd"])
        return self.sh(
            f"find {where} -type f -printf '%p %m %U %T@ ' -exec sha256sum {{}} \\; -o -printf '%p %m\\n' | sort;"
            "find /etc /var/lib/lockstep -maxdepth 2 -name '.lockstep-*' 2>/dev/null || true"
        )

    def before_start(self, script, unit="containerd"):
        """Have systemd run a script before each start of a service. If it fails, so does the start."""
        drop_in = f"/etc/systemd/system/{unit}.service.d/test.conf"
        if not self.lab.exists(self.node, drop_in):
            self.put("/run/before-start", "")
            self.put(drop_in, "[Service]\nExecStartPre=/bin/sh /run/before-start\n")
            self.restart(unit)  # or the drop-in would be a pending edit
        self.put("/run/before-start", script)

    def restart(self, unit="containerd"):
        self.sh(f"systemctl daemon-reload; systemctl reset-failed; systemctl restart {unit}")
        if unit == "kubelet":
            wait_for("the kubelet", lambda: self.call("_verify.is_healthy", "127.0.0.1", 10248))

    @contextlib.contextmanager
    def left_as_found(self, unit, *paths):
        again = f"systemctl daemon-reload; systemctl reset-failed; systemctl restart {unit}"
        with self.lab.preserved(
            self.node, "/var/lib/lockstep", f"/etc/systemd/system/{unit}.service.d", *paths, then=again
        ):
            self.sh("rm -rf /var/lib/lockstep")
            yield self


def replacing(path, old, new, restart="runtime"):
    def fix(change_set):
        content = change_set.files.get(path).data
        assert old.encode() in content
        change_set.edit({path: content.replace(old.encode(), new.encode())}, f"edit {path}", restart)

    return fix


def writing(path, content, restart="runtime"):
    return lambda change_set: change_set.edit({path: content and content.encode()}, f"write {path}", restart)


def recovering(change_set):
    change_set.recovers = True
