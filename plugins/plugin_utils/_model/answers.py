# SPDX-License-Identifier: GPL-3.0-or-later
"""What the API server answered to the questions that are asked ahead of an upgrade."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Problem
from .dry_runs import Drains, Refusal, Webhook


@dataclass(frozen=True)
class AnnotatedPod:
    """The mirror pod of an API server or an etcd member, and the annotation in which kubeadm finds its address."""

    name: str
    node: str
    component: str
    annotation: str
    address: str | None = None


@dataclass(frozen=True)
class KubeadmObjects:
    mirror_pods: list[AnnotatedPod] = field(default_factory=list)
    dns_images: dict[str, str] = field(default_factory=dict)  # by Deployment with the label k8s-app=kube-dns
    lacks_corefile: bool = False  # the coredns ConfigMap exists, and lacks that key


@dataclass(frozen=True)
class Discovery:
    """What a host met on the way that `kubeadm join` takes."""

    refused: str | None = None  # the answer to an anonymous request for cluster-info
    broken: str | None = None  # what is wrong with cluster-info
    server: str | None = None  # the address in it
    errors: dict[str, str] = field(default_factory=dict)  # by address


@dataclass(frozen=True)
class DeprecatedApi:
    group: str
    version: str
    resource: str
    removed_in: str  # a minor version
    preferred: str = ""  # the best version in which the resource is served
    reads: int = 0
    writes: int = 0


@dataclass(frozen=True)
class DeprecatedRequests:
    since: float | None = None  # when this API server started
    apis: list[DeprecatedApi] = field(default_factory=list)


@dataclass(frozen=True)
class Answers:
    """A field for each question. It is None if this host did not ask, or if the question is in `errors`."""

    errors: dict[str, Problem] = field(default_factory=dict)
    kubeadm_objects: KubeadmObjects | None = None
    unusable_keys: dict[str, str] | None = None  # what is wrong with the keys of this host's CAs, by path
    cluster_info: Discovery | None = None  # asked with credentials
    discovery: Discovery | None = None  # asked by a host that has not joined
    deprecated: DeprecatedRequests | None = None  # of this host's API server
    drains: Drains | None = None
    admission: list[Refusal] | None = None  # of kubeadm's writes
    webhooks: list[Webhook] | None = None
