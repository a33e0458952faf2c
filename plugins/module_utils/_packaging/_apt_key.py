# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the key with which apt verifies a source."""

import contextlib
import glob
import os
import re
from typing import Dict, List
from urllib.parse import unquote

from .._common._types import Json
from . import _openpgp

_SIGNED_BY = re.compile(r"signed-by(?:=([^\s\]]+)|:(.*(?:\n[ \t].*)*))", re.I)
_TRUSTED = re.compile(r"trusted(?:=|:\s*)(?:yes|true)", re.I)
# As gpgv says it, and as sqv does, which apt 3 uses.
_EXPIRED = re.compile(r"(?:EXPKEYSIG |Signing key on [0-9A-F]{24}(?=\w{16} .{0,200}?Expired on))([0-9A-F]{16})")


def expired(source_set: Dict[str, str], error: str) -> Json:
    """The key, if apt's error says that it has expired."""
    names = _EXPIRED.findall(error)
    if not names:
        return {}
    return {"id": names[0], **_openpgp.longest_lived(names, _keyrings(list(source_set.values()))), "expired": True}


def in_use(source_set: Dict[str, str], lists: str, url: str) -> Json:
    """The key that verified the source at this URL, whose files are in the directory `lists`."""
    place = re.sub(r"^[\w+]+:(?://(?:[^/]*@)?)?", "", unquote(url)).rstrip("/")
    texts = [text for text in source_set.values() if place in unquote(text) and not _TRUSTED.search(text)]
    names = [
        signer
        for name in os.listdir(lists)
        if name.endswith(("_InRelease", "_Release.gpg")) and unquote(name).startswith(place.replace("/", "_") + "_")
        for signer in _openpgp.signers(_read(f"{lists}/{name}"))
    ]
    return _openpgp.longest_lived(names, _keyrings(texts)) if names else {}


def _keyrings(texts: List[str]) -> Dict[str, bytes]:
    """By path. A key that is embedded in its source has none."""
    found = {}
    for text in texts:
        value = "".join(part for match in _SIGNED_BY.findall(text) for part in match)
        paths = re.findall(r"(?<![^\s,])/[^\s,]+", value)
        if "-----BEGIN" in value:
            found[""] = value.encode()
        else:
            paths = paths or ["/etc/apt/trusted.gpg", *glob.glob("/etc/apt/trusted.gpg.d/*.[ga][ps][gc]")]
            found.update({path: _read(path) for path in paths})
    return found


def _read(path: str) -> bytes:
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                return stream.read()
    return b""
