# SPDX-License-Identifier: GPL-3.0-or-later
"""An audit leaves a stopped service stopped, though systemd listens on its socket."""

import contextlib

import pytest

from plugins.module_utils._common._process import NodeError
from tests.support.live import wait_for

NODE = "worker1"
UNITS = "/etc/systemd/system"
CONNECT = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])"


@contextlib.contextmanager
def listening(lab, name, path, command="/bin/sleep infinity"):
    """A socket unit that is started, and its service that is not."""
    with lab.preserved(NODE, f"{UNITS}/{name}.socket", f"{UNITS}/{name}.service", then="systemctl daemon-reload"):
        lab.put(NODE, f"{UNITS}/{name}.socket", f"[Socket]\nListenStream={path}\nRemoveOnStop=yes\n")
        lab.put(NODE, f"{UNITS}/{name}.service", f"[Service]\nExecStart={command}\n")
        lab.run(NODE, f"systemctl daemon-reload; systemctl start {name}.socket")
        try:
            yield
        finally:
            lab.run(NODE, f"systemctl stop {name}.socket {name}.service")


def runs(lab, name):
    return lab.attempt(NODE, "systemctl", "is-active", f"{name}.service").returncode == 0


@pytest.mark.parametrize(("name", "path"), [("cri-docker", "%t/cri-dockerd.sock"), ("crio", "/var/run/crio/crio.sock")])
def test_reading_a_node_starts_nothing(spare, name, path):
    endpoint = "unix://" + path.replace("%t", "/run").removeprefix("/var")
    with listening(spare, name, path):
        _, evidence = spare.survey(NODE)
        assert spare.call(NODE, "_running.kubeadm_images", "/usr/bin/kubeadm")
        assert not runs(spare, name)
        assert f"{name}.service is stopped" in evidence.ask("cri", endpoint)["error"]
        assert evidence.ask("cri", "unix:///run/containerd/containerd.sock")["name"] == "containerd"

        spare.run(NODE, "python3", "-c", CONNECT, endpoint.removeprefix("unix://"))
        wait_for("a connection to start the service", lambda: runs(spare, name))
        assert spare.call(NODE, "_activation.reason_not_to_connect", endpoint.removeprefix("unix://")) is None


@pytest.mark.parametrize("endpoint", [None, "unix:///run/cri-dockerd.sock"])
def test_a_stopped_docker_is_asked_neither_directly_nor_through_cri_dockerd(spare, endpoint):
    with listening(spare, "docker", "/run/docker.sock"), listening(spare, "cri-docker", "/run/cri-dockerd.sock"):
        spare.run(NODE, "systemctl start cri-docker.service")
        with pytest.raises(NodeError, match=r"^docker\.service is stopped"):
            spare.call(NODE, "_image_store.open_store", {"name": "docker", "endpoint": endpoint})
        assert not runs(spare, "docker")


@pytest.mark.slow
def test_an_audit_with_its_probes_starts_nothing(spare):
    with listening(spare, "cri-docker", "/run/cri-dockerd.sock"), listening(spare, "crio", "/run/crio/crio.sock"):
        assert spare.playbook("audit", lockstep_target_version="1.34.3").report
        assert not runs(spare, "cri-docker")
        assert not runs(spare, "crio")
