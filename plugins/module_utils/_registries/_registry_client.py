# SPDX-License-Identifier: GPL-3.0-or-later
"""Requests below one image's name in a registry, with redirects and authentication."""

import json
import re
from typing import Dict, Optional, Tuple
from urllib.parse import urlencode, urljoin

from .._common._types import Json
from ._registry_http import Reply, Session, split
from ._registry_link import basic
from ._registry_status import MALFORMED, MISSING, REFUSED, UNREACHABLE, Failure

Headers = Dict[str, str]

MAX_REDIRECTS = 10  # as in Go

_AGENT = {"User-Agent": "lockstep.k8s"}
_PARAMETER = re.compile(r'(?<![\w-])(realm|service|scope)=(?:"([^"]*)"|([^\s,]*))', re.I)


class Client:
    """An endpoint's credentials and headers go only to that endpoint and to the token service that it names."""

    def __init__(self, session: Session, actions: str = "pull") -> None:
        self.session = session
        self._actions = actions
        self._grants: Dict[Tuple[str, str], str] = {}  # the Authorization header, by server and image name
        self._rejected: Dict[Tuple[str, str], Failure] = {}  # trying them again could lock the account

    def ask(self, endpoint: Json, method: str, path: str, headers: Headers, body: Optional[bytes] = None) -> Reply:
        """Return a successful reply, or raise Failure. `path` is such as `manifests/3.10`."""
        query = "?" + urlencode({"ns": endpoint["namespace"]}) if endpoint["namespace"] else ""
        rest = f"{endpoint['host']}{endpoint['root']}/{endpoint['name']}/{path}{query}"
        try:
            reply = self._authorized(endpoint, method, f"{endpoint['scheme']}://{rest}", headers, body)
        except Failure as failure:
            if not endpoint["or_plain"] or failure.status != UNREACHABLE:
                raise
            reply = self._authorized(endpoint, method, f"http://{rest}", headers, body)
        if method == "HEAD" and reply.status == 405 and path.startswith("manifests/"):
            return self.ask(endpoint, "GET", path, headers)
        return _successful(reply, endpoint)

    def _authorized(self, endpoint: Json, method: str, url: str, headers: Headers, body: Optional[bytes]) -> Reply:
        origin = _origin(url)
        key = (origin, endpoint["name"])
        for challenged in (False, True):
            granted = self._grants.get(key)
            private = {**endpoint["headers"], **({"Authorization": granted} if granted else {})}
            reply, final = self._follow(endpoint, method, url, headers, private, body)
            if reply.status != 401 or challenged:
                break
            if _origin(final) == origin:
                self._grants[key] = self._answer(endpoint, reply)
            else:  # sent on to another registry, which gets no credentials of this one
                stranger: Json = {**endpoint, "credentials": None, "headers": {}}
                grant = {"Authorization": self._answer(stranger, reply)}
                return self._follow(stranger, method, final, headers, grant, body)[0]
        if reply.status == 401 and self._grants.pop(key, "").startswith("Basic "):
            raise self._reject(endpoint)
        return reply

    def _follow(
        self, endpoint: Json, method: str, url: str, public: Headers, private: Headers, body: Optional[bytes]
    ) -> Tuple[Reply, str]:
        origin = _origin(url)
        for _ in range(MAX_REDIRECTS + 1):
            headers = {**_AGENT, **public, **(private if _origin(url) == origin else {})}
            reply = self.session.send(endpoint, method, url, headers, body)
            # A body, which may hold credentials, is never sent on.
            if reply.status not in (301, 302, 303, 307, 308) or not reply.headers.get("Location") or body:
                return reply, url
            try:
                url = urljoin(url, reply.headers["Location"])
            except ValueError:
                url = ""
        raise self.session.give_up(origin, Failure(MALFORMED, f"{endpoint['host']} redirects without end"))

    def _answer(self, endpoint: Json, challenge: Reply) -> str:
        """The Authorization header that meets a 401."""
        credentials = endpoint["credentials"]
        if _account(endpoint) in self._rejected:
            raise self._rejected[_account(endpoint)]
        for header in challenge.headers.get_all("WWW-Authenticate") or ():
            scheme = header.strip().partition(" ")[0].lower()
            if scheme == "bearer":
                given = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(header)}
                return "Bearer " + self._token(endpoint, given)
            if scheme == "basic" and credentials and credentials["username"]:
                return basic(credentials["username"], credentials["password"])
        raise _refusal(endpoint, challenge.status)

    def _token(self, endpoint: Json, challenge: Dict[str, str]) -> str:
        credentials, realm = endpoint["credentials"], challenge.get("realm", "")
        # Behind a mirror with a path of its own, only the challenge has the repository's whole name.
        scopes = sorted({*challenge.get("scope", "").split(), f"repository:{endpoint['name']}:{self._actions}"})
        asked = {"service": challenge.get("service", ""), "scope": " ".join(scopes)}
        if credentials and not credentials["username"]:
            form = {
                **asked,
                "grant_type": "refresh_token",
                "refresh_token": credentials["password"],
                "client_id": "lockstep",
            }
            kind = {"Content-Type": "application/x-www-form-urlencoded"}
            reply, _ = self._follow(endpoint, "POST", realm, kind, {}, urlencode(form).encode())
        else:
            private = {"Authorization": basic(credentials["username"], credentials["password"])} if credentials else {}
            url = realm + ("&" if "?" in realm else "?") + urlencode({**asked, "scope": scopes}, doseq=True)
            reply, _ = self._follow(endpoint, "GET", url, {}, private, None)
        if reply.status == 401 and credentials:
            raise self._reject(endpoint)
        if reply.status in (400, 401, 403):
            raise _refusal(endpoint, reply.status)
        if reply.status != 200:
            raise Failure(UNREACHABLE, f"the token service of {endpoint['host']} answers {reply.status}")
        granted = json_object(reply.body) or {}
        token = granted.get("token") or granted.get("access_token")
        if not isinstance(token, str) or not re.fullmatch(r"[!-~]{1,32768}", token):
            raise Failure(MALFORMED, f"the token service of {endpoint['host']} gives no token")
        return token

    def _reject(self, endpoint: Json) -> Failure:
        failure = Failure(REFUSED, f"{endpoint['host']} does not accept the credentials")
        self._rejected[_account(endpoint)] = failure
        return failure


def json_object(body: bytes) -> Optional[Json]:
    try:
        value = json.loads(body.decode())
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _origin(url: str) -> str:
    parts = split(url)
    return f"{parts.scheme}://{parts.netloc}"


def _account(endpoint: Json) -> Tuple[str, str]:
    return endpoint["host"], json.dumps(endpoint["credentials"], sort_keys=True)


def _refusal(endpoint: Json, status: int) -> Failure:
    who = "with these credentials" if endpoint["credentials"] else "without credentials"
    return Failure(REFUSED, f"{endpoint['host']} refuses access {who} ({status})")


def _successful(reply: Reply, endpoint: Json) -> Reply:
    if reply.status in (401, 403, 407):
        raise _refusal(endpoint, reply.status)
    if reply.status == 404:
        raise Failure(MISSING, f"{endpoint['host']} does not have it")
    if reply.status >= 300:
        raise Failure(UNREACHABLE if reply.status >= 500 else MALFORMED, f"{endpoint['host']} answers {reply.status}")
    return reply
