# SPDX-License-Identifier: GPL-3.0-or-later
"""What may be shown of a node's text: a value that is known to be harmless, by its name or by its shape.

Two masked values look alike, so whatever compares values does it before they are masked. Masking twice changes nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from . import imageref
from .harmless import NAMES, URL_WORDS

MASK = "********"

# The text is a node's, so each pattern is bounded, or can begin only where a word begins.
_IP = r"(?:\d{1,3}(?:\.\d{1,3}){3}|\[?(?=[0-9a-f:]{0,39}::|(?:[0-9a-f]{1,4}:){7})[0-9a-f:]{2,39}\]?)"
_BOOLEAN_OR_DURATION = re.compile(r"true|false|[tf01]|(?:\d{1,6}(?:\.\d{1,9})?(?:ns|us|ms|s|m|h)){1,4}", re.I)
_SHAPE = re.compile(
    r"-?\d{1,12}(?:\.\d{1,9})?(?:%|[kKMGTP]i?)?|\d{1,5}-\d{1,5}|yes|no|on|off"
    r"|v?\d{1,4}(?:\.\d{1,4}){1,3}(?:-(?:alpha|beta|rc)?[\d.]{1,12})?"
    rf"|(?:{_IP}|localhost)(?:[:/]\d{{1,5}})?|:\d{{1,5}}"
)
_PATH = re.compile(
    r"-?/(?:(?:bin|data|dev|etc|home|lib|mnt|opt|proc|root|run|sbin|srv|sys|tmp|usr|var)(?:/[\w./*-]*)?)?"
)
_PATH_NAME = re.compile(r"(?:^|-)(?:dir|directory|root|path)$|(?:file|config|conf)$")
_OWN_NAME = re.compile(r"lockstep-.*|.*-image-(?:repo|tag)")
_SECRET_NAME = re.compile(r"passw|secret|(?:pass|phrase|pwd?|token|key|credentials?|auth|authorization|headers?|pin)$")
_PLAIN = re.compile(r"[\w./:=<>%*+@\[\]-]*")
_RANDOM = re.compile(r"(?<![A-Za-z0-9])(?<!sha256:)(?<!sha512:)[A-Za-z0-9]{12,}")

_URL = re.compile(r"""[A-Za-z][A-Za-z0-9+]{0,15}://(?:\S{0,512}@(?!sha\d))?[^\s"'<>`]*""")
_NEXT_URL = re.compile(r"(,(?:[\w.-]{1,64}=)?)(?=[a-z]{1,16}://)")
_HOST = re.compile(r"([\w.*$-]*|\[[0-9a-fA-F:.]+\])(:\d{1,5})?")
_PIECE = re.compile(r"[a-z]?\d{0,4}|[a-z]{2}\d{0,2}")

_NAME = r"[A-Za-z_][\w.-]{0,80}"
_VALUE = r"""(?P<value>\\?"[^"\n]*"|'[^'\n]*'|\[[^\]\[\n]*\]|(?:Basic |Bearer )?[^\s`]+)"""
_LOG_FIELD = r"(?!(?:msg|message|err|error|reason|level|time|code|desc|status|pod|node|unit|result)\b[\"']?[ =:])"
_CREDENTIAL = r"[\w.-]{0,64}(?:password|passwd|secret|token|authorization|credentials?|(?:api|access)[_-]?key|auth)"
_PROSE = r"(?!(?<=[a-z] )(?:token|secret|credentials): [a-z]+\b[ :.,])"  # failed to fetch a token: unexpected status
_NO_FIELD_ERROR = r"(?!(?:Invalid|Required|Unsupported|Duplicate) value\b)"  # as Kubernetes says of a field
_NAMED_VALUES = [
    re.compile(pattern)
    for pattern in (
        rf"""(?P<quote>["'])-{{0,2}}{_LOG_FIELD}(?P<name>{_NAME})=(?P<value>[^"'\n]+)(?P=quote)""",
        rf"""(?<![\w.-])-{{0,2}}{_LOG_FIELD}(?P<name>{_NAME})(?:=|["']? = (?=["'\[])|": ?(?=["\[])){_VALUE}""",
        rf"""(?i)(?<![\w.-]){_PROSE}(?P<name>{_CREDENTIAL})["']?[ \t]?[=:][ \t]*{_NO_FIELD_ERROR}{_VALUE}""",
        rf"""(?i)(?<![\w.-])--(?P<name>{_CREDENTIAL}) +(?!-){_VALUE}""",
        rf"""(?<![\w.-])--(?P<name>{_NAME}) +(?![A-Za-z]+\b[,.:;]?(?:\s|$))(?=\w){_VALUE}""",
        # How Go's parsers quote a value that they refuse.
        r"""(?P<name>)(?:argument|value:?|parsing|duration|!!str) (?P<value>\\?"(?!-)[^"\n]*"|`[^`\n]*`)""",
    )
]
_WORD = re.compile(r"""[^\s"'`()<>]+""")
_APT_LISTS = "/var/lib/apt/lists/"  # the files in it are named after the sources' URLs


def mask_value(name: str, value: str) -> str:
    """The value of a flag, key or variable, as it may be shown."""
    plain = plain_name(name)
    if _BOOLEAN_OR_DURATION.fullmatch(value) or _PATH.fullmatch(value) or value in ("", MASK):
        return value
    if is_secret_name(name):
        return MASK
    if _PATH_NAME.search(plain) and value.startswith(("/", "./")) and not re.search(r"[=?]|://", value):
        return value
    if _URL.match(value) and len(value.split()) == 1:
        return mask_url(value)
    items = value.split(",")
    if is_harmless_name(name):
        return (
            ",".join(map(_of_harmless_name, items)) if "@" not in value or is_image(value) else _mask_credentials(value)
        )
    # A variable of the environment is a likely place for a password, and that may be a number.
    return value if not name.isupper() and all(map(_has_harmless_shape, items)) else MASK


def mask_args(args: Iterable[str]) -> list[str]:
    masked: list[str] = []
    flag = ""  # that the next word may be the value of
    for arg in args:
        name, equals, value = arg.partition("=")
        if re.fullmatch(r"--[\w.-]*" if is_secret_name(flag) else r"--?[\w.-]*", name):
            masked.append(f"{name}={mask_value(name, value)}" if equals else arg)
            flag = "" if equals else arg
        else:
            masked.append(mask_value(flag, arg))
            flag = ""
    return masked


def mask_config(name: str, value: Any) -> Any:
    """A value of a YAML or JSON document, with all that is nested in it."""
    if isinstance(value, bool | None):
        return value
    if isinstance(value, list):
        return [mask_config(name, each) for each in value]
    if isinstance(value, dict):
        if is_secret_name(name) and name != "authorization":  # the kubelet's section of that name holds modes
            return MASK
        return {key: mask_config(key, each) for key, each in value.items()}
    shown = mask_value(name, str(value))
    return value if shown == str(value) else shown


def mask_url(url: str) -> str:
    """With no credentials, no query, and only those host labels and path segments that cannot be a token."""
    parts = _NEXT_URL.split(url)
    return "".join(part if index % 2 else _one_url(part) for index, part in enumerate(parts))


def mask(text: str) -> str:
    """A message that may quote a program. Its prose stays; the URLs and values in it are shown only if harmless."""
    hidden: set[str] = set()

    def url(match: re.Match[str]) -> str:
        written = match[0].rstrip(".,:;)\\")
        shown = mask_url(written)
        hidden.update(set(re.findall(r"[\w-]{6,}", written)) - set(re.findall(r"[\w-]{6,}", shown)) - URL_WORDS)
        return shown + match[0][len(written) :]

    text = _URL.sub(url, text)
    for pattern in _NAMED_VALUES:
        text = pattern.sub(_named_value, text)
    return _WORD.sub(lambda match: _word(match[0], hidden), text)


def plain_name(name: str) -> str:
    """A flag, a camelCase key or a variable, spelled as a flag without its dashes."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", name.lstrip("-")).replace("_", "-").lower()


def is_harmless_name(name: str) -> bool:
    plain = plain_name(name)
    if name.isupper():  # of the environment, where NAME and MODE may mean anything
        return False
    return plain in NAMES or bool(_OWN_NAME.fullmatch(plain) and not _SECRET_NAME.search(plain))


def is_secret_name(name: str) -> bool:
    """Under such a name, even a number or an address is masked."""
    plain = plain_name(name)
    return plain not in NAMES and bool(_SECRET_NAME.search(plain))


def is_image(text: str) -> bool:
    """With a registry and a tag or digest, since any word is the name of an image on Docker Hub."""
    host, _, rest = text.partition("/")
    return bool(re.search(r"[.:]|^localhost$", host) and ":" in rest and imageref.parse(text))


def is_url_word(text: str) -> bool:
    """Whether a host label or path segment is too short for a token, or is made of known words and numbers."""
    pieces = re.split(r"[-_.:$]|%3a", text.lower())
    if len(text) <= 4 or text == MASK:
        return True
    return len(pieces) <= 6 and all(
        piece in URL_WORDS or re.sub(r"\d{1,3}$", "", piece) in URL_WORDS or _PIECE.fullmatch(piece) for piece in pieces
    )


def _has_harmless_shape(item: str) -> bool:
    return any(shape.fullmatch(item) for shape in (_BOOLEAN_OR_DURATION, _SHAPE, _PATH)) or is_image(item)


def _of_harmless_name(item: str) -> str:
    """Wrong quotes can put a neighbour into a value, and a list of pairs can hold any name."""
    key, equals, value = item.partition("=")
    if _BOOLEAN_OR_DURATION.fullmatch(value.strip(" \t\n\"'")) and re.fullmatch(r"""[\s"']*[\w:]+\s*""", key):
        return item  # a feature gate, which checks read in any spelling
    if not _PLAIN.fullmatch(item.strip()):
        return mask_url(item) if _URL.fullmatch(item) else MASK
    if equals and is_secret_name(key):
        return f"{key}={mask_value(key, value)}"
    return _URL.sub(lambda match: mask_url(match[0]), item)


def _mask_credentials(value: str) -> str:
    rest = value.rpartition("@")[2]
    return f"{MASK}@{rest}" if _PLAIN.fullmatch(rest) and "=" not in rest else MASK


def _one_url(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    if not separator:
        return url if _PATH.fullmatch(url.removeprefix("file:")) else MASK
    if scheme in ("unix", "file") and re.fullmatch(r"[\w./-]*", rest):
        return url
    credentials, at, rest = rest.rpartition("@")  # a password may hold any character, even a slash
    rest, *query = re.split(r"[?#]", rest, maxsplit=1)
    authority, *segments = rest.split("/")
    host = _HOST.fullmatch(authority)
    if host is None or "?" in credentials:
        return f"{scheme}://{MASK}"
    labels = host[1].split(".")
    # The last two labels are the domain, which is never a token.
    shown = [
        label if is_url_word(label) or (index >= len(labels) - 2 and _mask_random(label) == label) else MASK
        for index, label in enumerate(labels)
    ]
    path = "".join("/" + (segment if is_url_word(segment) else MASK) for segment in segments)
    return f"{scheme}://{(MASK + at) * bool(at)}{'.'.join(shown)}{host[2] or ''}{path}{('?' + MASK) * bool(query)}"


def _named_value(match: re.Match[str]) -> str:
    written = match["value"]
    value = written.lstrip("\\\"'`[").rstrip("\\\"'`]),.;:}")
    if value.startswith("--") and not is_secret_name(match["name"]):
        shown = " ".join(mask_args(value.split(" ")))
    else:
        shown = mask_value(match["name"], value)
    start, end = (offset - match.start() for offset in match.span("value"))
    return match[0][:start] + written.replace(value, shown, 1) + match[0][end:]


def _word(word: str, hidden: set[str]) -> str:
    if word.startswith(_APT_LISTS) and "_" in word:
        return _APT_LISTS + MASK
    if word.startswith("/") or "://" in word or is_image(word.rstrip(".,:;").rpartition("=")[2]):
        return word
    if ":" in word.rpartition("@")[0] and "@sha" not in word:
        return _mask_credentials(word)
    # A program that names a URL often names its host again.
    return _mask_random(re.sub(r"[\w-]{6,}", lambda match: MASK if match[0] in hidden else match[0], word))


def _mask_random(text: str) -> str:
    """Mask what is neither a word nor a number: letters and digits in turn. A GPG key's id stays."""

    def one(match: re.Match[str]) -> str:
        mixed = len(re.findall(r"\d+", match[0])) >= 3 or len(re.findall(r"[a-z][A-Z]{2}", match[0])) >= 3
        return MASK if mixed and not re.fullmatch(r"[0-9A-F]{16}|[0-9A-F]{40}", match[0]) else match[0]

    return _RANDOM.sub(one, text)
