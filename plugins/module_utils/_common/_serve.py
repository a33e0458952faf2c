# SPDX-License-Identifier: GPL-3.0-or-later
"""The body of the modules that run on a node."""

import os
import traceback
from typing import Any, Callable, Dict

from ._envelope import open_request, wrap_reply
from ._process import NodeError

Json = Dict[str, Any]


def describe_bug(error: BaseException) -> str:
    """Name an unexpected error and its place. Its message is left out: it may quote a file."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    reason = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    return f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}{reason}"


def answer(handle: Callable[[Json], Json], request: Json) -> Json:
    try:
        return {"reply": handle(request)}
    except NodeError as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"lockstep.k8s met something it did not expect ({describe_bug(error)})"}


def serve(handle: Callable[[Json], Json], text: str) -> str:
    request, key = open_request(text)
    return wrap_reply(answer(handle, request), key)
