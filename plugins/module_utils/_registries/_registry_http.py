# SPDX-License-Identifier: GPL-3.0-or-later
"""HTTP requests to registries, within fixed limits of time, size and number."""

import contextlib
import email.utils
import http.client
import json
import re
import socket
import ssl
import time
from typing import Callable, Dict, List, NamedTuple, Optional, Tuple
from urllib.parse import SplitResult, urlsplit

from .._common import _network
from .._common._types import Json
from . import _registry_link
from ._registry_status import MALFORMED, RATE_LIMITED, UNREACHABLE, UNTRUSTED, Failure

CONNECT_SECONDS = 4.0
REQUEST_SECONDS = 8.0  # a pull-through cache asks upstream before it answers
TOTAL_SECONDS = 40.0
MAX_REQUESTS = 1500
MAX_RETRIES = 5  # as in containerd, which makes them at once
MAX_REPLY_BYTES = 4 * 1024 * 1024  # containerd's own limit for a manifest
MAX_WAIT_SECONDS = 5  # for Retry-After, all waits together
UNSTATED_RETRY_AFTER = 30
MAX_RETRY_AFTER = 24 * 3600

_HOST = re.compile(r"(?:[A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\])(?::[0-9]{1,5})?")


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Session:
    """The requests of one run. A server that is dead, or has asked us to wait, is not asked again."""

    def __init__(self, environment: Dict[str, str]) -> None:
        self.retry_after: Optional[int] = None
        self._environment = environment
        self._deadline = time.monotonic() + TOTAL_SECONDS
        self._requests = 0
        self._waited = 0
        self._contexts: Dict[str, ssl.SSLContext] = {}
        self._links: Dict[Tuple[str, ...], List[http.client.HTTPConnection]] = {}  # those that no thread is using
        self._given_up: Dict[Tuple[str, ...], Failure] = {}

    def close(self) -> None:
        while self._links:
            for link in self._links.popitem()[1]:
                link.close()

    def send(self, endpoint: Json, method: str, url: str, headers: Dict[str, str], body: Optional[bytes]) -> Reply:
        """Make one request with the endpoint's TLS settings, and follow no redirect. Raises Failure."""
        parts = split(url)
        retries = 0
        while True:
            reply = self._attempt(endpoint, method, parts, headers, body)
            stated = reply.headers.get("Retry-After")
            if reply.status in (408, 429) and not stated and retries < MAX_RETRIES:
                retries += 1
                continue
            if reply.status != 429 and not (reply.status == 503 and stated):
                return reply
            seconds = _seconds(stated)
            if self._waited + seconds > MAX_WAIT_SECONDS:
                self.retry_after = max(self.retry_after or 0, seconds)
                raise self.give_up(url, Failure(RATE_LIMITED, f"{parts.netloc} limits the rate of requests"))
            self._waited += seconds
            time.sleep(seconds)

    def context(self, endpoint: Json) -> ssl.SSLContext:
        """Raises Failure if a certificate of the endpoint does not load."""
        trust = _trust(endpoint)
        if trust not in self._contexts:
            self._contexts[trust] = _registry_link.tls_context(endpoint, self._environment)
        return self._contexts[trust]

    def give_up(self, url: str, failure: Failure) -> Failure:
        """Have every later request to this server fail in the same way, and return the failure."""
        self._given_up[(split(url).netloc,)] = failure
        return failure

    def _attempt(
        self, endpoint: Json, method: str, url: SplitResult, headers: Dict[str, str], body: Optional[bytes]
    ) -> Reply:
        trust = _trust(endpoint) if url.scheme == "https" else ""
        key = (url.netloc, trust)
        earlier = self._given_up.get(key) or self._given_up.get((url.netloc,))
        if earlier:
            raise earlier
        self._requests += 1
        seconds = min(REQUEST_SECONDS, self._deadline - time.monotonic())
        if seconds <= 0 or self._requests > MAX_REQUESTS:
            raise Failure(UNREACHABLE, f"{url.netloc} was not asked: the limit of time or of requests is reached")
        context = self.context(endpoint) if trust else None
        proxy = _registry_link.proxy_for(url, self._environment)
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        if proxy and not trust:
            target, headers = f"http://{url.netloc}{target}", {**headers, **_registry_link.proxy_headers(proxy)}
        idle = self._links.setdefault(key, [])
        try:
            link = idle.pop()
        except IndexError:
            link = _registry_link.connection(url, proxy, context, CONNECT_SECONDS)
        try:
            reply = _within(seconds, link, lambda: _exchange(link, method, target, headers, body))
        except (OSError, ValueError, http.client.HTTPException) as error:
            self._given_up[key] = _explain(error, url.netloc + (" (through the proxy)" if proxy else ""))
            raise self._given_up[key] from None
        if len(reply.body) > MAX_REPLY_BYTES:
            link.close()
            raise Failure(MALFORMED, f"{url.netloc} sends more than {MAX_REPLY_BYTES >> 20} MiB")
        idle.append(link)
        return reply


def split(url: str) -> SplitResult:
    """Parse a URL that a server may have chosen."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and _HOST.fullmatch(parts.netloc) and parts.port != 0:
            return parts
    raise Failure(MALFORMED, "the registry points to an address that is not an HTTP URL")


def _trust(endpoint: Json) -> str:
    return json.dumps([endpoint[name] for name in ("verify", "cas", "clients")])


def _exchange(
    link: http.client.HTTPConnection, method: str, target: str, headers: Dict[str, str], body: Optional[bytes]
) -> Reply:
    reused = link.sock is not None
    if not reused:
        link.connect()
        link.sock.settimeout(REQUEST_SECONDS)
    try:
        link.request(method, target, body, headers)
        response = link.getresponse()
    except (ConnectionError, ssl.SSLEOFError):
        link.close()
        if reused:  # the server had closed it meanwhile
            return _exchange(link, method, target, headers, body)
        raise
    with response:
        if "Range" in headers and response.status == 200:  # the server ignores the range, and sends the whole layer
            link.close()
            return Reply(response.status, response.msg, b"")
        return Reply(response.status, response.msg, response.read(MAX_REPLY_BYTES + 1))


def _within(seconds: float, link: http.client.HTTPConnection, work: Callable[[], Reply]) -> Reply:
    def work_or_close() -> Reply:
        try:
            return work()
        except Exception:
            link.close()
            raise

    try:
        return _network.within(seconds, work_or_close)
    except Exception:
        # After a timeout, this wakes the thread that still reads.
        with contextlib.suppress(OSError, AttributeError):
            link.sock.shutdown(socket.SHUT_RDWR)
        raise


def _explain(error: Exception, who: str) -> Failure:
    text = str(error).lower()
    if isinstance(error, socket.timeout):
        return Failure(UNREACHABLE, f"{who} does not answer in time")
    if isinstance(error, ssl.CertificateError) or "certificate_verify_failed" in text:
        reason = getattr(error, "verify_message", None)
        return Failure(UNTRUSTED, f"the certificate of {who} is not trusted" + (f" ({reason})" if reason else ""))
    if isinstance(error, ssl.SSLError):
        if "certificate" in text or "unknown_ca" in text:
            return Failure(UNTRUSTED, f"{who} wants a client certificate that it trusts")
        return Failure(UNREACHABLE, f"{who} does not complete a TLS handshake")
    if isinstance(error, socket.gaierror):
        return Failure(UNREACHABLE, f"the name of {who} does not resolve")
    tunnel = re.match(r"tunnel connection failed: (\d+)", text)
    if tunnel:
        return Failure(UNREACHABLE, f"{who} cannot be reached: the proxy answers {tunnel.group(1)}")
    if isinstance(error, OSError):
        return Failure(UNREACHABLE, f"{who} cannot be reached: {error.strerror or 'the connection was closed'}")
    return Failure(MALFORMED, f"the exchange with {who} is not valid HTTP")


def _seconds(retry_after: Optional[str]) -> int:
    text = (retry_after or "").strip()
    if re.fullmatch(r"[0-9]{1,12}", text):
        seconds = int(text)
    else:
        try:
            seconds = int(email.utils.parsedate_to_datetime(text).timestamp() - time.time()) + 1
        except (TypeError, ValueError, OverflowError):
            seconds = UNSTATED_RETRY_AFTER
    return min(max(seconds, 1), MAX_RETRY_AFTER)
