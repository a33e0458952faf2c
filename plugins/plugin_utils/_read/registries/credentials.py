# SPDX-License-Identifier: GPL-3.0-or-later
"""Registry credentials, as containerd's configuration and Docker's `config.json` hold them."""

from __future__ import annotations

import base64
import json
from typing import Any

from ..._base.shapes import fields, mapping, text
from ..._model.files import Files
from .endpoint import Credentials, NoRoute

_DOCKER_HUB = ("docker.io", "index.docker.io", "registry-1.docker.io")


def credentials_of(entry: Any) -> Credentials | None:
    values = fields(entry)
    if token := text(values.get("identitytoken")):
        return {"username": "", "password": token}
    if username := text(values.get("username")):
        return {"username": username, "password": text(values.get("password"))}
    try:
        username, colon, password = base64.b64decode(text(values.get("auth"))).decode().partition(":")
    except ValueError:
        return None
    return {"username": username, "password": password.strip("\0")} if colon else None


def read_json(files: Files, path: str) -> dict[str, Any]:
    """A JSON object; an absent or empty file is an empty one."""
    entry = files.get(path)
    if not files.exists(path):
        return {}
    if entry.problem:
        raise NoRoute(entry.problem.message)
    try:
        return mapping(json.loads(entry.data.strip() or b"{}"))
    except (ValueError, RecursionError):
        raise NoRoute(f"{path} is not JSON") from None


def find_credentials(files: Files, paths: list[str], host: str, name: str) -> Credentials | None:
    """The credentials in the first file that has any for this image's longest namespace, or else its registry."""
    parts = f"{host}/{name}".split("/")
    keys = ["/".join(parts[:count]) for count in range(len(parts), 0, -1)]
    for path in paths:
        content = read_json(files, path)
        auths = content if path.endswith(".dockercfg") else mapping(fields(content).get("auths"))
        found = [key for key in keys if key in auths] or [key for key in auths if _registry(key) == _registry(host)]
        if found and (credentials := credentials_of(auths[found[0]])):
            return credentials
    return None


def _registry(key: str) -> str:
    host = key.partition("://")[2].partition("/")[0] if "://" in key else key
    return _DOCKER_HUB[0] if host in _DOCKER_HUB else host
