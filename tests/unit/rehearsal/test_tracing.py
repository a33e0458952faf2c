"""The messages are those of the programs of 1.34.3."""

import pytest

from plugins.plugin_utils._model.kubeadm import KubeadmStep
from plugins.plugin_utils._model.rehearsal import Trial
from plugins.plugin_utils._rehearsal.tracing import leaves_of, traced
from tests.support.clusters import live_evidence, reply
from tests.support.trees import control_plane, fleet_of

PATCHES, DEFAULTS = "/etc/kubernetes/patches", "/etc/default/kubelet"
INVALID = "failed to validate kubelet configuration, error: invalid configuration: "


def trace(directory, program, message, files=None, stored=None, kubelet=None):
    """The trial, and the text of the line that it names."""
    tree, answer = control_plane(directory, files=files), reply(stored, kubelet)
    [host] = fleet_of(tree).judged
    leaves = leaves_of(program, host, live_evidence(tree, answer), KubeadmStep(patches=PATCHES))
    trial = traced(Trial(program, "refused", message), leaves)
    if trial.source is None:
        return trial, None
    maps = {f"ConfigMap kube-system/{name}-config": answer[f"{name}_config"]["text"] for name in ("kubeadm", "kubelet")}
    text = maps.get(trial.source.file) or tree.text(trial.source.file)
    return trial, text.splitlines()[trial.source.line - 1].strip()


def extra(section, **arguments):
    return {section: {"extraArgs": [{"name": k.replace("_", "-"), "value": v} for k, v in arguments.items()]}}


CASES = {
    "key": (
        "kubelet",
        INVALID + "containerLogMaxFiles must be greater than 1",
        {"kubelet": {"containerLogMaxFiles": 1}},
        "containerLogMaxFiles: 1",
    ),
    "not-the-config-flag": (
        "kubelet",
        "failed to load kubelet config file, path: /var/lib/kubelet/config.yaml, error: json: cannot unmarshal string "
        "into Go struct field KubeletConfiguration.maxPods of type int32",
        {"kubelet": {"maxPods": "many"}},
        "maxPods: many",
    ),
    "flag-over-key": (
        "kubelet",
        INVALID + "imageGCHighThresholdPercent (--image-gc-high-threshold) 120 must be between 0 and 100, inclusive",
        {
            "files": {DEFAULTS: "#\nKUBELET_EXTRA_ARGS=--image-gc-high-threshold=120\n"},
            "kubelet": {"imageGCHighThresholdPercent": 80},
        },
        "KUBELET_EXTRA_ARGS=--image-gc-high-threshold=120",
    ),
    "value-in-a-list": (
        "kubelet",
        "failed to construct kubelet dependencies: Cipher suite TLS_NO_SUCH not supported or doesn't exist",
        {"kubelet": {"tlsCipherSuites": ["TLS_AES_128_GCM_SHA256", "TLS_NO_SUCH"]}},
        "- TLS_NO_SUCH",
    ),
    "key-with-a-dot": (
        "kubelet",
        "failed to create kubelet: unsupported eviction signal memory.availble",
        {"kubelet": {"evictionHard": {"nodefs.available": "5%", "memory.availble": "1Gi"}}},
        "memory.availble: 1Gi",
    ),
    "patch-over-config-map": (
        "kubelet",
        INVALID + "containerLogMaxFiles must be greater than 1",
        {
            "files": {f"{PATCHES}/kubeletconfiguration.yaml": "maxPods: 50\ncontainerLogMaxFiles: 1\n"},
            "kubelet": {"containerLogMaxFiles": 3},
        },
        "containerLogMaxFiles: 1",
    ),
    "extra-argument": (
        "kube-apiserver",
        'enable-admission-plugins plugin "NoSuchPlugin" is unknown',
        {"stored": extra("apiServer", v="2", enable_admission_plugins="NodeRestriction,NoSuchPlugin")},
        "- name: enable-admission-plugins",
    ),
    "json-patch": (
        "kube-scheduler",
        "unknown flag: --nonsense",
        {"files": {f"{PATCHES}/kube-scheduler+json.yaml": "- op: add\n  path: /x/-\n  value: --nonsense=1\n"}},
        "value: --nonsense=1",
    ),
    "prose": ("kubelet", "failed to listen on the address: the authentication mode is not enabled", {}, None),
    "another-component": ("kube-scheduler", "unknown flag: --a-b", {"stored": extra("apiServer", a_b="1")}, None),
}


@pytest.mark.parametrize(("program", "message", "given", "line"), CASES.values(), ids=CASES)
def test_the_line_that_a_message_names(tmp_path, program, message, given, line):
    assert trace(tmp_path, program, message, **given)[1] == line


def test_a_secret_value_that_a_message_quotes_bare_is_masked(tmp_path):
    stored = extra("apiServer", some_token="opensesame")
    trial, line = trace(tmp_path, "kube-apiserver", "cannot use opensesame for --some-token", stored=stored)
    assert (trial.message, line) == ("cannot use ******** for --some-token", "- name: some-token")
