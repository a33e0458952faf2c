# SPDX-License-Identifier: GPL-3.0-or-later
"""How containerd 2 turns the one CRI table of older config versions into its three."""

from __future__ import annotations

from ..._data.runtimes import Release
from ..._formats.toml.toml import Leaf, Table, leaf_at, table_at
from ..._formats.toml.toml_struct import decode

CRI = "io.containerd.grpc.v1.cri"
IMAGES = "io.containerd.cri.v1.images"
RUNTIME = "io.containerd.cri.v1.runtime"

BUILT_IN_CONFIG_PATH = "/etc/containerd/certs.d:/etc/docker/certs.d"

_TO_IMAGES = (
    "registry",
    "image_decryption",
    "max_concurrent_downloads",
    "image_pull_progress_timeout",
    "image_pull_with_sync_fs",
    "stats_collect_period",
)
_FROM_CONTAINERD_TO_IMAGES = ("snapshotter", "disable_snapshot_annotations", "discard_unpacked_layers")


def full_name(plugin: str) -> str:
    """What a short name of config version 1 becomes. Only CRI's has to be exact here."""
    return plugin if "." in plugin else f"io.containerd.grpc.v1.{plugin}"


def migrated(plugins: Table, release: Release) -> Table:
    """Old image settings replace new ones, but old runtime settings only fill gaps. Raises Unloadable."""
    if CRI not in plugins:
        return plugins
    old = _table(plugins, CRI)
    return plugins | {
        CRI: _only(old, *release.keys["cri"]),
        IMAGES: _images(old, _table(plugins, IMAGES), release),
        RUNTIME: _runtime(old, table_at(plugins, RUNTIME), release),
    }


def _images(old: Table, new: Table, release: Release) -> Table:
    images = new | _only(old, *_TO_IMAGES)
    if "sandbox_image" in old:
        images["pinned_images"] = _table(new, "pinned_images") | {"sandbox": old["sandbox_image"]}
    if "runtimes" in _table(old, "containerd"):
        images |= _only(old["containerd"], *_FROM_CONTAINERD_TO_IMAGES)
    fills = release.has("built_in_config_path") and not release.has("config_path_yields_to_mirrors")
    if fills and leaf_at(images, "registry", "config_path").value == "":
        images["registry"] = images["registry"] | {"config_path": Leaf(BUILT_IN_CONFIG_PATH)}
    return images


def _runtime(old: Table, new: Table, release: Release) -> Table:
    runtime = _without(old, "sandbox_image", "containerd", "cni", *_TO_IMAGES, *release.keys["cri"]) | new
    if isinstance(old.get("containerd"), dict):
        runtime["containerd"] = _without(old["containerd"], *_FROM_CONTAINERD_TO_IMAGES) | table_at(new, "containerd")
    if isinstance(old.get("cni"), dict):
        runtime["cni"] = _cni(old["cni"], table_at(new, "cni"), release)
    return runtime


def _cni(old: Table, new: Table, release: Release) -> Table:
    directory = leaf_at(old, "bin_dir")
    if "bin_dirs" not in release.keys["runtime"]["cni"] or directory.value is None:
        return old | new
    return _without(old, "bin_dir") | new | {"bin_dirs": Leaf([directory.value], directory.document, directory.keys)}


def _table(parent: Table, key: str) -> Table:
    return decode(parent.get(key, {}), {"*": "any"}, any_case=True, name=key)


def _only(table: Table, *keys: str) -> Table:
    return {key: item for key, item in table.items() if key in keys}


def _without(table: Table, *keys: str) -> Table:
    return {key: item for key, item in table.items() if key not in keys}
