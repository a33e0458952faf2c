# SPDX-License-Identifier: GPL-3.0-or-later
"""runtime-cri-disabled, and its repair."""

import pytest

from plugins.plugin_utils._model.base import Source
from tests.support import trees
from tests.support.runtimes import CONFIG, CRI, WANTED, cases, containerd_node, docker_node, verdicts

CHECK = "runtime-cri-disabled"
DISABLED = [case for case in cases() if case.answer["cri_enabled"] is False and "disabled_plugins" in str(case.files)]


@pytest.mark.parametrize("case", DISABLED, ids=str)
def test_recorded_cases_are_switched_on(tmp_path, case):
    node = case.tree(tmp_path)
    assert [diagnostic.severity for diagnostic in verdicts(CHECK, node)] == ["blocker"]
    runtime = trees.plan(node, pause_image=WANTED)[node.name].change_set.node.runtime
    assert (runtime.usable, runtime.sandbox_image.value) == (True, WANTED)


def test_each_file_loses_only_that_name(tmp_path):
    listed = 'disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]  # why\n'
    other = "/etc/containerd/a.toml"
    node = containerd_node(
        tmp_path, {"version = 2\n": f'version = 2\n{listed}imports = ["a.toml"]\n'}, files={other: listed}
    )
    expected = [node.text(path).replace('"io.containerd.grpc.v1.cri", ', "") for path in (CONFIG, other)]
    assert [diagnostic.source for diagnostic in verdicts(CHECK, node)] == [Source(CONFIG, 3)]
    trees.reconcile(node, fix=[CHECK])
    assert [node.text(CONFIG), node.text(other)] == expected


def test_refused_where_cri_would_then_fail(tmp_path):
    node = containerd_node(
        tmp_path, f'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n{CRI}.systemd_cgroup = true'
    )
    plan = trees.plan(node)[node.name]
    assert plan.change_set.empty
    assert "systemd_cgroup works only" in str(list(plan.refusals))


def test_quiet_where_containerd_only_serves_docker(tmp_path):
    assert not verdicts(CHECK, docker_node(tmp_path, "1.23.6"))
