# SPDX-License-Identifier: GPL-3.0-or-later
"""Parse the value of a variable or of a module's option. It may be YAML, or the string that `-e key=value` gives.

A parser raises ValueError with the rest of a sentence that begins with the variable's name.
"""

from __future__ import annotations

import datetime
import difflib
import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import yaml

from .._base import host_patterns, imageref
from .._base import version as _version
from .._checks._registry import all_checks
from .._model.options import Waiver
from .._policy.packages.package_source import parse_template

BINARIES = ("kubelet", "kubeadm", "kubectl", "containerd", "cri-o", "docker", "cri-dockerd", "runc", "crun", "crictl")


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be a string, not {value!r}")
    return value.strip()


def boolean(value: Any) -> bool:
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


def argv(value: Any) -> list[str]:
    """Command-line arguments: a list, or one string that is split as a shell would."""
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
        shown = "" if "@" in reference else f", not {reference!r}"  # it may hold credentials
        raise ValueError(f"must be an image such as registry.k8s.io/pause:3.10{shown}")
    return reference


def repository(value: Any) -> str:
    name = text(value).rstrip("/")
    parsed = imageref.parse(f"{name}/pause")
    if parsed is None:
        raise ValueError("must be a repository such as registry.example.com/k8s, with no scheme, credentials or tag")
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
        binary = one_of(*BINARIES)(name)
        try:
            found[binary] = _any_version(version)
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
        raise ValueError(f"names {value!r}, which is not a check" + (f"; did you mean {close[0]}?" if close else ""))
    return value


def _waiver(value: Any) -> Waiver:
    if not isinstance(value, Mapping):
        return Waiver(_check_id(value))
    for key in value:
        one_of("check", "hosts", "object", "reason", "until")(key)
    reason, until = value.get("reason"), value.get("until")
    try:
        last_day = datetime.date.fromisoformat(str(until)[:10]).isoformat() if until else None
    except ValueError:
        raise ValueError(f"has until: {until!r}, which is not a date such as 2027-01-31") from None
    patterns = _waived_hosts(value["hosts"]) if "hosts" in value else None
    named = _waived_object(value["object"]) if "object" in value else None
    return Waiver(_check_id(value.get("check")), patterns, str(reason) if reason else None, last_day, object=named)


def _waived_object(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"([A-Za-z]+ +)?[^\s/,]+(/[^\s/,]+)?", value.strip()):
        raise ValueError(f"has a waiver for the object {value!r}: name one, such as 'Pod shop/cache' or shop/cache")
    return " ".join(value.split())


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


def _package_source(value: Any) -> str:
    parse_template(text(value), "1.0")
    return text(value)


def _node_path(value: Any) -> str:
    if not text(value).startswith("/"):
        raise ValueError(f"must be an absolute path on the host, not {value!r}")
    return text(value)


def _root(value: Any) -> str:
    return text(value).rstrip("/") or "/"


def _task_file(value: object) -> str:
    path = os.path.abspath(os.path.expanduser(text(value)))
    if not os.path.isfile(path):
        raise ValueError(f"names {path}, which is not a file")
    return path


class Kind(NamedTuple):
    parse: Callable[[Any], Any]
    spec: dict[str, Any]  # for a role's argument spec, which must pass every spelling that the parser takes


def _choice(*choices: str) -> Kind:
    return Kind(one_of(*choices), {"type": "str", "choices": list(choices)})


def _list_of(parse: Callable[[Any], Any], elements: str = "str") -> Kind:
    return Kind(lambda value: [parse(item) for item in items(value)], {"type": "list", "elements": elements})


KINDS = {
    "arguments": Kind(argv, {"type": "raw"}),
    "boolean": Kind(boolean, {"type": "bool"}),
    "check_ids": _list_of(_check_id),
    "count": Kind(count, {"type": "int"}),
    "credentials": Kind(credentials, {"type": "raw", "no_log": True}),
    "fail_on": _choice("blocker", "warning", "never"),
    "image": Kind(image, {"type": "str"}),
    "kubernetes_version": Kind(_target, {"type": "str"}),
    "node_path": Kind(_node_path, {"type": "str"}),
    "node_role": _choice("control_plane", "worker", "etcd"),
    "package_source": Kind(_package_source, {"type": "str"}),
    "repository": Kind(repository, {"type": "str"}),
    "root": Kind(_root, {"type": "str"}),
    "task_file": Kind(_task_file, {"type": "str"}),
    "text": Kind(text, {"type": "str"}),
    "texts": _list_of(text),
    "version": Kind(_any_version, {"type": "str"}),
    "versions": Kind(_versions, {"type": "raw"}),
    "waivers": _list_of(_waiver, "raw"),
}
