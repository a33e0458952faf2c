# SPDX-License-Identifier: GPL-3.0-or-later
"""Find in the systemd journal why a service failed."""

import re
from typing import Dict, List

from .._common import _process

MAX_LINES = 2000
MAX_CHARACTERS = 600

# From the surest sign of the cause to the least sure. Lines at info level, which print whole settings, match none.
_SIGNS = (
    re.compile(r'^containerd: |^Error: |^panic: |^F\d{4} |level=fatal|"command failed"|\] "?Failed to (?:start|run) '),
    re.compile(r"level=(?:warning|error) msg=\"failed to load plugin.*\bcri\b"),
    re.compile(r"^\S+\.service: (?:Failed (?:at|to) |(?:Main|Control) process exited|start\S* operation timed out)"),
)
_PREAMBLE = re.compile(r'^[EF]\d{4} [\d:.]+ +\d+ \S+\] |^time="[^"]*" ')
_URL_SECRETS = re.compile(r"""(?<=://)[^\s"']{1,512}@|(?<=\?)[\w%-]{1,64}=[^\s"']*""")
_SHORTEST_SECRET = 6


def reason(unit: str, since: float, environment: Dict[str, str]) -> str:
    """The end of a sentence that says that `unit` failed."""
    options = [f"--unit={unit}", f"--since=@{since:.6f}", f"--lines={MAX_LINES}", "--output=cat", "--no-pager"]
    line = quote(_process.run(["journalctl", *options], 20).out.splitlines(), environment)
    return f": {line}" if line else f" (see `journalctl -u {unit}`)"


def quote(lines: List[str], environment: Dict[str, str]) -> str:
    """The most informative line, without the values of the service's variables and the credentials in URLs."""
    line = next((line for sign in _SIGNS for line in reversed(lines) if sign.search(line[:4096])), "")
    for value in sorted(environment.values(), key=len, reverse=True):
        if len(value) >= _SHORTEST_SECRET and not value.startswith(("-", "/")):
            line = line.replace(value, "********")
    return _URL_SECRETS.sub("********", _PREAMBLE.sub("", line[:4096])).strip()[:MAX_CHARACTERS]
