# SPDX-License-Identifier: GPL-3.0-or-later
"""The files in lockstep_report_dir."""

import resource

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._report.write import write_all
from tests.support import trees
from tests.support.reports import CONTROLS, MARKUP, PAUSE, large_report, report, report_saying
from tests.support.runtimes import KUBELET_CONFIG
from tests.support.schema import report_in

FILES = ["images.txt", "junit.xml", "mirror.json", "report.html", "report.json"]


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("document", [report(), report(nodes={}), report_saying(MARKUP + CONTROLS)])
def test_the_json_reads_back_as_it_was(tmp_path, document):
    directory = tmp_path / "new" / "directory"
    write_all(directory, document)
    assert sorted(contents(directory)) == FILES
    assert report_in(directory) == document


def test_images_stand_one_to_a_line(tmp_path):
    write_all(tmp_path, report(images=[PAUSE, "registry.k8s.io/etcd:3.6.5-0"]))
    assert (tmp_path / "images.txt").read_text() == f"{PAUSE}\nregistry.k8s.io/etcd:3.6.5-0\n"


def test_numbers_that_json_lacks_become_text(tmp_path):
    node = trees.control_plane(tmp_path, files={KUBELET_CONFIG: {"cgroupDriver:": "limit: .inf\ncgroupDriver:"}})
    write_all(tmp_path, trees.audit(node))
    assert '"limit": ".inf"' in (tmp_path / "report.json").read_text()


def test_the_patch_is_private_and_does_not_outlive_its_run(tmp_path):
    write_all(tmp_path, report(), b"-a\r\n+\xff\r\n")
    assert (tmp_path / "inventory.patch").read_bytes() == b"-a\r\n+\xff\r\n"
    assert (tmp_path / "inventory.patch").stat().st_mode & 0o077 == 0
    write_all(tmp_path, report())
    assert sorted(contents(tmp_path)) == FILES


@pytest.mark.parametrize("name", ["file", "file/below", "a\0b"])
def test_a_directory_that_cannot_be_written_names_the_variable(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match=r"^lockstep_report_dir: cannot write to "):
        write_all(f"{tmp_path}/{name}", report())


def test_running_out_of_room_leaves_the_earlier_files_whole(tmp_path):
    write_all(tmp_path, report())
    before, limits, document = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE), large_report()
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(BadInput, match="File too large"):
            write_all(tmp_path, document)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before
