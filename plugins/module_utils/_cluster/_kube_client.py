# SPDX-License-Identifier: GPL-3.0-or-later
"""A small client of the Kubernetes API and of etcd. It keeps one connection, and ignores the environment's proxies."""

import contextlib
import errno
import http.client
import json
import os
import re
import socket
import ssl
import time
from typing import Dict, Iterator, List, Optional, Tuple
from urllib.parse import SplitResult, quote, urlsplit

from .._common import _network
from .._common._process import NodeError
from .._common._types import Json
from . import _kubeconfig

TIMEOUT = 6.0
MAX_REPLY_BYTES = 64 * 1024 * 1024
PAGE_SIZE = 250
MAX_PAGES = 400
RETRIED = (429, 500)  # a busy server throttles, and one that has lost etcd for a moment fails
RETRY_PAUSE = 1.0
_TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"
_OPERATORS = {
    "In": "{} in ({})",
    "NotIn": "{} notin ({})",
    "Exists": "{}",
    "DoesNotExist": "!{}",
    "Gt": "{}>{}",
    "Lt": "{}<{}",
}
_NOT_THERE = (errno.ECONNREFUSED, errno.EHOSTUNREACH, errno.ENETUNREACH)


class ApiError(NodeError):
    """The server answered with an error, such as 404."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class NoAnswer(NodeError):
    """The server is down or hangs, so other credentials would fare no better."""


class Unreachable(NoAnswer):
    """Nothing listens, or nothing comes back. A server that hangs up, as on a bad certificate, is only NoAnswer."""


class TimedOut(Unreachable):
    """The server may be gone, or only slow."""


class JsonClient:
    """Every failure is a NodeError. In messages, `peer` names the server and `origin` the credentials' file."""

    def __init__(
        self, credentials: _kubeconfig.Credentials, origin: str, peer: str, timeout: float, scheme: str = "https"
    ) -> None:
        self.timeout = timeout
        self._peer = peer
        self._url = _split(f"the server in {origin}", credentials.server, scheme)
        self._proxy = _split(f"the proxy-url in {origin}", credentials.proxy, "http") if credentials.proxy else None
        self._server_name = credentials.server_name or self._url.hostname
        self._context = _tls_context(origin, credentials) if scheme == "https" else None
        self._headers = {"Accept": "application/json, */*", "User-Agent": "lockstep"}
        if credentials.token:
            self._headers["Authorization"] = "Bearer " + credentials.token
        self._connection: Optional[http.client.HTTPConnection] = None

    @property
    def server(self) -> str:
        return self._url.netloc.rpartition("@")[2]

    def get(self, path: str) -> Json:
        return self._json("GET", path)

    def post(self, path: str, body: Json) -> Json:
        """Only for what is safe to send twice, such as etcd's reads."""
        return self._json("POST", path, json.dumps(body).encode())

    def fetch(self, method: str, path: str, body: Optional[bytes] = None) -> bytes:
        """Return the body, or raise ApiError."""
        status, content = self.request(method, path, body)
        if status >= 300:
            detail = str((json_object(content) or {}).get("message", ""))[:300]
            raise ApiError(f"{self._answered(method, path)} with {status}" + (f": {detail}" if detail else ""), status)
        return content

    def request(self, method: str, path: str, body: Optional[bytes] = None) -> Tuple[int, bytes]:
        """Return the status and the body."""
        kept, self._connection = self._connection, None
        try:
            self._connection, status, content = _network.within(
                self.timeout, lambda: self._exchange(kept, method, path, body)
            )
        except Exception as error:
            raise self._explain(error) from None
        if len(content) > MAX_REPLY_BYTES:
            self.close()
            raise NodeError(f"{self._peer}'s reply to {path} is larger than {MAX_REPLY_BYTES >> 20} MiB")
        return status, content

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _exchange(
        self, kept: Optional[http.client.HTTPConnection], method: str, path: str, body: Optional[bytes]
    ) -> Tuple[http.client.HTTPConnection, int, bytes]:
        if kept and kept.sock:
            # The server may have closed it since. Reads and merge patches are safe to send twice.
            with contextlib.suppress(ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError):
                return self._send(kept, method, path, body)
        return self._send(self._connect(), method, path, body)

    def _send(
        self, connection: http.client.HTTPConnection, method: str, path: str, body: Optional[bytes]
    ) -> Tuple[http.client.HTTPConnection, int, bytes]:
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {**self._headers, "Content-Type": content_type} if body else self._headers
        try:
            connection.request(method, self._url.path.rstrip("/") + path, body, headers)
            reply = connection.getresponse()
            return connection, reply.status, reply.read(MAX_REPLY_BYTES + 1)
        except Exception:
            connection.close()
            raise

    def _connect(self) -> http.client.HTTPConnection:
        host, port = self._url.hostname or "", self._url.port or (443 if self._context else 80)
        if self._proxy:
            connection = http.client.HTTPConnection(self._proxy.hostname or "", self._proxy.port or 80, self.timeout)
            connection.set_tunnel(host, port)
        else:
            connection = http.client.HTTPConnection(host, port, self.timeout)
        connection.connect()
        if self._context:
            connection.sock = self._context.wrap_socket(connection.sock, server_hostname=self._server_name)
        return connection

    def _explain(self, error: Exception) -> NodeError:
        server = f"{self._peer} at {self.server}"
        if isinstance(error, socket.timeout):
            return TimedOut(f"{server} did not answer within {self.timeout:g} s")
        if isinstance(error, (ssl.SSLError, ssl.CertificateError)) and not isinstance(error, ssl.SSLEOFError):
            reason = getattr(error, "verify_message", None) or getattr(error, "reason", None) or "wrong name"
            return NodeError(f"TLS with {server} failed: {reason.lower().replace('_', ' ')}")
        kind = Unreachable if getattr(error, "errno", None) in _NOT_THERE else NoAnswer
        # Other errors' own texts can quote a header, and so the token.
        return kind(f"{server} does not answer: {getattr(error, 'strerror', None) or type(error).__name__}")

    def _json(self, method: str, path: str, body: Optional[bytes] = None) -> Json:
        reply = json_object(self.fetch(method, path, body))
        if reply is None:
            raise NodeError(f"{self._answered(method, path)} with something other than a JSON object")
        return reply

    def _answered(self, method: str, path: str) -> str:
        return f"{self._peer} at {self.server} answered {method} {path.partition('?')[0]}"


class Client(JsonClient):
    """A client of the Kubernetes API. `address` reaches one API server in place of the kubeconfig's."""

    def __init__(self, kubeconfig: str, timeout: float = TIMEOUT, address: Optional[str] = None) -> None:
        credentials = _kubeconfig.load(kubeconfig)
        if address:
            # Every API server's certificate has this name, but not its loopback address.
            credentials = credentials._replace(server=address, server_name="kubernetes", proxy=None)
        super().__init__(credentials, kubeconfig, "the API server", timeout)

    def patch(self, path: str, merge_patch: Json) -> Json:
        return self._json("PATCH", path, json.dumps(merge_patch).encode())

    def fetch(self, method: str, path: str, body: Optional[bytes] = None) -> bytes:
        try:
            return super().fetch(method, path, body)
        except ApiError as error:
            if error.status not in RETRIED:
                raise
        time.sleep(RETRY_PAUSE)
        return super().fetch(method, path, body)

    def find(self, path: str) -> Json:
        """Like `get`, but empty if the object does not exist."""
        try:
            return self.get(path)
        except ApiError as error:
            if error.status != 404:
                raise
            return {}

    def minor(self) -> int:
        return int(re.findall(r"\d+", self.get("/version")["gitVersion"])[1])

    @contextlib.contextmanager
    def sending(self, headers: Dict[str, str]) -> Iterator[None]:
        usual, self._headers = self._headers, {**self._headers, **headers}
        try:
            yield
        finally:
            self._headers = usual

    def names(self, query: str) -> List[str]:
        """Only the names in a list, from the server's cache. A selector would otherwise make it read all of etcd's."""
        with self.sending({"Accept": _TABLE}):
            return [row["cells"][0] for row in self.get(f"{query}&resourceVersion=0&includeObject=None")["rows"] or []]

    def items(self, path: str) -> Iterator[Json]:
        """The objects of a list, a page at a time."""
        token = ""
        for _ in range(MAX_PAGES):
            page = self.get(f"{path}{'&' if '?' in path else '?'}limit={PAGE_SIZE}&continue={quote(token, safe='')}")
            yield from page.get("items") or []
            token = page.get("metadata", {}).get("continue")
            if not token:
                return
        raise NodeError(f"{path} lists more than {PAGE_SIZE * MAX_PAGES} objects")


def json_object(content: bytes) -> Optional[Json]:
    with contextlib.suppress(ValueError, RecursionError):
        reply = json.loads(content)
        if isinstance(reply, dict):
            return reply
    return None


def label_selector(selector: Json) -> str:
    """An object's selector as a query, so that the server does the matching."""
    terms = [f"{key}={value}" for key, value in (selector.get("matchLabels") or {}).items()]
    for rule in selector.get("matchExpressions") or []:
        terms.append(_OPERATORS[rule["operator"]].format(rule["key"], ",".join(rule.get("values") or [])))
    return "labelSelector=" + quote(",".join(terms), safe="")


def _split(what: str, address: str, scheme: str) -> SplitResult:
    with contextlib.suppress(ValueError, TypeError):
        url = urlsplit(address if "://" in address else f"{scheme}://{address}")
        if url.scheme == scheme and url.hostname and url.port != 0:
            return url
    raise NodeError(f"{what} is not an {scheme} address")


def _tls_context(origin: str, credentials: _kubeconfig.Credentials) -> ssl.SSLContext:
    context = _network.tls_context(credentials.verify)
    try:
        if credentials.verify and credentials.authority:
            context.load_verify_locations(cadata=credentials.authority.decode("ascii", "ignore"))
        elif credentials.verify:
            context.load_default_certs()
        if credentials.certificate and credentials.key:
            with _piped(credentials.certificate) as certificate, _piped(credentials.key) as key:
                context.load_cert_chain(certificate, key, password="")
    except (OSError, ValueError):
        raise NodeError(f"the certificates or the key in {origin} cannot be used") from None
    return context


@contextlib.contextmanager
def _piped(content: bytes) -> Iterator[str]:
    """A path that gives `content` once. `ssl` loads keys only by path, and this way none touches a disk."""
    reading, writing = os.pipe()
    try:
        try:
            os.set_blocking(writing, False)
            os.write(writing, content)
        finally:
            os.close(writing)
        yield f"/proc/self/fd/{reading}"
    finally:
        os.close(reading)
