# SPDX-License-Identifier: GPL-3.0-or-later
"""What a node answers when its code fails."""

import re

from plugins.module_utils._common._process import NodeError
from plugins.module_utils._common._serve import answer


def test_an_unexpected_error_gives_its_frames_and_no_value():
    def handle(request):
        return {}[request["password"]]

    reply = answer(handle, {"password": "hunter2"})
    places = [re.sub(r":\d+ ", ":N ", frame) for frame in reply["frames"]]
    assert places == ["_serve.py:N in answer", "test_serve.py:N in handle"]
    assert "KeyError" in reply["error"]
    assert "hunter2" not in str(reply)


def test_an_expected_error_gives_only_its_message():
    def handle(request):
        raise NodeError("the disk is full")

    assert answer(handle, {}) == {"error": "the disk is full"}
