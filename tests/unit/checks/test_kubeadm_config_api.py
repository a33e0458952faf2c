import pytest

from tests.support.clusters import NOT_JOINED, at, diagnostics, live, reply, worker_reply
from tests.support.trees import control_plane, tree

CHECK = "kubeadm-config-api"
FILE = "/root/kubeadm.yaml"


def header(version, kind="ClusterConfiguration"):
    return f"apiVersion: kubeadm.k8s.io/{version}\nkind: {kind}\n"


def before_init(directory, text):
    return tree(directory, files={**NOT_JOINED, **({FILE: text} if text is not None else {})}, kubeadm_config=FILE)


@pytest.mark.parametrize(("cluster", "target", "fires"), [("1.36.1", "1.37.0", True), ("1.35.1", "1.36.1", False)])
def test_the_stored_version_is_reported_once(tmp_path, cluster, target, fires):
    answer = reply({"apiVersion": "kubeadm.k8s.io/v1beta3"}, version=f"v{cluster}", local=None)
    worker = live(tree(tmp_path), worker_reply(kubeadm_config=answer["kubeadm_config"], version=f"v{cluster}"))
    found = diagnostics(CHECK, live(control_plane(tmp_path, files=at(cluster)), answer), worker, target_version=target)
    assert [(diagnostic.severity, diagnostic.found, diagnostic.hosts) for diagnostic in found] == [
        ("blocker", "v1beta3", ("cp-1",))
    ] * fires


@pytest.mark.parametrize(
    ("answer", "severity", "words"),
    [
        (reply(kubeadm_config=None), "blocker", "no kubeadm-config"),
        (reply(kubelet_config=None), "blocker", "no kubelet-config"),
        (reply(kubelet_config={"name": "kubelet-config", "text": "a: [\n"}), "blocker", "not valid YAML"),
        (reply({"scheduler": {"extraArgs": {"v": "2"}}}), "blocker", "must be a list"),
        (reply({"scheduler": {"extraArgs": [{"name": "v", "value": 2}]}}), "blocker", "extraArgs[0].value"),
        (reply(denied=["kubeadm_config"]), "unknown", "may not read"),
    ],
)
def test_a_stored_configuration_that_kubeadm_cannot_use(tmp_path, answer, severity, words):
    [diagnostic] = diagnostics(CHECK, live(control_plane(tmp_path), answer), target_version="1.34.3")
    assert diagnostic.severity == severity
    assert words in diagnostic.summary


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "does not exist"),
        ("", "holds no kubeadm.k8s.io document"),
        ("password: [hunter2\n", "not valid YAML"),
        ("- hunter2\n", "without apiVersion or kind"),
        (header("v1beta4") + "---\n" + header("v1beta4"), "two documents"),
        (header("v1beta4") + "kubernetesVersion: 1.33\n", "must be text"),
        (header("v1beta3") + "apiServer: {extraArgs: [{name: a, value: b}]}\n", "must be a map"),
        (header("v1beta4") + "---\n" + header("v1beta2", "InitConfiguration"), "configuration in v1beta2"),
    ],
)
def test_a_file_that_kubeadm_cannot_use(tmp_path, text, words):
    [diagnostic] = diagnostics(CHECK, before_init(tmp_path, text), target_version="1.33.4")
    assert (diagnostic.severity, diagnostic.source.file) == ("blocker", FILE)
    assert words in diagnostic.summary
    assert "hunter2" not in repr(diagnostic)


def test_a_deprecated_version_and_an_unknown_field_are_quiet(tmp_path):
    assert diagnostics(CHECK, before_init(tmp_path, header("v1beta3") + "odd: 1\n"), target_version="1.33.4") == []


def test_a_joined_host_need_not_have_the_file(tmp_path):
    assert diagnostics(CHECK, control_plane(tmp_path, kubeadm_config=FILE)) == []
