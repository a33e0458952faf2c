# SPDX-License-Identifier: GPL-3.0-or-later
"""The body of the modules that run on a node."""

import os
import traceback
from typing import TYPE_CHECKING, Any, Callable, List, Mapping

from ._envelope import open_request, wrap_reply
from ._process import NodeError

if TYPE_CHECKING:
    from ._protocol import Answer


def describe_bug(error: BaseException) -> str:
    """Name an unexpected error and its place. Its message is left out: it may quote a file."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    reason = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    return f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}{reason}"


def frames(error: BaseException) -> List[str]:
    """The file, line and function of each frame of an error's traceback. They hold no values, so -vvv may show them."""
    return [
        f"{os.path.basename(frame.filename)}:{frame.lineno} in {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__)
    ]


def answer(handle: Callable[[Any], Any], request: Mapping[str, Any]) -> "Answer":
    try:
        return {"reply": handle(request)}
    except NodeError as error:
        return {"error": str(error)}
    except Exception as error:
        return {
            "error": f"lockstep.k8s met something it did not expect ({describe_bug(error)})",
            "frames": frames(error),
        }


def serve(handle: Callable[[Any], Any], text: str) -> str:
    request, key = open_request(text)
    return wrap_reply(answer(handle, request), key)
