# SPDX-License-Identifier: GPL-3.0-or-later
"""A diff that has the changed words and their keys, since the rest of a line may be secret.

`...` stands for words that stay as they are, and the mask for changed words that are not known to be harmless.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .._base.harmless import BARE_WORDS, KEYS
from .._base.secrets import MASK, is_harmless_name, is_image, is_secret_name, mask_url, mask_value, plain_name
from .._base.text import count, one_line
from .._data import components, schemas
from .._data.load import load

IsKey = Callable[[str], bool]

_MAX_COMPARED = 2000  # difflib's time grows with the square; a longer stretch counts as all changed
_WORD = re.compile(r"""[a-z+]{1,16}://[^\s"']*[^\s"',\]}]|(?!(?<=["']):)[^\s"',\[\]{}=][^\s"',\[\]{}]*""")
_KEY = re.compile(r"(-{0,2}[A-Za-z][\w.-]*)(=|:?$)")
_ASSIGNS = re.compile(r"""["']?[ \t]*[=:]""")
_ARGUMENTS = re.compile(r"\$?[A-Z_]+_(?:ARGS|OPTS|OPTIONS)|\$?KUBE(?:LET)?_[A-Z_]+")
_GATE = re.compile(r"[A-Z][A-Za-z0-9]+=(?:true|false)")
_PLUGIN = re.compile(r"io\.containerd\.[a-z0-9.]+|[-\\]|plugins\.(?:cri[a-z.]*)?|\.containerd[a-z.]*")


@dataclass(frozen=True)
class _Word:
    gap: str  # the blanks, quotes and brackets before it
    text: str
    shown: str
    key: int | None  # the index in its line of the key that it belongs to
    is_key: bool = False


def hunks(old: Sequence[str], new: Sequence[str], is_key: IsKey | None = None, key: str = "") -> Iterator[str]:
    """The lines of the diff below its header, escaped. `key` names the text, where that is one value."""
    for start, end, new_start, new_end in _changes(old, new):
        sides = [[_words(line, is_key, key) for line in lines] for lines in (old[start:end], new[new_start:new_end])]
        flat = [[word.text for line, _ in side for word in line] for side in sides]
        changed = [[False] * len(words) for words in flat]
        for first, last, new_first, new_last in _changes(*flat):
            changed[0][first:last] = [True] * (last - first)
            changed[1][new_first:new_last] = [True] * (new_last - new_first)
        yield f"@@ -{_range(start, end)} +{_range(new_start, new_end)} @@"
        left_out = 0
        for sign, side, marks in zip("-+", sides, map(iter, changed), strict=True):
            for words, tail in side:
                line = _line(words, [next(marks) for _ in words]) + tail
                if len(side) > 1 and not re.search(r"\w", line):
                    left_out += 1
                else:
                    yield sign + one_line(line)
        if left_out:
            yield f"# and {count(left_out, 'more line')}"


def is_harmless(line: str, is_key: IsKey | None = None) -> bool:
    """Whether every word of a line may be shown."""
    return all(word.shown == word.text for word in _words(line, is_key, "")[0])


def _changes(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int, int]]:
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] != new[-1 - at]), shortest - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MAX_COMPARED:
        return [(head, head + len(old), head, head + len(new))]
    codes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [(head + a, head + b, head + c, head + d) for tag, a, b, c, d in codes if tag != "equal"]


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _line(words: list[_Word], changed: list[bool]) -> str:
    wanted = [mark or (word.key is not None and changed[word.key]) for word, mark in zip(words, changed, strict=True)]
    for index in reversed(range(len(words))):
        word = words[index]
        if wanted[index] and word.key is not None:
            wanted[word.key] = True
        elif index == 0 and (word.is_key or word.shown in BARE_WORDS):
            wanted[0] = True
    parts, previous = [], ""
    for word, show in zip(words, wanted, strict=True):
        text = word.shown if show else "..."
        if text != previous or text not in (MASK, "..."):
            parts += [word.gap, text]
        previous = text
    return "".join(parts)


def _words(line: str, is_key: IsKey | None, name: str) -> tuple[list[_Word], str]:
    """The words of a line, and what follows the last."""
    line = line.rstrip("\r\n")
    words: list[_Word] = []
    position = end = 0
    while match := _WORD.search(line, position):
        gap, text, last = line[end : match.start()], match[0], words[-1] if words else None
        in_list = last is not None and not last.is_key and gap.strip("\"' \t") == ","
        key = len(words) - 1 if last and last.is_key else last.key if last and in_list else None
        # What follows a masked word may be the rest of a password that has a blank in it.
        wary = last is not None and last.shown == MASK
        named = _KEY.match(text)
        assigns = named and (named[2] or text.startswith("-") or _ASSIGNS.match(line, match.end()))
        in_flag = key is not None and words[key].text.startswith("-") and (gap == "=" or in_list)
        if named and assigns and not in_flag and _is_key(named[1], wary, is_key):
            words.append(_Word(gap, named[1], named[1], key if gap.strip("\"' ") in ("=", ":") else None, True))
            end, position = match.start() + len(named[1]), match.start() + named.end()
            continue
        if key is not None:
            shown = _value(words[key].text, text)
        elif last and is_secret_name(last.text.rstrip(":=")):
            shown = MASK
        else:
            shown = mask_value(name, text) if name and not words else _alone(text, wary)
        words.append(_Word(gap, text, shown, key))
        end = position = match.end()
    return words, line[end:]


def _is_key(name: str, wary: bool, is_key: IsKey | None) -> bool:
    plain = plain_name(name)
    if name.startswith("-"):
        return not wary or components.knows_flag("kubelet", plain) or is_harmless_name(name)
    return bool(
        is_harmless_name(name)
        or (plain in KEYS and not name.isupper())
        or name == "URIs"
        or _ARGUMENTS.fullmatch(name)
        or name in schemas.types()[schemas.of_kind("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration")]
        or name in load("component-flags")["feature_gates"]
        or (is_key and is_key(name))
    )


def _value(key: str, text: str) -> str:
    if key in ("Environment", "value") or _ARGUMENTS.fullmatch(key):
        return _alone(text, wary=False)
    return text if text in BARE_WORDS and not is_secret_name(key) else mask_value(key, text)


def _alone(text: str, wary: bool) -> str:
    """A word with no key that we know. A number or a path could be anything here."""
    if re.match(r"[a-z+]{1,16}://", text):
        return mask_url(text)
    known = text in BARE_WORDS or _GATE.fullmatch(text) or _PLUGIN.fullmatch(text)
    return text if is_image(text) or _ARGUMENTS.fullmatch(text) or (known and not wary) else MASK
