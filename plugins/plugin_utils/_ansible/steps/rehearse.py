# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan the trials of the target's programs, and make them on one host."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from ansible.errors import AnsibleConnectionFailure

from ....module_utils._common._process import NodeError
from ....module_utils._common._serve import describe_bug, frames
from ..._ansible_core.store import Key
from ..._base.errors import BadInput, present
from ..._base.text import encode
from ..._kubespray import rehearsal as kubespray
from ..._kubespray.inventory import NodeAccess
from ..._model.evidence import Evidence
from ..._model.fleet import Host
from ..._model.kubeadm import COMPONENTS, MANIFESTS, KubeadmStep
from ..._model.rehearsal import Rehearsal, Trial
from ..._policy.fleet import along_route
from ..._read.kubeadm.kubelet_drift import KUBELET_CONFIG
from ..._rehearsal import control_plane, future, kubeadm, kubelet, tracing
from ..._rehearsal.plan import programs_of, without_trial
from .. import collect, programs, record
from ..gather import gather
from ..operations import shown
from ..task import Json, Task
from . import upgrade

T = TypeVar("T")

ASKED = Key[bool]("rehearsal-asked")  # some host has lockstep_rehearse

_NO_FILES = "kubeadm stopped before it had made the future files"


@dataclass
class _State:
    """One host's rehearsal, from task to task."""

    host: Host
    command: kubeadm.Command
    rehearsal: Rehearsal
    waiting: list[str]  # the programs that are still to be run, which count as not tried until then
    step: KubeadmStep = field(default_factory=KubeadmStep)
    written: dict[str, bytes] = field(default_factory=dict)  # the future files
    inputs: dict[str, bytes] = field(default_factory=dict)  # those that kubespray writes for kubeadm


_STATE = Key[_State]("rehearsal")


def plan(task: Task) -> Json:
    """Call it after each reading of the hosts. It returns those with trials to make, for each of the two tasks."""
    upgrades = present(record.current(task)).playbook == "kubeadm_upgrade"
    gathered = gather(task) if upgrades or task.store.get(ASKED) else None
    hosts = [along_route(host)[0] for host in gathered.fleet.judged] if gathered and not gathered.from_reports else []
    upgraded = {host.cluster for host in hosts if _was_planned(task, host)}
    waiting = {}
    for host in (host for host in hosts if upgrades or host.options.rehearse):
        if host.cluster not in upgraded:
            state = _first_state(host, task.check_mode)
            task.store.put(_STATE, state, host.name)
            _attach(task, host.name, state.rehearsal)
            waiting[host.name] = state.waiting
        elif earlier := task.store.get(_STATE, host.name):
            _attach(task, host.name, replace(earlier.rehearsal, outdated=True))
    return {
        "nodes": [name for name, names in waiting.items() if names],
        "control_planes": [name for name, names in waiting.items() if set(names) & set(COMPONENTS)],
    }


def try_node(task: Task) -> None:
    """kubeadm, and then the kubelet with the files that kubeadm would write."""
    with _Trials(task).keeping() as trials:
        trials.of_node()


def try_control_plane(task: Task) -> None:
    with _Trials(task).keeping() as trials:
        trials.of_control_plane()


def _was_planned(task: Task, host: Host) -> bool:
    before = task.store.get(upgrade.HOST, host.name)
    return before is not None and before.wanted.target == host.wanted.target


def _first_state(host: Host, check_mode: bool) -> _State:
    command = kubeadm.command_of(host)
    known = {program: without_trial(host, program, command, check_mode) for program in programs_of(host)}
    trials = [trial or Trial(program, "not-tried", "its task did not end") for program, trial in known.items()]
    target = host.wanted.target
    rehearsal = Rehearsal(str(target) if target else None, bool(host.options.rehearse), trials)
    waiting = [program for program, trial in known.items() if trial is None]
    return _State(collect.alone(host), command, rehearsal, waiting)


def _attach(task: Task, name: str, rehearsal: Rehearsal) -> None:
    snapshot = present(task.store.get(collect.SNAPSHOT, name))
    task.store.put(collect.SNAPSHOT, replace(snapshot, node=replace(present(snapshot.node), rehearsal=rehearsal)), name)


class _Trials:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.state = present(task.store.get(_STATE, task.host))
        self.host = self.state.host
        self.evidence = collect.kept_evidence(task, self.host)

    @contextlib.contextmanager
    def keeping(self) -> Iterator[_Trials]:
        """It never fails: a host that has failed takes no part in later tasks."""
        with self._or_not_tried(*self.state.waiting):
            yield self
        self.task.store.put(_STATE, self.state, self.task.host)
        _attach(self.task, self.task.host, self.state.rehearsal)

    def of_node(self) -> None:
        state, host = self.state, self.host
        downloads = None
        if host.node.kubespray:
            access = NodeAccess(self.evidence, self._complete)
            rendered = kubespray.render(self.task.variables, self.task.templar, host, state.command, access)
            commands, state.step, downloads = rendered.commands, rendered.step, rendered.downloads
            state.written = {path: encode(text) for path, text in rendered.kubelet_files.items()}
            state.inputs = {path: encode(text) for path, text in commands.files.items()}
        else:
            commands = self._complete(lambda: kubeadm.commands(host, self.evidence, state.command))
            before_joining = KubeadmStep(config=host.options.kubeadm_config)
            state.step = (host.node.kubeadm.steps or {}).get(state.command, before_joining)
        names = [name for name in state.waiting if name not in COMPONENTS]
        paths = programs.fetch_programs(self.task, host, self.evidence, str(host.wanted.target), names, downloads)
        if "kubeadm" in state.waiting:
            self._of_kubeadm(commands, paths["kubeadm"])
        if "kubelet" in state.waiting:
            with self._or_not_tried("kubelet"):
                request = self._complete(lambda: kubelet.request(host, self._future(), state.written, paths["kubelet"]))
                reply = programs.call(self.task, "kubelet", request)
                self._note(kubelet.trials(host, reply))

    def of_control_plane(self) -> None:
        if self.state.waiting:
            request = self._complete(lambda: control_plane.request(self.host, self._future(), self.state.written))
            reply = programs.call(self.task, "control_plane", request)
            self._note(self._complete(lambda: control_plane.trials(self._future(), request, reply)))

    def _of_kubeadm(self, commands: kubeadm.Commands, program: str) -> None:
        state, host = self.state, self.host
        request = {"program": program, "commands": [*commands.judged, *commands.printing], "files": commands.files}
        answers = programs.call(self.task, "kubeadm", request)
        trials, printed = kubeadm.trials(host, commands, answers), kubeadm.printed(commands, answers)
        has_passed, failure = trials[0].outcome == "passed", answers[-1]["complaint"]
        if has_passed and host.node.kubespray:
            state.written |= {path: encode(text) for path, text in printed.items() if path.startswith(MANIFESTS)}
        elif has_passed:
            state.written = future.written_by_kubeadm(host, self.evidence.files, printed)
        self._note(trials)
        if failure:
            reason = f"kubeadm did not print its files: {kubeadm.one_sentence(failure)}"
            knows_kubelet = host.node.kubespray or KUBELET_CONFIG in state.written
            self._give_up([*COMPONENTS] if knows_kubelet else state.waiting, reason if has_passed else _NO_FILES)
        elif host.node.kubeadm.joined:
            drift = self._complete(lambda: future.drift(host, self.evidence, state.written, state.step))
            state.rehearsal = replace(state.rehearsal, drift=drift)

    def _future(self) -> Evidence:
        return future.with_written(self.evidence, {**self.state.inputs, **self.state.written})

    def _complete(self, interpret: Callable[[], T]) -> T:
        return collect.fetch_until_complete(self.task, self.evidence, interpret)

    def _note(self, trials: list[Trial]) -> None:
        state = self.state
        self._replace([self._complete(partial(self._traced, trial)) for trial in trials])
        if state.written and self.host.node.kubeadm.joined:
            changes = self._complete(lambda: future.changes(self.evidence.files, state.written))
            state.rehearsal = replace(state.rehearsal, changes=changes)

    def _traced(self, trial: Trial) -> Trial:
        if not trial.message:
            return trial
        trial = tracing.traced(trial, tracing.leaves_of(trial.program, self.host, self._future(), self.state.step))
        return kubespray.in_the_inventory(self.host, self.evidence.files, trial) if self.host.node.kubespray else trial

    def _replace(self, trials: list[Trial]) -> None:
        state, order, answered = self.state, programs_of(self.host), {trial.program for trial in trials}
        others = [trial for trial in state.rehearsal.trials if trial.program not in answered]
        together = sorted([*others, *trials], key=lambda one: order.index(one.program) if one.program in order else 2)
        state.rehearsal = replace(state.rehearsal, trials=together)
        state.waiting = [program for program in state.waiting if program not in answered]

    def _give_up(self, names: list[str], reason: str) -> None:
        self._replace([Trial(name, "not-tried", shown(reason)) for name in names if name in self.state.waiting])

    @contextlib.contextmanager
    def _or_not_tried(self, *names: str) -> Iterator[None]:
        try:
            yield
        except (BadInput, NodeError, AnsibleConnectionFailure) as error:
            self._give_up([*names], str(error))
        except Exception as error:  # a bug that one host triggers must not prevent the verdict on the others
            self.task.show_frames(frames(error))
            self._give_up([*names], f"lockstep.k8s met something it did not expect ({describe_bug(error)})")
