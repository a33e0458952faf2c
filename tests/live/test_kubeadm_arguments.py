"""Each real kubeadm refuses the arguments that the audit says it does, and patches as the audit reckons."""

import json

import pytest
import yaml

from plugins.plugin_utils._base.version import known
from plugins.plugin_utils._checks.kubeadm_arguments_invalid import refusals
from plugins.plugin_utils._data.load import load
from plugins.plugin_utils._model.kubeadm import KubeadmStep
from plugins.plugin_utils._read.kubeadm.patches import read_patches
from tests.support.live import CACHE
from tests.support.trees import tree

RELEASES = sorted(path.name for path in CACHE.glob("kubernetes/*"))
WORK = "/root/arguments"
CONFIG = f"{WORK}/upgrade.yaml"
VALUES = {"v": "2", "vmodule": "a=1", "skip-phases": "addon", "patches": WORK}
# A kubeadm that has taken its arguments goes on to the kubeconfig, and finds none.
TRY = f"""while read words; do
    {WORK}/kubeadm upgrade $words --kubeconfig /absent </dev/null 2>&1 | grep -c /absent || true
done"""
WRITE = f"""mount -t tmpfs scratch /etc/kubernetes
{WORK}/kubeadm init phase control-plane scheduler --kubernetes-version "$@" >&2
cat /etc/kubernetes/manifests/kube-scheduler.yaml"""
MAIN = "/spec/containers/0"
PATCHES = {
    "kube-scheduler0+json.yaml": [
        {"op": "add", "path": f"{MAIN}/command/-", "value": "--v=4"},
        {"op": "replace", "path": f"{MAIN}/command/3", "value": "--bind-address=0.0.0.0"},
        {"op": "remove", "path": f"{MAIN}/command/1"},
        {"op": "copy", "from": "/metadata/labels", "path": "/metadata/annotations"},
    ],
    "kube-scheduler1.json": {
        "spec": {
            "containers": [
                {
                    "name": "kube-scheduler",
                    "env": [{"name": "A", "value": "b"}],
                    "volumeMounts": [{"name": "a", "mountPath": "/a"}],
                    "livenessProbe": None,
                }
            ],
            "volumes": [{"name": "a", "hostPath": {"path": "/a"}}, {"name": "kubeconfig", "hostPath": {"path": "/b"}}],
        }
    },
    "kube-scheduler2+merge.yaml": {"spec": {"hostAliases": [{"ip": "192.0.2.1", "hostnames": ["a"]}]}},
    "kube-scheduler3.yml": {"spec": {"priority": 1}},
}


@pytest.fixture(scope="module", params=RELEASES)
def release(request, spare):
    [package] = CACHE.glob(f"kubernetes/{request.param}/kubeadm_*.deb")
    spare.put("worker1", f"{WORK}/kubeadm.deb", package.read_bytes())
    spare.run("worker1", f"cd {WORK} && dpkg-deb -x kubeadm.deb . && mv usr/bin/kubeadm .")
    spare.put("worker1", CONFIG, "apiVersion: kubeadm.k8s.io/v1beta4\nkind: UpgradeConfiguration\n")
    yield request.param
    spare.run("worker1", "rm", "-r", WORK)


@pytest.mark.parametrize("command", ["apply", "node"])
def test_the_flags_that_kubeadm_refuses(spare, release, command):
    flags = load("kubeadm-upgrade-flags")["flags"].keys() - {"config", "dry-run", "help", "kubeconfig", "rootfs"}
    words = [f"--{name}={VALUES.get(name, 'true')}" for name in sorted(flags)]
    words += ["--feature-gates=A=true", "--ignore_preflight_errors=a", "--etcd-upgrade=maybe", "-v2", "-yf", "stray"]
    cases = [[word, *config] for word in words for config in ([], ["--config", CONFIG])]
    first = f"apply v{release}" if command == "apply" else command
    taken = spare.run("worker1", TRY, stdin="".join(f"{first} {' '.join(case)}\n" for case in cases)).split()
    for case, count in zip(cases, taken, strict=True):
        step = KubeadmStep(case, config=CONFIG if case[1:] else None)
        assert any(refusals(command, step, known(release).minor_version, "blocker")) == (count == "0"), case


def test_the_phases_that_kubeadm_has(spare, release):
    for command, phases in load("kubeadm-upgrade-flags")["phases"].items():
        listed = spare.run("worker1", f"{WORK}/kubeadm", "upgrade", command, "--help").split("```")[1].split("\n")[1:-1]
        assert [line.split()[0].lstrip("/") for line in listed] == [phase.rpartition("/")[2] for phase in phases]


def test_patches_give_what_kubeadm_writes(spare, release, tmp_path):
    files = {f"{WORK}/patches/{name}": json.dumps(patch) for name, patch in PATCHES.items()}
    for path, text in files.items():
        spare.put("worker1", path, text)
    plain, patched = (
        yaml.safe_load(spare.run("worker1", "unshare", "--mount", "sh", "-ec", WRITE, "sh", release, *more))
        for more in ([], ["--patches", f"{WORK}/patches"])
    )
    patches = read_patches(tree(tmp_path, base=None, files=files).evidence().files, f"{WORK}/patches")
    assert patches.apply("kube-scheduler", plain) == patched != plain
