# SPDX-License-Identifier: GPL-3.0-or-later
"""Validate the `lockstep_*` variables. Each may be YAML, or the string that `-e key=value` gives."""

from __future__ import annotations

import datetime
import difflib
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import yaml

from .._base import host_patterns, imageref
from .._base import version as _version
from .._base.errors import BadInput
from .._checks._registry import all_checks
from .._model.options import Options, Waiver
from .._policy.packages.package_source import parse_template
from . import spelling

PREFIX = "lockstep_"
PROGRAMS = ("kubelet", "kubeadm", "kubectl", "containerd", "cri-o", "docker", "cri-dockerd")


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be a string, not {value!r}")
    return value.strip()


def switch(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError(f"must be true or false, not {value!r}")
    return word in ("true", "yes", "on", "1")


def count(value: Any) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,5}", str(value).strip()):
        raise ValueError(f"must be a whole number of 1 or more, not {value!r}")
    return int(value)


def items(value: Any) -> list[Any]:
    value = _structured(value)
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return list(value) if isinstance(value, list | tuple) else [value]


def words(value: Any) -> list[str]:
    """Arguments for a program: a list, or one string that is split as a shell would."""
    value = _structured(value)
    return shlex.split(value) if isinstance(value, str) else [str(word) for word in items(value)]


def mapping(value: Any) -> dict[str, Any]:
    value = _structured(value)
    if not isinstance(value, Mapping):
        raise ValueError("must be a mapping")
    return dict(value)


def image(value: Any) -> str:
    reference = text(value)
    if imageref.parse(reference) is None:
        shown = "" if "@" in reference else f", not {reference!r}"  # it may be a login
        raise ValueError(f"must be an image such as registry.k8s.io/pause:3.10{shown}")
    return reference


def repository(value: Any) -> str:
    name = text(value).rstrip("/")
    parsed = imageref.parse(f"{name}/pause")
    if parsed is None:
        raise ValueError("must be a repository such as registry.example.com/k8s, with no scheme, login or tag")
    return name


def credentials(value: Any) -> dict[str, str]:
    given = mapping(value)
    if set(given) != {"username", "password"}:
        raise ValueError("must have the keys username and password")
    return {key: str(item) for key, item in given.items()}


def _structured(value: Any) -> Any:
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    try:
        return yaml.load(value, yaml.BaseLoader)  # every scalar stays a string, so 1.30 is not 1.3
    except (yaml.YAMLError, RecursionError):
        raise ValueError("begins like YAML or JSON, but is neither") from None


def _any_version(value: Any) -> str:
    if isinstance(value, float):
        raise ValueError(f"is the number {value}, and YAML reads 1.30 as 1.3: quote it, or give the patch too")
    if not isinstance(value, str) or _version.parse(value) is None:
        raise ValueError(f"must be a version such as 1.34.3, not {value!r}")
    return value.strip()


def _target(value: Any) -> str:
    version = _any_version(value)
    if not re.fullmatch(r"v?1\.\d+(\.\d+([-+~]\S+)?)?", version):
        raise ValueError(f"must be a Kubernetes version such as 1.34.3, v1.34.3 or 1.34, not {value!r}")
    return version.removeprefix("v")


def _versions(value: Any) -> dict[str, str]:
    found = {}
    for name, version in mapping(value).items():
        program = one_of(*PROGRAMS)(name)
        try:
            found[program] = _any_version(version)
        except ValueError as error:
            raise ValueError(f"entry {name} {error}") from None
    return found


def one_of(*choices: str) -> Callable[[Any], str]:
    def choose(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"takes {', '.join(choices)}; not {value!r}")
        return str(value)

    return choose


def _check_id(value: Any) -> str:
    if not isinstance(value, str) or value not in all_checks():
        close = difflib.get_close_matches(str(value), all_checks(), 1)
        raise ValueError(f"names {value!r}, which is no check" + (f"; did you mean {close[0]}?" if close else ""))
    return value


def _waiver(value: Any) -> Waiver:
    if not isinstance(value, Mapping):
        return Waiver(_check_id(value))
    for key in value:
        one_of("check", "hosts", "reason", "until")(key)
    reason, until = value.get("reason"), value.get("until")
    try:
        last_day = datetime.date.fromisoformat(str(until)[:10]).isoformat() if until else None
    except ValueError:
        raise ValueError(f"has until: {until!r}, which is no date such as 2027-01-31") from None
    patterns = _waived_hosts(value["hosts"]) if "hosts" in value else None
    return Waiver(_check_id(value.get("check")), patterns, str(reason) if reason else None, last_day)


def _waived_hosts(value: Any) -> list[str]:
    hosts = items(value)
    if not hosts or not all(isinstance(host, str | int) and str(host).strip() for host in hosts):
        raise ValueError("has a waiver whose hosts are empty or not names: name them, or leave hosts out to mean all")
    patterns = [str(host).strip() for host in hosts]
    for pattern in patterns:
        try:
            host_patterns.compiled(pattern)
        except ValueError as error:
            raise ValueError(f"has a waiver for the hosts {pattern!r}: {error}") from None
    return patterns


def _for_host(waiver: Waiver, host: str, groups: Collection[str]) -> Waiver:
    """A saved report knows no groups, so a waiver for a group is written down for its host."""
    if waiver.hosts is None or "all" in waiver.hosts:
        return replace(waiver, hosts=None)
    named = [pattern for pattern in waiver.hosts if pattern in groups]
    if not named or any(host_patterns.matches(host, pattern) for pattern in waiver.hosts):
        return waiver
    return replace(waiver, hosts=[host, *(pattern for pattern in waiver.hosts if pattern not in named)], groups=named)


def _package_source(value: Any) -> str:
    parse_template(text(value), "1.0")
    return text(value)


def _node_path(value: Any) -> str:
    if not text(value).startswith("/"):
        raise ValueError(f"must be an absolute path on the host, not {value!r}")
    return text(value)


def _root(value: Any) -> str:
    return text(value).rstrip("/") or "/"


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "target_version": _target,
    "image_repository": repository,
    "pause_image": image,
    "kubeadm_config": _node_path,
    "kubeadm_options": words,
    "kubeadm_apply_options": words,
    "target_runtime_version": _any_version,
    "role": one_of("control_plane", "worker", "etcd"),
    "fail_on": one_of("blocker", "warning", "never"),
    "ignore": lambda value: [_waiver(item) for item in items(value)],
    "fix": lambda value: [_check_id(item) for item in items(value)],
    "serial": count,
    "drain": switch,
    "alias_images": switch,
    "package_repository": _package_source,
    "kubeconfig": _node_path,
    "kubespray_dir": text,
    "probe_images": switch,
    "probe_packages": switch,
    "report_dir": text,
    "root": _root,
    "versions": _versions,
    "from_reports": lambda value: [text(item) for item in items(value)],
}
NAMES = tuple(_PARSERS)
# These are read where they are used, and are not saved with a node.
OTHER_NAMES = (
    "hosts",
    "registry_auth",
    "drain_options",
    "drain_timeout",
    "before_node",
    "after_node",
)
_ARGUMENT_LISTS = ("kubeadm_options", "kubeadm_apply_options", "drain_options")
_SET_BY_ROLES = ("report", "upgrade_phase")


def refuse_misspelt(names: Iterable[str]) -> None:
    """Raise BadInput for a near miss of one of our variables among all of a host's.

    Given the variables with their untemplated values, it spares registered results and what ours are set from.
    """
    known = (*NAMES, *OTHER_NAMES)
    ours = {PREFIX + name for name in (*known, *_SET_BY_ROLES)}
    values = names if isinstance(names, Mapping) else {}
    _refuse_cut_arguments(values)
    for name in sorted(set(map(str, names)) - ours):
        meant = spelling.meant(name, known)
        if meant is None or (isinstance(values.get(name), Mapping) and "changed" in values[name]):
            continue
        if not any(re.search(rf"\b{re.escape(name)}\b", str(values.get(own))) for own in ours):
            raise BadInput(
                f"{name} is not a variable of lockstep.k8s; did you mean {PREFIX}{meant}? "
                "If it is a variable of your own, rename it."
            )


def _refuse_cut_arguments(variables: Mapping[str, Any]) -> None:
    """Ansible cuts `-e NAME="A B"` at the space, and makes variables of the rest."""
    strings = [PREFIX + name for name in _ARGUMENT_LISTS if isinstance(variables.get(PREFIX + name), str)]
    rests = [str(variables.get("_raw_params", "")), *map(str, variables)] if strings else []
    if rest := next((rest for rest in rests if rest.startswith("-")), None):
        raise BadInput(
            f"Ansible cut a value of -e at a space, so {' or '.join(strings)} lacks {rest.split()[0]}: "
            "write -e 'NAME=\"A B\"', or set it in the inventory."
        )


def parse_value(label: str, parser: Callable[[Any], Any], value: Any) -> Any:
    try:
        return parser(value)
    except ValueError as error:
        raise BadInput(f"{label} {error}") from None


def parse_options(values: Mapping[str, Any], host: str = "", groups: Collection[str] = ()) -> Options:
    """`values` is by name without the prefix. An empty value is unset, except where that would widen a run."""
    return overlay(Options(), values, host, groups)


def overlay(options: Options, values: Mapping[str, Any], host: str, groups: Collection[str]) -> Options:
    """Lay `values`, parsed for this host, over its options. A value counts even where it equals the default."""
    if values.get("root", "/") in (None, ""):
        raise BadInput(f"{PREFIX}root is empty: give a directory, or / for the live host")
    given = {name: value for name, value in values.items() if value is not None and (value != "" or name == "fix")}
    parsed = {name: parse_value(PREFIX + name, _PARSERS[name], value) for name, value in given.items()}
    if "ignore" in parsed:
        parsed["ignore"] = [_for_host(waiver, host, groups) for waiver in parsed["ignore"]]
    return replace(options, **parsed)
