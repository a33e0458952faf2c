# SPDX-License-Identifier: GPL-3.0-or-later
"""One task on one host: its options, its variables and its connection to the node."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._common import _envelope, _serve
from ...module_utils._common._process import NodeError
from .._ansible_core.private import play_id
from .._ansible_core.store import Store
from .._base.errors import BadInput, CannotRepair
from .._base.secrets import mask
from .._base.shapes import Json
from .._base.text import visible
from .._model.options import Options
from .._variables import options as _options

if TYPE_CHECKING:
    from ...module_utils._common._protocol import Answer

__all__ = ["Action", "Json", "Task", "plain"]


class Task:
    def __init__(self, action: ActionBase, variables: Json) -> None:
        self.action = action
        self.variables = variables
        self.templar = action._templar
        self.args: Json = plain(action._task.args)
        self.host: str = plain(variables["inventory_hostname"])
        self.check_mode = bool(action._task.check_mode)
        self.diff = bool(action._task.diff)
        self.play = action._task.get_play()
        self.store = Store(play_id(self.play))
        self.extras: Json = {}  # what Ansible wants back with the result: the interpreter that it discovered

    @cached_property
    def groups(self) -> list[str]:
        groups: list[str] = plain(self.variables["group_names"])
        return groups

    def variable(self, name: str) -> Any:
        if name not in self.variables:
            return None
        try:
            return plain(self.templar.template(self.variables[name]))
        except AnsibleError as error:
            raise BadInput(f"{name} cannot be evaluated: {mask(str(error))[-300:]}") from None

    def setting(self, name: str) -> Any:
        """The module's option of this name, or else the variable `lockstep_NAME`. None if neither is set."""
        value = self.args[name] if name in self.args else self.variable(_options.PREFIX + name)
        parse = _options.VARIABLES[name].parse
        return None if value in (None, "") else _options.parse_value(_options.PREFIX + name, parse, value)

    def arg(self, name: str, parser: Callable[[Any], Any], default: Any = None, *, required: bool = False) -> Any:
        value = self.args.get(name)
        if value is None and required:
            raise BadInput(f"the option {name} is required")
        return default if value is None else _options.parse_value(f"the option {name}", parser, value)

    @cached_property
    def options(self) -> Options:
        _options.refuse_misspelt(self.variables)
        values = {name: self.args[name] for name in _options.NAMES if name in self.args}
        for name in _options.NAMES:
            if name not in values and _options.PREFIX + name in self.variables:
                values[name] = self.variable(_options.PREFIX + name)
        root = values.get("root")
        if root and isinstance(root, str) and not root.startswith("/"):
            if not self._is_local:
                raise BadInput(f"lockstep_root must be an absolute path on the host, not {root!r}")
            values["root"] = os.path.abspath(os.path.expanduser(root))
        return _options.parse_options(values, self.host, self.groups)

    def say(self, text: str) -> None:
        """Print directly, unless the task has no_log. With a JSON callback, stdout must stay JSON."""
        if not self.action._task.no_log:
            Display().display(text, stderr="json" in str(constants.DEFAULT_STDOUT_CALLBACK))

    def show_frames(self, frames: Iterable[str]) -> None:
        """Show at -vvv where an unexpected error was raised."""
        for frame in frames:
            Display().vvv(visible(frame), host=self.host)

    @property
    def _is_local(self) -> bool:
        return bool(self.action._connection.transport in ("local", "ansible.builtin.local"))

    @property
    def in_process(self) -> bool:
        """A lockstep_root on the controller is read without running a module."""
        return self.options.root != "/" and self._is_local and not self.action._connection.become

    def call(self, module: str, request: Json) -> Json:
        """Run node code. Raises NodeError, or AnsibleConnectionFailure."""
        if request.get("root", "/") != "/" and self.in_process:
            answer = _serve.answer(_node_code(module), request)
        else:
            answer = self._run_module(module, request)
        if "error" in answer:
            self.show_frames(answer.get("frames", ()))
            raise NodeError(answer["error"])
        reply: Json = answer["reply"]
        return reply

    def _run_module(self, module: str, request: Json) -> Answer:
        text, key = _envelope.wrap_request(request)
        try:
            result = self.action._execute_module(f"lockstep.k8s.{module}", {"request": text}, task_vars=self.variables)
        except AnsibleConnectionFailure:
            raise
        except AnsibleError as error:  # such as a missing sudo password
            raise NodeError(_last_line(str(error))) from None
        if result.get("ansible_facts") and not self.action._task.delegate_to:
            self.extras["ansible_facts"] = result["ansible_facts"]
        if "reply" not in result:
            # With a terminal, the module's errors are on stdout, and stderr has only ssh's closing message.
            said = (result.get(name) for name in ("module_stdout", "module_stderr", "msg"))
            lines = (_last_line(str(text or "")) for text in said)
            raise NodeError(f"the module ended with no answer: {next(filter(None, lines), 'it was killed')}")
        return _envelope.open_reply(plain(result["reply"]), key)


class Action(ActionBase):
    """Turns our errors into a failed task with one message."""

    _supports_check_mode = True

    def perform(self, task: Task) -> Json:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        result: Json = super().run(tmp, task_vars)
        task = Task(self, task_vars or {})
        try:
            result.update({"changed": False, **self.perform(task)})
        except (BadInput, CannotRepair, NodeError) as error:
            result.update(failed=True, changed=False, msg=visible(str(error)))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return {**result, **task.extras}


def plain(value: Any) -> Any:
    """Strip Ansible's own types, which neither pickle nor libyaml takes."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__getitem__(value, slice(None))
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    return value.isoformat() if isinstance(value, datetime.date) else plain(str(value))


def _node_code(module: str) -> Callable[[Any], object]:
    # Imported late: Ansible compiles a collection's plugins on every run, and only `in_process` needs these.
    from ...module_utils import _changes, _collect

    return _collect.collect if module == "node_query" else _changes.change


def _last_line(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return mask(lines[-1])[-300:] if lines else ""
