# SPDX-License-Identifier: GPL-3.0-or-later
"""What the apt and the dnf code share."""

import contextlib
import os
import re
import shutil
import tempfile
import time
from typing import Callable, Dict, Iterator

from ._process import NodeError, Result

ASK_SECONDS = 30
DOWNLOAD_SECONDS = 600
INSTALL_SECONDS = 600
LOCK_SECONDS = 120

_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r"(://[^\s?]*\?)\S+")


def one_line(text: str) -> str:
    """A tool's words, with no login and no token of a source's URL."""
    return _QUERY.sub(r"\1...", _LOGIN.sub("", " ".join(text.split())))[:500]


def patiently(attempt: Callable[[], Result], busy: str) -> Result:
    """Try again while the error matches `busy`: another package manager has the lock."""
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        result = attempt()
        if not result.status or not re.search(busy, result.err) or time.monotonic() > deadline:
            return result
        time.sleep(1)


@contextlib.contextmanager
def disk_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NodeError(f"cannot {doing}: {error.strerror or error}") from None


@contextlib.contextmanager
def scratch(view: Dict[str, str]) -> Iterator[str]:
    """A temporary folder that apt's download user can enter. The view is in its `sources`, for us alone."""
    with disk_errors("write a temporary folder"):
        folder = tempfile.mkdtemp(prefix="lockstep-packages-", dir="/var/tmp")
        try:
            os.chmod(folder, 0o711)
            os.mkdir(f"{folder}/sources", 0o700)
            for name, text in view.items():
                with open(f"{folder}/sources/{name}", "wb") as stream:
                    stream.write(text.encode("utf-8", "replace"))
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
