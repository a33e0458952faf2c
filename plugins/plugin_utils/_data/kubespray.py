# SPDX-License-Identifier: GPL-3.0-or-later
"""What is known of kubespray's releases without a checkout."""

from __future__ import annotations

from functools import cache
from typing import Any

import yaml

from .._base import version as _version
from .._base.shapes import Json
from .._base.version import MinorVersion, Version
from .load import TABLES, load


def _data() -> Any:
    return load("kubespray-releases")


@cache
def _rows() -> dict[Version, Json]:
    """By release, oldest first. The development branch counts as the release that its galaxy.yml names."""
    rows = _data()["releases"].items()
    return dict(sorted((_version.parse(tag) or _version.known(row["galaxy_version"]), row) for tag, row in rows))


def newest() -> Version:
    return max(_rows())


def since(change: str) -> MinorVersion:
    """The first minor release with one of the data's `changes`."""
    return _version.known(_data()["changes"][change]).minor_version


def has(release: str | None, change: str) -> bool | None:
    version = _version.parse(release)
    return version.minor_version >= since(change) if version else None


def identify(galaxy_version: str | None, kube_version: object) -> Version | None:
    """The release of a checkout. Old ones have no galaxy.yml, or one that lags; their kube_version identifies them."""
    for release, row in _rows().items():
        if (row["galaxy_version"], row["kube_version"]) == (galaxy_version, kube_version):
            return release
    return _version.parse(galaxy_version)


def installing(version: Version | None) -> list[Version]:
    """The releases that can install this minor of Kubernetes, oldest first."""
    return [release for release, row in _rows().items() if version and version.short in row["minors"]]


def default_version(release: Version) -> Version:
    return _version.known(_rows()[release]["kube_version"])


def leading_to(minor: Version, patch: Version | None) -> tuple[Version, ...]:
    """The releases that take a cluster to this minor from the one before. kubespray allows no release to be skipped.

    That is the newest one that has the minor as its default, and those after it up to the first that has `patch`.
    """
    newest = {release.minor_version: release for release in installing(minor)}
    series = [release for release in newest.values() if default_version(release).minor >= minor.minor]
    for count, release in enumerate(series, 1):
        known = _rows()[release]["minors"][minor.short]
        if patch and patch.patch <= known["max_patch"] and patch.patch not in known.get("missing", ()):
            return tuple(series[:count])
    return tuple(series[:1])


def agreed(version: Version | None, key: str) -> str | None:
    """A default that is the same in every release that can install this version."""
    values = {_rows()[release][key] for release in installing(version)}
    return values.pop() if len(values) == 1 else None


def pause_tags(version: Version | None) -> set[str]:
    """The tags that stock kubespray gives this minor."""
    return {_rows()[release]["minors"][version.short]["pause"] for release in installing(version) if version}


@cache
def dropped() -> dict[str, Version]:
    """Variables, and the release that stopped reading each."""
    removed = {name: release for release, row in _rows().items() for name in row.get("removed", ())}
    return {name: release for name, release in removed.items() if name not in _data()["still_sampled"]}


def is_dropped(name: str, release: Version) -> bool:
    back = _version.parse(_data()["returned"].get(name))
    return (
        name in dropped() and dropped()[name].minor_version <= release.minor_version and not (back and back <= release)
    )


def successor(name: str) -> str | None:
    new: str | None = _data()["replaced_by"].get(name)
    return new


def outline() -> dict[str, dict[str, str]]:
    """By path on the node: `when` every release writes the file, and the `text` of what is known of it."""
    files: dict[str, dict[str, str]] = yaml.safe_load((TABLES / "kubespray-outline.yml").read_bytes())
    return files


def common_defaults() -> dict[str, Any]:
    """The defaults that no release has changed, which inventories build their own values from."""
    return dict(_data()["common_defaults"])


def defaults(release: Version | None) -> dict[str, Any]:
    """The few defaults that the data holds of one release, under kubespray's names."""
    row = _rows().get(release) if release else None
    if row is None:
        return {}
    prefix = "v" if row["kube_version"].startswith("v") else ""
    versions = [
        f"{prefix}{minor}.{patch}"
        for minor, known in row["minors"].items()
        for patch in range(known["max_patch"] + 1)
        if patch not in known.get("missing", ())
    ]
    tags = {minor: known["pause"] for minor, known in row["minors"].items()}
    return {
        **{name: row[name] for name in ("kube_version", "kube_image_repo", "container_manager")},
        "kube_version_min_required": row["kube_version_min"],
        "kubelet_checksums": {"amd64": dict.fromkeys(versions, True)},
        "pod_infra_version": f"{{{{ {tags}[kube_version.lstrip('v').rpartition('.')[0]] }}}}",
    }
