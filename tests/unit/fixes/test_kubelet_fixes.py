# SPDX-License-Identifier: GPL-3.0-or-later
"""What the kubelet_flags and cri_socket modules plan."""

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._fixes.cri_socket import SetCriSocket
from plugins.plugin_utils._fixes.kubelet import SetKubeletFlags
from plugins.plugin_utils._model.kubelet import FLAGS_FILE, INSTANCE_CONFIG
from tests.support.kubelets import (
    CONFIG,
    CONFIG_HEAD,
    CONTAINERD,
    CRIO,
    EXTRA,
    PAUSE_FLAG,
    SOCKET_FLAG,
    draft_of,
    extra,
    kubeadm_flags,
    pair,
)

AT_1_34 = {
    **kubeadm_flags(PAUSE_FLAG),
    INSTANCE_CONFIG: f'containerRuntimeEndpoint: "{CONTAINERD}"\n',
    CONFIG: f"{CONFIG_HEAD}containerRuntimeEndpoint: {CONTAINERD}\n",
}


def planned(nodes, fix, **options):
    change_set = draft_of(nodes, **options)
    fix.apply(change_set)
    again = change_set.copy()
    fix.apply(again)
    assert again.changes == change_set.changes
    return {path: content.decode() for path, content in change_set.edits.items()}


def test_a_flag_is_set_where_it_wins(tmp_path):
    nodes = pair(tmp_path, kubeadm_flags("--node-ip=a") | extra("--node_ip b"))
    assert planned(nodes, SetKubeletFlags((("node-ip", "c"),))) == extra("--node_ip c")


def test_a_new_flag_joins_kubeadms(tmp_path):
    edits = planned(pair(tmp_path), SetKubeletFlags((("max-pods", "5"),)))
    assert edits == kubeadm_flags(f"{SOCKET_FLAG} {PAUSE_FLAG} --max-pods=5")


def test_a_value_that_kubeadm_would_garble_moves_out_of_its_file(tmp_path):
    nodes = pair(tmp_path, kubeadm_flags(f"{SOCKET_FLAG} --provider-id=a"))
    edits = planned(nodes, SetKubeletFlags((("provider-id", "a b"),)))
    assert edits[FLAGS_FILE] == kubeadm_flags(SOCKET_FLAG)[FLAGS_FILE]
    assert nodes[1].change(edits).node().kubelet.flag("provider-id").source.file == EXTRA


@pytest.mark.parametrize(("target", "left"), [(None, SOCKET_FLAG), ("1.35.0", SOCKET_FLAG), ("1.35.1", "")])
def test_the_flags_file_is_not_emptied_ahead_of_a_kubeadm_that_fails_on_that(tmp_path, target, left):
    fix = SetKubeletFlags(absent=("pod-infra-container-image",))
    assert planned(pair(tmp_path, AT_1_34, "1.34.3"), fix, target_version=target) == kubeadm_flags(left)


@pytest.mark.parametrize(
    ("fix", "version", "reason"),
    [
        (SetKubeletFlags((("network-plugin", "cni"),)), "1.33.4", "does not accept"),
        (SetKubeletFlags((("max-pods", "many"),)), "1.33.4", "whole number"),
        (SetKubeletFlags((("version", "true"),)), "1.33.4", "from serving"),
        (SetKubeletFlags(absent=("kubeconfig",)), "1.33.4", "no --kubeconfig"),
        (
            SetKubeletFlags(absent=("container-runtime-endpoint", "pod-infra-container-image")),
            "1.33.4",
            "without a flag",
        ),
        (SetKubeletFlags(absent=("pod-infra-container-image",)), "1.23.6", "needs"),
        (SetCriSocket("tcp://host:1"), "1.33.4", "not a Unix socket"),
    ],
)
def test_refusals(tmp_path, fix, version, reason):
    with pytest.raises(CannotRepair, match=reason):
        fix.apply(draft_of(pair(tmp_path, version=version)))


def test_the_socket_moves_in_the_config_and_in_the_record(tmp_path):
    edits = planned(pair(tmp_path, AT_1_34, "1.34.3"), SetCriSocket(CRIO))
    assert edits == {path: AT_1_34[path].replace(CONTAINERD, CRIO) for path in (CONFIG, INSTANCE_CONFIG)}


def test_the_socket_moves_in_every_flag(tmp_path):
    edits = planned(pair(tmp_path, extra(SOCKET_FLAG)), SetCriSocket(CRIO))
    moved = SOCKET_FLAG.replace(CONTAINERD, CRIO)
    assert edits == extra(moved) | kubeadm_flags(f"{moved} {PAUSE_FLAG}")


def test_a_socket_flag_keeps_the_record_in_step(tmp_path):
    edits = planned(pair(tmp_path, AT_1_34, "1.34.3"), SetKubeletFlags((("container-runtime-endpoint", CRIO),)))
    assert CRIO in edits[INSTANCE_CONFIG]


def test_leaving_dockershim(tmp_path):
    edits = planned(pair(tmp_path, kubeadm_flags(PAUSE_FLAG), "1.23.6"), SetCriSocket(CONTAINERD))
    assert edits == kubeadm_flags(f"{PAUSE_FLAG} --container-runtime=remote {SOCKET_FLAG}")


def test_another_spelling_is_left(tmp_path):
    assert planned(pair(tmp_path, AT_1_34, "1.34.3"), SetCriSocket("/var/run/containerd/containerd.sock")) == {}
