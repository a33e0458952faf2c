# SPDX-License-Identifier: GPL-3.0-or-later
"""The filters and tests of Jinja, of Ansible and of the installed collections."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from functools import wraps
from typing import Any

import jinja2
from ansible.errors import AnsibleError
from ansible.plugins.filter import core, mathstuff
from ansible.plugins.loader import filter_loader, test_loader
from ansible.plugins.test import core as core_tests

Function = Callable[..., Any]

_JINJA: Any = jinja2.Environment()
_TAKE_UNDEFINED = ("default", "d", "ternary", "mandatory", "defined", "undefined", "type_debug")


class _Plugins(dict[str, Function]):
    """Loads what it lacks by name, which costs each fork an import."""

    def __init__(self, loader: Any, known: dict[str, Function]) -> None:
        super().__init__({name: _as_in_ansible(name, function) for name, function in known.items()})
        self._loader = loader

    def __missing__(self, name: str) -> Function:
        short = name.removeprefix("ansible.builtin.")
        if short in self:
            return self[short]
        try:
            plugin = self._loader.get(name)
        except (AnsibleError, KeyError):
            plugin = None
        if plugin is None:
            raise KeyError(name)
        self[name] = _as_in_ansible(name, plugin.j2_function)
        return self[name]

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def _as_in_ansible(name: str, function: Function) -> Function:
    """A filter gives a list where Jinja's gives an iterator, and one that gets an undefined value passes it on."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if name not in _TAKE_UNDEFINED and name not in _JINJA.tests:
            for each in args:
                if isinstance(each, jinja2.Undefined):
                    return each
        result = function(*args, **kwargs)
        return list(result) if isinstance(result, Iterator | KeysView | ValuesView | ItemsView | range) else result

    return call


# kubespray's defaults use these two forms of ansible.utils' filters. That collection is slow to import, and a
# controller that only audits need not have it.
def _ipwrap(value: Any) -> Any:
    if isinstance(value, list):
        return [_ipwrap(each) for each in value]
    try:
        address = ipaddress.IPv6Interface(str(value))
    except ValueError:
        return value
    return f"[{address.ip}]" + (f"/{address.network.prefixlen}" if "/" in value else "")


def _ipaddr(value: Any, query: Any = "") -> Any:
    if not isinstance(value, str) or not (query in ("net", "address") or isinstance(query, int)):
        return filter_loader.get("ansible.utils.ipaddr").j2_function(value, query)
    try:
        address = ipaddress.ip_interface(value)
        network = address.network
        if isinstance(query, int):
            return f"{network[query]}/{network.prefixlen}"
    except (ValueError, IndexError):
        return False
    is_network = network.num_addresses > 1 and address.ip == network.network_address
    if query == "net":
        return str(network) if is_network else None
    return None if is_network and address.version == 4 and network.num_addresses > 2 else str(address.ip)


# Where Ansible replaces one of Jinja's, it is to handle its own undefined values.
FILTERS = _Plugins(
    filter_loader,
    {
        **mathstuff.FilterModule().filters(),
        **core.FilterModule().filters(),
        **_JINJA.filters,
        **dict.fromkeys(("ansible.utils.ipwrap", "ipwrap"), _ipwrap),
        **dict.fromkeys(("ansible.utils.ipaddr", "ipaddr"), _ipaddr),
    },
)
TESTS = _Plugins(test_loader, {**core_tests.TestModule().tests(), **_JINJA.tests})
