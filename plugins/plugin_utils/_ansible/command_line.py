# SPDX-License-Identifier: GPL-3.0-or-later
"""What a command needs to reach the hosts of this run, with the same variables."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleError

from .._ansible_core.private import Inventory, parse_key_values
from .._base.errors import BadInput
from .._kubespray.checkout import find_checkout
from .._model.fleet import Host
from .._model.options import UNSAVED, Options
from .._plan import selection
from .._report.command import Invocation
from .._report.printable import connects, is_harmless
from .._variables import options as _options
from .task import Json, Task, plain

_LEFT_OUT = [name for name, variable in _options.VARIABLES.items() if variable.this_run_only]
# fleet_audit turns these off because it cannot probe, and a printed command must not repeat that.
_PROBES = ("probe_images", "probe_packages")
_ENVIRONMENT = (
    "CONFIG",
    "COLLECTIONS_PATH",
    "BECOME",
    "BECOME_ASK_PASS",
    "BECOME_METHOD",
    "BECOME_USER",
    "BECOME_PASSWORD_FILE",
    "CONNECTION_PASSWORD_FILE",
    "HOST_KEY_CHECKING",
    "PRIVATE_KEY_FILE",
    "PYTHON_INTERPRETER",
    "REMOTE_PORT",
    "REMOTE_USER",
    "TRANSPORT",
    "VAULT_IDENTITY_LIST",
    "VAULT_PASSWORD_FILE",
)
_PROMPTS = {"ask_pass": "--ask-pass", "become_ask_pass": "--ask-become-pass", "ask_vault_pass": "--ask-vault-pass"}
_SSH = ("ssh_common_args", "ssh_extra_args", "scp_extra_args", "sftp_extra_args")
_DEFAULTS = vars(Options())
_UNKNOWN = object()


def describe(task: Task) -> Invocation:
    line = _CommandLine(task)
    options = [*line.inventory(), *line.connection(), *line.files()]
    variables = [*line.given, *line.of_the_play()]
    pattern = plain(task.play.hosts)
    scope = (context.CLIARGS.get("subset"), pattern if isinstance(pattern, str) else ",".join(pattern))
    return Invocation(
        directory=os.getcwd(),
        environment=line.environment(),
        options=options,
        variables=variables,
        withheld=line.withheld,
        scope=None if task.options.from_reports else scope,
        unsaid=line.unsaid,
    )


class _CommandLine:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._manager = task.action._task.get_variable_manager()
        self._loader = task.action._loader
        self._inventory = Inventory(self._manager, self._loader)
        self._unsaid: dict[str, Json] = {}
        self._extra: Json = {}  # what `given` sets
        self.withheld: list[str] = []
        self.given = list(self._extra_variables())

    def environment(self) -> dict[str, str]:
        found = {}
        for name, value in sorted(os.environ.items()):
            known = name in (f"ANSIBLE_{short}" for short in _ENVIRONMENT)
            if known or (connects(name.lower()) and self._shows(name.lower(), value, name)):
                found[name] = value
        return found

    def inventory(self) -> Iterator[tuple[str, ...]]:
        for source in self._inventory.sources:
            if "," in source and not os.path.exists(source):
                yield ("-i", source)
            elif self._can_be_read_again(source, "-i"):
                yield ("-i", _shortened(source))

    def connection(self) -> Iterator[tuple[str, ...]]:
        """A task inherits these from its block, its play and the command line."""
        task, play, arguments = self._task.action._task, self._task.play, context.CLIARGS
        if (task.become or play.become) and not constants.DEFAULT_BECOME:
            yield ("--become",)
        for option, value, usual in (
            ("--become-user", task.become_user, constants.DEFAULT_BECOME_USER),
            ("--become-method", task.become_method, constants.DEFAULT_BECOME_METHOD),
            ("--user", task.remote_user, constants.DEFAULT_REMOTE_USER),
            ("--connection", play.connection, constants.DEFAULT_TRANSPORT),
            ("--timeout", arguments.get("timeout"), None),
            ("--forks", arguments.get("forks"), constants.DEFAULT_FORKS),
        ):
            if value and value != usual:
                yield (option, str(plain(value)))
        yield from ((option,) for name, option in _PROMPTS.items() if arguments.get(name))
        for name in _SSH:
            option = "--" + name.replace("_", "-")
            if arguments.get(name) and self._shows(f"ansible_{name}", arguments[name], option):
                yield (f"{option}={arguments[name]}",)

    def files(self) -> Iterator[tuple[str, ...]]:
        arguments = context.CLIARGS
        named = [
            ("--private-key", arguments.get("private_key_file")),
            ("--connection-password-file", arguments.get("connection_password_file")),
            ("--become-password-file", arguments.get("become_password_file")),
            *(("--vault-password-file", path) for path in arguments.get("vault_password_files") or ()),
        ]
        yield from (
            (option, _shortened(path)) for option, path in named if path and self._can_be_read_again(path, option)
        )
        for identity in arguments.get("vault_ids") or ():
            source = identity.split("@", 1)[-1]
            if source.startswith("prompt") or self._can_be_read_again(os.path.expanduser(source), "--vault-id"):
                yield ("--vault-id", identity)

    def _extra_variables(self) -> Iterator[tuple[str, Any] | str]:
        for text in filter(None, context.CLIARGS.get("extra_vars") or ()):
            if text.startswith("@"):
                if self._can_be_read_again(text[1:], "-e @FILE"):
                    self._take(self._loader.load_from_file(text[1:]))
                    yield _shortened(text[1:])
                continue
            values = self._loader.load(text) if text[0] in "[{" else parse_key_values(text)
            for name, value in values.items():
                if name == "_raw_params" or name in (_options.PREFIX + short for short in _LEFT_OUT):
                    continue
                if self._shows(plain(name), value):
                    self._take({name: value})
                    yield (plain(name), plain(value))

    def _take(self, values: Json) -> None:
        # Ansible's own copy of a value is the one that may be templated.
        loaded = self._manager.extra_vars
        self._extra |= {name: loaded[name] if _same(loaded.get(name), v) else v for name, v in values.items()}

    def of_the_play(self) -> Iterator[tuple[str, Any]]:
        """What the play, its roles or the group_vars beside it set, other than a host's options."""
        task = self._task
        beside = self._inventory.variables_beside_playbook(task.host)
        played = self._manager.get_vars(play=task.play, task=task.action._task)
        port = {"ansible_port": task.play.port} if task.play.port else {}
        inherited = self._inherited(task.host)
        for name, value in {**beside, **port, **played}.items():
            if not connects(name) or name in self._manager.extra_vars or _same(inherited.get(name), value):
                continue
            # A value that differs by host cannot be given with -e.
            if name not in played | port or not is_harmless(name, "") or "{{" in str(value):
                self.withheld.append(plain(name))
            elif self._shows(plain(name), value):
                yield (plain(name), plain(value))
        for name in (_options.PREFIX + short for short in UNSAVED if short not in _LEFT_OUT):
            if name not in task.variables or _same(task.variables[name], inherited.get(name)):
                continue
            try:
                # Credentials are not even looked up.
                if self._shows(name, "") and self._shows(name, value := task.variable(name)):
                    yield (name, value)
            except BadInput:
                self.withheld.append(name)
        checkout = None if task.options.kubespray_dir else find_checkout(task.variables, None)
        if checkout and (checkout.follows or checkout.directory == Path(self._loader.get_basedir()).resolve()):
            yield ("lockstep_kubespray_dir", str(checkout.directory))  # only this run's playbook led to it
        if inherited.get("lockstep_from_reports"):
            yield ("lockstep_from_reports", "")

    def unsaid(self, host: Host) -> Json:
        if host.name not in self._unsaid:
            inherited = self._inherited(host.name)
            if not inherited and "the inventory" not in self.withheld:
                self.withheld.append("the inventory")
            self._unsaid[host.name] = {
                _options.PREFIX + name: selection.variable(host, _options.PREFIX + name)
                for name in self._compared
                if self._option(name, host.name, inherited) != getattr(host.options, name)
            }
        return self._unsaid[host.name]

    @cached_property
    def _compared(self) -> list[str]:
        unasked = [name for name in _PROBES if _options.PREFIX + name not in self._task.variables]
        return [name for name in _options.NAMES if name not in (*_LEFT_OUT, *unasked)]

    def _inherited(self, name: str) -> Json:
        """The variables that another playbook would give the host."""
        variables = self._inventory.variables(name)
        return {} if variables is None else {**variables, **self._extra}

    def _option(self, name: str, host: str, variables: Json) -> Any:
        if _options.PREFIX + name not in variables:
            return _DEFAULTS[name]
        value = variables[_options.PREFIX + name]
        try:
            if "{{" in str(value) or "{%" in str(value):
                known = {**variables, "groups": self._task.variables["groups"]}
                value = self._task.templar.copy_with_new_env(available_variables=known).template(value)
            parsed = getattr(_options.parse_options({name: plain(value)}, host, variables["group_names"]), name)
        except (AnsibleError, BadInput):
            return _UNKNOWN
        return os.path.abspath(os.path.expanduser(parsed)) if name == "root" else parsed

    def _shows(self, name: str, value: Any, label: str | None = None) -> bool:
        if not (harmless := is_harmless(name, value)):
            self.withheld.append(label or name)
        return harmless

    def _can_be_read_again(self, path: str, option: str) -> bool:
        """A pipe, as `<(...)` makes one, cannot be read again."""
        if not (
            readable := os.path.isdir(path) or (os.path.isfile(path) and not path.startswith(("/dev/fd", "/proc/")))
        ):
            self.withheld.append(option)
        return readable


def _same(one: Any, other: Any) -> bool:
    """Comparing decrypts, and a run need not have the password of a value that it does not use."""
    try:
        return one is other or bool(one == other)
    except AnsibleError:
        return False


def _shortened(path: str) -> str:
    relative = os.path.relpath(path)
    return path if relative.startswith(("..", "-", "~")) else relative
