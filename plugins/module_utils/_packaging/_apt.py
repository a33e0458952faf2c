# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask, download and install with apt."""

import glob
import os
import re
from typing import TYPE_CHECKING, Dict, Iterator, List, Tuple

from .._common._process import NodeError, Result, run
from .._common._types import Json
from . import _apt_key, _dpkg
from ._dpkg import is_release
from ._package_tools import (
    ASK_SECONDS,
    DOWNLOAD_SECONDS,
    INSTALL_SECONDS,
    Edits,
    disk_errors,
    edited,
    edited_directory,
    one_line,
    scratch,
    when_idle,
    with_retries,
)

if TYPE_CHECKING:
    from .._common._protocol import PackageChange


SUFFIX = ".deb"
LOCKS = _dpkg.LOCKS
installed = _dpkg.installed

# needrestart would restart other services, the container runtime among them.
_UNATTENDED = {"DEBIAN_FRONTEND": "noninteractive", "APT_LISTCHANGES_FRONTEND": "none", "NEEDRESTART_SUSPEND": "1"}
_KEEP_CONFFILES = ("--force-confdef", "--force-confold")
_BUSY = r"Could not get lock|locked by another process"
# The source answered, and with a no. Anything else may be the network's fault, and pass.
_REFUSED = re.compile(
    r"(?<![\w.:/])(?:401|403|404|410) +[A-Z]|NO_PUBKEY|KEYSIG|Missing key|Signing key on|is not signed|File not found"
)
_NO_HOOKS = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Update::Post-Invoke-Stats;
"""
_PRIVATE = """
#clear APT::Default-Release;
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "{0}/sources";
Dir::State::Lists "{0}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{0}";
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
Acquire::Languages "none";
Acquire::Retries "0";
Acquire::http::Timeout "8";
Acquire::https::Timeout "8";
"""


def candidate_versions(source_set: Dict[str, str], names: List[str], enable: List[str], releases: List[str]) -> Json:
    try:
        with scratch(source_set) as directory:
            config, update = _private_lists(directory)
            rows = _madison(names, config)
            urls = [url for _, version, url in rows if any(is_release(version, one) for one in releases)]
            error_text = _update_error(update)
            if urls:
                key = _apt_key.in_use(source_set, f"{directory}/lists", urls[0])
            else:
                key = _apt_key.expired(source_set, error_text)
    except NodeError as error:
        return {"versions": {}, "error": str(error), "certain": False}
    certain = bool(_REFUSED.search(error_text))
    return {"versions": _by_name(rows), "error": error_text, "certain": certain, "key": key}


def fetch(source_set: Dict[str, str], wanted: Dict[str, str], enable: List[str]) -> Iterator[Tuple[str, str]]:
    """Download those of these exact versions that the source set has, and yield each name and its temporary file."""
    with scratch(source_set) as directory:
        config, _ = _private_lists(directory)
        listed = _listed(list(wanted), config)
        for name, version in wanted.items():
            if version in listed.get(name, []) and not _download_to(directory, config, [f"{name}={version}"]).status:
                yield from ((name, path) for path in glob.glob(f"{directory}/{name}_*{SUFFIX}"))


def fetch_release(
    directory: str, source_set: Dict[str, str], names: List[str], release: str, enable: List[str]
) -> Dict[str, str]:
    """Download packages to the source set's scratch directory, and return each one's file. apt has verified them."""
    config, update = _private_lists(directory)
    try:
        specs = _specs(names, release, config)
    except NodeError as error:
        raise NodeError(": ".join(filter(None, (str(error), _update_error(update))))) from None
    result = _download_to(directory, config, specs)
    if result.status:
        raise _failure("apt-get download", result)
    return {name: path for name in names for path in glob.glob(f"{directory}/{name}_*{SUFFIX}")}


def _download_to(directory: str, config: List[str], specs: List[str]) -> Result:
    """`download` writes to the current directory, and to no other."""
    argv = ["sh", "-c", 'cd "$0" && exec "$@"', directory, "apt-get", *config, "download", *specs]
    return run(argv, timeout=DOWNLOAD_SECONDS)


def require_consistent() -> None:
    """apt would finish what others left half done, and a failure of that would be ours to undo."""
    argv = ["dpkg-query", "--show", "--showformat", r"${db:Status-Abbrev} ${Package}\n"]
    result = when_idle(LOCKS, lambda: run(argv, timeout=ASK_SECONDS))
    broken = [line.split()[-1] for line in result.out.splitlines() if line[1:2] in ("U", "F", "H")]
    others = [name for name in broken if name not in ("kubelet", "kubeadm", "kubectl")]
    if others:
        raise NodeError(f"dpkg has not finished installing {', '.join(others[:5])}: run `dpkg --configure -a` first")


def download(change: "PackageChange", names: List[str], work: str, edits: Edits) -> None:
    """From the node's sources as `edits` will leave them. The lists and the packages go to `work`."""
    source_set = {
        **edited_directory("/etc/apt/sources.list.d", edits),
        "_main.list": edited("/etc/apt/sources.list", edits),
    }
    with scratch(source_set) as directory:
        with open(f"{directory}/apt.conf", "w") as stream:
            stream.write(_NO_HOOKS)
        config = ["--config-file", f"{directory}/apt.conf", *_in_work(work), "-oDebug::NoLocking=1"]
        config += ["-oDir::Etc::SourceList=/dev/null", f"-oDir::Etc::SourceParts={directory}/sources"]
        # An unrelated source may fail.
        update = run(["apt-get", *config, "-oAcquire::Languages=none", "update"], timeout=DOWNLOAD_SECONDS)
        try:
            specs = _specs(names, change["version"], config)
        except NodeError as error:
            raise NodeError(": ".join(filter(None, (str(error), _update_error(update))))) from None
        result = _apt_get_install([*config, "--download-only", *specs], DOWNLOAD_SECONDS)
    if result.status:
        raise _failure("apt-get install --download-only", result)


def install(change: "PackageChange", names: List[str], work: str) -> None:
    _recover(names)
    config = _in_work(work)
    result = _apt_get_install([*config, *_specs(names, change["version"], config)], INSTALL_SECONDS)
    if result.status:
        raise _failure("apt-get install", result)


def install_files(paths: List[str]) -> None:
    """With dpkg alone, which works from states that apt refuses."""
    result = _run(["dpkg", *_KEEP_CONFFILES, "--force-downgrade", "--install", *paths], INSTALL_SECONDS)
    if result.status:
        raise _failure("dpkg --install", result)


def set_holds(hold: List[str], release: List[str]) -> None:
    """dpkg drops the hold of a package that it installs."""
    held = run(["apt-mark", "showhold"], timeout=ASK_SECONDS).out.split()
    lines = [f"{name} hold\n" for name in hold if name not in held] + [
        f"{name} install\n" for name in release if name in held
    ]
    if lines:
        text = "".join(lines).encode()
        result = with_retries(lambda: run(["dpkg", "--set-selections"], timeout=ASK_SECONDS, stdin=text), _BUSY)
        if result.status:
            raise _failure("dpkg --set-selections", result)


def _recover(names: List[str]) -> None:
    """After a kill, apt does nothing until dpkg has read its journal. What stays broken, apt then installs again."""
    if _dpkg.journal() or not all(package["whole"] for package in installed(names).values()):
        _run(["dpkg", *_KEEP_CONFFILES, "--configure", "--pending"], INSTALL_SECONDS)


def _private_lists(directory: str) -> Tuple[List[str], Result]:
    """Fetch the lists of the sources in `directory`, with the node's keys and proxies, but not its state or hooks."""
    os.makedirs(f"{directory}/lists/partial")
    with open(f"{directory}/apt.conf", "w") as stream:
        stream.write(_NO_HOOKS + _PRIVATE.format(directory))
    config = ["--config-file", f"{directory}/apt.conf"]
    return config, run(["apt-get", *config, "update"], timeout=ASK_SECONDS)


def _listed(names: List[str], config: List[str]) -> Dict[str, List[str]]:
    return _by_name(_madison(names, config))


def _by_name(rows: List[Tuple[str, str, str]]) -> Dict[str, List[str]]:
    return {name: [row[1] for row in rows if row[0] == name] for name, _, _ in rows}


def _madison(names: List[str], config: List[str]) -> List[Tuple[str, str, str]]:
    """The name, version and source URL of each package in apt's lists, newest first."""
    result = run(["apt-cache", *config, "madison", *names], timeout=ASK_SECONDS)
    if result.status:
        raise _failure("apt-cache", result)
    return re.findall(r"^ *(\S+) \| +(\S+) \| (\S+) .*Packages$", result.out, re.M)


def _specs(names: List[str], release: str, config: List[str]) -> List[str]:
    listed = _listed(names, config)
    specs = []
    for name in names:
        revisions = [version for version in listed.get(name, []) if is_release(version, release)]
        if not revisions:
            raise NodeError(f"no apt source offers {name} {release}")
        specs.append(f"{name}={revisions[0]}")
    return specs


def _in_work(work: str) -> List[str]:
    """Options with which apt keeps its lists and downloads in `work`, and not in the node's own directories."""
    with disk_errors(f"write to {work}"):
        for place in ("archives", "lists"):
            os.makedirs(f"{work}/{place}/partial", exist_ok=True)
    places = [f"-oDir::Cache::archives={work}/archives", f"-oDir::State::Lists={work}/lists"]
    return [*places, "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache="]


def _apt_get_install(arguments: List[str], seconds: int) -> Result:
    options = [f"-oDpkg::Options::={flag}" for flag in _KEEP_CONFFILES]
    allowed = ["--allow-downgrades", "--allow-change-held-packages", "--no-remove", "--no-install-recommends"]
    # A package that is half unpacked counts as installed, unless apt is told to install it again.
    return _run(["apt-get", "install", "--yes", "--quiet", "--reinstall", *options, *allowed, *arguments], seconds)


def _run(argv: List[str], seconds: int) -> Result:
    return with_retries(lambda: run(argv, timeout=seconds, env=_UNATTENDED), _BUSY)


def _update_error(update: Result) -> str:
    """Why a list was not fetched. apt exits with 0 after a network error, and has the cause below an `Err:` line."""
    causes = re.findall(r"^Err:\d+ .*\n((?: +\S.*\n)+)", update.out, re.M)
    if causes:
        return one_line(causes[0])
    return _error_text(update) if update.status else ""


def _error_text(result: Result) -> str:
    lines = (result.out + result.err).splitlines()
    relevant = [
        line
        for index, line in enumerate(lines)
        if re.match(r"E: |dpkg: error|.* (?:Depends|Conflicts|Breaks): ", line)
        or (index and lines[index - 1].startswith("dpkg: error"))
    ]
    return one_line(" ".join(relevant) or result.stderr_summary)


def _failure(what: str, result: Result) -> NodeError:
    return NodeError(f"{what} failed: {_error_text(result)}")
