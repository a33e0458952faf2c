# SPDX-License-Identifier: GPL-3.0-or-later
"""kubeadm's patches. They are not applied here: a difference counts as intended if a patch speaks of it."""

from __future__ import annotations

import posixpath
import re

from .._model.kubeadm import Drift
from .files import Files

_EXTENSIONS = (".yaml", ".json")
_TARGETS = {"kubelet": "kubeletconfiguration"}


class Patches:
    def __init__(self, files: Files, folder: str | None) -> None:
        paths = [path for path in files.children(folder) if path.endswith(_EXTENSIONS)] if folder else []
        self._texts = {
            posixpath.basename(path): re.sub(r"(?m)(?:^|[ \t])#.*", "", files.get(path).data.decode("utf-8", "replace"))
            for path in paths
        }

    def cover(self, drift: Drift) -> bool:
        target = _TARGETS.get(drift.component, drift.component)
        # `--flag`, `volume /path`, `env NAME`, or the last key of `a.b`.
        word = drift.setting.rpartition(" ")[2]
        if drift.setting == "data folder":
            word = drift.found or word
        elif " " not in drift.setting and not word.startswith("--"):
            word = word.rpartition(".")[2]
        mention = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
        return any(name.startswith(target) and mention.search(text) for name, text in self._texts.items())
