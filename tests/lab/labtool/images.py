# SPDX-License-Identifier: GPL-3.0-or-later
"""Assembles OCI images from the cached layers and pushes them to the lab's registries."""

from __future__ import annotations

import hashlib
import http.client
import json
import re
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from .build import SERVERS, require
from .common import CACHE, KEYS, REGISTRIES, UPSTREAM, LabError, each
from .machines import connect

OCI = "application/vnd.oci.image"
# The sandbox images that containerd 1.6 and 1.7 and older kubeadm releases default to.
OLDER_PAUSE = ["pause:3.6", "pause:3.8", "pause:3.9"]


class Registry(http.client.HTTPConnection):
    """HTTPS to a lab registry, by its address inside the lab; its name is never resolved."""

    default_port = 443

    def connect(self) -> None:
        trust = ssl.create_default_context(cafile=KEYS / "ca.crt")
        self.sock = trust.wrap_socket(connect(REGISTRIES[self.host], 443), server_hostname=self.host)

    def call(self, method: str, url: str, body: bytes = b"", kind: str = "") -> http.client.HTTPResponse:
        self.request(method, url, body, {"Content-Type": kind or "application/octet-stream"})
        response = self.getresponse()
        detail = response.read().decode(errors="replace")
        if response.status >= 300 and (method, response.status) != ("HEAD", 404):
            raise LabError(f"{self.host}: {method} {url}: {response.status} {detail}")
        return response

    def upload(self, repository: str, digest: str, content: bytes | Path) -> None:
        if self.call("HEAD", f"/v2/{repository}/blobs/{digest}").status == 200:
            return
        place = urlsplit(self.call("POST", f"/v2/{repository}/blobs/uploads/").headers["Location"])
        body = content.read_bytes() if isinstance(content, Path) else content
        self.call("PUT", f"{place.path}?{place.query}&digest={digest}", body)


def kubeadm_images(version: str) -> list[str]:
    """What this kubeadm version pulls, without the registry: 'pause:3.10' and so on."""
    return [line.split("/", 1)[1] for line in (require(version) / "images").read_text().split()]


def recipe(name: str, tag: str) -> tuple[list[Path], str]:
    """An image's layers, without file suffix, and its entry point."""
    tools = CACHE / "tools"
    if name in SERVERS:
        base = tools / ("iptables" if name == "kube-proxy" else "libc")
        return [base, require(tag.removeprefix("v")) / name], f"/usr/local/bin/{name}"
    if name == "etcd":
        return [tools / "libc", tools / "etcd", tools / "etcd-client"], "/usr/local/bin/etcd"
    if name == "pause":
        return [tools / "pause"], "/pause"
    if name in ("coredns", "placeholder"):
        return [tools / "placeholder"], "/placeholder"
    raise LabError(f"no image {name}; there are: {' '.join(SERVERS)} etcd pause coredns placeholder")


def push(reference: str) -> None:
    """Push HOST/PATH/NAME:TAG. The same NAME:TAG has the same digest wherever it is pushed."""
    match = re.fullmatch(r"([^/]+)/((?:[a-z0-9._-]+/)*([a-z0-9._-]+)):(\w[\w.-]*)", reference)
    if not match or match[1] not in REGISTRIES:
        raise LabError(f"{reference}: expected HOST/[PATH/]NAME:TAG on {' or '.join(REGISTRIES)}")
    host, repository, name, tag = match.groups()
    stems, entrypoint = recipe(name, tag)
    layers = {f"sha256:{s.with_suffix('.sha256').read_text()}": s.with_suffix(".tar") for s in stems}
    label = "placeholder, serves no DNS" if name == "coredns" else "built by the lab"
    settings = {
        "Entrypoint": [entrypoint],
        "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin"],
        "Labels": {"org.opencontainers.image.description": f"{name}:{tag} ({label})"},
    }
    if entrypoint in ("/pause", "/placeholder"):
        settings["User"] = "65535:65535"
    rootfs = {"type": "layers", "diff_ids": list(layers)}
    config = json.dumps({"architecture": "amd64", "os": "linux", "config": settings, "rootfs": rootfs}).encode()
    config_digest = f"sha256:{hashlib.sha256(config).hexdigest()}"
    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{OCI}.manifest.v1+json",
        "config": {"mediaType": f"{OCI}.config.v1+json", "digest": config_digest, "size": len(config)},
        "layers": [
            {"mediaType": f"{OCI}.layer.v1.tar", "digest": digest, "size": path.stat().st_size}
            for digest, path in layers.items()
        ],
    }
    registry = Registry(host)
    try:
        for digest, path in layers.items():
            registry.upload(repository, digest, path)
        registry.upload(repository, config_digest, config)
        body = json.dumps(manifest).encode()
        registry.call("PUT", f"/v2/{repository}/manifests/{tag}", body, f"{OCI}.manifest.v1+json")
    finally:
        registry.close()


def image_set(repository: str, versions: list[str], without: list[str]) -> list[str]:
    """The references that kubeadm needs under an imageRepository, less those left out."""
    images = {image for version in versions for image in kubeadm_images(version)}
    if repository == UPSTREAM:
        images |= {*OLDER_PAUSE, "placeholder:1"}
    else:  # kubeadm keeps the coredns/ directory only for its default repository
        images = {image.removeprefix("coredns/") for image in images}
    short = {image: image.rsplit("/", 1)[-1] for image in images}
    if unknown := set(without) - set(short.values()):
        raise LabError(f"--without {' '.join(unknown)}: not among {' '.join(sorted(short.values()))}")
    return [f"{repository}/{image}" for image in sorted(images) if short[image] not in without]


def push_all(references: list[str]) -> None:
    """Push in parallel, but one repository's tags in turn, because they share blobs."""
    groups: dict[str, list[str]] = {}
    for reference in references:
        groups.setdefault(reference.rpartition(":")[0], []).append(reference)

    def push_group(group: list[str]) -> None:
        for reference in group:
            push(reference)

    each(push_group, groups.values(), width=2)
