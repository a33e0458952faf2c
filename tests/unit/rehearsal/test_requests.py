# SPDX-License-Identifier: GPL-3.0-or-later
"""What the kubelet and the control plane are given. tests/live/test_rehearsal_trials.py has what they make of it."""

import pytest

from plugins.module_utils._common._process import NodeError
from plugins.plugin_utils._rehearsal import answers, control_plane, future, kubelet
from tests.support import trees

DEFAULTS, CONFIG = "/etc/default/kubelet", "/var/lib/kubelet/config.yaml"
API_SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"


def kubelet_request(tree, written):
    [host] = trees.fleet_of(tree, target_version="1.34.3").judged
    return kubelet.request(host, future.with_written(tree.evidence(), written), written, "/cache/kubelet")


def test_the_kubelet_gets_its_future_flags_and_the_files_that_they_name(tmp_path):
    extra = "--root-dir=/data --tls-cert-file=tls.crt --pod-manifest-path=/pod.yaml --address=fd00::5"
    tree = trees.tree(tmp_path, files={DEFAULTS: f"KUBELET_EXTRA_ARGS={extra}\nHTTPS_PROXY=http://proxy\nGOGC=50\n"})
    written = {
        "/var/lib/kubelet/kubeadm-flags.env": b"KUBELET_KUBEADM_ARGS=--container-runtime-endpoint=/own/cri.sock\n",
        CONFIG: tree.path(CONFIG).read_bytes() + b"tlsPrivateKeyFile: keys/tls.key\n",
    }
    request = kubelet_request(tree, written)
    assert (request["root"], request["sockets"], list(request["files"])) == ("/data", ["/own/cri.sock"], [CONFIG])
    assert {"/tls.crt", "/var/lib/kubelet/keys/tls.key", "/etc/kubernetes/kubelet.conf"} <= set(request["named"])
    assert {"/pod.yaml", "/etc/kubernetes/manifests"}.isdisjoint(request["named"])
    assert "fd00::5" in request["addresses"]
    assert (request["environment"]["GOGC"], "HTTPS_PROXY" in request["environment"]) == ("50", False)


def test_a_kubelet_behind_a_wrapper_is_not_tried(tmp_path):
    drop_in = {"/etc/systemd/system/kubelet.service.d/99.conf": "[Service]\nExecStart=\nExecStart=/bin/start.sh\n"}
    with pytest.raises(NodeError, match="command line"):
        kubelet_request(trees.tree(tmp_path, files=drop_in), {})


def test_a_pod_sees_a_file_that_is_still_to_be_written(tmp_path):
    volume = "  volumes:\n  - {name: audit, hostPath: {path: /etc/audit, type: Directory}}\n"
    mount = "    volumeMounts:\n    - {name: audit, mountPath: /audit}\n"
    tree = trees.control_plane(tmp_path, files={API_SERVER: {"  volumes:\n": volume, "    volumeMounts:\n": mount}})
    [host] = trees.fleet_of(tree, target_version="1.34.3").judged
    request = control_plane.request(host, tree.evidence(), {"/etc/audit/policy": b"text", "/etc/auditor": b"other"})
    pod = request["pods"]["kube-apiserver"]
    assert (pod["files"], pod["mounts"][0]["type"]) == ({"/audit/policy": "text"}, "")


def test_a_refusal_is_masked():
    answer = {"outcome": "refused", "message": "cannot use https://user:hunter2@hook.example/ with --token=hunter2"}
    assert "hunter2" not in answers.trial("kubelet", answer, []).message


def test_the_kind_of_a_field_error_is_not_taken_for_a_secret():
    answer = {"outcome": "refused", "message": 'keys[0].secret: Invalid value: "hunter2": too short'}
    assert answers.trial("kube-apiserver", answer, []).message == 'keys[0].secret: Invalid value: "********": too short'
