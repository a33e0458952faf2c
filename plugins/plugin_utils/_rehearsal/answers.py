# SPDX-License-Identifier: GPL-3.0-or-later
"""What the requests for the kubelet and for the control plane share, and the reading of their answers."""

from __future__ import annotations

import contextlib
import ipaddress
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .._base.secrets import mask
from .._base.text import one_line
from .._model.rehearsal import Trial

if TYPE_CHECKING:
    from ...module_utils._common._protocol import TrialAnswer

_LONGEST = 600
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|[0-9a-fA-F]{0,4}(?::[0-9a-fA-F]{0,4}){2,7}")


def trial(program: str, answer: TrialAnswer, untried: Iterable[str]) -> Trial:
    message = one_line(mask(answer["message"]))[:_LONGEST]
    left_out = [*untried, *answer.get("untried", ())] if answer["outcome"] == "passed" else []
    return Trial(program, answer["outcome"], message, left_out)


def addresses_in(values: Iterable[str]) -> list[str]:
    """The IP addresses on which a program with these settings may want to listen."""
    found = set()
    for written in (written for value in values for written in _ADDRESS.findall(value)):
        with contextlib.suppress(ValueError):
            address = ipaddress.ip_address(written)
            if not (address.is_unspecified or address.is_multicast or address.is_loopback):
                found.add(str(address))
    return sorted(found)


def without_proxies(environment: dict[str, str]) -> dict[str, str]:
    """An enclosure has no network, so a proxy would only keep the components from each other."""
    return {name: value for name, value in environment.items() if not name.lower().endswith("_proxy")}
