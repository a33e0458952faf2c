# SPDX-License-Identifier: GPL-3.0-or-later
"""Transactions against a real CRI-O. Debian has none, so LOCKSTEP_CRIO_BIN names a directory of its binaries."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from plugins.plugin_utils._fixes.pause_image import SetPauseImage
from tests.support.repairs import NEW, OLD, Repairs, writing

BIN = os.environ.get("LOCKSTEP_CRIO_BIN")
pytestmark = pytest.mark.skipif(not BIN, reason="LOCKSTEP_CRIO_BIN is not set")

ENDPOINT = "unix:///var/run/crio/crio.sock"
DROP_INS = "/etc/crio/crio.conf.d"
IMAGE = f'[crio.image]\npause_image = "{OLD}"\n'
UNIT = """[Service]
Type=notify
EnvironmentFile=-/etc/default/crio
ExecStart=/usr/local/bin/crio $CRIO_CONFIG_OPTIONS
ExecReload=/bin/kill -s HUP $MAINPID
"""
MAIN = """[crio]
storage_driver = "vfs"
[crio.runtime]
default_runtime = "runc"
[crio.runtime.runtimes.runc]
"""


@pytest.fixture(scope="module")
def crio_host(new_module_lab):
    node = Repairs(new_module_lab(control_planes=0))
    for name in ("crio", "conmon", "pinns", "runc"):
        node.put(f"/usr/local/bin/{name}", Path(BIN, name).read_bytes(), 0o755)
        needed = subprocess.run(["ldd", Path(BIN, name)], capture_output=True, text=True).stdout
        for library in re.findall(r"=> (/\S+)", needed):
            if not node.lab.exists(node.node, library):
                node.put(library, Path(library).read_bytes())
    node.put("/etc/systemd/system/crio.service", UNIT)
    node.put("/etc/crio/policy.json", '{"default": [{"type": "insecureAcceptAnything"}]}')
    node.put("/etc/default/kubelet", f"KUBELET_EXTRA_ARGS=--container-runtime-endpoint={ENDPOINT}\n")
    node.sh("systemctl disable --now containerd; mkdir -p /etc/containers; cp /etc/crio/policy.json /etc/containers")
    return node


@pytest.fixture
def start(crio_host):
    def started(files):
        crio_host.sh(f"rm -rf {DROP_INS} /etc/default/crio /var/lib/lockstep /etc/systemd/system/crio.service.d")
        for path, content in {"/etc/crio/crio.conf": MAIN, **files}.items():
            crio_host.put(path, content)
        crio_host.sh("systemctl daemon-reload; systemctl reset-failed; systemctl restart crio")
        assert crio_host.running_image(ENDPOINT) == OLD
        return crio_host

    return started


CASES = {
    "drop-in": ({f"{DROP_INS}/10-image.conf": IMAGE}, "reload"),
    "main-file": ({"/etc/crio/crio.conf": MAIN + IMAGE}, "reload"),
    "stray-backup": ({f"{DROP_INS}/10.conf": IMAGE.replace(OLD, NEW), f"{DROP_INS}/10.conf.bak": IMAGE}, "reload"),
    "flag": ({"/etc/default/crio": f"CRIO_CONFIG_OPTIONS=--pause-image={OLD}\n"}, "restart"),
    "environment": ({"/etc/default/crio": f"CONTAINER_PAUSE_IMAGE={OLD}\n"}, "restart"),
}


@pytest.mark.parametrize(("files", "how"), CASES.values(), ids=CASES)
def test_the_pause_image_is_repaired_and_rolled_back(start, files, how):
    node = start(files)
    before, pid, request = node.picture("/etc/crio", "/etc/default"), node.pid("crio"), node.plan(SetPauseImage(NEW))
    assert [node.apply(request, check)["services"] for check in (True, False)] == [{"crio": how}] * 2
    assert (node.running_image(ENDPOINT), node.pid("crio") == pid) == (NEW, how == "reload")
    assert node.roll_back()["services"] == {"crio": how}
    assert (node.running_image(ENDPOINT), node.picture("/etc/crio", "/etc/default")) == (OLD, before)


def test_a_drop_in_directory_that_is_new_to_the_daemon_takes_a_restart(start):
    node = start({"/etc/crio/crio.conf": MAIN + IMAGE})
    reply = node.repair(writing(f"{DROP_INS}/99.conf", IMAGE.replace(OLD, NEW)))
    assert (reply["services"], node.running_image(ENDPOINT)) == ({"crio": "restart"}, NEW)


def test_neither_our_reload_nor_the_operators_is_a_pending_edit(start):
    node = start({f"{DROP_INS}/10-image.conf": IMAGE})
    node.sh(f"sed -i s/3.10/3.9/ {DROP_INS}/10-image.conf; sleep 0.2; systemctl reload crio")
    for image in (NEW, OLD):
        assert node.repair(SetPauseImage(image))["services"] == {"crio": "reload"}


def test_a_drop_in_that_crio_rejects_never_lands(start):
    node = start({f"{DROP_INS}/10-image.conf": IMAGE})
    before = node.picture("/etc/crio")
    reply = node.repair(writing(f"{DROP_INS}/99.conf", "[crio.runtime]\nlog_size_max = 'large'\n"))
    assert (reply["outcome"], "crio rejects the new configuration" in reply["message"]) == ("restored", True)
    assert node.picture("/etc/crio") == before


def test_a_daemon_that_does_not_start_is_restored(start):
    node = start({"/etc/default/crio": f"CONTAINER_PAUSE_IMAGE={OLD}\n"})
    node.before_start(f"! grep -q {NEW} /etc/default/crio", "crio")
    assert (node.repair(SetPauseImage(NEW))["outcome"], node.running_image(ENDPOINT)) == ("restored", OLD)
