# SPDX-License-Identifier: GPL-3.0-or-later
"""Each check keeps to what `@check(...)` declares, and no other layer knows a check by its id."""

import ast
import inspect
import time
from pathlib import Path
from typing import get_args

import pytest

from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._fixes.diagnostic import Severity
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support.trees import control_plane

PLUGINS = Path(__file__).parents[3] / "plugins"
CHECKS = all_checks()
TARGET = {"target_version": "1.34.3"}
OVERRIDE = {"/etc/systemd/system/kubelet.service.d/20-own.conf": "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet\n"}
BAD_FLAG = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--max-pods=many\n"}
BAD_TOML = {"/etc/containerd/config.toml": 'version = "2\n'}


def strings_in(node):
    return {each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)}


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_each_severity_in_the_file_of_a_check_is_declared(check):
    """Severities that come from shared code are verified by run_check, in the tests of each check."""
    module = ast.parse(inspect.getsource(inspect.getmodule(check.function)))
    assert strings_in(module) & set(get_args(Severity)) == set(check.severities)


def test_a_check_is_hidden_only_by_other_checks():
    for check in CHECKS.values():
        causes = {cause for need in (*check.needs, *check.partly_needs) for cause in need.hidden_by}
        assert causes <= CHECKS.keys() - {check.id}
        assert not causes or check.scope == "host"


def test_no_other_layer_names_a_check():
    paths = [path for path in PLUGINS.rglob("*.py") if path.parent.name != "_checks"]
    named = {path.name: ids for path in paths if (ids := strings_in(ast.parse(path.read_bytes())) & CHECKS.keys())}
    assert named == {}


def judged(directory, files):
    tree = control_plane(directory, files=files)
    return judge(build_fleet([(tree.node(**TARGET), tree.parsed_options(**TARGET))], time.time()))


@pytest.mark.parametrize(
    ("files", "cause", "hidden"),
    [
        (OVERRIDE, "kubelet-unit-overridden", {"kubelet-args-invalid", "kubelet-flag-removed", "node-name-mismatch"}),
        (BAD_FLAG, "kubelet-args-invalid", {"cgroup-driver-mismatch", "cri-socket-mismatch", "node-name-mismatch"}),
        (BAD_TOML, "runtime-config-invalid", {"cgroup-driver-mismatch", "pause-image-mismatch", "runtime-unsupported"}),
    ],
)
def test_a_hidden_check_is_recorded_with_its_cause(tmp_path, files, cause, hidden):
    judgement = judged(tmp_path, files)
    assert {finding.check.id for finding in judgement.findings if finding.diagnostic.severity == "blocker"} == {cause}
    for check in hidden:
        assert judgement.hidden[check, cause] == ["cp-1"]
    assert {by for _, by in judgement.hidden} == {cause}


def test_nothing_is_hidden_on_a_healthy_host(tmp_path):
    assert judged(tmp_path, {}).hidden == {}
