# SPDX-License-Identifier: GPL-3.0-or-later
"""Run skopeo on the controller."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import re
import shutil
import ssl
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from .._base.errors import BadInput
from .._base.imageref import ImageRef
from .._base.secrets import mask
from .._base.text import one_line

INSPECT_SECONDS = 120
COPY_SECONDS = 3600

# skopeo exits alike for an absent image and for a failure. These are the registry protocol's two codes, and Harbor's.
_ABSENT = re.compile(r"reading manifest \S+ in \S+ (manifest unknown|name unknown|unknown: \w+ \S+ not found)")

Place = ImageRef | Path  # in a registry, or in a directory of its own
Credentials = Mapping[str, Mapping[str, str]]  # by registry


class Failed(Exception):
    """One image could not be copied. The others still are."""


def require_installed() -> None:
    if not shutil.which("skopeo"):
        raise BadInput(
            "skopeo does the copying, and is not installed on the controller. "
            "Install it, as with `apt-get install skopeo` or `dnf install skopeo`."
        )


@contextlib.contextmanager
def cert_dir(ca_file: Path | None) -> Iterator[str | None]:
    """skopeo takes CAs only from a directory."""
    if ca_file is None:
        yield None
        return
    with tempfile.TemporaryDirectory() as directory:
        try:
            ssl.create_default_context(cafile=shutil.copyfile(ca_file, Path(directory, "ca.crt")))
        except OSError as error:
            reason = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise BadInput(f"lockstep_mirror_ca_file: {ca_file} cannot be used: {reason}") from None
        yield directory


@dataclass(frozen=True)
class Side:
    """How to reach the sources, or the destinations."""

    credentials: Credentials
    cert_dir: str | None


def digest(place: Place, side: Side) -> str | None:
    """None only if the image is known to be absent."""
    if isinstance(place, Path) and not place.exists():
        return None
    try:
        manifest = _run(["inspect", "--raw"], {"": (place, side)}, INSPECT_SECONDS)
    except Failed as error:
        if _ABSENT.search(str(error)):
            return None
        raise Failed(f"cannot tell what {place} holds: {error}") from None
    return f"sha256:{hashlib.sha256(manifest).hexdigest()}"


def copy(source: Place, source_side: Side, destination: Place, destination_side: Side) -> None:
    places = {"src-": (source, source_side), "dest-": (destination, destination_side)}
    _run(["copy", "--all", "--preserve-digests", "--quiet", "--retry-times=2"], places, COPY_SECONDS)


def _run(arguments: list[str], places: Mapping[str, tuple[Place, Side]], seconds: int) -> bytes:
    """`places` are by the prefix of their flags."""
    argv, names, descriptors = ["skopeo", *arguments], [], []
    with contextlib.ExitStack() as files:
        for prefix, (place, side) in places.items():
            if isinstance(place, Path):
                names.append(f"dir:{place}")
                continue
            # skopeo takes a tag or a digest, and not both.
            names.append(f"docker://{replace(place, digest=None) if place.tag else place}")
            if side.cert_dir:
                argv.append(f"--{prefix}cert-dir={side.cert_dir}")
            if login := side.credentials.get(place.host):
                # The file has no name, so not even a killed run leaves it behind.
                stream = files.enter_context(tempfile.TemporaryFile(buffering=0))
                auth = base64.b64encode(f"{login['username']}:{login['password']}".encode()).decode()
                stream.write(json.dumps({"auths": {place.host: {"auth": auth}}}).encode())
                descriptors.append(stream.fileno())
                argv.append(f"--{prefix}authfile=/proc/self/fd/{stream.fileno()}")
        try:
            done = subprocess.run(
                [*argv, *names], stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, pass_fds=descriptors
            )
        except subprocess.TimeoutExpired:
            raise Failed(f"skopeo did not end within {seconds} s") from None
        except OSError as error:
            raise Failed(f"skopeo cannot be run: {error.strerror}") from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        said = re.sub(r'^time=\S+ level=\w+ msg="(.*?)"\s*$', r"\1", last).replace('\\"', '"')
        raise Failed(one_line(mask(said))[:800] or f"skopeo ended with the status {done.returncode}")
    return done.stdout
