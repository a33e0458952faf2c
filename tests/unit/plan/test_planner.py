"""Which issues a reconcile takes on, and when it refuses."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._judge.judge import judge_host
from plugins.plugin_utils._model.base import Problem
from plugins.plugin_utils._plan import diff
from plugins.plugin_utils._plan.guards import unsafe_restarts
from tests.support.trees import audit, control_plane, findings, plan, reconcile, tree

CONFIG = "/etc/containerd/config.toml"
EXTRA = "/etc/default/kubelet"
DROP_IN = "/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf"
OVERRIDE = "[Service]\nEnvironment=KEY=hunter2\nExecStart=\nExecStart=/usr/bin/kubelet --address=127.0.0.1\n"
OLD_PAUSE = {CONFIG: {"pause:3.10.1": "pause:3.9"}}
DEAD_FLAG = {EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime=remote\n"}
TARGET = {"target_version": "1.34.3"}


def edited(tmp_path, files, **options):
    return set(
        plan(control_plane(tmp_path), tree(tmp_path, files=files), **TARGET, **options)["worker-1"].change_set.edits
    )


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        ({}, {CONFIG, EXTRA}),
        ({"fix": "kubelet-flag-removed"}, {EXTRA}),
        ({"ignore": "kubelet-flag-removed"}, {CONFIG}),
        ({"only_role": "pause_image"}, {CONFIG}),
        ({"only_role": "kubelet_config"}, {EXTRA}),
        ({"only_role": "kubelet_version"}, set()),
    ],
)
def test_what_is_selected(tmp_path, options, paths):
    assert edited(tmp_path, OLD_PAUSE | DEAD_FLAG, **options) == paths


def test_one_run_also_repairs_what_a_fault_was_hiding(tmp_path):
    hidden = {CONFIG: {"version = 2": 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]', "3.10.1": "3.9"}}
    hosts = control_plane(tmp_path), tree(tmp_path, files={**hidden, **DEAD_FLAG, DROP_IN: OVERRIDE})
    assert {finding["check"] for finding in findings(audit(*hosts, **TARGET))} == {
        "runtime-cri-disabled",
        "kubelet-unit-overridden",
    }
    assert findings(reconcile(*hosts, **TARGET)) == []


def test_nothing_is_repaired_toward_a_dead_repository(tmp_path):
    assert edited(tmp_path, OLD_PAUSE, image_repository="gcr.io/google-containers") == set()


def test_a_diff_shows_the_edit_and_no_secret(tmp_path):
    line = '  sandbox_image = "registry.k8s.io/pause:3.10.1"'
    near = {CONFIG: {line: f'  note = "hunter2"\n{line.replace("3.10.1", "3.9")}'}, DROP_IN: OVERRIDE}
    shown = diff.show(plan(control_plane(tmp_path), tree(tmp_path, files=near), **TARGET)["worker-1"].change_set)
    assert f"+{line}" in shown
    assert "-ExecStart=/usr/bin/kubelet --address=127.0.0.1" in shown
    assert "hunter2" not in shown


def live_draft(tmp_path, files, **changes):
    planned = plan(control_plane(tmp_path), tree(tmp_path, files=files), **TARGET, fix="kubelet-flag-removed")
    change_set = planned["worker-1"].change_set
    node = change_set.before.node
    change_set.before = replace(
        change_set.before, node=replace(node, live=True, kubelet=replace(node.kubelet, **changes))
    )
    return change_set


def test_a_restart_is_refused_while_it_would_set_off_another_blocker(tmp_path):
    gate = {EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime=remote --feature-gates=DynamicKubeletConfig=true\n"}
    change_set = live_draft(tmp_path, gate)
    assert "feature-gate-removed" in unsafe_restarts(change_set, judge_host(change_set.host))["kubelet"]


def test_a_restart_is_refused_while_somebodys_edit_is_not_in_effect(tmp_path):
    assert unsafe_restarts(live_draft(tmp_path / "a", DEAD_FLAG), []) == {}
    edit = {"pending": Problem("--max-pods differs"), "pending_kind": "edit", "pending_flags": ["max-pods"]}
    assert "--max-pods" in unsafe_restarts(live_draft(tmp_path / "b", DEAD_FLAG, **edit), [])["kubelet"]
