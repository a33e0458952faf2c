# SPDX-License-Identifier: GPL-3.0-or-later
"""The deprecated APIs that one API server has been asked for, from its own metrics."""

import re
from typing import Dict, Iterator, Tuple

from .._common._types import Json
from ._kube_client import Client

_METRICS_SECONDS = 30  # a large cluster's come to tens of megabytes
_READS = ("GET", "LIST", "WATCH")


def requested(client: Client, _argument: object) -> Json:
    client.timeout = _METRICS_SECONDS
    metrics = client.fetch("GET", "/metrics")
    apis: Dict[Tuple[str, str, str], Json] = {}
    for labels, _ in _samples(metrics, "apiserver_requested_deprecated_apis"):
        if labels["removed_release"]:
            key = (labels["group"], labels["version"], labels["resource"])
            apis[key] = {"removed_in": labels["removed_release"], "reads": 0, "writes": 0}
    for labels, count in _samples(metrics, "apiserver_request_total") if apis else ():
        api = apis.get((labels["group"], labels["version"], labels["resource"]))
        if api:
            api["reads" if labels["verb"] in _READS else "writes"] += int(count)
    return {
        "since": next((started for _, started in _samples(metrics, "process_start_time_seconds")), None),
        "apis": [
            dict(api, group=group, version=version, resource=resource, preferred=_preferred(client, group, resource))
            for (group, version, resource), api in sorted(apis.items())
        ],
    }


def _samples(metrics: bytes, name: str) -> Iterator[Tuple[Dict[str, str], float]]:
    for labels, value in re.findall(rb"\n%s(\{.*\})? (\S+)" % name.encode(), metrics):
        yield dict(re.findall(r'(\w+)="([^"]*)"', labels.decode("utf-8", "replace"))), float(value)


def _preferred(client: Client, group: str, resource: str) -> str:
    """The first version in discovery that has the resource. Discovery does not count as a use of it."""
    versions = [each["groupVersion"] for each in client.get(f"/apis/{group}")["versions"]] if group else []
    for version in versions:
        if any(each["name"] == resource for each in client.get(f"/apis/{version}")["resources"]):
            return str(version.rpartition("/")[2])
    return ""
