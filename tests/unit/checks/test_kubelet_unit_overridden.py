# SPDX-License-Identifier: GPL-3.0-or-later
import pytest

from plugins.plugin_utils._model.base import Source
from tests.support import kubelets, trees
from tests.support.kubelets import DROP_IN, KUBEADM_DROP_IN, PAUSE_FLAG, SOCKET_FLAG, diagnostics, host_of, pair

CHECK = "kubelet-unit-overridden"
STANDALONE = "--address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests"
PATHS = "$KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS"


def override(words, more="", path=DROP_IN):
    return {path: f"[Service]\nExecStart=\nExecStart=/usr/bin/kubelet {words}\nRestart=always\n{more}"}


CASES = {
    "etcds": (override(STANDALONE), "--kubeconfig, --config, $KUBELET_KUBEADM_ARGS"),
    "without-kubeadms-flags": (override(PATHS), "$KUBELET_KUBEADM_ARGS"),
    "in-place-of-kubeadms": (override(STANDALONE, path=KUBEADM_DROP_IN.replace("/usr/lib", "/etc")), "--kubeconfig"),
    "keeps-them-all": (override(f"{PATHS} $KUBELET_KUBEADM_ARGS --v=4"), None),
    "spells-them-out": (override(f"{PATHS} {SOCKET_FLAG} {PAUSE_FLAG}"), None),
    "comes-before-kubeadms": (override(STANDALONE, path=DROP_IN.replace("20", "05")), None),
    "kubeadms-own-of-old": (override("$KUBELET_KUBECONFIG_ARGS", path=DROP_IN.replace("own", "kubeadm")), None),
    "a-shell-passes-them-on": ({DROP_IN: f"[Service]\nExecStart=\nExecStart=/bin/sh -c 'kubelet {PATHS}'"}, None),
    "a-backup": (override(STANDALONE, path=f"{DROP_IN}.bak"), None),
}


@pytest.mark.parametrize(("files", "lost"), CASES.values(), ids=CASES)
def test_what_is_lost(tmp_path, files, lost):
    found = [(each.expected, each.source) for each in diagnostics(CHECK, host_of(pair(tmp_path, files)))]
    assert found == ([(lost, Source(*files, 3))] if lost else [])


def test_it_is_right_on_a_standalone_etcd_host(tmp_path):
    files = override(STANDALONE) | kubelets.NOT_JOINED
    assert kubelets.severities(CHECK, pair(tmp_path, files, role="etcd")) == []


def test_it_hides_what_follows_from_it(tmp_path):
    report = trees.audit(*pair(tmp_path, override("--network-plugin=cni stray")), target_version="1.34.3")
    assert [each["check"] for each in trees.findings(report) if each["severity"] == "blocker"] == [CHECK]


def test_leftovers_are_removed_one_after_the_other(tmp_path):
    files = override(STANDALONE) | override(STANDALONE, path=DROP_IN.replace("20", "30"))
    worker = kubelets.repaired(CHECK, pair(tmp_path, files))
    assert not any(worker.path(path).exists() for path in files)


def test_other_settings_of_the_drop_in_stay(tmp_path):
    worker = kubelets.repaired(CHECK, pair(tmp_path, override(f"{STANDALONE} \\\n --v=2", "Environment=A=1\n")))
    assert worker.text(DROP_IN) == "[Service]\nRestart=always\nEnvironment=A=1\n"


def test_a_working_command_line_keeps_its_own_flags(tmp_path):
    worker = kubelets.repaired(
        CHECK, pair(tmp_path, override("--kubeconfig=/etc/kubernetes/kubelet.conf --root-dir=/k"))
    )
    words = "$KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS --kubeconfig=/etc/kubernetes/kubelet.conf --root-dir=/k"
    assert worker.text(DROP_IN) == override(words)[DROP_IN]


def test_a_config_file_of_its_own_is_not_taken_away(tmp_path):
    files = override("$KUBELET_KUBECONFIG_ARGS --config=/own.yaml") | {"/own.yaml": kubelets.CONFIG_HEAD}
    assert "--config of its own" in kubelets.refusal(CHECK, pair(tmp_path, files))
