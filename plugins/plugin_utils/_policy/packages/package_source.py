# SPDX-License-Identifier: GPL-3.0-or-later
"""Point the Kubernetes package source at a minor, and add dnf excludes. Nothing else in the files changes."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..._base.errors import BadInput, CannotRepair
from ..._base.text import encode, newline_of
from ..._model.files import Edits, Files
from ..._read.packages import apt, dnf
from ..._read.packages.entry import SourceEntry, Span, minors_in, text_of, with_minor
from ..._read.packages.sources import read_sources

_TEMPLATE = re.compile(r"(?:deb +)?(?:(\[[^\]\n#]*\]) +)?([a-z][a-z0-9+]*:/[^\s#]+)(?: +([^\s#]+))?((?: +[^\s#]+)*)")
_LOCAL_KEY = re.compile(r"file:/+etc/")


@dataclass(frozen=True)
class Template:
    """The value of lockstep_package_repository for one minor version: a URL or, for apt, a `deb` line."""

    options: str
    url: str
    suite: str
    components: str


def parse_template(text: str, minor: str) -> Template:
    match = _TEMPLATE.fullmatch(text.strip().replace("{minor}", minor))
    if not match or re.search(r"[{}]", match[0]) or (match[3] and match[3].endswith("/") == bool(match[4])):
        raise BadInput(
            "lockstep_package_repository must be a URL such as https://mirror.example/core:/stable:/v{minor}/deb/, "
            "or a whole `deb` line"
        )
    return Template(*(group.strip() for group in match.groups("")))


def switch_source(files: Files, manager: str, minor: str, template: str | None = None) -> Edits:
    """There is no edit if a source names this minor version already, or if no source names a minor version."""
    candidates = read_sources(files, manager).kubernetes
    by_minor = [entry for entry in candidates if entry.minors]
    entry = max(by_minor, key=lambda one: (minor in one.minors, max(one.minors)), default=None)
    if template:
        wanted = parse_template(template, minor)
        if any(_matches(one, wanted) for one in candidates):
            return {}
        entry = entry or (candidates[0] if len(candidates) == 1 else None)
        return _replace(entry, _moved(entry, wanted, minor)) if entry else _new_source(manager, wanted)
    if entry is None or minor in entry.minors:
        return {}
    old = max(entry.minors)
    return _replace(entry, {span: _switched(entry.value(place), old, minor) for place, span in entry.places.items()})


def add_excludes(files: Files, names: list[str]) -> Edits:
    """Exclude packages in the Kubernetes repositories, as the installation guide does, or else in dnf.conf."""
    wanted = [(entry.path, entry.name) for entry in dnf.read_sources(files).kubernetes if entry.enabled]
    edits: dict[str, bytes] = {}
    for path, name in wanted or [(dnf.MAIN, "main")]:
        document = text_of(files.with_edits(edits), path)
        section = next((one for one in dnf.sections(document) if one.name == name), None)
        if section is None:
            raise CannotRepair(f"{path} has no [{name}] section to take an exclude")
        lacking = " ".join(name for name in names if name not in section.words(*dnf.EXCLUDE_KEYS))
        key = next((key for key in dnf.EXCLUDE_KEYS if key in section.places), None)
        if key and lacking:
            start, end = section.places[key]
            end -= section.value(key) != document[start:end]  # inside the quotes
            edits[path] = encode(f"{document[:end]}{' ' if start < end else ''}{lacking}{document[end:]}")
        elif lacking:
            end = section.span[1]
            edits[path] = encode(f"{document[:end]}{newline_of(document)}exclude={lacking}{document[end:]}")
    return edits


def _switched(value: str, old: str, new: str) -> str:
    """A key file on the node keeps its name, because no file with the new name exists."""
    return re.sub(r"\S+", lambda word: word[0] if _LOCAL_KEY.match(word[0]) else with_minor(word[0], old, new), value)


def _matches(entry: SourceEntry, wanted: Template) -> bool:
    suite_fits = entry.form == "repo" or wanted.suite in ("", entry.value("suite"))
    return entry.url.rstrip("/") == wanted.url.rstrip("/") and suite_fits


def _moved(entry: SourceEntry, wanted: Template, minor: str) -> dict[Span, str]:
    if entry.form == "repo":
        return _moved_repo(entry, wanted, minor)
    suite, components = wanted.suite or "/", wanted.components
    if not wanted.suite and minors_in(entry.url):  # the same layout, elsewhere
        suite, components = (
            with_minor(entry.value("suite"), max(entry.minors), minor),
            entry.value("components").strip(),
        )
    if entry.form == "list":
        start = entry.span[0] if wanted.options else entry.places["url"][0]
        head = f"deb {wanted.options} " if wanted.options else ""
        return {(start, entry.span[1]): f"{head}{wanted.url} {suite} {components}".rstrip()}
    if "components" in entry.places:
        last = {entry.places["components"]: components}
    else:
        last = {(entry.span[1],) * 2: f"{newline_of(entry.document)}Components: {components}"} if components else {}
    return {entry.places["url"]: wanted.url, entry.places["suite"]: suite, **last}


def _moved_repo(entry: SourceEntry, wanted: Template, minor: str) -> dict[Span, str]:
    start, end = entry.places["url"]
    before = entry.document[entry.span[0] : start]
    key = re.search(r"^(?:metalink|mirrorlist)(?=[ \t]*=\s*\Z)", before, re.M)
    changes = {(entry.span[0] + key.start(), end): f"baseurl={wanted.url}"} if key else {(start, end): wanted.url}
    if "gpgkey" in entry.places:
        keys = entry.value("gpgkey").replace(entry.url.rstrip("/"), wanted.url.rstrip("/"))
        changes[entry.places["gpgkey"]] = _switched(keys, max(entry.minors), minor) if entry.minors else keys
    return changes


def _new_source(manager: str, wanted: Template) -> Edits:
    if manager == "apt":
        path = f"{apt.DIRECTORY}/lockstep-kubernetes.list"
        words = ("deb", wanted.options, wanted.url, wanted.suite or "/", wanted.components)
        text = " ".join(word for word in words if word) + "\n"
    else:
        path = f"{dnf.DIRECTORY}/lockstep-kubernetes.repo"
        text = (
            f"[lockstep-kubernetes]\nname=Kubernetes\nbaseurl={wanted.url}\ngpgcheck=1\n"
            f"gpgkey={wanted.url.rstrip('/')}/repodata/repomd.xml.key\nexclude=kubelet kubeadm kubectl\n"
        )
    return {path: encode(text)}


def _replace(entry: SourceEntry, changes: dict[Span, str]) -> Edits:
    document = entry.document
    for (start, end), text in sorted(changes.items(), reverse=True):
        document = document[:start] + text + document[end:]
    return {entry.path: encode(document)}
