# SPDX-License-Identifier: GPL-3.0-or-later
"""What containerd's CRI plugin makes of the merged files."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..._base import imageref
from ..._data.runtimes import Release
from ..._formats.toml.toml import Leaf, Table, Unloadable, first_source, leaf_at, merged, table_at
from ..._formats.toml.toml_struct import decode
from ..._model.base import Problem, Setting, Source
from ..._model.files import Files
from . import containerd_files
from .containerd_faults import LINUX_V1, REMOVED_SHIMS, RUNC_V2, first_fault, handler_faults
from .containerd_files import Config, Listed
from .containerd_migration import BUILT_IN_CONFIG_PATH, CRI, IMAGES, RUNTIME


@dataclass(frozen=True)
class Cri:
    """containerd 1.x has one table, which stands here for `images`, `runtime` and `server` alike."""

    release: Release
    config: Config | None = None
    loads: bool | None = True
    enabled: bool | None = True
    problem: Problem | None = None
    switched_off: list[Listed] = field(default_factory=list)
    images: Table = field(default_factory=dict)
    runtime: Table = field(default_factory=dict)  # with the built-in runc, and the default runtime's name
    server: Table = field(default_factory=dict)

    @property
    def split(self) -> bool:
        return self.release.has("split_cri")

    @property
    def written_image(self) -> Leaf:
        return leaf_at(self.images, "pinned_images", "sandbox") if self.split else leaf_at(self.images, "sandbox_image")

    @property
    def image(self) -> Setting | None:
        written = self.written_image
        if written.value or (written.value == "" and not self.split):
            return written.setting
        return Setting(self.release.pause_image) if self.release.pause_image else None

    @property
    def handlers(self) -> Table:
        return table_at(self.runtime, "containerd", "runtimes")

    @property
    def default_name(self) -> str:
        return str(leaf_at(self.runtime, "containerd", "default_runtime_name").value)

    def systemd_setting(self, name: str) -> Leaf | None:
        """What decides a handler's cgroup driver; None for a shim that is not runc's. Raises Unloadable."""
        handler = self.handlers[name]
        shim = leaf_at(handler, "runtime_type").value
        if shim == LINUX_V1 and not self.split:
            return leaf_at(self.runtime, "systemd_cgroup", default=False)
        if shim != RUNC_V2 and (self.split or shim not in REMOVED_SHIMS):
            return None
        options = decode(handler.get("options", {}), self.release.keys["runc"], self.split)
        return leaf_at(options, "SystemdCgroup", default=False)

    @property
    def oci_runtime(self) -> str | None:
        """None for a shim that is not runc's."""
        handler = self.handlers[self.default_name]
        if self.problem or leaf_at(handler, "runtime_type").value != RUNC_V2:
            return None
        options = decode(handler.get("options", {}), self.release.keys["runc"], self.split)
        return str(leaf_at(options, "BinaryName").value or "runc")

    @property
    def driver(self) -> Setting | None:
        setting = None if self.problem else self.systemd_setting(self.default_name)
        return Setting(driver_name(setting.value), setting.source) if setting else None

    @property
    def reported_driver(self) -> str | None:
        """The first handler with runc options decides, and with none it is systemd."""
        if not self.release.has("reports_driver"):
            return None
        for name in sorted(self.handlers, key=lambda name: (name != self.default_name, name)):
            try:
                setting = self.systemd_setting(name) if "options" in self.handlers[name] else None
            except Unloadable:
                continue
            if setting:
                return driver_name(setting.value)
        return "systemd"

    @property
    def pulls_locally(self) -> bool:
        """Whether CRI pulls by itself. Settings that the transfer service lacks make it do so."""
        if not self.release.has("pulls_by_transfer"):
            return True
        usual = {
            "use_local_image_pull": False,
            "disable_snapshot_annotations": True,
            "discard_unpacked_layers": False,
            "max_concurrent_downloads": 3,
            "image_pull_with_sync_fs": False,
        }
        unusual = any(leaf_at(self.images, key, default=value).value != value for key, value in usual.items())
        return unusual or any(table_at(self.images, "registry", key) for key in ("mirrors", "configs", "auths"))

    @property
    def registry(self) -> Table:
        registry = table_at(self.images, "registry")
        path = leaf_at(registry, "config_path").value
        if self.release.has("config_path_yields_to_mirrors"):
            built_in = not path and not registry.get("mirrors")
        else:
            built_in = path is None and self.release.has("built_in_config_path")
        return registry | {"config_path": Leaf(BUILT_IN_CONFIG_PATH)} if built_in else registry

    @property
    def transfer_config_path(self) -> str:
        plugins = self.config.plugins if self.config else {}
        path = leaf_at(plugins, "io.containerd.transfer.v1.local", "config_path").value
        return path if isinstance(path, str) else ""


def driver_name(systemd: bool) -> str:
    return "systemd" if systemd else "cgroupfs"


def evaluate(files: Files, main: str | None, release: Release) -> Cri:
    cri = Cri(release)
    try:
        config = containerd_files.load(files, main, release)
        cri = replace(cri, config=config)
        return _started(cri, config)
    except Unloadable as error:
        problem = replace(error.problem, source=error.problem.source or (Source(main) if main else None))
        return replace(cri, loads=False if problem.certain else None, enabled=None, problem=problem)


def _started(cri: Cri, config: Config) -> Cri:
    names = (CRI, IMAGES, RUNTIME) if cri.split else ("cri" if config.version.value < 2 else CRI,)
    off = [listed for listed in config.disabled if listed.plugin in names]
    for needed in config.required:
        if any(needed.plugin == listed.plugin for listed in config.disabled):
            raise Unloadable(Problem("a plugin is both required and disabled", needed.leaf.source))
        if not cri.split and (needed.plugin in (IMAGES, RUNTIME) or (names == ("cri",) and "." in needed.plugin)):
            raise Unloadable(Problem("required_plugins has a name that this config version lacks", needed.leaf.source))
    if config.ambiguous and not off:
        message = "a file has the CRI table under its short and its full name, and containerd picks one at random"
        raise Unloadable(Problem(message, config.ambiguous, certain=False))
    tables = {name: config.plugins.get(name, {}) for name in names if all(name != each.plugin for each in off)}
    cri = _decoded(cri, tables, names[0])
    parts = (cri.server, cri.runtime, cri.images, cri.registry)
    plugin, fault = (CRI, None) if off else first_fault(*parts, cri.split, config.proxies)
    if fault and not fault.source and config.documents:
        fault = replace(fault, source=Source(config.documents[-1].path))
    if fault or off:
        if failed := [needed for needed in config.required if needed.plugin in (names[0], plugin)]:
            raise Unloadable(fault or Problem("CRI is required, and a part of it is disabled", failed[0].leaf.source))
        return replace(cri, enabled=False, problem=fault, switched_off=off)
    return replace(cri, problem=_why_no_pod_starts(cri))


def _decoded(cri: Cri, tables: Table, cri_name: str) -> Cri:
    keys = cri.release.keys
    server = decode(tables.get(cri_name, {}), keys["cri"], cri.split)
    images = decode(tables.get(IMAGES, {}), keys["images"], True) if cri.split else server
    runtime = decode(tables.get(RUNTIME, {}), keys["runtime"], True) if cri.split else server
    options = {"SystemdCgroup": Leaf(False)} if cri.release.has("built_in_driver_option") else {}
    built_in: Table = {
        "default_runtime_name": Leaf("runc"),
        "runtimes": {"runc": {"runtime_type": Leaf(RUNC_V2), "options": options}},
    }
    written = table_at(runtime, "containerd")
    containerd = merged(built_in, written) if cri.split else built_in | written
    if leaf_at(written, "default_runtime", "runtime_type").value:
        containerd["default_runtime_name"] = Leaf("default")
        containerd["runtimes"] = containerd["runtimes"] | {"default": written["default_runtime"]}
    return replace(cri, server=server, images=images, runtime=runtime | {"containerd": containerd})


def broken_handlers(cri: Cri) -> list[Problem]:
    """Of the runtimes that only a RuntimeClass selects."""
    return [problem for name in cri.handlers if name != cri.default_name and (problem := _handler_problem(cri, name))]


def _handler_problem(cri: Cri, name: str) -> Problem | None:
    try:
        cri.systemd_setting(name)
    except Unloadable as error:
        return error.problem
    return next(handler_faults(cri.handlers[name], cri.split, cri.config.proxies if cri.config else set()), None)


def _why_no_pod_starts(cri: Cri) -> Problem | None:
    handler = cri.handlers[cri.default_name]
    shim = leaf_at(handler, "runtime_type")
    if not shim.value:
        return Problem("the default runtime's table has no runtime_type", shim.source or first_source(handler))
    if problem := _handler_problem(cri, cri.default_name):
        return problem
    if cri.image and not imageref.parse(cri.image.value):
        return Problem("the pause image is not an image reference", cri.image.source)
    return None
