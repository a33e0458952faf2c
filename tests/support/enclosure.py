# SPDX-License-Identifier: GPL-3.0-or-later
"""Use the enclosure on a lab node, and look for what a rehearsal has left there."""

import json
import textwrap

from plugins.module_utils._common._process import NodeError
from tests.support import live

_SCRIPT = """
import json, os, signal, socket, time
from module_utils._common._process import NodeError
from module_utils._rehearsal import _enclosure
from module_utils._rehearsal._enclosure import Enclosure, Program, Volume
from module_utils._rehearsal._image_files import image_files

def shell(script, enclosure=None, **more):
    with enclosure or Enclosure(60, 512 << 20) as entered:
        process = entered.start(Program(["/bin/bash", "-c", script], **more))
        return process.wait(50), process.output()

def main():
{}

try:
    print(json.dumps({{"value": main()}}))
except NodeError as error:
    print(json.dumps({{"error": str(error)}}))
"""
_LEFTOVERS = """
systemctl list-units --all --plain --no-legend 'lockstep-*'
find /sys/fs/cgroup /run/systemd/transient /var/tmp -name 'lockstep-*' -prune 2>/dev/null
find /var/cache/lockstep -name partial 2>/dev/null
grep -l lockstep-rehearsal /proc/[0-9]*/cgroup 2>/dev/null
pgrep -af 'AnsiballZ_node_[r]ehearse'
"""


def script(body):
    return _SCRIPT.format(textwrap.indent(textwrap.dedent(body), "    "))


def on_node(lab, node, body, code=None):
    """Run the body of a Python function there, and return its value or raise its NodeError."""
    path = f"PYTHONPATH={code or lab.node_code(node)}"
    reply = json.loads(lab.run(node, "env", path, live.PYTHON, "-", stdin=script(body)))
    if "error" in reply:
        raise NodeError(reply["error"])
    return reply["value"]


def leftovers(lab, node):
    """The units, cgroups, processes and temporary files of rehearsals. Their mounts cannot outlive the processes."""
    return lab.attempt(node, "sh", "-", stdin=_LEFTOVERS).stdout
