# SPDX-License-Identifier: GPL-3.0-or-later
"""Store the route of an upgrade through several minor versions. The audit reads it like any other file."""

import json
import os
from typing import TYPE_CHECKING

from .._common._process import NodeError
from .._common._types import Json
from .._host import _journal

if TYPE_CHECKING:
    from .._common._protocol import RouteRequest

FORMAT = 1
PATH = _journal.HOME + "/route.json"


def store(request: "RouteRequest") -> Json:
    try:
        with _journal.lock("/"), open(PATH + ".new", "w", encoding="utf-8") as stream:
            json.dump({"format": FORMAT, **request["route"]}, stream)
            stream.flush()
            os.fsync(stream.fileno())
            os.rename(PATH + ".new", PATH)
    except OSError as error:
        raise NodeError(f"{PATH} cannot be written: {error.strerror}") from None
    return {}
