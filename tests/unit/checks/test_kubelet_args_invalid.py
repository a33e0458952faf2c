# SPDX-License-Identifier: GPL-3.0-or-later
import os

import pytest

from plugins.plugin_utils._model.base import Source
from tests.support import kubelets
from tests.support.kubelets import (
    CONFIG,
    CONFIG_HEAD,
    DROP_IN,
    EXTRA,
    KUBEADM_DROP_IN,
    diagnostics,
    extra,
    host_of,
    pair,
)

CHECK = "kubelet-args-invalid"
CASES = {
    "no-reset": ({DROP_IN: "[Service]\nExecStart=/usr/bin/kubelet --v=2\n"}, "blocker", Source(DROP_IN, 2)),
    "required-file": ({DROP_IN: "[Service]\nEnvironmentFile=/none\n"}, "blocker", Source(DROP_IN, 2)),
    "comment-after-the-value": ({EXTRA: "KUBELET_EXTRA_ARGS=--v=2 # louder\n"}, "blocker", Source(EXTRA, 1)),
    "garbled-by-kubeadm": (extra("--rotate-certificates=--node-ip=a"), "blocker", Source(EXTRA, 1)),
    "no-value": (extra("--node-ip"), "blocker", Source(EXTRA, 1)),
    "no-config-dir": (extra("--config-dir=/none"), "blocker", Source("/none")),
    "no-config": ({CONFIG: None}, "blocker", Source(CONFIG)),
    "not-yaml": ({CONFIG: CONFIG_HEAD + "a: b: c\n"}, "blocker", Source(CONFIG, 3)),
    "binary": ({CONFIG: bytes(range(256))}, "blocker", Source(CONFIG, 2)),
    "wrong-type": ({CONFIG: CONFIG_HEAD + "maxPods: '5'\n"}, "blocker", Source(CONFIG, 3)),
    "no-drop-in": ({KUBEADM_DROP_IN: None}, "blocker", Source("/usr/lib/systemd/system/kubelet.service")),
    "too-deep": ({CONFIG: CONFIG_HEAD + "a: " + "[" * 200 + "]" * 200}, "unknown", Source(CONFIG, 3)),
    "export": ({EXTRA: "export KUBELET_EXTRA_ARGS=--v=2\n"}, "info", Source(EXTRA, 1)),
}


@pytest.mark.parametrize(("files", "severity", "source"), CASES.values(), ids=CASES)
def test_it_names_the_place(tmp_path, files, severity, source):
    [diagnostic] = diagnostics(CHECK, host_of(pair(tmp_path, files)))
    assert (diagnostic.severity, diagnostic.source, diagnostic.blocks_restart_of) == (
        severity,
        source,
        None if severity == "info" else "kubelet",
    )


@pytest.mark.parametrize(("version", "expected"), [("1.26.4", ["blocker"]), ("1.27.1", [])])
def test_the_socket_had_no_default(tmp_path, version, expected):
    assert kubelets.severities(CHECK, pair(tmp_path, kubelets.kubeadm_flags("--v=2"), version)) == expected


def test_a_fifo_for_a_config(tmp_path):
    nodes = pair(tmp_path, {CONFIG: None})
    os.mkfifo(nodes[1].path(CONFIG))
    [diagnostic] = diagnostics(CHECK, host_of(nodes))
    assert "FIFO" in diagnostic.summary


@pytest.mark.parametrize(("version", "expected"), [("1.29.4", ["blocker"]), ("1.30.3", [])])
def test_the_config_directory_was_alpha(tmp_path, version, expected):
    files = extra("--config-dir=/d") | {"/d/1.conf": CONFIG_HEAD}
    assert kubelets.severities(CHECK, pair(tmp_path, files, version)) == expected


@pytest.mark.parametrize(
    "files",
    [{}, {CONFIG: CONFIG_HEAD + "noSuchField: 1\n"}, {CONFIG: None, **kubelets.NOT_JOINED}],
    ids=["healthy", "unknown-field", "not-joined"],
)
def test_quiet(tmp_path, files):
    assert kubelets.severities(CHECK, pair(tmp_path, files)) == []
