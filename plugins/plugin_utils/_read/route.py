# SPDX-License-Identifier: GPL-3.0-or-later
"""Read the route that kubeadm_upgrade has stored on a host."""

from __future__ import annotations

import json

from ...module_utils._upgrading._route import FORMAT, PATH
from .._base import version
from .._base.errors import BadInput
from .._model.codec import decode
from .._model.files import Files
from .._model.options import Options
from .._model.route import StoredRoute


def read_route(files: Files, options: Options) -> StoredRoute | None:
    """A file that is damaged counts as none: the route is then worked out again."""
    try:
        stored = dict(json.loads(files.get(PATH).data or "{}"))
        if stored.pop("format", FORMAT) == FORMAT:
            route = decode(StoredRoute, stored)
            return route if route.steps and all(map(version.parse, route.steps)) else None
    except (TypeError, ValueError):
        return None
    if options.through_minors:
        raise BadInput(f"{PATH} was written by a newer release of lockstep.k8s: use that release")
    return None
