# SPDX-License-Identifier: GPL-3.0-or-later
"""Read which images a host's runtime holds."""

from __future__ import annotations

from ....module_utils._runtime._cri import KUBERNETES_IMAGE
from ..._base import imageref
from ..._base import version as _version
from ..._data import kubeadm as releases
from ..._model.evidence import Evidence
from ..._model.images import Images, KubeadmTags, key
from ..._model.runtime import Runtime


def read_images(evidence: Evidence, runtime: Runtime | None) -> Images:
    """Under dockershim nothing is listed: there the probe asks Docker about each image."""
    tags = _kubeadm_tags(evidence)
    answer = evidence.ask("cri", runtime.endpoint) if runtime and runtime.endpoint else None
    if runtime is None or not answer or "images" not in answer:
        return Images(kubeadm=tags)
    sandbox = key(runtime.sandbox_image.value) if runtime.sandbox_image else None
    held: set[str] = set()
    pinned: set[str] = set()
    foreign: dict[str, str] = {}
    for image in answer["images"]:
        names = [name for name in map(key, image["tags"]) if name == sandbox or KUBERNETES_IMAGE.search(name)]
        if sandbox and "@" in sandbox and sandbox in map(key, image["digests"]):
            names.append(sandbox)
        if image.get("foreign"):
            foreign.update(dict.fromkeys(names, image["foreign"]))
        else:
            held.update(names)
        pinned.update(names if image["pinned"] else ())
    return Images(sorted(held), sorted(pinned), kubeadm=tags, foreign=foreign)


def _kubeadm_tags(evidence: Evidence) -> KubeadmTags | None:
    path = evidence.find("kubeadm")
    version = _version.parse(evidence.version_of("kubeadm", path))
    if path is None or version is None or not releases.is_newer_than_data(version):
        return None
    references = filter(None, map(imageref.parse, evidence.ask("kubeadm_images", path) or []))
    by_name = {reference.path.rpartition("/")[2]: reference for reference in references}
    pause, etcd, coredns = (by_name.get(name) for name in ("pause", "etcd", "coredns"))
    if not (pause and pause.tag and etcd and etcd.tag and coredns and coredns.tag):
        return None
    return KubeadmTags(str(version), pause.repository, pause.tag, etcd.tag, coredns.tag)
