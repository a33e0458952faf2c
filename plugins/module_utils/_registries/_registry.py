# SPDX-License-Identifier: GPL-3.0-or-later
"""Learn whether an image could be pulled, and give an image a further tag. No layer is ever downloaded.

A route has the `reference` (a tag or a digest) and the `endpoints`, in the order in which the runtime tries them.
`plugin_utils/_read/registries/endpoint.py` describes an endpoint.
"""

import contextlib
import hashlib
import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable, Iterator, List, NamedTuple, Optional, Tuple

from .._common._platform import named
from .._common._process import NodeError
from .._common._types import Json
from . import _registry_status as status
from ._registry_client import Client, json_object
from ._registry_http import Reply
from ._registry_status import Failure

# With fewer types a registry hides an index, or swaps it for one platform's manifest.
_ACCEPT = {
    "Accept": "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json"
}
_ONE_BYTE = {"Range": "bytes=0-0"}
_DIGEST = re.compile(r"(sha256|sha384|sha512):[0-9a-f]{64,128}")
_MAX_INDEX_DEPTH = 3
_LAYERS_AT_ONCE = 6
# When endpoints fail in different ways, the first of these is the answer. It is MISSING only if all agree.
_PRECEDENCE = (
    status.RATE_LIMITED,
    status.REFUSED,
    status.UNTRUSTED,
    status.MALFORMED,
    status.UNKNOWN,
    status.UNREACHABLE,
)


class Found(NamedTuple):
    endpoint: Json
    reply: Reply

    @property
    def digest(self) -> str:
        return "sha256:" + hashlib.sha256(self.reply.body).hexdigest()

    def document(self) -> Json:
        document = json_object(self.reply.body)
        if document is None:
            raise self.malformed()
        return document

    def malformed(self) -> Failure:
        return Failure(status.MALFORMED, f"{self.endpoint['host']} sends something that is not a container image")


def probe(client: Client, route: Json, arch: str, head_first: bool) -> Json:
    """Return the `status` of a pull on a Linux node of this architecture, with its `detail` and any `digest`."""
    reference = route["reference"]
    try:
        for endpoint in route["endpoints"]:
            if endpoint["vital"] and (endpoint["cas"] or endpoint["clients"]):
                client.session.context(endpoint)
        endpoints = [endpoint for endpoint in route["endpoints"] if endpoint["resolves"] or ":" in reference]
        top = _first(endpoints, lambda endpoint: _resolve(client, endpoint, reference, head_first))
        others = [endpoint for endpoint in route["endpoints"] if endpoint is not top.endpoint]
        _check_parts(client, [top.endpoint, *others], top, arch)
    except Failure as failure:
        return {"status": failure.status, "detail": str(failure)}
    return {"status": status.PULLABLE, "detail": f"{top.endpoint['host']} has it", "digest": top.digest}


def alias_source(client: Client, route: Json, source: str, any_will_do: bool) -> Optional[Found]:
    """The manifest that the route's tag is to get, or None if the tag needs no making. `source` is a tag or digest."""
    found = _fetch(client, route["endpoints"], "manifests", source)
    if not {"manifests", "config"} & found.document().keys():
        raise found.malformed()
    try:
        existing = _fetch(client, [found.endpoint], "manifests", route["reference"])
    except Failure as failure:
        if failure.status == status.MISSING:  # the only answer that guarantees that nothing is overwritten
            return found
        raise
    if existing.digest != found.digest and not any_will_do:
        raise NodeError(f"the tag exists and holds another image ({existing.digest}), and is never overwritten")
    return None


def put_alias(client: Client, source: Found, tag: str) -> None:
    """The same bytes under a new tag are the same digest, with every architecture."""
    kind = {"Content-Type": source.reply.headers.get("Content-Type", "")}
    client.ask(source.endpoint, "PUT", f"manifests/{tag}", kind, source.reply.body)
    if _fetch(client, [source.endpoint], "manifests", tag).digest != source.digest:
        raise NodeError(f"{source.endpoint['host']} took the tag, but serves another image under it")


def _fetch(client: Client, endpoints: List[Json], kind: str, reference: str) -> Found:
    """Get a manifest or a blob from the first endpoint that gives it."""
    return _first(endpoints, lambda endpoint: _get(client, endpoint, kind, reference))


def _get(client: Client, endpoint: Json, kind: str, reference: str) -> Found:
    found = Found(endpoint, client.ask(endpoint, "GET", f"{kind}/{reference}", _ACCEPT))
    digest = _DIGEST.fullmatch(reference)
    if digest and hashlib.new(digest.group(1), found.reply.body).hexdigest() != reference.partition(":")[2]:
        raise found.malformed()
    return found


def _resolve(client: Client, endpoint: Json, reference: str, head_first: bool) -> Found:
    """containerd learns a tag's digest with HEAD, and then asks for that digest."""
    if head_first:
        told = client.ask(endpoint, "HEAD", f"manifests/{reference}", _ACCEPT).headers.get("Docker-Content-Digest", "")
        reference = told if ":" not in reference and _DIGEST.fullmatch(told) else reference
    return _get(client, endpoint, "manifests", reference)


def _first(endpoints: List[Json], ask: Callable[[Json], Found]) -> Found:
    failures: List[Tuple[str, Failure]] = []
    for endpoint in endpoints:
        try:
            return ask(endpoint)
        except Failure as failure:
            failures.append((endpoint["host"], failure))
    raise _overall(failures)


def _overall(failures: List[Tuple[str, Failure]]) -> Failure:
    if not failures:
        return Failure(status.UNKNOWN, "the runtime's settings leave no endpoint to pull it from")
    # A registry that is listed under both HTTP and HTTPS answers under only one of them.
    answered = {host for host, failure in failures if failure.status == status.MISSING}
    relevant = [one for host, one in failures if host not in answered or one.status != status.UNREACHABLE]
    statuses = [failure.status for failure in relevant]
    details = list(map(str, relevant))
    overall = next((one for one in _PRECEDENCE if one in statuses), status.MISSING)
    return Failure(overall, "; ".join(sorted(set(details), key=details.index)))


def _check_parts(client: Client, endpoints: List[Json], found: Found, arch: str) -> None:
    """Follow an index to this platform's manifest, and that to its configuration and its layers."""
    platform = None
    for _ in range(_MAX_INDEX_DEPTH + 1):
        document = found.document()
        if "manifests" not in document:
            # Downloading it also shows that the node reaches the blob store to which the registry redirects.
            config = _part(client, endpoints, "blobs", found, document.get("config")).document()
            if not platform:
                _choose([{"platform": config}], arch)
            _check_layers(client, endpoints, found)
            return
        entries = document["manifests"]
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            break
        entry = _choose(entries, arch)
        found = _part(client, endpoints, "manifests", found, entry)
        platform = _platform(entry)
    raise found.malformed()


def _check_layers(client: Client, endpoints: List[Json], manifest: Found) -> None:
    """HEAD settles most layers. Caches and blob stores may refuse it, so a no is verified with a GET of one byte."""
    layers = manifest.document().get("layers") or []
    if not isinstance(layers, list):
        raise manifest.malformed()
    # A layer with `urls` need not be in the registry.
    digests = sorted({_digest(manifest, one) for one in layers if not (isinstance(one, dict) and one.get("urls"))})

    def doubtful(digest: str) -> bool:
        try:
            client.ask(manifest.endpoint, "HEAD", f"blobs/{digest}", {})
        except Failure:
            return True
        return False

    def first_byte(digest: str) -> Found:
        return _first(endpoints, lambda one: Found(one, client.ask(one, "GET", f"blobs/{digest}", _ONE_BYTE)))

    with ThreadPoolExecutor(_LAYERS_AT_ONCE) as pool:
        doubts = list(pool.map(doubtful, digests))
    for digest in itertools.compress(digests, doubts):
        with _part_of(manifest, digest):
            first_byte(digest)


def _part(client: Client, endpoints: List[Json], kind: str, parent: Found, descriptor: Any) -> Found:
    digest = _digest(parent, descriptor)
    with _part_of(parent, digest):
        return _fetch(client, endpoints, kind, digest)


def _digest(parent: Found, descriptor: Any) -> str:
    digest = descriptor.get("digest") if isinstance(descriptor, dict) else None
    if not isinstance(digest, str) or not _DIGEST.fullmatch(digest):
        raise parent.malformed()
    return digest


@contextlib.contextmanager
def _part_of(parent: Found, digest: str) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        if failure.status == status.MISSING:
            detail = f"{parent.endpoint['host']} has the tag, but not all its parts: it lacks {digest[:19]}"
            raise Failure(status.MISSING, detail) from None
        raise


def _choose(entries: List[Json], arch: str) -> Json:
    """The entry for this platform, else one that names none."""
    for wanted in (f"linux/{arch}", None):
        for entry in entries:
            if _platform(entry) == wanted:
                return entry
    platforms = {str(_platform(entry)) for entry in entries} - {"unknown/unknown"}
    shown = sorted(name for name in platforms if re.fullmatch(r"[a-z0-9]{1,12}/[a-z0-9]{1,12}", name))[:8]
    raise Failure(status.WRONG_ARCHITECTURE, f"it is built for {', '.join(shown) or 'others'}, not for linux/{arch}")


def _platform(entry: Json) -> Optional[str]:
    platform = entry.get("platform")
    if not isinstance(platform, dict) or not platform.get("architecture"):
        return None
    return f"{str(platform.get('os') or 'linux').lower()}/{named(str(platform['architecture']))}"
