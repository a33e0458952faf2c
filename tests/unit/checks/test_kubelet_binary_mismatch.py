# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from plugins.plugin_utils._model.base import Process, Setting
from plugins.plugin_utils._model.packages import Packages
from tests.support.kubelets import diagnostics, host_of, pair, with_kubelet, with_node

CHECK = "kubelet-binary-mismatch"
CASES = {
    "one-version": ("1.33.4", "1.33.4-1.1", None, []),
    "not-restarted": ("1.32.3", "1.33.4-1.1", None, [("1.32.3", "1.33.4")]),
    "another-program-than-the-packages": ("1.33.4", "1.34.3-150500.1.1", None, [("1.33.4", "1.34.3")]),
    "in-place-of-kubesprays": ("1.33.4", "1.33.4-1.1", Setting("1.34.3"), [("1.33.4", "1.34.3")]),
}


@pytest.mark.parametrize(("running", "packaged", "displaced", "expected"), CASES.values(), ids=CASES)
def test_versions(tmp_path, running, packaged, displaced, expected):
    host = with_node(host_of(pair(tmp_path)), live=True, packages=Packages("apt", {"kubelet": packaged}))
    host = with_kubelet(host, running=Process(0, "/usr/bin/kubelet", version=running), displaced=displaced)
    assert [(each.found, each.expected) for each in diagnostics(CHECK, host)] == expected


@pytest.mark.parametrize(("live", "expected"), [(True, ["unknown"]), (False, [])])
def test_no_version_is_unknown_only_on_a_live_host(tmp_path, live, expected):
    host = with_kubelet(with_node(host_of(pair(tmp_path)), live=live), version=None)
    assert [each.severity for each in diagnostics(CHECK, host)] == expected
