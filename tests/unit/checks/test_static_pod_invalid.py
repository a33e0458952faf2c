import pytest

from tests.support.trees import audit, control_plane, findings

POD = "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec:\n  containers: [{{name: a, image: a, {}}}]\n  {}\n"
GATE_OFF = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--feature-gates=PreventStaticPodAPIReferences=false\n"}


@pytest.mark.parametrize(
    ("container", "spec", "target", "files", "words"),
    [
        ("ports: [{containerPort: '80'}]", "", "1.33.5", {}, "spec.containers[0].ports[0].containerPort"),
        ("env: [{name: a, value: true}]", "", "1.33.5", {}, "env[0].value"),
        ("resources: {limits: {cpu: 0.5, memory: 1GB}}", "", "1.33.5", {}, "limits.memory"),
        ("envFrom: [{secretRef: {name: a}}]", "", "1.34.3", {}, "secretRef"),
        ("", "volumes: [{name: a, projected: {sources: [{configMap: {name: a}}]}}]", "1.34.3", {}, "configMap"),
        ("", "volumes: [{name: a, projected: {sources: [{downwardAPI: {}}]}}]", "1.34.3", {}, None),
        ("", "serviceAccountName: a", "1.33.5", {}, None),
        ("", "serviceAccountName: a", "1.34.3", GATE_OFF, None),
    ],
)
def test_what_the_kubelet_refuses(tmp_path, container, spec, target, files, words):
    host = control_plane(tmp_path, files={"/etc/kubernetes/manifests/a.yaml": POD.format(container, spec), **files})
    found = findings(audit(host, target_version=target), "static-pod-invalid")
    assert [words in finding["summary"] for finding in found] == ([True] if words else [])
