"""What is kept of a runtime's list of images, and when kubeadm is asked for its own."""

import pytest

from plugins.plugin_utils._model.base import Setting
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._model.images import KubeadmTags
from plugins.plugin_utils._model.runtime import Runtime
from plugins.plugin_utils._read.runtime.images import read_images

SOCKET = "unix:///run/cri.sock"
DIGEST = f"sha256:{'0' * 64}"


def read(answers, sandbox="pause:3.10"):
    runtime = Runtime("containerd", endpoint=SOCKET, sandbox_image=Setting(sandbox))
    evidence = Evidence(Files({}), True, {"which": {"kubeadm": None}, **answers})
    return read_images(evidence, runtime), evidence.misses


def test_keeps_kubernetes_images_and_the_pause_image_in_any_spelling():
    listed = [
        {"tags": ["a.example/shop:1", "a.example/etcd:3"], "digests": [], "pinned": False},
        {"tags": ["pause:3.10"], "digests": [], "pinned": False},
        {"tags": [], "digests": [f"a.example/infra@{DIGEST}"], "pinned": True},
    ]
    images, _ = read({"cri": {SOCKET: {"images": listed}}}, f"a.example/infra:1@{DIGEST}")
    assert images.held == ["a.example/etcd:3", f"a.example/infra@{DIGEST}", "docker.io/library/pause:3.10"]
    assert images.pins(f"a.example/infra:1@{DIGEST}")
    assert not images.pins("pause:3.10")


def test_a_silent_runtime_does_not_hold_nothing():
    assert read({"cri": {SOCKET: {"error": "no answer"}}})[0].held is None


@pytest.mark.parametrize(
    ("version", "asked"), [("1.33.4", False), ("1.7.8", False), ("1.33.99", True), ("1.99.0", True)]
)
def test_only_a_kubeadm_past_the_data_is_asked(version, asked):
    answers = {"which": {"kubeadm": "/k"}, "program": {"/k": {"version": version}}}
    assert (("kubeadm_images", "/k") in read(answers)[1]) == asked
    listed = ["r.example/coredns/coredns:v2", "r.example/pause:4", "r.example/etcd:9-0"]
    tags = read({**answers, "kubeadm_images": {"/k": listed}})[0].kubeadm
    assert tags == (KubeadmTags(version, "r.example", "4", "9-0", "v2") if asked else None)
