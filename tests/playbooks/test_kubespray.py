"""The gate, ahead of a stand-in for kubespray whose plays leave a mark for each host that they reach."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.fleets import lay_out
from tests.support.kubespray import CLUSTER_VARS, HOSTS, new_checkout, write
from tests.support.playbooks import PROJECT, environment, play
from tests.support.trees import findings

STALE = '---\nkube_version: 1.33.4\nkube_image_repo: "{{ gcr_image_repo }}/google-containers"\ndns_mode: coredns\n'
HYPHENS = "[kube-master]\ncp-1\n[kube-node]\nworker-1\n[k8s-cluster:children]\nkube-master\nkube-node\n"


@dataclass
class Site:
    checkout: Path
    inventory: Path

    def change(self, files):
        write(self.inventory.parent, files)

    def gate(self, *args, playbook="upgrade-cluster.yml", **variables):
        return play("kubespray_preflight", self.inventory, self.checkout / playbook, *args, **variables)

    @property
    def reached(self):
        """The groups that the following playbook saw, by host."""
        marks = self.inventory.parent.glob("changed-*")
        return {mark.name.removeprefix("changed-"): mark.read_text().split() for mark in marks}


@pytest.fixture
def site(tmp_path):
    checkout = new_checkout(tmp_path / "kubespray")
    return Site(checkout, lay_out("healthy-kubespray", checkout / "inventory/mycluster"))


def blockers(run):
    return [finding for finding in findings(run.report) if finding["severity"] == "blocker"]


def test_a_healthy_cluster_passes_with_the_checkouts_version(site):
    site.change({CLUSTER_VARS: ""})
    write(site.checkout, {"roles/kubespray_defaults/defaults/main/version.yml": "kube_version: 1.33.0\n"})
    run = site.gate()
    assert (run.status, run.report["target_version"], findings(run.report)) == (0, "1.33.0", []), run.output
    assert site.reached["worker-1"] == ["k8s_cluster", "kube_node"]


@pytest.mark.parametrize("args", [(), ("--limit", "worker-1"), ("--tags", "node")], ids=["all", "limit", "tags"])
def test_a_stale_repository_stops_every_host(site, args):
    site.change({CLUSTER_VARS: STALE})
    run = site.gate(*args)
    assert (run.status, site.reached) == (2, {}), run.output
    (finding,) = blockers(run)
    assert finding["check"] == "image-repository-retired"
    assert finding["source"] == {"file": str(site.inventory.parent / CLUSTER_VARS), "line": 3}
    assert "kube_image_repo" in finding["remedy"]
    assert "-kube_image_repo:" in run.output


def test_an_unreachable_host_stops_the_others(site):
    site.change({"host_vars/worker-1.yml": "ansible_connection: ssh\nansible_ssh_executable: ./no-route\n"})
    write(site.checkout, {"no-route": "#!/bin/sh\necho 'No route to host' >&2\nexit 255\n"})
    (site.checkout / "no-route").chmod(0o755)
    run = site.gate(cwd=site.checkout)
    assert (run.status, run.report["verdict"], site.reached) == (2, "unknown", {}), run.output


def test_the_old_group_names_are_seen_and_reported(site):
    site.change({"inventory.ini": HYPHENS, "group_vars/k8s-cluster.yml": STALE})
    run = site.gate()
    assert (run.status, site.reached) == (2, {}), run.output
    assert {finding["check"] for finding in blockers(run)} == {"image-repository-retired", "kubespray-variable"}


def test_an_extra_variable_is_named_as_the_source(site):
    run = site.gate("-e", "kube_version=v1.33.4")
    assert [(f["check"], f["source"]["file"]) for f in blockers(run)] == [("kubespray-variable", "-e kube_version")]
    assert "inventory.patch" not in run.files


def test_a_float_in_a_file_of_extra_variables_has_its_line(site):
    site.change({"extra.yml": "---\npod_infra_version: 3.10\n"})
    run = site.gate("-e", f"@{site.inventory.parent}/extra.yml")
    assert [finding["source"]["line"] for finding in findings(run.report)] == [2], run.output


@pytest.mark.parametrize(("variables", "reached"), [("", 2), (STALE, 0)], ids=["healthy", "stale"])
def test_bare_hosts_are_gated(site, variables, reached):
    hosts = {f"host_vars/{name}.yml": "lockstep_root: '{{ inventory_dir }}/bare'" for name in ("cp-1", "worker-1")}
    site.change({**hosts, "bare/etc/hostname": "bare\n", CLUSTER_VARS: variables, "inventory.ini": HOSTS})
    run = site.gate(playbook="cluster.yml")
    assert (len(site.reached), len(findings(run.report))) == (reached, 0 if reached else 1), run.output


def test_an_installed_collection_is_recognised(site, tmp_path):
    installed = new_checkout(tmp_path / "ansible_collections/kubernetes_sigs/kubespray", "2.30.0")
    site.change({CLUSTER_VARS: "kube_version: 1.33.99\n"})
    run = play("audit", site.inventory, env={"ANSIBLE_COLLECTIONS_PATH": f"{PROJECT}/.build:{installed.parents[2]}"})
    assert "kube_version has no checksum in kubespray 2.30.0" in [finding["summary"] for finding in blockers(run)]


def test_the_commands_of_the_docs(site):
    page = (PROJECT / "docs/kubespray.md").read_text()
    preflight, wrapper, repair = re.findall(r"```sh\n(.*?)```", page, re.S)
    write(site.checkout, {"upgrade.yml": re.findall(r"```yaml\n(.*?)```", page, re.S)[0]})
    # Trees need no root, and a variable outranks --become.
    site.change({CLUSTER_VARS: STALE, "group_vars/all/become.yml": "ansible_become: false\n"})

    def shell(command):
        done = subprocess.run(command, shell=True, cwd=site.checkout, env=environment(), stdin=subprocess.DEVNULL)
        return done.returncode

    assert shell("git init -q") == 0
    assert (shell(preflight), shell(wrapper), site.reached) == (2, 2, {})
    assert shell(repair) == 0
    assert (shell(wrapper), sorted(site.reached)) == (0, ["cp-1", "worker-1"])
