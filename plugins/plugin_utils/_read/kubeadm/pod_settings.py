# SPDX-License-Identifier: GPL-3.0-or-later
"""Read and change the settings of a control-plane pod, which are named as in `Drift.setting`."""

from __future__ import annotations

import posixpath
from typing import Any

from ..._base.shapes import Json, mapping, mappings, sequence, text
from ..._formats.flags import tokens
from ..._model.kubeadm import split_setting

Pod = Json

_OF_THE_POD = ("initContainers", "hostAliases", "dnsConfig")


def settings(pod: Pod, component: str) -> dict[str, list[str]]:
    """Each with its values, of which only a repeated flag has several. They are not masked."""
    spec, main = mapping(pod.get("spec")), _main(pod, component)
    found: dict[str, list[str]] = {}
    for token in tokens([text(word) for part in ("command", "args") for word in sequence(main.get(part))]):
        if token.name:
            found.setdefault(f"--{token.name}", []).append("true" if token.value is None else token.value)
    for mount in mappings(main.get("volumeMounts")):
        if volume := _named(spec.get("volumes"), mount.get("name")):
            path = text(mapping(volume.get("hostPath")).get("path"))
            found[_volume(mount)] = [posixpath.normpath(path) if path else "no host path"]
    for variable in mappings(main.get("env")):
        found[f"env {text(variable.get('name'))}"] = [str(variable.get("value") or "")]
    for kind, amounts in mapping(main.get("resources")).items():
        found.update({f"resources.{kind}.{name}": [str(amount)] for name, amount in mapping(amounts).items()})
    others = [container for container in mappings(spec.get("containers")) if container is not main]
    found.update({f"container {text(container.get('name'))}": ["set"] for container in others})
    found.update({name: ["set"] for name in _OF_THE_POD if spec.get(name)})
    return found


def put(pod: Pod, component: str, setting: str, value: str | None) -> None:
    """Give a flag, a volume or an amount the value that kubeadm would write. Any other setting is taken out."""
    spec, main = pod["spec"], _main(pod, component)
    kind, name = split_setting(setting)
    if kind == "flag":
        _put_flag(main, setting, [] if value is None else [value])
    elif kind == "volume":
        _put_volume(spec, main, setting, value)
    elif kind == "env":
        main["env"] = _others(main.get("env"), name)
    elif kind == "container":
        spec["containers"] = _others(spec["containers"], name)
    elif kind == "resource":
        group, resource = name.split(".", 1)
        main["resources"][group].pop(resource, None)
        main["resources"][group].update({resource: value} if value else {})
    else:
        spec.pop(setting, None)
    # kubeadm writes no empty list, so a patch cannot add to one.
    for part in ("args", "env"):
        if main.get(part) == []:
            del main[part]


def carry_over(old: Pod, new: Pod, component: str, setting: str) -> None:
    """Make one setting of `new` as it is in `old`."""
    source, main = _main(old, component), _main(new, component)
    kind, name = split_setting(setting)
    mounts = []
    if kind == "flag":
        _put_flag(main, setting, settings(old, component)[setting])
    elif kind == "volume":
        _put_volume(new["spec"], main, setting, None)
        mounts = [mount for mount in mappings(source.get("volumeMounts")) if _volume(mount) == setting]
        main["volumeMounts"] += mounts
    elif kind == "env":
        main["env"] = [*_others(main.get("env"), name), _named(source["env"], name)]
    elif kind == "resource":
        group, resource = name.split(".", 1)
        main.setdefault("resources", {}).setdefault(group, {})[resource] = source["resources"][group][resource]
    else:
        part = "containers" if kind == "container" else setting
        value = [*new["spec"][part], _named(old["spec"][part], name)] if kind == "container" else old["spec"][part]
        new["spec"][part] = value
        used = [mount for container in mappings(value) for mount in mappings(container.get("volumeMounts"))]
        mounts = [mount for mount in used if not _named(new["spec"].get("volumes"), mount.get("name"))]
    for mount in mounts:
        volume = _named(old["spec"].get("volumes"), mount["name"])
        new["spec"]["volumes"] = [*_others(new["spec"].get("volumes"), mount["name"]), volume]


def _main(pod: Pod, component: str) -> Json:
    containers = mappings(mapping(pod.get("spec")).get("containers"))
    return _named(containers, component) or next(iter(containers), {})


def _named(items: Any, name: Any) -> Json:
    return next((item for item in mappings(items) if item.get("name") == name), {})


def _others(items: Any, name: Any) -> list[Json]:
    return [item for item in mappings(items) if item.get("name") != name]


def _volume(mount: Json) -> str:
    return f"volume {posixpath.normpath(text(mount.get('mountPath')))}"


def _put_flag(main: Json, flag: str, values: list[str]) -> None:
    """In the order of the names, as kubeadm has them: a JSON patch may count on it."""
    for part in ("command", "args"):
        words = sequence(main.get(part))
        own = [token for token in tokens(words) if f"--{token.name}" == flag]
        for token in reversed(own):
            del words[token.first : token.last + 1]
    command = main.setdefault("command", [])
    later = (index for index, word in enumerate(command) if word.startswith("--") and word.partition("=")[0] > flag)
    index = next(later, len(command))
    command[index:index] = [f"{flag}={value}" for value in values]


def _put_volume(spec: Json, main: Json, setting: str, host_path: str | None) -> None:
    mount = next((mount for mount in mappings(main.get("volumeMounts")) if _volume(mount) == setting), None)
    if host_path is None:
        main["volumeMounts"] = [other for other in mappings(main.get("volumeMounts")) if other is not mount]
        used = [each.get("name") for one in mappings(spec["containers"]) for each in mappings(one.get("volumeMounts"))]
        if mount and mount.get("name") not in used:
            spec["volumes"] = _others(spec.get("volumes"), mount.get("name"))
    elif mount:
        _named(spec.get("volumes"), mount.get("name"))["hostPath"] = {"path": host_path}
