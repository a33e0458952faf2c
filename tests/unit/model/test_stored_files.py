"""The route, the snapshot and the list of images that release 0.2.0 wrote."""

import shutil
import socket

from plugins.module_utils._upgrading import _route, _snapshot
from plugins.plugin_utils._mirror import saved_list
from tests.support.snapshots import snapshot_request
from tests.support.stored import RELEASES
from tests.support.trees import audit, control_plane

STORED = RELEASES["0.2.0"]


def test_the_route_is_read(tmp_path):
    report = audit(control_plane(tmp_path, files={_route.PATH: (STORED / "route.json").read_text()}))
    [node] = report["nodes"].values()
    assert (node["facts"]["route"]["steps"], node["facts"]["route"]["done"]) == (["1.33.4", "1.34.3"], 0)


def test_the_snapshot_is_known_as_the_one_from_before_its_upgrade(tmp_path):
    snapshot = tmp_path / f"20261231T060730Z-{socket.gethostname()}"
    snapshot.mkdir()
    shutil.copy(STORED / "snapshot.json", snapshot)
    found = _snapshot.from_before(snapshot_request(tmp_path, target="1.33.4"), kubeadm_ran=True)
    assert found["path"] == str(snapshot)


def test_the_list_of_images_is_read():
    sources = {image.destination: image.source for image in saved_list.images_of(saved_list.load(STORED))}
    assert len(sources) == 14
    assert sources["registry.lab/k8s/coredns:v1.12.1"] == "registry.k8s.io/coredns/coredns:v1.12.1"
