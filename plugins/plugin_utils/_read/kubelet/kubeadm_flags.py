# SPDX-License-Identifier: GPL-3.0-or-later
"""The two files in which kubeadm keeps a node's own settings, read as kubeadm reads them."""

from __future__ import annotations

from collections.abc import Iterator

from ..._data import components
from ..._formats.flags import flag_name, tokens
from ..._formats.systemd import envfile, unitwords
from ..._formats.systemd.systemd import MAX_BYTES
from ..._formats.systemd.traced import Traced
from ..._formats.yaml import yamlfile
from ..._model.base import Problem, Setting, Source
from ..._model.files import Files
from ..._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, INSTANCE_CONFIG, KUBEADM_VARIABLE, FlagsFile, InstanceConfig

Pair = tuple[str | None, str | None]

_PREFIX = f"{KUBEADM_VARIABLE}="


def read_flags_file(files: Files, named: bool) -> FlagsFile:
    entry = files.get(FLAGS_FILE)
    if entry.problem:
        return FlagsFile(named, missing=entry.kind == "missing", rejected=entry.problem)
    if len(entry.data) > MAX_BYTES:
        message = f"{FLAGS_FILE} was not read: it is larger than {MAX_BYTES >> 10} KiB"
        return FlagsFile(named, rejected=Problem(message, Source(FLAGS_FILE), certain=False))
    file = Traced.of_file(FLAGS_FILE, entry.data)
    text = file.value.strip()
    source = Source(FLAGS_FILE, file.value.count("\n", 0, len(file.value) - len(file.value.lstrip())) + 1)
    if not text.startswith(_PREFIX):
        return FlagsFile(named, rejected=Problem(f"{FLAGS_FILE} does not begin with {_PREFIX}", source))
    fields = text.removeprefix(_PREFIX).strip('"').split()
    kubeadms = list(_as_kubeadm_pairs(fields))
    endpoint = dict(kubeadms).get(ENDPOINT_FLAG)
    same = kubeadms == as_systemd_reads(file)
    return FlagsFile(
        named,
        garbled=None if same else Problem(f"{FLAGS_FILE} {_why_garbled(text)}", source),
        empty=not fields,
        endpoint=Setting(endpoint, source) if endpoint else None,
    )


def as_systemd_reads(file: Traced) -> list[Pair]:
    """The flags that the kubelet gets from the file."""
    values = [each.value for each in envfile.assignments(file) if each.name == KUBEADM_VARIABLE]
    words = [word.text.text for word in unitwords.split(values[-1], "variable")] if values else []
    return [(token.name, token.value) for token in tokens(words, components.kubelet_flag_types())]


def _as_kubeadm_pairs(fields: list[str]) -> Iterator[Pair]:
    """A field without `=` takes the next one as its value, whatever that is. All but `--name=value` is dropped."""
    rest = iter(fields)
    for field in rest:
        if "=" not in field:
            value = next(rest, None)
            field = "" if value is None else f"{field}={value}"
        name, _, value = field.partition("=")
        if name.startswith("--") and name != "--":
            yield flag_name(name), value


def _why_garbled(text: str) -> str:
    if "\n" in text:
        return "has more than one line"
    value = text.removeprefix(_PREFIX).strip('"')
    if any(character in value for character in "'\"\\"):
        return "has quotes or backslashes other than one pair of double quotes around all flags"
    return "has a word that is not of the form --name=value"


def read_instance_config(files: Files) -> InstanceConfig | None:
    if not files.exists(INSTANCE_CONFIG):
        return None
    try:
        document = yamlfile.read(files, INSTANCE_CONFIG)
    except yamlfile.YamlError as error:
        return InstanceConfig(problem=error.problem)
    if not isinstance(document.value, dict | None):
        return InstanceConfig(problem=Problem(f"{INSTANCE_CONFIG} is not a YAML mapping", Source(INSTANCE_CONFIG)))
    return InstanceConfig(document.setting("containerRuntimeEndpoint"))
