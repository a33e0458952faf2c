import os

import pytest

from plugins.module_utils import _collect
from plugins.module_utils._host import _fs
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._read import round_trips
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._variables.options import parse_options
from tests.support.trees import VERSIONS, control_plane


@pytest.fixture
def root(tmp_path):
    (tmp_path / "outside").write_text("outside")
    (tmp_path / "root/etc").mkdir(parents=True)
    (tmp_path / "root/outside").write_text("inside")
    return tmp_path / "root"


@pytest.mark.parametrize("target", ["/outside", "../../../outside", "/etc/../../outside"])
def test_links_resolve_inside_the_root(root, target):
    (root / "etc/link").symlink_to(target)
    assert Files.of_tree(str(root)).get("/etc/link").data == b"inside"


@pytest.mark.parametrize(
    ("make", "says", "certain"),
    [
        (os.mkfifo, "is a FIFO", True),
        (lambda path: path.symlink_to("odd"), "loop", True),
        (lambda path: path.symlink_to("gone"), "link to nothing", True),
        (os.mkdir, "is a directory", True),
        (lambda path: path.write_bytes(bytes(_fs.MAX_FILE_BYTES + 1)), "larger than 4 MiB", False),
    ],
)
def test_what_is_no_file_is_named(root, make, says, certain):
    make(root / "etc/odd")
    problem = Files.of_tree(str(root)).get("/etc/odd").problem
    assert problem.message.startswith("/etc/odd ")
    assert says in problem.message
    assert problem.certain is certain


def test_an_edit_goes_through_a_link_and_a_removal_takes_the_link(root):
    (root / "etc/link").symlink_to("/outside")
    files = Files.of_tree(str(root))
    assert files.with_edits({"/etc/link": b"new"}).get("/outside").data == b"new"
    removed = files.with_edits({"/etc/link": None, "/etc/new.d/a.conf": b""})
    assert removed.get("/outside").data == b"inside"
    assert removed.children("/etc") == ["/etc/new.d"]
    assert removed.children("/etc/new.d") == ["/etc/new.d/a.conf"]


def read_by_trips(tree):
    requests = []

    def collect(request):
        requests.append(request)
        return _collect.collect(request)

    options = parse_options({"root": str(tree.root), "versions": VERSIONS})
    evidence = round_trips.first_round_trip(collect, options)
    return round_trips.fetch_until_complete(
        evidence, collect, options.root, lambda: read_node("cp-1", evidence, options)
    ), requests


def test_a_usual_node_takes_one_trip(tmp_path):
    tree = control_plane(tmp_path)
    node, requests = read_by_trips(tree)
    assert len(requests) == 1
    assert (node.runtime, node.kubelet, node.kubeadm) == (tree.node().runtime, tree.node().kubelet, tree.node().kubeadm)


def test_files_that_are_named_elsewhere_take_further_trips(tmp_path):
    files = {
        "/etc/containerd/config.toml": 'version = 2\nimports = ["/opt/one.toml"]\n',
        "/opt/one.toml": 'version = 2\nimports = ["/srv/two.toml"]\n',
        "/srv/two.toml": 'version = 2\n[plugins."io.containerd.grpc.v1.cri"]\nsandbox_image = "a.example/pause:1"\n',
    }
    node, requests = read_by_trips(control_plane(tmp_path, files=files))
    assert node.runtime.sandbox_image.value == "a.example/pause:1"
    assert len(requests) == 3
