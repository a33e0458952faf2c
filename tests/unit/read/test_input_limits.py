"""Input that would take unbounded time or room is refused, or is read in one pass."""

import json

import pytest

from plugins.plugin_utils._formats.yaml import yamlfile
from plugins.plugin_utils._read.packages import apt
from tests.support.trees import audit, control_plane, findings, tree

CONFIG = "/var/lib/kubelet/config.yaml"
DROP_IN = "/etc/systemd/system/kubelet.service.d/30-site.conf"
CONTAINERD = "/etc/containerd/config.toml"
KIND = "kind: KubeletConfiguration\n"

REFUSED = {
    "aliases-of-a-long-text": (CONFIG, {KIND: f"{KIND}providerID: &s {'x' * 10_000}\na: [{'*s,' * 2000}]\n"}),
    "aliases-as-keys": (CONFIG, {KIND: f"{KIND}providerID: &s {'x' * 10_000}\na: [{'{*s : 1},' * 2000}]\n"}),
    "many-environment-files": (DROP_IN, "[Service]\n" + "EnvironmentFile=-/*/*/*/*.env\n" * 5000),
    "long-environment-path": (DROP_IN, "[Service]\nEnvironmentFile=-/" + "a/" * 50_000),
    "long-import": (CONTAINERD, {"version = 2": f'version = 2\nimports = ["/{"*/" * 50_000}"]'}),
    "brackets-in-an-import": (CONTAINERD, {"version = 2": f'version = 2\nimports = ["/etc/{"[" * 100_000}*"]'}),
}


@pytest.mark.parametrize(("path", "content"), REFUSED.values(), ids=REFUSED)
def test_a_file_past_a_limit_is_unknown_and_named(tmp_path, path, content):
    report = audit(control_plane(tmp_path), tree(tmp_path, files={path: content}), target_version="1.34.3")
    assert report["verdict"] == "unknown"
    assert path in {finding["source"]["file"] for finding in findings(report) if finding["source"]}
    assert len(json.dumps(report)) < 100_000


def test_a_pattern_through_links_that_loop_is_unknown(tmp_path):
    worker = tree(tmp_path, files={DROP_IN: "[Service]\nEnvironmentFile=-/loop/*/*/*/*\n", "/loop/.keep": ""})
    for number in range(200):
        worker.path(f"/loop/{number}").symlink_to(".")
    assert worker.node().kubelet.problem.certain is False


def test_ordinary_aliases_are_read():
    assert yamlfile.load("a: &s text\nb: [*s, *s]\n", "f").value == {"a": "text", "b": ["text", "text"]}


def test_a_pin_whose_expression_backtracks_is_not_run():
    assert not apt._matches("kubelet", "/" + "(||)" * 19 + "z/")
    assert apt._matches("kubelet", "/^kube(let|adm)$/")
