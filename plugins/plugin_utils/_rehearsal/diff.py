# SPDX-License-Identifier: GPL-3.0-or-later
"""How a future file differs from today's. kubeadm sorts and indents YAML anew, so that is compared value by value."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .._base.secrets import MASK, is_secret_name, mask_args, mask_value
from .._base.shapes import mapping, text
from .._base.text import decode, one_line
from .._formats.word_diff import hunks
from .._formats.yaml import yamlfile

# The fields of a pod that hold free text and no credentials.
_HARMLESS = ("port", "protocol", "scheme", "type", "path", "mountPath", "imagePullPolicy", "priorityClassName")

_Value = tuple[str, str, str]  # its place, its text, and the line that shows it


def diff(path: str, old: bytes, new: bytes) -> list[str]:
    """Secrets are masked."""
    before, after = (_document(path, content) for content in (old, new))
    if before is None or after is None:
        return list(hunks(decode(old).splitlines(), decode(new).splitlines()))
    gone, added = (Counter(_values(one)) - Counter(_values(other)) for one, other in ((before, after), (after, before)))
    lines = [
        (place, sign, line) for sign, values in (("-", gone), ("+", added)) for place, _, line in values.elements()
    ]
    return [f"{sign} {one_line(line)}" for _, sign, line in sorted(lines, key=lambda each: each[0])]


def _document(path: str, content: bytes) -> Any:
    try:
        return mapping(yamlfile.load(content, path).value) if path.endswith(".yaml") else None
    except yamlfile.YamlError:
        return None


def _values(document: Any) -> Iterator[_Value]:
    main = f"spec.containers[{text(mapping(document.get('metadata')).get('name'))}]."
    for keys, value in _leaves(document, ()):
        place = ".".join(keys).replace(".[", "[").removeprefix(main)
        written = value if isinstance(value, str) else json.dumps(value)
        name = next((key for key in reversed(keys) if not key.startswith("[")), "")
        if name in ("command", "args"):
            yield f"{place} {written.partition('=')[0]}", written, f"{place}: {mask_args([written])[0]}"
        elif "env" in keys or any(is_secret_name(key) for key in keys[:-1] if key != "authorization"):
            yield place, written, f"{place}: {MASK}"
        else:
            yield place, written, f"{place}: {written if name in _HARMLESS else mask_value(name, written)}"


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """An item of a list goes by its name, if it has one. Null and empty values count as absent."""
    if isinstance(value, dict):
        for key, item in value.items():
            if not (key == "name" and keys and keys[-1] == f"[{item}]" and len(value) > 1):
                yield from _leaves(item, (*keys, key))
    elif isinstance(value, list):
        for item in value:
            name = text(mapping(item).get("name"))
            yield from _leaves(item, (*keys, f"[{name}]") if name else keys)
    elif value not in (None, ""):
        yield keys, value
