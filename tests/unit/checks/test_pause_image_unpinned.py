import pytest

from plugins.plugin_utils._fixes.images import PinImage
from plugins.plugin_utils._model.images import Images
from tests.support import trees
from tests.support.images import Live

CHECK = "pause-image-unpinned"
PAUSE = "registry.k8s.io/pause:3.10"
FLAGS = "/var/lib/kubelet/kubeadm-flags.env"


def test_pins_an_image_that_is_there(tmp_path):
    live = Live(tmp_path).change("worker-1", images=Images([PAUSE]))
    assert [(one["severity"], one["hosts"]) for one in live.findings(CHECK)] == [("warning", ["worker-1"])]
    assert live.fixes(CHECK) == {"worker-1": [PinImage(PAUSE)]}


def test_an_image_that_is_not_there_is_pinned_by_its_pull(tmp_path):
    assert Live(tmp_path).change("worker-1", images=Images([])).findings(CHECK) == []


@pytest.mark.parametrize(
    ("containerd", "kubelet", "target", "flag", "fires"),
    [
        ("1.6.20", "1.29.4", None, True, True),
        ("1.7.2", "1.29.4", None, True, True),
        ("1.6.22", "1.29.4", None, True, False),
        ("1.7.3", "1.29.4", None, True, False),
        ("1.6.20", "1.28.4", None, True, False),
        ("1.6.20", "1.28.4", "1.29.4", True, True),
        ("1.6.20", "1.28.4", None, False, True),
    ],
)
def test_a_runtime_that_cannot_pin_leaves_it_to_the_flag(tmp_path, containerd, kubelet, target, flag, fires):
    files = {} if flag else {FLAGS: {" --pod-infra-container-image=registry.k8s.io/pause:3.10.1": ""}}
    worker = trees.tree(tmp_path, files=files, versions={"containerd": containerd, "kubelet": kubelet})
    found = trees.findings(trees.audit(worker, **({"target_version": target} if target else {})), CHECK)
    assert [one["fixable"] for one in found] == [False] * fires
