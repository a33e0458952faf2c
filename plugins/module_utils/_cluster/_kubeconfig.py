# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a kubeconfig with no YAML library: JSON, or the plain YAML that tools and people write it in.

If the controller parsed it, asking the API server would cost every audit a second round trip.
"""

import base64
import json
import os
import re
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from .._common._process import NodeError

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 20

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_ENTRY = re.compile(rf"""({_QUOTED}|[\w./-]+)[ \t]*:(?:[ \t]+(.*))?$""")
_SCALAR = re.compile(rf"({_QUOTED})[ \t]*(?:#.*)?$")
_FLOW_TOKEN = re.compile(rf"{_QUOTED}|#.*|[][{{}},:]|(?:[^][{{}},:\s]|:(?=[^\s,\]}}]))+")

Line = Tuple[int, str]  # indentation and text


class Credentials(NamedTuple):
    """The current context. It holds a private key, so it never leaves the node."""

    server: str
    server_name: Optional[str]
    proxy: Optional[str]
    verify: bool
    authority: Optional[bytes]
    certificate: Optional[bytes]
    key: Optional[bytes]
    token: Optional[str]


def load(path: str) -> Credentials:
    try:
        config = parse(read(path).decode("utf-8-sig"))
        context = _named(config, "context", config["current-context"])
        cluster, user = _named(config, "cluster", context["cluster"]), _named(config, "user", context["user"])
        token = _material(path, user, "tokenFile")
        credentials = Credentials(
            server=cluster["server"].strip(),
            server_name=cluster.get("tls-server-name"),
            proxy=cluster.get("proxy-url"),
            verify=str(cluster.get("insecure-skip-tls-verify")).lower() != "true",
            authority=_material(path, cluster, "certificate-authority"),
            certificate=_material(path, user, "client-certificate"),
            key=_material(path, user, "client-key"),
            token=(token.decode("ascii") if token else user.get("token") or "").strip() or None,
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NodeError(f"{path} is not a kubeconfig with a complete current context") from None
    if not credentials.token and not (credentials.certificate and credentials.key):
        raise NodeError(f"{path} has neither a client certificate nor a token, and credential plugins are not run")
    return credentials


def parse(text: str) -> Any:
    """Every YAML scalar is a string. Raise ValueError for what is not understood."""
    try:
        return json.loads(text)
    except ValueError:
        pass
    lines: List[Line] = []
    for line in text.splitlines():
        body = line.strip()
        if re.match(r"(---|\.\.\.)(\s|$)", line):
            if lines:
                break
        elif body and not body.startswith(("#", "%")):
            lines.append((len(line) - len(line.lstrip(" ")), body))
    lines.reverse()
    value = _block(lines, 0)
    if lines:
        raise ValueError("bad indentation")
    return value


def _block(lines: List[Line], depth: int) -> Any:
    """Take one value off the end of `lines`."""
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    indent, first = lines[-1]
    if _is_item(first):
        items = []
        while lines and lines[-1][0] == indent and _is_item(lines[-1][1]):
            text = lines.pop()[1]
            rest = text[1:].lstrip()
            if _ENTRY.match(rest) or _is_item(rest):
                lines.append((indent + len(text) - len(rest), rest))
                rest = ""
            items.append(_value(rest, lines, indent, depth))
        return items
    if not _ENTRY.match(first):
        return _value(lines.pop()[1], lines, indent - 1, depth)
    mapping = {}
    while lines and lines[-1][0] == indent:
        match = _ENTRY.match(lines.pop()[1])
        if not match:
            raise ValueError("expected a key")
        # A list may stand at the indentation of its key.
        flush = bool(lines) and lines[-1][0] == indent and _is_item(lines[-1][1])
        mapping[_scalar(match[1])] = _value(match[2] or "", lines, indent - 1 if flush else indent, depth)
    return mapping


def _is_item(text: str) -> bool:
    return text == "-" or text.startswith("- ")


def _value(text: str, lines: List[Line], indent: int, depth: int) -> Any:
    """The value that begins with `text`, and goes on in the lines that are indented further."""
    if not text or text.startswith("#"):
        return _block(lines, depth + 1) if lines and lines[-1][0] > indent else None
    more = []
    while lines and lines[-1][0] > indent:
        more.append(lines.pop()[1])
    if text[0] in "|>":
        return "\n".join(more)
    if text[0] in "[{":
        tokens = _FLOW_TOKEN.findall("\n".join([text, *more]))
        return _flow([token.replace("\n", " ") for token in reversed(tokens) if token[0] != "#"], depth + 1)
    return _scalar(" ".join([text, *more]))


def _flow(tokens: List[str], depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    opening = tokens.pop()
    if opening not in ("[", "{"):
        return _scalar(opening)
    items = []
    while tokens[-1] not in ("]", "}"):
        if tokens[-1] in (",", ":"):
            tokens.pop()
        else:
            items.append(_flow(tokens, depth + 1))
    tokens.pop()
    return items if opening == "[" else dict(zip(items[::2], items[1::2]))


def _scalar(text: str) -> Optional[str]:
    quoted = _SCALAR.match(text)
    if quoted:
        return str(json.loads(quoted[1])) if text[0] == '"' else quoted[1][1:-1].replace("''", "'")
    plain = re.split(r"\s#", text)[0].strip()
    return None if plain in ("null", "~") else plain


def _named(config: Any, kind: str, name: str) -> Any:
    return {item["name"]: item.get(kind) or {} for item in config[kind + "s"]}[name]


def _material(kubeconfig: str, section: Dict[str, Any], name: str) -> Optional[bytes]:
    if section.get(name + "-data"):
        return base64.b64decode(section[name + "-data"])
    return read(os.path.join(os.path.dirname(kubeconfig), section[name])) if section.get(name) else None


def read(path: str) -> bytes:
    try:
        # O_NONBLOCK: a FIFO must not hang us.
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as stream:
            content = stream.read(MAX_BYTES + 1) or b""
    except OSError as error:
        raise NodeError(f"{path} cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise NodeError(f"{path} is larger than {MAX_BYTES >> 20} MiB")
    return content
