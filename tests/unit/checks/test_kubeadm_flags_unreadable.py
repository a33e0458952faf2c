# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from plugins.plugin_utils._model.kubelet import FLAGS_FILE, INSTANCE_CONFIG
from tests.support import kubelets
from tests.support.kubelets import CONTAINERD, SOCKET_FLAG, kubeadm_flags, pair

CHECK = "kubeadm-flags-unreadable"
LINE = kubeadm_flags(SOCKET_FLAG)[FLAGS_FILE]
INSTANCE = {INSTANCE_CONFIG: f"containerRuntimeEndpoint: {CONTAINERD}\n"}
COMMENTED = {FLAGS_FILE: "# managed\n" + LINE}
# Each with the flags that the repair leaves.
FAULTS = {
    "comment-above": (COMMENTED, SOCKET_FLAG),
    "comment-below": ({FLAGS_FILE: LINE + "# the end\n"}, SOCKET_FLAG),
    "single-quotes": ({FLAGS_FILE: LINE.replace('"', "'")}, SOCKET_FLAG),
    "blanks-around-the-sign": ({FLAGS_FILE: LINE.replace("ARGS=", "ARGS = ")}, SOCKET_FLAG),
    "continued": (kubeadm_flags(f"--v=2 \\\n{SOCKET_FLAG}"), f"--v=2 {SOCKET_FLAG}"),
    "bare-flag": (kubeadm_flags(f"--rotate-certificates {SOCKET_FLAG}"), f"--rotate-certificates=true {SOCKET_FLAG}"),
    "short-flag": (kubeadm_flags(f"{SOCKET_FLAG} -v=2"), f"{SOCKET_FLAG} --v=2"),
    "empty-list": (kubeadm_flags(""), SOCKET_FLAG),
    "empty-file": ({FLAGS_FILE: ""}, SOCKET_FLAG),
    "missing": ({FLAGS_FILE: None}, SOCKET_FLAG),
}
CASES = {
    "healthy": ({}, "1.33.4", "1.34.3", []),
    "crlf": ({FLAGS_FILE: LINE.replace("\n", "\r\n")}, "1.33.4", "1.34.3", []),
    "no-quotes": ({FLAGS_FILE: LINE.replace('"', "")}, "1.33.4", "1.34.3", []),
    "value-as-the-next-word": (kubeadm_flags(f"{SOCKET_FLAG} --node-ip a"), "1.33.4", "1.34.3", []),
    "not-read-by-the-target": (COMMENTED, "1.32.3", "1.33.4", ["info"]),
    "not-read-with-an-instance-config": (COMMENTED | INSTANCE, "1.33.4", "1.34.3", ["info"]),
    "read-by-1.35": (COMMENTED | INSTANCE, "1.34.3", "1.35.1", ["blocker"]),
    "empty-for-1.35.0": (kubeadm_flags("") | INSTANCE, "1.34.3", "1.35.0", ["blocker"]),
    "empty-for-1.35.1": (kubeadm_flags("") | INSTANCE, "1.34.3", "1.35.1", []),
    "before-1.11": ({FLAGS_FILE: None}, "1.10.5", None, []),
    "not-joined": ({FLAGS_FILE: None, **kubelets.NOT_JOINED}, "1.33.4", None, []),
}


@pytest.mark.parametrize(("files", "version", "target", "expected"), CASES.values(), ids=CASES)
def test_severity(tmp_path, files, version, target, expected):
    assert kubelets.severities(CHECK, pair(tmp_path, files, version), target_version=target) == expected


@pytest.mark.parametrize(("files", "mended"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_a_blocker_and_is_mended(tmp_path, files, mended):
    nodes = pair(tmp_path, files)
    assert kubelets.severities(CHECK, nodes, target_version="1.34.3") == ["blocker"]
    worker = kubelets.repaired(CHECK, nodes, target_version="1.34.3")
    assert worker.text(FLAGS_FILE) == kubeadm_flags(mended)[FLAGS_FILE]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({FLAGS_FILE: LINE + "HTTP_PROXY=x\n"}, "something other"),
        (kubeadm_flags(f"{SOCKET_FLAG} --provider-id='a b'"), "needs quotes"),
    ],
)
def test_nothing_is_lost_by_a_repair(tmp_path, files, reason):
    assert reason in kubelets.refusal(CHECK, pair(tmp_path, files), target_version="1.34.3")
