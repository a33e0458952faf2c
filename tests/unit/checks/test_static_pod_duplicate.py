import json

import pytest
import yaml

from tests.support.clusters import API_SERVER, MANIFESTS, diagnostics
from tests.support.trees import control_plane

CHECK = "static-pod-duplicate"


def with_copy(directory, name, change=lambda text: text):
    host = control_plane(directory)
    return host.change({f"{MANIFESTS}/{name}": change(host.text(API_SERVER))})


@pytest.mark.parametrize("name", ["kube-apiserver.yaml.bak", "kube-apiserver.yaml~", "a", "#kube-apiserver.yaml#"])
def test_the_copy_is_named_and_never_read_as_the_pod(tmp_path, name):
    host = with_copy(tmp_path, name, lambda text: text.replace("v1.33.4", "v1.32.3"))
    [diagnostic] = diagnostics(CHECK, host)
    assert (diagnostic.severity, diagnostic.source.file) == ("blocker", f"{MANIFESTS}/{name}")
    assert [pod.source.file for pod in host.node().kubeadm.pods if pod.name == "kube-apiserver"] == [API_SERVER]


def test_a_copy_in_json(tmp_path):
    assert diagnostics(CHECK, with_copy(tmp_path, "a.json", lambda text: json.dumps(yaml.safe_load(text))))


QUIET = {
    ".kube-apiserver.yaml.swp": lambda text: text,
    "backup/kube-apiserver.yaml": lambda text: text,
    "kube-vip.yaml": lambda text: text.replace("name: kube-apiserver", "name: kube-vip"),
    "other-namespace.yaml": lambda text: text.replace("kube-system", "other"),
    "notes.txt": lambda _: "see: [",
    "empty": lambda _: "",
    "binary": lambda _: bytes(range(256)),
}


@pytest.mark.parametrize("name", QUIET)
def test_files_that_the_kubelet_passes_over(tmp_path, name):
    assert diagnostics(CHECK, with_copy(tmp_path, name, QUIET[name])) == []


def test_a_file_past_the_limits_is_unknown(tmp_path):
    [diagnostic] = diagnostics(CHECK, with_copy(tmp_path, "deep", lambda _: "[" * 5000))
    assert diagnostic.severity == "unknown"
