"""The image list of a release, against what the real kubeadm printed."""

import json
from pathlib import Path

import pytest

from plugins.plugin_utils._base.version import known
from plugins.plugin_utils._data.kubeadm import release
from plugins.plugin_utils._policy.images.needed import kubeadm_images
from plugins.plugin_utils._policy.images.sources import cluster_images
from tests.support.images import Live

RUNS = json.loads((Path(__file__).parents[2] / "data/kubeadm-image-lists.json").read_text())["runs"]


@pytest.mark.parametrize("kind", ["default", "custom"])
@pytest.mark.parametrize("text", RUNS)
def test_equals_kubeadms(text, kind):
    version = known(text)
    repository = "registry.example/k8s" if kind == "custom" else release(version).default_repository
    images = kubeadm_images(release(version), version, repository)
    assert sorted(image.name for image in images) == sorted(RUNS[text][kind])
    assert all(image.certain for image in images)


def test_a_mirror_must_hold_the_list_and_the_chosen_pause_image(tmp_path):
    live = Live(tmp_path, repository="registry.example/k8s", target_version="1.34.3", pause_image="own.example/pause:1")
    assert sorted(cluster_images(live.fleet().clusters[0])) == sorted(
        [*RUNS["1.34.3"]["custom"], "own.example/pause:1"]
    )
