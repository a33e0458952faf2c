# SPDX-License-Identifier: GPL-3.0-or-later
"""The images that kubespray gives a host, which are not quite kubeadm's."""

from __future__ import annotations

from .._base import version as _version
from .._data import kubespray as releases
from .._model.base import Setting
from .._model.kubeadm import CONTROL_PLANE
from .._model.kubespray import Future
from .scope import Scope

SINGLE_REPOSITORIES = ("pod_infra_image_repo", "coredns_image_repo", "kube_proxy_image_repo", "etcd_image_repo")


def repository_variable(scope: Scope) -> str:
    """Which variable becomes kubeadm's imageRepository."""
    honoured = releases.has(scope.defaults.release, "kubeadm_image_repo") is not False
    return "kubeadm_image_repo" if honoured and scope.is_set("kubeadm_image_repo") else "kube_image_repo"


def repository(scope: Scope) -> Setting | None:
    name = repository_variable(scope)
    return scope.setting(name) if scope.defaults.release or scope.is_set(name) else None


def other_repositories(scope: Scope) -> list[Setting]:
    single = filter(None, (scope.setting(name) for name in SINGLE_REPOSITORIES if scope.is_set(name)))
    found = [Setting(each.value.rpartition("/")[0].removesuffix("/coredns"), each.source) for each in single]
    shadowed = repository_variable(scope) != "kube_image_repo" and scope.is_set("kube_image_repo")
    return [*found, *filter(None, [scope.setting("kube_image_repo") if shadowed else None])]


def pause_image(scope: Scope, future: Future | None) -> Setting | None:
    """As it is rendered. Failing that, from the variables: each runtime's template takes its tag from its own."""
    rendered = future.runtime.sandbox_image if future and future.runtime else None
    if future and rendered and rendered.source and rendered.source.file in future.files:
        names = [name for name in future.lines.get(str(rendered.source), []) if name != "kube_version"]
        return Setting(rendered.value, scope.source(*sorted(names, key=lambda name: name.endswith("_repo"))))
    manager = scope.text("container_manager")
    if manager == "crio" and scope.is_set("crio_pause_image"):
        return scope.setting("crio_pause_image")
    tag = "pod_infra_version" if manager in ("crio", "docker") else "pod_infra_image_tag"
    source = scope.source(tag, "pod_infra_version", "pod_infra_image_repo")
    if source is None and repository(scope) is None:
        return None
    image = _image(scope, "pod_infra_image_repo", tag)
    return Setting(image, source or scope.source("kube_image_repo")) if image else None


def proxy_deployed(scope: Scope) -> bool:
    skipped = scope.value("kubeadm_init_phases_skip")
    return "addon/kube-proxy" not in skipped if isinstance(skipped, list) else not scope.value("kube_proxy_remove")


def images(scope: Scope, control_plane: bool, etcd_member: bool) -> list[str] | None:
    version, prefix = _version.parse(scope.text("kube_version")), repository(scope)
    if not (scope.defaults.release and version and prefix):
        return None
    names = [*(CONTROL_PLANE if control_plane else ()), *(["kube-proxy"] if proxy_deployed(scope) else ())]
    wanted: list[str | None] = [f"{prefix.value.rstrip('/')}/{name}:v{version}" for name in names]
    if scope.text("dns_mode") in ("coredns", "coredns_dual"):
        wanted.append(_image(scope, "coredns_image_repo", "coredns_image_tag"))
    deployment = scope.text("etcd_deployment_type")
    if (deployment == "kubeadm" and control_plane) or (deployment == "docker" and etcd_member):
        wanted.append(_image(scope, "etcd_image_repo", "etcd_image_tag"))
    return list(filter(None, wanted))


def _image(scope: Scope, name_variable: str, tag_variable: str) -> str | None:
    name, tag = scope.text(name_variable), scope.text(tag_variable)
    return f"{name}:{tag}" if name and tag else None
