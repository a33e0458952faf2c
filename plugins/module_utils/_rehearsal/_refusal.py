# SPDX-License-Identifier: GPL-3.0-or-later
"""Find why a program ended, in all that it printed. Only that one message leaves the node, less any data in it."""

import json
import re
import signal
from typing import TYPE_CHECKING, Iterator, NamedTuple

if TYPE_CHECKING:
    from .._common._protocol import TrialAnswer

_LONGEST = 1000
_CRASH, _FATAL, _ERROR, _PLAIN, _SURVIVED = range(5)  # the lowest explains an exit best

_KLOG = re.compile(r"([IWEF])\d{4} [\d:.]+ +\d+ [^\]\s]+\] (.*)", re.S)
_KLOG_ERROR = re.compile(r'"((?:[^"\\]|\\.)*)".*? err=(?:"((?:[^"\\]|\\.)*)"|<(.*)\n >)', re.S)
_GO_CRASH = re.compile(r"(?:panic|fatal error): ")
_USAGE_ERROR = re.compile(r"[Ee]rror: |flag provided but not defined|flag needs an|invalid (?:boolean )?value|bad flag")
_WRAPPERS = ("command failed", "Unhandled Error")
# Logged as mere errors, just before an exit.
_LAST_WORDS = re.compile(
    r"command failed|Failed to (?:start (?:ContainerManager|cAdvisor)|initialize internal|register CRI|listen|serve)"
    r"|Error (?:starting|building|running|initializing)"
)
# What a program logs in an enclosure and survives. Another thread may log it between a refusal and the exit.
_NOISE = re.compile(
    r"dial (?:tcp|udp|unix)|Unimplemented|not ready|Skipping pod|, ignoring|node status|node from lister"
    r"|node info|memory cache|[Ii]mage garbage|imageFs|[Ee]viction manager"
)
_OF_THE_ENCLOSURE = re.compile(
    r"operation not permitted|bind: permission denied|no space left on device|too many open files"
    r"|cannot allocate memory|out of memory|failed to create new OS thread|pthread_create failed"
    r"|error while loading shared libraries|wait for apiserver|leaderelection lost"
    r"|rpc error: code = (?!Unavailable.*no such file)",  # of a stand-in
    re.I,
)
# Decoders quote the document that they refuse, and validators the whole section of a wrong value.
_DOCUMENT = re.compile(r"(is missing in) '.*|-----BEGIN.*", re.S)
_STRUCTURE = re.compile(r'(?:&?[\w.\[\]*]*\{(?=[\w"]+:)|\[?\{").*\}\]?', re.S)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{20,}={1,2}(?![\w/])")


class _Entry(NamedTuple):
    rank: int
    text: str


def answer(status: int, output: str, needs_more: str) -> "TrialAnswer":
    """What a program's exit means. `needs_more` matches its words for something else that an enclosure lacks."""
    words = last_words(output) or f"it ended with status {status}, and gave no reason"
    signalled = status < 0 and status not in (-signal.SIGABRT, -signal.SIGSEGV)
    if signalled or _OF_THE_ENCLOSURE.search(words) or re.search(needs_more, words):
        return {"outcome": "not-tried", "message": f"it stopped for a reason that may be the enclosure's: {words}"}
    return {"outcome": "refused", "message": words}


def last_words(output: str) -> str:
    entries = list(_entries(output))
    crashes = [entry for entry in entries if entry.rank == _CRASH]
    best = min(crashes[:1] or reversed(entries), key=lambda entry: entry.rank, default=_Entry(_PLAIN, ""))
    text = _DOCUMENT.sub(lambda match: f"{match.group(1) or ''} ...", best.text[: 64 * _LONGEST])
    return " ".join(_BASE64.sub("...", _STRUCTURE.sub("{...}", text).replace(", path: {...}", "")).split())[:_LONGEST]


def _entries(output: str) -> Iterator[_Entry]:
    """A message goes on in the lines that are indented. A stack trace explains nothing."""
    for text in re.split(r"\n(?![ \t])", re.split(r"(?m)^goroutine \d+ .*:$", output)[0]):
        klog = _KLOG.match(text)
        if klog and klog.group(1) in "EF":
            yield _of_klog(klog.group(1) == "F", klog.group(2))
        elif text.startswith("{"):
            yield from _of_json(text)
        elif _GO_CRASH.match(text):
            yield _Entry(_CRASH, text.partition("\n")[0].replace(" [recovered]", ""))
        elif text.strip() and not klog and not text.startswith("Flag -"):  # "Flag --x has been deprecated"
            yield _Entry(_FATAL if _USAGE_ERROR.match(text) else _PLAIN, text)


def _of_klog(fatal: bool, text: str) -> _Entry:
    parts = _KLOG_ERROR.match(text)
    if not parts:
        return _logged(fatal, text, "")
    error = re.sub(r"\\(.)", lambda match: " " if match.group(1) in "nrt" else match.group(1), parts.group(2) or "")
    return _logged(fatal, parts.group(1), error or parts.group(3) or "")


def _of_json(line: str) -> Iterator[_Entry]:
    """etcd gives each line a level. Kubernetes gives a verbosity to all but errors."""
    try:
        record = json.loads(line)
    except ValueError:
        return
    level, error = record.get("level"), record.get("error") or record.get("err") or ""
    if level in ("error", "fatal", "panic") or (level == "warn" and error) or (not level and "v" not in record):
        yield _logged(level in ("fatal", "panic"), str(record.get("msg", "")).strip(), str(error))


def _logged(fatal: bool, message: str, error: str) -> _Entry:
    text = error if message in _WRAPPERS else ": ".join(filter(None, (message, error)))
    if fatal or _LAST_WORDS.match(message):
        return _Entry(_FATAL, text)
    return _Entry(_SURVIVED if _NOISE.search(text) else _ERROR, text)
