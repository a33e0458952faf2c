"""What each release stored, and the model's side of a saved report."""

import dataclasses
import typing
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"
RELEASES = {path.name.removeprefix("stored-"): path for path in sorted(DATA.glob("stored-*"))}


def fields_of(*roots):
    """By `Class.field`, the default and the words of the type, for every dataclass that the roots lead to."""
    found, waiting, seen = {}, list(roots), set()
    while waiting:
        kind = waiting.pop()
        waiting += typing.get_args(kind)
        if not dataclasses.is_dataclass(kind) or kind in seen:
            continue
        seen.add(kind)
        hints = typing.get_type_hints(kind)
        waiting += hints.values()
        for field in dataclasses.fields(kind):
            found[f"{kind.__name__}.{field.name}"] = [_default(field), *_words(hints[field.name])]
    return dict(sorted(found.items()))


def _default(field):
    if field.default_factory is not dataclasses.MISSING:
        return f"{field.default_factory.__name__}()"
    return "required" if field.default is dataclasses.MISSING else repr(field.default)


def _words(kind):
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is None:
        return [getattr(kind, "__name__", str(kind))]
    return [*([origin.__name__] if origin in (list, tuple, dict) else []), *(w for a in arguments for w in _words(a))]
