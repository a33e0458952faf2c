"""Hold a rehearsal on a lab against the real upgrade that follows it."""

from plugins.plugin_utils._model.kubeadm import COMPONENTS, MANIFESTS
from plugins.plugin_utils._rehearsal.diff import diff

WRITTEN = [
    *(f"{MANIFESTS}/{name}.yaml" for name in COMPONENTS),
    *(f"/var/lib/kubelet/{name}" for name in ("config.yaml", "kubeadm-flags.env")),
]


def outcomes(report, node):
    return {trial["program"]: trial["outcome"] for trial in report["nodes"][node]["rehearsal"]["trials"]}


def files_of(lab, node):
    return {path: lab.read(node, path).encode() for path in WRITTEN if lab.exists(node, path)}


def rehearse_healthy(lab, **variables):
    """Assert that every trial passes. The function that it returns asserts that the upgrade wrote what was foretold."""
    run = lab.playbook("rehearse", **variables, timeout=1800)
    assert (run.status, run.report["verdict"]) == (0, "ready"), run.output
    before = {node: files_of(lab, node) for node in run.report["nodes"]}
    for node, files in before.items():
        components = COMPONENTS if WRITTEN[0] in files else ()
        assert outcomes(run.report, node) == dict.fromkeys(("kubeadm", "kubelet", *components), "passed")

    def verify():
        for node, old in before.items():
            real = {path: lines for path, new in files_of(lab, node).items() if (lines := diff(path, old[path], new))}
            assert {each["path"]: each["diff"] for each in run.report["nodes"][node]["rehearsal"]["changes"]} == real

    return verify
