# SPDX-License-Identifier: GPL-3.0-or-later
"""What the target's own programs said of one host."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from .base import Source
from .kubeadm import Drift


@dataclass(frozen=True)
class Trial:
    """One of the target's programs, given what it will get after the upgrade. No text of it holds a secret."""

    program: str  # kubeadm, kubelet, or a component of the control plane
    outcome: Literal["passed", "refused", "not-tried", "not-needed"]
    message: str = ""  # a refusal in the program's own words, or why no trial was made
    untried: list[str] = field(default_factory=list)  # what a trial that was made left out, each a noun phrase
    source: Source | None = None  # of the setting that a refusal names


@dataclass(frozen=True)
class FileChange:
    """A file that the upgrade will write differently."""

    path: str
    diff: list[str]  # secrets masked


@dataclass(frozen=True)
class Rehearsal:
    target: str | None  # the version whose programs were tried
    asked: bool  # the user asked for it, so a trial that could not be made is an unknown
    trials: list[Trial]  # a program that names several faults has one for each
    changes: list[FileChange] | None = None  # None: the future files are not known
    drift: list[Drift] | None = None  # what the future files really undo; None unless all of them are known
    outdated: bool = False  # the host has been changed since

    def passed(self, program: str) -> bool:
        return {trial.outcome for trial in self.trials if trial.program == program} == {"passed"}
