# SPDX-License-Identifier: GPL-3.0-or-later
"""Send writes as dry runs, and say who refused them.

A webhook or a policy can quote any part of an object, so its words never leave this file.
"""

import json
import re
import time
from typing import Dict, NamedTuple, Optional, Set

from .._common._process import NodeError
from .._common._types import Json
from . import _webhooks
from ._kube_client import RETRIED, RETRY_PAUSE, Client, json_object

OLDEST_MINOR = 18  # an older server may carry out a dry run
REQUEST_SECONDS = 36  # the server gives up on a write, with its webhooks, after 34 s
SECONDS = 40  # for all the dry runs of one question
NODE = "system:node:"  # a kubelet's user, before its Node's name

_WEBHOOK = re.compile(r'admission webhook "([^"]+)" denied')
_DEAD_WEBHOOK = re.compile(r'Internal error occurred: failed calling webhook "([^"]+)"')
_POLICY = re.compile(r"(?:\w+AdmissionPolicy|policy) '([^']+)' (?:with binding '[^']+' )?denied request")
_WHY_DEAD = re.compile(
    r'service "[\w.-]+" not found|no endpoints available|connection refused|no route to host|no such host'
    r"|deadline exceeded|certificate has expired|unknown authority|x509"
)
_QUOTA = re.compile(r"(failed|exceeded) quota: ([\w.-]+)[:,] (.*)")
_BUILT_IN = re.compile(
    r"violates PodSecurity .*|\[?(?:maximum|minimum) \S+ usage per .*|error looking up service account \S+/[\w.-]+"
)
_BUDGET = re.compile(r"The disruption budget (\S+) (needs \d+ healthy pods and has \d+)?")


class Refusal(NamedTuple):
    kind: str  # webhook, policy, quota, full-quota, plugin, budget, two-budgets, or unanswered if nobody refused
    status: int
    object: Optional[str]
    detail: str


class DryRuns:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._deadline = time.monotonic() + SECONDS
        self._tried_twice: Set[Refusal] = set()
        self._configurations: Optional[Dict[str, str]] = None

    def send(self, method: str, path: str, body: Json, user: Optional[str] = None) -> Optional[Refusal]:
        """None if the write is admitted. `user` is who would really make it."""
        if time.monotonic() > self._deadline:
            return Refusal("unanswered", 0, None, f"the dry runs took more than {SECONDS} s")
        refusal = self._send(method, path, body, user)
        may_pass = refusal and refusal.status in RETRIED and refusal.kind not in ("budget", "two-budgets")
        if refusal and may_pass and not (refusal.object and refusal in self._tried_twice):
            time.sleep(RETRY_PAUSE)
            refusal = self._send(method, path, body, user)
            self._tried_twice.update([refusal] if refusal else [])
        return refusal

    def _send(self, method: str, path: str, body: Json, user: Optional[str]) -> Optional[Refusal]:
        groups = {"Impersonate-Group": "system:nodes"} if user and user.startswith(NODE) else {}
        with self._client.sending({"Impersonate-User": user, **groups} if user else {}):
            status, content = self._client.request(method, path + "?dryRun=All", json.dumps(body).encode())
        if status < 300:
            return None
        reply = json_object(content) or {}  # throttling is in plain text
        namespace = path.partition("/namespaces/")[2].partition("/")[0]
        return self._of_admission(status, reply.get("message", "")) or _of_server(status, reply, namespace)

    def _of_admission(self, status: int, message: str) -> Optional[Refusal]:
        denied, dead, policy = _WEBHOOK.match(message), _DEAD_WEBHOOK.match(message), _POLICY.search(message)
        if denied:
            return Refusal("webhook", status, self._holder(denied[1]), f"the webhook {denied[1]} denies the request")
        if dead:
            why = _WHY_DEAD.search(message)
            detail = f"the webhook {dead[1]} cannot be called" + (f": {why[0]}" if why else "")
            return Refusal("webhook", status, self._holder(dead[1]), detail)
        if policy:
            kind = "Validating" if policy[0].startswith("Validating") else "Mutating"
            return Refusal("policy", status, f"{kind}AdmissionPolicy {policy[1]}", "the policy denies the request")
        return None

    def _holder(self, webhook: str) -> str:
        if self._configurations is None:
            try:
                self._configurations = {hook["name"]: holder for holder, hook in _webhooks.listed(self._client)}
            except NodeError:
                self._configurations = {}
        return self._configurations.get(webhook, f"Webhook {webhook}")


def _of_server(status: int, reply: Json, namespace: str) -> Optional[Refusal]:
    message, causes = reply.get("message", ""), (reply.get("details") or {}).get("causes") or []
    why = message.partition(" is forbidden: ")[2]
    budget = _BUDGET.match(causes[0].get("message", "")) if causes else None
    quota, built_in = _QUOTA.match(why), _BUILT_IN.match(why)
    # The server says that an object exists, or is gone, only after it has admitted the write.
    if status in (404, 409):
        return None
    if budget and "still being processed" in causes[0]["message"]:
        return Refusal("unanswered", status, None, "a disruption budget's status is out of date")
    if budget:
        return Refusal(
            "budget", status, f"PodDisruptionBudget {namespace}/{budget[1]}", f"it {budget[2] or 'is closed'}"
        )
    if message.startswith("This pod has more than one PodDisruptionBudget"):
        return Refusal("two-budgets", status, None, "")
    if quota:
        kind = "full-quota" if quota[1] == "exceeded" else "quota"
        return Refusal(kind, status, f"ResourceQuota {namespace}/{quota[2]}", quota[3][:300])
    if built_in:
        return Refusal("plugin", status, f"Namespace {namespace}", built_in[0][:300])
    if status == 422 and "when `immutable` is set" in message:
        return Refusal("plugin", status, f"ConfigMap {namespace}/{reply['details']['name']}", "it is immutable")
    if status == 403 and not re.match(r'User ".*" cannot ', why):
        return Refusal("plugin", status, None, "the request is forbidden")
    return Refusal("unanswered", status, None, "the credentials may not ask" if status == 403 else f"status {status}")
