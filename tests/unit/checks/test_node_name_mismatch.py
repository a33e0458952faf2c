import pytest

from tests.support.clusters import NOT_JOINED, diagnostics, live, worker_reply
from tests.support.trees import tree

CHECK = "node-name-mismatch"


def worker(directory, hostname, arguments=""):
    files = {"/etc/hostname": f"{hostname}\n", "/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={arguments}\n"}
    return tree(directory, "any-inventory-name", files)


@pytest.mark.parametrize(
    ("hostname", "arguments"),
    [
        ("worker-1", ""),
        ("# set by cloud-init\nWorker-1\r", ""),
        ("other", "--hostname-override=worker-1"),
        ("worker-1", "--hostname-override="),
        ("other", "--cloud-provider=aws"),
    ],
)
def test_the_name_is_the_certificates(tmp_path, hostname, arguments):
    assert diagnostics(CHECK, worker(tmp_path, hostname, arguments)) == []


@pytest.mark.parametrize(
    ("hostname", "arguments", "found"),
    [
        ("worker-1.example.com", "", "worker-1.example.com"),
        ("worker-1", "--hostname-override other", "other"),
        ("other", "--cloud-provider=external", "other"),
    ],
)
def test_another_name_trips_a_restart(tmp_path, hostname, arguments, found):
    [diagnostic] = diagnostics(CHECK, worker(tmp_path, hostname, arguments))
    assert (diagnostic.severity, diagnostic.found, diagnostic.expected, diagnostic.blocks_restart_of) == (
        "blocker",
        found,
        "worker-1",
        "kubelet",
    )


def test_a_deleted_node(tmp_path):
    [diagnostic] = diagnostics(CHECK, live(tree(tmp_path), worker_reply(node=None)))
    assert (diagnostic.severity, diagnostic.blocks_restart_of) == ("blocker", None)


def test_a_host_that_has_not_joined_has_no_node(tmp_path):
    assert diagnostics(CHECK, worker(tmp_path, "other").change(NOT_JOINED)) == []
