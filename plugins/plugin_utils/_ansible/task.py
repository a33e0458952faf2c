# SPDX-License-Identifier: GPL-3.0-or-later
"""One task on one host: its options, its variables and its way to the node."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._common import _envelope, _serve
from ...module_utils._common._process import NodeError
from .._base.errors import BadInput, CannotRepair
from .._base.secrets import mask
from .._base.text import visible
from .._model.options import Options
from .._variables import options as _options
from .compat import play_id
from .store import Store

Json = dict[str, Any]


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
        self.store = Store(Path(constants.DEFAULT_LOCAL_TMP, "lockstep", play_id(self.play)))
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
            raise BadInput(f"{name} cannot be worked out: {mask(str(error))[-300:]}") from None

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
        """Print past the callbacks, unless the task has no_log. A JSON callback's output must stay JSON."""
        if not self.action._task.no_log:
            Display().display(text, stderr="json" in str(constants.DEFAULT_STDOUT_CALLBACK))

    @property
    def _is_local(self) -> bool:
        return bool(self.action._connection.transport in ("local", "ansible.builtin.local"))

    @property
    def in_process(self) -> bool:
        """A tree on the controller needs no module run."""
        return self.options.root != "/" and self._is_local and not self.action._connection.become

    def call(self, module: str, request: Json) -> Json:
        """Run node code. Raises NodeError, or AnsibleConnectionFailure."""
        if request.get("root", "/") != "/" and self.in_process:
            answer = _serve.answer(_node_code(module), request)
        else:
            answer = self._run_module(module, request)
        if "error" in answer:
            raise NodeError(answer["error"])
        reply: Json = answer["reply"]
        return reply

    def _run_module(self, module: str, request: Json) -> Json:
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
            said = (result.get(name) for name in ("module_stderr", "module_stdout", "msg"))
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


def _node_code(module: str) -> Callable[[Json], Json]:
    # Imported late: Ansible compiles a collection's plugins on every run, and only a tree needs these here.
    from ...module_utils import _changes, _collect

    return {"node_query": _collect.collect, "node_change": _changes.change}[module]


def _last_line(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip() and "onnection to " not in line]
    return mask(lines[-1])[-300:] if lines else ""
