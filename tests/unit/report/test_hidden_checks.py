"""Checks that a finding hides are listed briefly, and do not make a report incomplete."""

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._report import terminal
from plugins.plugin_utils._report.document import build_report
from tests.support.trees import control_plane, fleet_of, tree

DROP_IN = "/etc/systemd/system/kubelet.service.d/20-override.conf"


def test_they_take_one_line_and_leave_the_report_complete(tmp_path):
    worker = tree(tmp_path, files={DROP_IN: "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet\n"})
    judgement = judge(fleet_of(control_plane(tmp_path), worker, target_version="1.34.3"))
    judgement.skipped.clear()  # those that lockstep_root leaves out
    report = build_report(judgement)
    assert report["complete"]
    assert "kubelet-flag-removed" in {skip["check"] for skip in report["skipped"]}
    [line] = [line for line in terminal.render(report).splitlines() if line.startswith("skipped")]
    assert line == f"skipped: hidden by kubelet-unit-overridden ({len(report['skipped'])} checks on worker-1)"
