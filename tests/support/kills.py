# SPDX-License-Identifier: GPL-3.0-or-later
"""Kill a process just before its Nth action that changes something. Python's audit hook sees them all.

Run as a script on a lab node: `kills.py FUNCTION WHEN`, with the request on standard input. WHEN is a number, or a
pattern for the action's description.
"""

import importlib
import json
import os
import re
import signal
import sys

_CHANGES = re.compile(r"os\.(chmod|chown|link|mkdir|remove|rename|rmdir|setxattr|symlink|utime)")


def _describe(event, args):
    if event == "open":
        return f"open {args[0]}" if args[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(args[0], int) else None
    if event == "subprocess.Popen":
        return None if "show" in args[1] else " ".join(args[1])
    if event == "os.rename" and str(args[0]).endswith("/."):
        return None  # only asks whether two directories share a mount
    return f"{event} {args[0]} {args[1]}" if _CHANGES.fullmatch(event) else None


def die_at(when):
    """An audit hook cannot be removed, so call this only in a process of its own."""
    own = os.getpid()
    seen = []

    def hook(event, args):
        action = _describe(event, args) if os.getpid() == own else None
        if action:
            seen.append(action)
            if len(seen) == when if isinstance(when, int) else re.search(when, " \n".join(seen), re.S):
                os.kill(own, signal.SIGKILL)

    sys.addaudithook(hook)


def killed(when, function, *args):
    """Call a function in a child. False if it ended before it got that far."""
    child = os.fork()
    if child == 0:
        status = 1
        try:
            die_at(when)
            function(*args)
            status = 0
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


if __name__ == "__main__":
    module, name = sys.argv[1].rsplit(".", 1)
    function = getattr(importlib.import_module(module), name)
    request = json.load(sys.stdin)
    die_at(int(sys.argv[2]) if sys.argv[2].isdigit() else sys.argv[2])
    json.dump(function(request), sys.stdout)
