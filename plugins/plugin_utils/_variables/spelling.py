# SPDX-License-Identifier: GPL-3.0-or-later
"""Find which of our variables a misspelled name was meant to be."""

from __future__ import annotations

import re
from collections.abc import Sequence

_COLLECTION = "lockstep"
# Words that add no meaning to the name of one of our variables, as in lockstep_k8s_target_version.
_FILLERS = ("k8s", "kube", "kubernetes")
# Alone, these are more likely a user's own variable than what is left of one of ours.
_COMMON_WORDS = ("after", "before", "config", "dir", "from", "images", "kubeadm", "node", "packages", "reports")


def meant(name: str, known: Sequence[str]) -> str | None:
    """The name in `known` that `name` resembles. The names in `known` have no prefix."""
    words = _after_prefix(name)
    if not words:
        return None
    significant = [word for word in words if word not in _FILLERS]
    for given, resembles in (
        (words, _is_same),
        (significant, _is_shortened),
        (words, _is_typo),
        (significant, _is_typo),
    ):
        for candidate in known:
            if resembles(given, candidate.split("_")):
                return candidate
    return None


def _after_prefix(name: str) -> list[str]:
    if not name[:1].isalpha():
        return []
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    for size in (1, 2):
        head = "".join(words[:size])
        if _within(head, _COLLECTION, 1) or sorted(head) == sorted(_COLLECTION):
            return words[size:]
    return [words[0].removeprefix(_COLLECTION), *words[1:]] if words and words[0].startswith(_COLLECTION) else []


def _is_same(given: list[str], ours: list[str]) -> bool:
    return "".join(given) in ("".join(ours), "".join(ours) + "es") or sorted(given) == sorted(ours)


def _is_typo(given: list[str], ours: list[str]) -> bool:
    name = "".join(ours)
    return _within("".join(given), name, 2 if len(name) > 9 else 1)


def _is_shortened(given: list[str], ours: list[str]) -> bool:
    """Whether a word is left out, abbreviated or written out."""
    if len(ours) == 1 or (len(given) == 1 and given[0] in _COMMON_WORDS):
        return False
    if len(given) == len(ours):
        return all(a.startswith(b) or (len(a) > 2 and b.startswith(a)) for a, b in zip(given, ours, strict=True))
    return any(given == ours[:at] + ours[at + 1 :] for at in range(len(ours)))


def _within(a: str, b: str, edits: int) -> bool:
    """Whether at most `edits` added, dropped, replaced or swapped letters turn one word into the other."""
    if a == b or not edits or abs(len(a) - len(b)) > edits:
        return a == b
    if a[:1] == b[:1]:
        return _within(a[1:], b[1:], edits)
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(_within(*rest, edits - 1) for rest in rests)
