# SPDX-License-Identifier: GPL-3.0-or-later
"""Save the files that an audit renders for a host. They may hold secrets, so the collection itself shows none."""

import json
from functools import partial
from pathlib import Path

from ansible_collections.lockstep.k8s.plugins.plugin_utils._ansible import collect
from ansible_collections.lockstep.k8s.plugins.plugin_utils._ansible.task import Action
from ansible_collections.lockstep.k8s.plugins.plugin_utils._kubespray.checkout import find_checkout
from ansible_collections.lockstep.k8s.plugins.plugin_utils._kubespray.inventory import NodeAccess, render_host


class ActionModule(Action):
    def perform(self, task):
        node, evidence = collect.read(task)
        access = NodeAccess(evidence, partial(collect.fetch_until_complete, task, evidence))
        checkout = find_checkout(task.variables, task.options.kubespray_dir)
        _, rendering = render_host(task.variables, task.templar, node, checkout, access)
        assert not rendering.failures, rendering.failures
        files = {path: text.content for path, text in rendering.files.items()}
        Path(task.args["directory"], f"{task.host}.json").write_text(json.dumps(files))
        return {}
