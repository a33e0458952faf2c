# SPDX-License-Identifier: GPL-3.0-or-later
"""The plugins and options that a Corefile names, as kubeadm's migration sees them. Their arguments may be secret."""

from __future__ import annotations

import re

from .._base.text import BOM

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|#.*|\n|[^\s#]+')


def directives(corefile: str) -> list[str]:
    found: dict[str, None] = {}
    depth, plugin, first = 0, "", True
    for token in _TOKEN.findall(corefile.removeprefix(BOM)):
        if token in ("\n", "{") or (token == "}" and first):
            depth += {"{": 1, "}": -1}.get(token, 0)
            first = True
        elif first and not token.startswith("#"):
            first = False
            if depth == 1:
                plugin = token
                found[plugin] = None
            # The entries of `hosts` are addresses, and not options.
            elif depth == 2 and not (plugin == "hosts" and re.search(r"[.:]", token)):
                found[f"{plugin} {token}"] = None
    return list(found)
