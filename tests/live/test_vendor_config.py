# SPDX-License-Identifier: GPL-3.0-or-later
"""The real containerd and systemd take the copy and the drop-in that stand in for a vendor's files."""

import pytest

from plugins.plugin_utils._fixes.pause_image import SetPauseImage
from tests.support.live import wait_for
from tests.support.repairs import CONFIG, ENDPOINT, NEW, Repairs

NODE = "worker1"
VENDORS = "/usr/share/containerd"
DROP_INS = "systemd/system/containerd.service.d"
RESTART = "systemctl daemon-reload; systemctl reset-failed containerd; systemctl restart containerd"
UNIT = (
    f"[Service]\nEnvironment=CONFIG={VENDORS}/config.toml\n"
    "ExecStart=\nExecStart=/usr/bin/containerd --config ${CONFIG}\n"
)


@pytest.mark.slow
def test_the_pause_image_is_set_under_etc(spare):
    with spare.preserved(NODE, "/etc/containerd", VENDORS, f"/etc/{DROP_INS}", f"/usr/lib/{DROP_INS}", then=RESTART):
        spare.put(NODE, f"/usr/lib/{DROP_INS}/50-vendor.conf", UNIT)
        spare.run(NODE, f"mkdir -p {VENDORS}; mv {CONFIG} {VENDORS}; sleep 1; {RESTART}")
        wait_for("CRI", lambda: "error" not in spare.call(NODE, "_cri.describe", ENDPOINT))
        vendors, node = spare.read(NODE, f"{VENDORS}/config.toml"), Repairs(spare)
        reply = node.call("_apply.apply", node.plan(SetPauseImage(NEW)) | {"check": False})
        assert reply["outcome"] == "repaired", reply
        assert spare.call(NODE, "_verify.reported_pause_image", ENDPOINT) == NEW
        assert spare.read(NODE, f"{VENDORS}/config.toml") == vendors
        assert spare.read(NODE, f"/usr/lib/{DROP_INS}/50-vendor.conf") == UNIT
        assert spare.survey(NODE)[0].runtime.pending is None
