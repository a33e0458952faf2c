# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask etcd for its members, and each member for its health and size. The client port speaks JSON and gRPC."""

import contextlib
import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Dict, Iterator, List, Optional
from urllib.parse import urlsplit

from .._common._process import NodeError
from .._common._types import Json
from .._runtime import _grpc
from .._runtime._protobuf import Message
from . import _etcd_config, _kubeconfig
from ._etcd_config import Config, Credentials
from ._kube_client import TIMEOUT, ApiError, JsonClient, TimedOut, Unreachable

# A kubelet of a new minor restarts its etcd, so a member may be away when the next host's turn comes.
WAIT_SECONDS = 60
OWN_WAIT_SECONDS = 20  # for this host's member, if nothing listens; one that is only slow gets the full wait
PAUSE_SECONDS = 2
STREAM_SECONDS = 60  # between two parts of a snapshot

_METRICS = {
    "etcd_server_quota_backend_bytes": "quota",
    "etcd_mvcc_db_total_size_in_bytes": "size",
    "etcd_mvcc_db_total_size_in_use_in_bytes": "in_use",
}
_DETAILS = ("version", "alarms", "size", "in_use", "quota", "quota_error")
_ODD_REPLY = (LookupError, TypeError, AttributeError, ValueError)


class Client(JsonClient):
    def stream(self, method: str) -> Iterator[Message]:
        """The replies of a gRPC call. Unlike JSON, which can be turned off, this works wherever the API server does."""
        if self._context:
            self._context.set_alpn_protocols(["h2"])
        try:
            with contextlib.closing(self._connect()) as connection:
                yield from _grpc.stream(connection.sock, method, STREAM_SECONDS)
        except _grpc.CallFailed as error:
            raise NodeError(f"etcd at {self.server}: {error}") from None
        except (OSError, ValueError, KeyError) as error:
            raise self._explain(error) from None


def is_full(size: int, in_use: int, quota: int) -> bool:
    """Whether the writes of an upgrade would raise NOSPACE. The quota counts the file, whose free pages are reused."""
    return quota > 0 and (size >= quota or quota - in_use < max(quota // 100, 2 << 20))


def require_writable() -> None:
    """Raise NodeError if etcd has an alarm, or is about to raise one."""
    for member in (collect() or {}).get("members") or ():
        if member["alarms"]:
            raise NodeError(f"etcd has the alarm {' and '.join(member['alarms'])}, so it refuses every write")
        if member["quota"] and is_full(member["size"], member["in_use"], member["quota"]):
            raise NodeError(f"the database of the etcd member {member['name']} is at its quota")


def snapshot() -> Iterator[Message]:
    """The parts of a snapshot, from a member that is up to date: this host's, if it can."""
    state = collect(quotas=False) or {"members": None, "error": "this host neither uses nor runs etcd"}
    members = sorted(state["members"] or (), key=lambda one: not one["own"])
    fit = [one for one in members if not one["learner"] and (one["state"] == "healthy" or one["alarms"] == ["NOSPACE"])]
    if not fit:
        raise NodeError(f"no etcd member is healthy: {members[0]['reason'] if members else state['error']}")
    client = connect(fit[0]["url"], _etcd_config.load().credentials[fit[0]["credentials"]])
    return client.stream("/etcdserverpb.Maintenance/Snapshot")


def require_other_members_healthy() -> None:
    """Raise NodeError unless etcd can do without this host's member for a while, as far as it ever can."""
    started = time.monotonic()
    own_down = True
    while True:
        state = collect(quotas=False)
        objection = state and _objection(state)
        if not state or not objection:
            return
        waited = time.monotonic() - started
        # A restart takes nothing from etcd where the member is down already, and may be what brings it back.
        own_down = own_down and state["own_down"]
        if own_down and waited >= (WAIT_SECONDS if state["own_slow"] else OWN_WAIT_SECONDS):
            return
        if waited >= WAIT_SECONDS:
            raise NodeError(objection)
        time.sleep(PAUSE_SECONDS)


def _objection(state: Json) -> Optional[str]:
    if state["members"] is None:
        return f"etcd's members could not be listed, so a restart on this host may cost the quorum: {state['error']}"
    # A learner has no vote.
    unhealthy_members = [
        one for one in state["members"] if one["state"] != "healthy" and not one["own"] and not one["learner"]
    ]
    if not unhealthy_members:
        return None
    named = "; ".join(f"{one['name'] or one['id']} ({one['reason']})" for one in unhealthy_members)
    return (
        f"every other etcd member must be healthy before a restart on this host, and these are not: {named}. "
        "Bring each back, or remove one that is gone for good with `etcdctl member remove`"
    )


def collect(quotas: bool = True) -> Optional[Json]:
    """None on a host that neither uses nor runs etcd. Otherwise "members", or None there and an "error".

    A member's "state" is healthy, unhealthy (it says so itself), down, unstarted, or unknown (it could not be asked).
    """
    try:
        config = _etcd_config.load()
    except NodeError as error:
        return {"members": None, "error": str(error), "own_down": False, "own_peer_urls": []}
    if not config.endpoints:
        return None
    answers = _ask_all(config, config.endpoints)
    here = [answers[url] for url in config.own_endpoints]
    state = {
        "members": None,
        "error": None,
        "own_down": bool(here) and all(answer["state"] == "down" for answer in here),
        "own_slow": any(answer.get("slow") for answer in here),
        "own_peer_urls": config.own_peer_urls,
    }
    listings = [answer for answer in answers.values() if answer.get("members")]
    if listings:
        # A member that is cut off from the others may have an old list.
        listed = min(listings, key=lambda answer: answer["state"] != "healthy")["members"]
    elif not config.own_endpoints and any(answer.get("refused") for answer in answers.values()):
        # An external etcd may have its JSON gateway off. kubeadm too goes by the API server's endpoints there.
        listed = [_member({"name": url, "clientURLs": [url]}) for url in config.endpoints]
    else:
        reasons = [answer["reason"] for answer in sorted(answers.values(), key=lambda one: one["state"] == "down")]
        return dict(state, error=reasons[0])
    heard = {answer.get("id") for answer in answers.values()}
    more = [url for member in listed if member["id"] not in heard for url in member["client_urls"]]
    answers.update(_ask_all(config, [url for url in more if url not in answers]))
    own = _own(config, listed, answers)
    members = [dict(member, own=member is own, **_health(member, answers)) for member in listed]
    if not here and any(one["own"] and one["state"] == "down" for one in members):
        state.update(own_down=True, own_slow=any(answer.get("slow") for answer in answers.values()))
    # A member's own host asks for its quota. An external etcd may have no host in the inventory.
    asked = [one for one in members if quotas and one["alarms"] is not None and (one["own"] or own is None)]
    with ThreadPoolExecutor(len(asked) or 1) as pool:
        for member, metrics in zip(asked, pool.map(lambda one: _metrics(config, one), asked)):
            member.update(metrics)
    return dict(state, members=members)


def connect(url: str, credentials: Credentials) -> Client:
    secure = not url.startswith("http://")
    authority, certificate, key = (
        _kubeconfig.read(path) if path and secure else None
        for path in (credentials.authority, credentials.certificate, credentials.key)
    )
    loaded = _kubeconfig.Credentials(url, None, None, True, authority, certificate, key, None)
    return Client(loaded, credentials.origin, "etcd", TIMEOUT, "https" if secure else "http")


def _ask_all(config: Config, urls: List[str]) -> Dict[str, Json]:
    """Side by side, so that all that hang cost one wait."""
    with ThreadPoolExecutor(len(urls) or 1) as pool:
        return dict(zip(urls, pool.map(lambda url: _ask(config, url), urls)))


def _ask(config: Config, url: str) -> Json:
    failures = []
    for index, credentials in enumerate(config.credentials):
        answer: Json = {}
        try:
            with contextlib.closing(connect(url, credentials)) as client:
                _query_member(client, answer)
            return dict(answer, url=url, credentials=index)
        except Unreachable as error:
            return dict(
                answer, state="unhealthy" if answer else "down", reason=str(error), slow=isinstance(error, TimedOut)
            )
        except NodeError as error:
            failures.append(dict(answer, state="unknown", reason=str(error)))
        except _ODD_REPLY:
            return {"state": "unknown", "reason": f"the server at {url} does not answer as etcd does"}
    return failures[0]


def _query_member(client: JsonClient, answer: Json) -> None:
    """Fill `answer` step by step, since a member without a quorum gives its list and then hangs."""
    try:
        listing = client.post("/v3/cluster/member/list", {})
        answer.update(id=_hex(listing["header"]["member_id"]), members=[_member(one) for one in listing["members"]])
    except ApiError as error:
        # A learner lists nobody, but it does give its status.
        answer["refused"] = str(error)
    status: Json = {}
    with contextlib.suppress(ApiError):
        status = client.post("/v3/maintenance/status", {})
        answer.update(id=_hex(status["header"]["member_id"]), version=str(status.get("version", "")))
        answer.update(size=int(status.get("dbSize", 0)), in_use=int(status.get("dbSizeInUse", 0)))
        if not int(status.get("leader", 0)):
            answer.update(state="unhealthy", reason="it has no leader")
            return
    health = json.loads(client.request("GET", "/health")[1].decode("utf-8"))
    # Each member knows the alarms of all. With the JSON gateway off, only the health check names one.
    said = " ".join([*status.get("errors", ()), health.get("reason") or ""])
    answer["alarms"] = sorted(set(re.findall(r"(?:alarm:|ALARM )([A-Z]+)", said)))
    if health["health"] == "true":
        answer.update(state="healthy", reason=answer.get("refused"))
    else:
        answer.update(state="unhealthy", reason=f"its health check fails: {health.get('reason') or 'no reason'}"[:200])


def _metrics(config: Config, member: Json) -> Json:
    """They have the quota in effect, wherever it was set."""
    try:
        with contextlib.closing(connect(member["url"], config.credentials[member["credentials"]])) as client:
            status, content = client.request("GET", "/metrics")
    except NodeError as error:
        return {"quota_error": str(error)}
    text = content.decode("utf-8", "replace")
    values = dict(re.findall(r"(?m)^(etcd_\w+) (-?[\d.]+(?:e\+\d+)?)$", text))
    if not _METRICS.keys() <= values.keys():
        return {"quota_error": f"etcd at {client.server} answered GET /metrics with {status}, and gave no quota"}
    version = re.search(r'(?m)^etcd_server_version{server_version="([^"]+)', text)
    sizes = {key: int(float(values[name])) for name, key in _METRICS.items()}
    return dict(sizes, version=version and version.group(1))


def _member(item: Json) -> Json:
    """etcd leaves out what is empty. A member has neither name nor client URLs until it has started."""
    return {
        "id": _hex(item["ID"]) if "ID" in item else "",
        "name": str(item.get("name", "")),
        "peer_urls": [url.rstrip("/") for url in item.get("peerURLs", [])],
        "client_urls": [url.rstrip("/") for url in item.get("clientURLs", [])],
        "learner": bool(item.get("isLearner")),
    }


def _hex(number: str) -> str:
    """An ID as etcdctl prints and takes it."""
    return format(int(number), "x")


def _health(member: Json, answers: Dict[str, Json]) -> Json:
    if not member["client_urls"]:
        reason = f"it was added as {', '.join(member['peer_urls'])} and never started"
        return dict(dict.fromkeys(_DETAILS), state="unstarted", reason=reason)
    its_own = [answer for answer in answers.values() if answer.get("id") == member["id"]]
    for url in [] if its_own else member["client_urls"]:
        if member["id"] and answers[url].get("id"):
            state = "unknown" if _etcd_config.is_loopback(url) else "down"
            its_own.append({"state": state, "reason": f"another member answers at {url}"})
        else:
            its_own.append(answers[url])
    best = min(its_own, key=lambda answer: ("healthy", "unhealthy", "unknown", "down").index(answer["state"]))
    details = {key: best.get(key) for key in ("state", "url", "credentials", *_DETAILS)}
    return dict(details, reason=None if best["state"] == "healthy" else best["reason"])


def _own(config: Config, members: List[Json], answers: Dict[str, Json]) -> Optional[Json]:
    """Without a member's configuration, a loopback endpoint may be a proxy, and says nothing of who runs here."""
    if not config.own_peer_urls:
        return next((member for member in members if any(map(_is_here, member["peer_urls"]))), None)
    answering = {answers[url].get("id") for url in config.own_endpoints}
    found = [member for member in members if member["id"] in answering]
    found += [member for member in members if set(member["peer_urls"]) & set(config.own_peer_urls)]
    return found[0] if found else None


def _is_here(url: str) -> bool:
    """Whether the route to an address starts at that address. Connecting a UDP socket sends nothing."""
    with contextlib.suppress(OSError, ValueError):
        family, kind, _, _, address = socket.getaddrinfo(urlsplit(url).hostname, 1, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as probe:
            probe.connect(address)
            return bool(probe.getsockname()[0] == address[0])
    return False
