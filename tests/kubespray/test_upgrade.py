# SPDX-License-Identifier: GPL-3.0-or-later
"""An unmodified kubespray builds a lab cluster and upgrades it, behind our gate. Run by `make test-kubespray`.

The tests are the steps of one story, in order. With LAB_KEEP=1 the lab stays up, and `-k` goes on from a later step.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from plugins.module_utils._disk import SNAPSHOTS
from tests.support import live, playbooks
from tests.support.schema import validate

HERE = Path(__file__).parent
NODES = ("cp1", "worker1")
OLD, NEW = "1.32.3", "1.33.4"
STALE, CURRENT = "gcr.io/google-containers", "registry.k8s.io"
GATE = "lockstep.k8s.kubespray_preflight"
ON_EVERY_NODE = {
    "/etc/containerd/config.toml",
    "/etc/kubernetes/kubelet-config.yaml",
    "/etc/kubernetes/kubelet.env",
    "/etc/systemd/system/kubelet.service",
}
KUBEADM_CONFIG = "/etc/kubernetes/kubeadm-config.yaml"


class Site:
    """What an operator has: nodes, an inventory, a checkout and its virtualenv."""

    def __init__(self, lab):
        self.lab = lab
        self.directory = lab.directory / "kubespray"
        self.inventory = self.directory / "inventory"
        self.cluster_variables = self.inventory / "group_vars/k8s_cluster/k8s-cluster.yml"
        self.reports = self.directory / "reports"
        self.logs = playbooks.PROJECT / "tests/output/kubespray"

    def prepare(self):
        shutil.copytree(HERE / "group_vars", self.inventory / "group_vars")
        shutil.copy(self.lab.inventory, self.inventory)
        versions = json.loads((live.CACHE / "apt/releases/tools/versions.json").read_text())
        pins = "".join(f"{name}_version: {version}\n" for name, version in versions.items())
        (self.inventory / "group_vars/all/versions.yml").write_text(pins)
        self.cluster_variables.parent.mkdir()
        self.cluster_variables.write_text(f"kube_version: {OLD}\n")
        for node in NODES:
            self.lab.run(node, "cd /tmp; curl -fsSO http://apt.lab/releases/tools/kmod.deb; dpkg --install kmod.deb")

    def play(self, name, *args, succeeds=True):
        """Run kubespray's ansible-playbook in its checkout, and return the output, which is also in NAME.log."""
        binaries = Path(os.environ["KUBESPRAY_VENV"], "bin")
        env = playbooks.environment(
            PATH=f"{binaries}{os.pathsep}{os.environ['PATH']}",
            ANSIBLE_CACHE_PLUGIN_CONNECTION=str(self.directory / "facts"),  # its ansible.cfg shares /tmp
        )
        argv = [binaries / "ansible-playbook", "-i", self.inventory / "inventory.ini", "--become"]
        argv += ["--skip-tags", "system-packages", "-e", f"lockstep_report_dir={self.reports}", *args]
        self.logs.mkdir(parents=True, exist_ok=True)
        log = self.logs / f"{name}.log"
        with log.open("w") as out:
            done = subprocess.run(
                argv, cwd=os.environ["KUBESPRAY"], env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        assert (done.returncode == 0) == succeeds, f"see {log}\n{log.read_text()[-8000:]}"
        return log.read_text()

    def report(self):
        report = json.loads((self.reports / "report.json").read_text())
        validate(report)
        return report

    def faults(self):
        return [finding for finding in self.report()["findings"] if finding["severity"] != "info"]

    def render(self, name):
        (self.directory / name).mkdir(exist_ok=True)
        self.play(name, "-e", f"rendered_directory={self.directory / name}", HERE / "render.yml")

    def assert_written_as_rendered(self, name):
        for node in NODES:
            files = json.loads((self.directory / name / f"{node}.json").read_text())
            assert set(files) >= ON_EVERY_NODE | ({KUBEADM_CONFIG} if node == "cp1" else set())
            for path, text in files.items():
                assert text == self.lab.read(node, path), f"{path} on {node}"

    def kubectl(self, *args):
        return json.loads(self.lab.kubectl(*args, "--output=json"))

    def assert_runs(self, version):
        self.lab.kubectl("wait", "nodes", "--all", "--for=condition=Ready", "--timeout=3m")
        nodes = self.kubectl("get", "nodes")["items"]
        kubelets = {node["metadata"]["name"]: node["status"]["nodeInfo"]["kubeletVersion"] for node in nodes}
        assert kubelets == dict.fromkeys(NODES, f"v{version}")
        assert self.kubectl("version")["serverVersion"]["gitVersion"] == f"v{version}"


@pytest.fixture(scope="module")
def site():
    keep = os.environ.get("LAB_KEEP", "") not in ("", "0")
    with live.started("kubespray", keep=keep, bare=True) as lab:
        site = Site(lab)
        if not site.directory.exists():
            site.prepare()
        yield site


def test_kubespray_builds_a_cluster(site):
    site.play("build", GATE, "cluster.yml")
    site.assert_runs(OLD)


def test_each_rendered_file_is_the_one_that_the_build_wrote(site):
    site.render("render-old")
    site.assert_written_as_rendered("render-old")


def test_the_healthy_cluster_is_ready_for_the_next_minor(site):
    site.cluster_variables.write_text(f"kube_version: {NEW}\n")
    site.play("healthy", GATE, "-e", "lockstep_rehearse=true")
    assert site.faults() == []


def test_a_stale_repository_stops_the_run_before_kubespray_starts(site):
    site.cluster_variables.write_text(f"---\nkube_image_repo: {STALE}\nkube_version: {NEW}\n")
    move = f"sed -i s,{CURRENT},{STALE},"
    site.lab.run("cp1", f"{move} {KUBEADM_CONFIG}; KUBE_EDITOR='{move}' kubectl -n kube-system edit cm kubeadm-config")

    output = site.play("stale", GATE, "upgrade-cluster.yml", succeeds=False)

    assert output.count("\nPLAY [") == 1
    blockers = [finding for finding in site.faults() if finding["severity"] == "blocker"]
    sources = [finding["source"] for finding in blockers if finding["check"] == "image-repository-retired"]
    assert {"file": str(site.cluster_variables), "line": 2} in sources


def test_the_advice_opens_the_gate(site):
    """Does what the last report says and no more. The patch alone must not be enough: the cluster is stale too."""
    patch = site.report()["inventory_patch"]
    playbooks.shell(f"{patch['command']} {site.reports / 'inventory.patch'}", patch["folder"])
    site.play("half-repaired", "-e", f"lockstep_report_dir={site.directory / 'half'}", GATE, succeeds=False)
    for finding in site.faults():
        for command in re.findall(r"`(kubectl [^`]+)`", finding["remedy"]):
            editor = f"sed -i s,{finding['found']},{finding['expected']},"
            site.lab.run("cp1", f"KUBE_EDITOR='{editor}' {command}")

    site.play("repaired", GATE)

    assert site.faults() == []


def test_the_upgrade_succeeds(site):
    site.render("render-new")
    site.play("upgrade", GATE, "lockstep.k8s.etcd_snapshot", "upgrade-cluster.yml")
    site.assert_runs(NEW)
    pods = site.kubectl("get", "pods", "--namespace=kube-system", "--selector=tier=control-plane")["items"]
    assert {container["image"] for pod in pods for container in pod["spec"]["containers"]} == {
        f"{CURRENT}/kube-{name}:v{NEW}" for name in ("apiserver", "controller-manager", "scheduler")
    }


def test_the_snapshot_is_from_before_the_upgrade(site):
    [snapshot] = site.lab.run("cp1", f"ls -d {SNAPSHOTS}/*").split()
    assert json.loads(site.lab.read("cp1", f"{snapshot}/snapshot.json"))["versions"]["API server"] == OLD
    assert "etc/etcd.env" in site.lab.run("cp1", "tar", "-tf", f"{snapshot}/files.tar").split()
    status = site.lab.run("cp1", "etcdutl", "snapshot", "status", f"{snapshot}/etcd.db", "--write-out=json")
    assert json.loads(status)["totalKey"] > 100


def test_the_upgrade_wrote_each_file_as_it_was_rendered_beforehand(site):
    site.assert_written_as_rendered("render-new")


def test_the_upgraded_cluster_is_ready(site):
    site.play("upgraded", GATE)
    assert site.faults() == []
