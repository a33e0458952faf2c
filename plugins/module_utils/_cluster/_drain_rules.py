# SPDX-License-Identifier: GPL-3.0-or-later
"""What can stop `kubectl drain`, and which of its flags allows it. The audit and our own drain both judge by this."""

from typing import Dict, NamedTuple, Optional, Sequence


class Rule(NamedTuple):
    text: str  # with the obstacle's object and detail
    flag: str
    waits: bool = False  # kubectl keeps trying until its timeout


RULES = {
    "no-controller": Rule("{object} has no controller", "--force"),
    "no-daemon-set": Rule("{object} belongs to a DaemonSet that is gone", "--force"),
    "local-data": Rule("{object} has local data in an emptyDir volume", "--delete-emptydir-data"),
    "terminating": Rule("{object} is stuck terminating{detail}", "--skip-wait-for-delete-timeout=30", waits=True),
    "budget": Rule("{object} allows no eviction ({detail})", "--disable-eviction", waits=True),
    "two-budgets": Rule("{object} is under more than one disruption budget ({detail})", "--disable-eviction"),
    "no-replacement": Rule("{object} needs a replacement for an evicted pod, {detail}", "--disable-eviction", True),
    "refused": Rule("{object} refuses evictions ({detail})", "--disable-eviction"),
    "postponed": Rule("{object} postpones evictions", "--disable-eviction", waits=True),
    "unanswered": Rule("the dry run of an eviction had no answer ({detail})", "--disable-eviction", waits=True),
}
_WITH_A_VALUE = ("--pod-selector", "--skip-wait-for-delete-timeout")
_RENAMED = {"--delete-local-data": "--delete-emptydir-data"}
_OFF = ("", "0", "f", "false")


def describe(cause: str, api_object: Optional[str], detail: str) -> str:
    return RULES[cause].text.format(object=api_object or "an admission plugin", detail=detail)


def allows(options: Sequence[str], cause: str) -> bool:
    return _flags(options).get(RULES[cause].flag.partition("=")[0], "").lower() not in _OFF


def pod_selector(options: Sequence[str]) -> str:
    return _flags(options).get("--pod-selector", "")


def _flags(options: Sequence[str]) -> Dict[str, str]:
    flags, words = {}, iter(options)
    for word in words:
        name, equals, value = word.partition("=")
        name = name.replace("_", "-")
        flags[_RENAMED.get(name, name)] = value if equals else next(words, "") if name in _WITH_A_VALUE else "true"
    return flags
