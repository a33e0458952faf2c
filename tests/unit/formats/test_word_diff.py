"""A diff has the changed words and their keys, and nothing that steers a terminal."""

import pytest

from plugins.plugin_utils._fixes.change_set import ApiEdit
from plugins.plugin_utils._formats.word_diff import hunks
from plugins.plugin_utils._plan import diff
from tests.support.trees import control_plane, plan, tree

SITE = '"VSPHERE_PASS=1234" "OS_PASSWORD=my --hunter /etc/x" "HTTPS_PROXY=http://me:a/b@proxy.example.com:3128"'
CASES = {
    "beside-secrets": (
        f'Environment="SITE_ARGS=--container-runtime=remote" {SITE}',
        f'Environment="SITE_ARGS=" {SITE}',
        ['-Environment="SITE_ARGS=--container-runtime=remote" "..."', '+Environment="..."'],
    ),
    "one-gate": (
        'KUBELET_EXTRA_ARGS="--site=x --feature-gates=Aa=true,Bb=true --v=2"',
        'KUBELET_EXTRA_ARGS="--site=x --feature-gates=Aa=true --v=2"',
        ['-KUBELET_EXTRA_ARGS="... --feature-gates=...,Bb=true ..."', '+KUBELET_EXTRA_ARGS="..."'],
    ),
    "spaced-value": (
        "KUBELET_EXTRA_ARGS=--site x --max-pods 50",
        "KUBELET_EXTRA_ARGS=--site x --max-pods 60",
        ["-KUBELET_EXTRA_ARGS=... --max-pods 50", "+KUBELET_EXTRA_ARGS=... --max-pods 60"],
    ),
    "unknown-value": (
        "KUBELET_EXTRA_ARGS=--site=old",
        "KUBELET_EXTRA_ARGS=--site=new",
        ["-KUBELET_EXTRA_ARGS=--site=********", "+KUBELET_EXTRA_ARGS=--site=********"],
    ),
    "comment": (
        '  sandbox_image = "k8s.gcr.io/pause:3.2" # x',
        '  sandbox_image = "k8s.gcr.io/pause:3.9" # x',
        ['-  sandbox_image = "k8s.gcr.io/pause:3.2" ...', '+  sandbox_image = "k8s.gcr.io/pause:3.9" ...'],
    ),
    "json-on-one-line": (
        '{"a":"x","cgroupDriver":"cgroupfs"}',
        '{"a":"x","cgroupDriver":"systemd"}',
        ['-{"...","cgroupDriver":"cgroupfs"}', '+{"...","cgroupDriver":"systemd"}'],
    ),
    "package-source": (
        "deb https://example.com/issued-for-us/v1.33/deb/ /",
        "deb https://example.com/issued-for-us/v1.34/deb/ /",
        ["-deb https://example.com/********/v1.33/deb/ ...", "+deb https://example.com/********/v1.34/deb/ ..."],
    ),
}


@pytest.mark.parametrize(("old", "new", "shown"), CASES.values(), ids=CASES)
def test_an_edited_line(old, new, shown):
    assert list(hunks(["first", old, "last"], ["first", new, "last"])) == ["@@ -2 +2 @@", *shown]


def test_a_whole_file_has_only_what_is_known():
    lines = ["[Service]", "# ask Bob", f"Environment={SITE}", "PIN=1234", "aGk=", "ExecStart=/usr/bin/kubelet --v=2"]
    shown = ["-[Service]", '-Environment="********"', "-ExecStart=/usr/bin/kubelet --v=2", "# and 3 more lines"]
    assert list(hunks(lines, [])) == ["@@ -1,6 +0,0 @@", *shown]
    assert list(hunks([], lines)) == ["@@ -0,0 +1,6 @@", *(line.replace("-", "+", line[0] == "-") for line in shown)]


def test_file_names_are_escaped(tmp_path):
    name = "/etc/systemd/system/kubelet.service.d/20-\x1b[2J\nREADY\u202e.conf"
    worker = tree(tmp_path, files={name: "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--container-runtime=remote\n"})
    worker.change({"/etc/default/kubelet": None})
    shown = diff.show(plan(control_plane(tmp_path), worker, target_version="1.34.3")["worker-1"].change_set)
    assert "20-\\x1b[2J\\nREADY\\u202e.conf" in shown
    assert all(line.isprintable() and not line.startswith("READY") for line in shown.split("\n"))


def test_an_edit_of_an_api_object(tmp_path):
    change_set = plan(control_plane(tmp_path), target_version="1.34.3")["cp-1"].change_set
    stored = "apiServer: {extraArgs: {site: hunter2}}\nimageRepository: k8s.gcr.io\n"
    socket = ("metadata", "annotations", "kubeadm.alpha.kubernetes.io/cri-socket")
    change_set.api_edits += [
        ApiEdit("", "/c", ("data", "ClusterConfiguration"), stored, stored.replace("k8s.gcr.io", "registry.k8s.io")),
        ApiEdit("", "/n", socket, "/var/run/dockershim.sock", "unix:///run/containerd/containerd.sock"),
    ]
    shown = diff.show(change_set)
    assert "@@ -2 +2 @@\n-imageRepository: k8s.gcr.io\n+imageRepository: registry.k8s.io\n" in shown
    assert "-/var/run/dockershim.sock\n+unix:///run/containerd/containerd.sock\n" in shown
    assert "hunter2" not in shown
