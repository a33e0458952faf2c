# SPDX-License-Identifier: GPL-3.0-or-later
"""Get a binary out of a package, from a URL or from the controller's upload, with its signature or checksum checked."""

import base64
import contextlib
import hashlib
import http.client
import os
import re
import stat
import subprocess
import tarfile
import urllib.request
from typing import IO, TYPE_CHECKING, Dict, Iterator
from urllib.parse import unquote, urlsplit

from .._common import _network
from .._common._process import NodeError, which
from .._packaging._package_offers import tool_of
from .._packaging._package_tools import scratch

if TYPE_CHECKING:
    from .._common._protocol import ProgramFile, ProgramPackages, ProgramsRequest

_MOST_BYTES = 256 << 20
_CPIO_HEADER_BYTES = 110


def write(request: "ProgramsRequest", paths: Dict[str, str]) -> None:
    """Write each named binary to its path, unless the controller has yet to upload it."""
    if "packages" in request:
        _from_packages(request["packages"], request["version"], paths)
        return
    for name, path in paths.items():
        file = request["files"][name]
        if "url" in file:
            with _opened(file["url"], file) as response:
                _verify(_save(response, path, file["checksum"]), file["checksum"], _shown(file["url"]))
        elif "upload" in file:
            with open(file["upload"], "rb") as stream:
                os.unlink(file["upload"])
                _verify(_save(stream, path, file["checksum"]), file["checksum"], f"the uploaded {name}")


@contextlib.contextmanager
def removed_after(directory: str) -> Iterator[None]:
    """A shell removes the directory when its input closes, and so even if this process is killed."""
    argv = ["/bin/sh", "-c", 'read -r _; rm -rf "$0"', directory]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True):
        yield


def _from_packages(packages: "ProgramPackages", version: str, paths: Dict[str, str]) -> None:
    """A later source set is asked only for what the earlier ones lack."""
    tool, errors, missing = tool_of(packages["manager"]), [], sorted(paths)
    for source_set in packages["source_sets"]:
        with scratch(source_set) as directory, removed_after(directory):
            try:
                files = tool.fetch_release(directory, source_set, missing, version, packages["enable"])
            except NodeError as error:
                errors.append(str(error))
                continue
            for name, package in files.items():
                _unpack(package, name, paths[name])
        missing = [name for name in missing if name not in files]
        if not missing:
            return
    raise NodeError(errors[0] if errors else f"no package source offers {', '.join(missing)} {version}")


def _unpack(package: str, name: str, path: str) -> None:
    """No script of the package runs, and none of its other files is written."""
    deb = package.endswith(".deb")
    tool, *options = ["dpkg-deb", "--fsys-tarfile"] if deb else ["rpm2cpio"]
    argv = [which(tool) or tool, *options, package]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        found = child.stdout and (_from_tar if deb else _from_cpio)(child.stdout, f"bin/{name}", path)
    if not found:
        raise NodeError(f"{os.path.basename(package)} holds no {name}")


def _from_tar(archive: IO[bytes], ending: str, path: str) -> bool:
    with contextlib.suppress(tarfile.TarError), tarfile.open(fileobj=archive, mode="r|", bufsize=1 << 16) as tar:
        for member in tar:
            stream = tar.extractfile(member) if member.isfile() and member.name.endswith(ending) else None
            if stream:
                _save(stream, path)
                return True
    return False


def _from_cpio(archive: IO[bytes], ending: str, path: str) -> bool:
    """rpm writes cpio's `newc` format, and many nodes have no cpio. Names and contents are padded to four bytes."""
    while True:
        header = archive.read(_CPIO_HEADER_BYTES)
        if len(header) < _CPIO_HEADER_BYTES or not header.startswith(b"07070"):
            return False
        mode, size, name_size = (int(header[start : start + 8], 16) for start in (14, 54, 94))
        name = archive.read(name_size + -(_CPIO_HEADER_BYTES + name_size) % 4).rstrip(b"\0")
        if stat.S_ISREG(mode) and name.endswith(ending.encode()):
            _save(archive, path, size=size)
            return True
        archive.read(size + -size % 4)


def checksum_of(file: "ProgramFile") -> str:
    """As get_url reads it: after the algorithm comes the digest, or the URL of a file of digests."""
    algorithm, _, url = file["checksum"].partition(":")
    if "://" not in url:
        return file["checksum"]
    with _opened(url, file) as response:
        rows = [line.split() for line in response.read(1 << 20).decode("ascii", "replace").strip().splitlines()]
    name = os.path.basename(urlsplit(file["url"]).path)
    for row in rows:
        if re.fullmatch(r"[0-9a-fA-F]+", "".join(row[:1])) and (len(rows) == 1 or row[-1].lstrip("*./") == name):
            return f"{algorithm}:{row[0]}"
    raise NodeError(f"{_shown(url)} has no checksum of {name}")


def _shown(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


@contextlib.contextmanager
def _opened(url: str, file: "ProgramFile") -> Iterator[IO[bytes]]:
    """As Ansible's get_url does for kubespray: through its proxies, and with the credentials in the URL."""
    parts = urlsplit(url)
    os.environ.update(file.get("environment", {}))  # urllib reads no_proxy nowhere else
    context = _network.tls_context(file.get("validate_certs", True))
    context.load_default_certs()
    try:
        request = urllib.request.Request(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
        if parts.username:
            login = unquote(f"{parts.username}:{parts.password or ''}").encode()
            request.add_unredirected_header("Authorization", "Basic " + base64.b64encode(login).decode())
        opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=context))
        with opener.open(request, timeout=30) as response:
            yield response
    except (OSError, ValueError, http.client.HTTPException) as error:
        code, reason = getattr(error, "code", None), getattr(error, "reason", error)
        why = f"status {code}" if code else getattr(reason, "strerror", None) or type(reason).__name__
        raise NodeError(f"cannot download {_shown(url)}: {why}") from None


def _save(stream: IO[bytes], path: str, checksum: str = "sha256:", size: int = _MOST_BYTES) -> str:
    """Write at most `size` bytes, and return their digest by the checksum's algorithm."""
    digest = hashlib.new(checksum.partition(":")[0])
    with open(path, "xb") as target:
        os.fchmod(target.fileno(), 0o755)  # a trial may run it as another user
        for chunk in iter(lambda: stream.read(min(1 << 20, size - target.tell())), b""):
            digest.update(chunk)
            target.write(chunk)
        target.flush()
        os.fsync(target.fileno())
    return digest.hexdigest()


def _verify(digest: str, checksum: str, what: str) -> None:
    algorithm, _, expected = checksum.partition(":")
    if digest != expected.lower():
        raise NodeError(f"{what} has the {algorithm} checksum {digest}, and not {expected}")
