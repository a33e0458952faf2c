"""The versions of helper programs, on a node and under lockstep_root."""

import pytest

from plugins.module_utils._host._running import binary_version
from tests.support.trees import VERSIONS, tree


@pytest.mark.parametrize(
    ("name", "output", "version"),
    [
        ("runc", "runc version 1.1.5+ds1\ncommit: 1.1.5+ds1-1+deb12u1\nspec: 1.0.2-dev", "1.1.5+ds1"),
        ("crio-crun", "crun version 1.21\nspec: 1.0.0", "1.21"),
        ("crictl", "crictl version v1.34.0", "1.34.0"),
        ("crun", "spec: 1.0.0", None),
    ],
)
def test_a_helper_is_asked_for_its_version(tmp_path, name, output, version):
    (tmp_path / name).write_text(f"#!/bin/sh\necho '{output}'\n")
    (tmp_path / name).chmod(0o755)
    assert binary_version(str(tmp_path / name)) == {"version": version}


def test_a_script_under_a_root_is_read_and_not_run(tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\necho 'crictl version v1.26.0'\n"
    worker = tree(tmp_path, files={"/usr/bin/crictl": script}, versions={**VERSIONS, "runc": "1.1.12"})
    worker.path("/usr/bin/crictl").chmod(0o755)
    assert worker.node().helpers == {"crictl": "1.26.0", "runc": "1.1.12"}
    assert not (tmp_path / "ran").exists()
