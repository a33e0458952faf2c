"""Our reading of kubeadm's config files, beside the real kubeadm's answers."""

from pathlib import Path

import pytest
import yaml

from plugins.plugin_utils._read.kubeadm.kubeadm_config import STORED, parse

ANSWERS = yaml.safe_load((Path(__file__).parents[2] / "data/kubeadm-config-variants.yml").read_text())
CLUSTER = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"


@pytest.mark.parametrize(("answer", "text"), [(answer, text) for answer, texts in ANSWERS.items() for text in texts])
def test_a_file_is_refused_if_kubeadm_refuses_it(answer, text):
    assert ("refused" if parse(text, "kubeadm.yaml").config.problem else "accepted") == answer


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("apiServer: {certSANs: name}", True),
        ("networking: {serviceSubnet: 10.96.0.0}", True),
        ("networking: {dnsDomain: Cluster.Local}", False),
    ],
)
def test_the_stored_configuration_is_decoded_but_hardly_validated(text, refused):
    assert bool(parse(CLUSTER + text, STORED).config.problem) == refused
