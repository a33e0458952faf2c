# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask, download and install with dnf. Only options that dnf 4 and 5 share are used."""

import glob
import os
import re
from typing import TYPE_CHECKING, Dict, Iterator, List, Tuple

from .._common._process import NodeError, Result, run, which
from .._common._types import Json
from . import _dnf_key, _rpm
from ._dpkg import is_release
from ._package_tools import (
    ASK_SECONDS,
    DOWNLOAD_SECONDS,
    INSTALL_SECONDS,
    Edits,
    edited,
    edited_directory,
    one_line,
    scratch,
    with_retries,
)

if TYPE_CHECKING:
    from .._common._protocol import PackageChange


SUFFIX = ".rpm"
LOCKS = _rpm.LOCKS
installed = _rpm.installed

# The source answered, and with a no. Anything else may be the network's fault, and pass.
_REFUSED = re.compile(r"Status code: (?:401|403|404|410)|GPG signature|Could ?n.t read a file")
_OTHER_REPOSITORIES = "/etc/yum/repos.d,/etc/distro.repos.d,/usr/share/dnf5/repos.d"
_ABOUT_PLUGINS = re.compile(r"No matches (?:were )?found for the following (?:\w+ )?plugin|Failed loading plugin")
_CAUSE = re.compile(
    r"(?:Status code: |Curl error ).*|^(?:Error|No match|Failed|Argument | ?Problem| +- (?!Status|Curl)).*", re.M
)
_CANDIDATE = re.compile(r"^offer (\S+) (\S+) (?:0:)?(\S+) (\S+)$", re.M)


def candidate_versions(source_set: Dict[str, str], names: List[str], enable: List[str], releases: List[str]) -> Json:
    try:
        # One upstream repository holds every architecture, and the sources.
        archs = {"noarch", *(package["arch"] for package in installed(names).values())}
        with scratch(source_set) as directory:
            template = "offer %{name} %{arch} %{epoch}:%{version}-%{release} %{repoid}\n"
            query = [*_private(directory, source_set, enable), "repoquery"]
            result = _dnf([*query, "--queryformat", template, *names], ASK_SECONDS)
            rows = [row for row in _CANDIDATE.findall(result.out) if row[1] in archs]
            wanted = [row for row in rows if any(is_release(row[2], one) for one in releases)]
            repositories = _dnf_key.options_of(source_set)
            if wanted:
                name, arch, version, repository = wanted[-1]
                key = _key(repositories.get(repository, {}), [*query, f"{name}-{version}.{arch}"], directory)
            else:
                key = _expired_key(repositories, result)
    except NodeError as error:
        return {"versions": {}, "error": str(error), "certain": False}
    found: Dict[str, List[str]] = {}
    for name, _, version, _ in rows:
        found.setdefault(name, []).append(version)
    failed = result.status or re.search(
        "Failed to download metadata|Errors during downloading|Librepo error", result.err
    )
    error_text = _error_text(result) if failed else ""
    return {"versions": found, "error": error_text, "certain": bool(_REFUSED.search(error_text)), "key": key}


def _key(options: _dnf_key.Options, query: List[str], directory: str) -> Json:
    """The key that an install of the queried package depends on."""
    key: Json = {}
    if _dnf_key.checks_packages(options):
        urls = re.findall(r"^\w+:/\S+$", _dnf([*query, "--location"], ASK_SECONDS).out, re.M)
        key = _dnf_key.of_package(options, urls[0], directory) if urls else {}
    return key or _dnf_key.of_metadata(options)


def _expired_key(repositories: Dict[str, _dnf_key.Options], result: Result) -> Json:
    """Of an expired key, dnf says only that the metadata's signature is bad."""
    refused = "\n".join(re.findall(r".*GPG signature.*", result.err))
    keys = (_dnf_key.of_metadata(options) for name, options in repositories.items() if refused and name in result.err)
    return next(({**key, "expired": True} for key in keys if _dnf_key.has_expired(key)), {})


def fetch(source_set: Dict[str, str], wanted: Dict[str, str], enable: List[str]) -> Iterator[Tuple[str, str]]:
    """Download those of these installed versions that the source set has. Yield each name and its temporary file."""
    with scratch(source_set) as directory:
        options = [*_private(directory, source_set, enable), "--disableplugin=versionlock", "--setopt=keepcache=1"]
        _dnf([*options, "reinstall", "--downloadonly", *wanted], DOWNLOAD_SECONDS)
        for path in glob.glob(f"{directory}/cache/*/packages/*{SUFFIX}"):
            name = run(["rpm", "--query", "--nosignature", "--queryformat", "%{NAME}", "--package", path]).out
            if name in wanted:
                yield name, path


def fetch_release(
    directory: str, source_set: Dict[str, str], names: List[str], release: str, enable: List[str]
) -> Dict[str, str]:
    """Download packages to the source set's scratch directory, verify them, and return each one's file."""
    options = [*_private(directory, source_set, enable), "--disableplugin=versionlock", "--setopt=keepcache=1"]
    # To check a signature itself, dnf would import the key into the node's rpm database.
    options += ["--setopt=*.gpgcheck=0", "--setopt=install_weak_deps=0"]
    specs = [f"{name}-{release.replace('-', '~')}" for name in names]
    result = _dnf([*options, "install", "--downloadonly", *specs], DOWNLOAD_SECONDS)
    if result.status:
        raise NodeError(f"dnf cannot download {', '.join(names)} {release}: {_error_text(result)}")
    repositories, found = _dnf_key.options_of(source_set), {}
    for name in names:
        for path in glob.glob(f"{directory}/cache/*/packages/{name}-[0-9]*{SUFFIX}"):
            repository = path.split("/")[-3].rpartition("-")[0]  # dnf adds a hash to its name
            if _dnf_key.checks_packages(repositories[repository]):
                _dnf_key.verify(repositories[repository], path, directory)
            found[name] = path
    return found


def require_consistent() -> None:
    """dnf leaves other packages alone, whatever their state."""


def download(change: "PackageChange", names: List[str], work: str, edits: Edits) -> None:
    """From the node's repositories as `edits` will leave them. The metadata and the packages go to `work`."""
    source_set = {**edited_directory("/etc/yum.repos.d", edits), "dnf.conf": edited("/etc/dnf/dnf.conf", edits)}
    # dnf 5 has no plugin to disable. It passes a version lock that is yet to be moved only along with every exclude.
    lift = ["all", "*"] if "/etc/dnf/versionlock.toml" in edits else change["lift"]
    with scratch(source_set) as directory:
        options = [
            f"--config={directory}/sources/dnf.conf",
            f"--setopt=reposdir={directory}/sources,{_OTHER_REPOSITORIES}",
        ]
        options += [f"--setopt=logdir={directory}", f"--setopt=persistdir={directory}", "--downloadonly"]
        result = _install({**change, "lift": lift}, names, work, options, DOWNLOAD_SECONDS)
    if result.status:
        raise NodeError(f"dnf cannot download {', '.join(names)} {change['version']}: {_error_text(result)}")


def install(change: "PackageChange", names: List[str], work: str) -> None:
    result = _install(change, names, work, ["--cacheonly"], INSTALL_SECONDS)
    if result.status:
        raise NodeError(f"dnf install failed: {_error_text(result)}")


def install_files(paths: List[str]) -> None:
    """With rpm alone, which knows no excludes and no locks."""
    argv = ["rpm", "--upgrade", "--oldpackage", "--replacepkgs", *paths]
    result = with_retries(lambda: run(argv, timeout=INSTALL_SECONDS), "transaction lock")
    if result.status:
        raise NodeError(f"rpm --upgrade failed: {_error_text(result)}")


def set_holds(hold: List[str], release: List[str]) -> None:
    """Excludes are lifted for one command only, and locks are files that the transaction edits."""


def _install(change: "PackageChange", names: List[str], work: str, options: List[str], seconds: int) -> Result:
    lifted = [f"--setopt=disable_excludes={','.join(change['lift'])}"] if change["lift"] else []
    enabled = [f"--enablerepo={name}" for name in change["enable"]]
    # An unrelated repository may be down. dnf picks the newest revision, and goes down as readily as up.
    common = ["--setopt=*.skip_if_unavailable=1", "--setopt=install_weak_deps=0", "--disableplugin=versionlock"]
    specs = [f"{name}-{change['version'].replace('-', '~')}" for name in names]
    common += [f"--setopt={option}={work}/dnf" for option in ("cachedir", "system_cachedir")]
    common += ["--setopt=keepcache=1", "--disableplugin=generate_completion_cache"]
    return _dnf([*common, *lifted, *enabled, "install", *options, *specs], seconds)


def _private(directory: str, source_set: Dict[str, str], enable: List[str]) -> List[str]:
    """Options that keep the node's keys, variables and proxies, and none of its repositories or state."""
    places = {
        "reposdir": "sources",
        "cachedir": "cache",
        "system_cachedir": "cache",
        "logdir": "log",
        "persistdir": "state",
    }
    for place in places.values():
        os.makedirs(f"{directory}/{place}", exist_ok=True)
    return [
        *(f"--setopt={option}={directory}/{place}" for option, place in places.items()),
        *(f"--enablerepo={name}" for name in enable if any(f"[{name}]" in text for text in source_set.values())),
        "--disableplugin=generate_completion_cache",  # it writes to the node's own cache
        "--setopt=disable_excludes=all,*",
        "--setopt=*.skip_if_unavailable=1",
        "--setopt=*.timeout=8",
        "--setopt=*.retries=1",
    ]


def _dnf(arguments: List[str], seconds: int) -> Result:
    return run([which("dnf") or "dnf5", "--assumeyes", *arguments], timeout=seconds)


def _error_text(result: Result) -> str:
    """dnf's reason. A plugin that fails to load, or that is not there to be disabled, stops nothing."""
    lines = [line for line in (result.err + "\n" + result.out).splitlines() if not _ABOUT_PLUGINS.match(line)]
    causes = list(dict.fromkeys(_CAUSE.findall("\n".join(lines))))
    return one_line(" ".join(causes[:4]) or Result(result.status, "", "\n".join(lines)).stderr_summary)
