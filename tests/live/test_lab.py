# SPDX-License-Identifier: GPL-3.0-or-later
"""The lab gives what the other live tests count on."""

import base64


def test_a_node_is_offered_its_own_minor_only(spare):
    offers = spare.run("worker1", "apt-cache", "madison", "kubelet").splitlines()
    assert [line.split("|")[1].strip() for line in offers] == ["1.33.4-1.1"]


def test_node_code_sees_the_nodes_files_and_they_are_put_back(spare):
    with spare.preserved("worker1", "/etc/default/kubelet", "/etc/new"):
        spare.put("worker1", "/etc/default/kubelet", b"A=1\r\n")
        spare.put("worker1", "/etc/new/file", "text")
        record = spare.call("worker1", "_fs.read_record", "/", "/etc/default/kubelet")
    assert base64.b64decode(record["data"]) == b"A=1\r\n"
    assert spare.read("worker1", "/etc/default/kubelet") == "KUBELET_EXTRA_ARGS=\n"
    assert not spare.exists("worker1", "/etc/new")
