# SPDX-License-Identifier: GPL-3.0-or-later
"""The type of a JSON object whose keys are not declared. `_protocol.pyi` declares those of requests and replies."""

from typing import Any, Dict

Json = Dict[str, Any]
