# SPDX-License-Identifier: GPL-3.0-or-later
"""lockstep_from_reports: slices that ansible-runner audited, and a saved report judged for another target."""

import shutil

import ansible_runner
import pytest
import yaml

from tests.support.playbooks import environment, inventory_of, play
from tests.support.schema import report_in
from tests.support.trees import VERSIONS, control_plane, findings, tree

TARGET = "1.34.3"
OLD_PAUSE = {"/etc/containerd/config.toml": {"pause:3.10.1": "pause:3.8"}}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    """The second slice has no control plane, and only beside one is its kubelet too new."""
    directory = tmp_path_factory.mktemp("trees")
    return [
        control_plane(directory),
        tree(directory, "worker-1", OLD_PAUSE),
        tree(directory, "worker-2", OLD_PAUSE),
        tree(directory, "worker-3", versions={**VERSIONS, "kubelet": "1.34.3"}),
    ]


@pytest.fixture(scope="module")
def inventory(trees):
    return inventory_of(trees[0].root.parent, *trees)


@pytest.fixture(scope="module")
def one_run(inventory):
    return play("audit", inventory, lockstep_target_version=TARGET)


def run_job(directory, reports, number, inventory, limit=None):
    """As docs/awx.md sets a sliced job up."""
    project = directory / "project"
    project.mkdir(parents=True)
    (project / "audit.yml").write_text(yaml.safe_dump([{"ansible.builtin.import_playbook": "lockstep.k8s.audit"}]))
    job = ansible_runner.run(
        private_data_dir=str(directory),
        playbook="audit.yml",
        inventory=str(inventory),
        limit=limit,
        extravars={
            "awx_job_id": number,
            "lockstep_target_version": TARGET,
            "lockstep_fail_on": "never",
            "lockstep_report_dir": f"{reports}/{{{{ awx_job_id }}}}",
        },
        envvars=environment(),
        suppress_env_files=True,
        quiet=True,
    )
    with job.stdout as stream:
        output = stream.read()
    assert job.rc == 0, output
    assert f"for Kubernetes {TARGET}" in output
    assert report_in(reports / str(number))["target_version"] == TARGET


@pytest.fixture(scope="module")
def shares(trees, tmp_path_factory):
    """AWX deals the hosts out in turn, and each job's inventory holds its share alone."""
    reports = tmp_path_factory.mktemp("shares")
    for number in (0, 1):
        directory = tmp_path_factory.mktemp("job")
        run_job(directory, reports, number, inventory_of(directory, *trees[number::2]))
    return reports


@pytest.fixture(scope="module")
def limits(inventory, tmp_path_factory):
    reports = tmp_path_factory.mktemp("limits")
    for number, limit in enumerate(("cp-1,worker-2", "worker-1,worker-3")):
        run_job(tmp_path_factory.mktemp("job"), reports, number, inventory, limit)
    return reports


def told(report):
    return {key: report[key] for key in ("verdict", "target_version", "clusters", "findings", "skipped", "images")}


def hosts_of(run, check):
    return [finding["hosts"] for finding in findings(run.report, check)]


@pytest.mark.parametrize("slices", ["shares", "limits"])
def test_merged_slices_give_what_one_run_gives(request, slices, inventory, one_run):
    merged = play("audit", inventory, "-e", f"lockstep_from_reports={request.getfixturevalue(slices)}")
    assert told(merged.report) == told(one_run.report)
    assert hosts_of(merged, "pause-image-mismatch") == [["worker-1", "worker-2"]]
    assert hosts_of(merged, "kubelet-too-new") == [["worker-3"]]
    assert merged.status == one_run.status != 0
    assert "Judged from 2 saved reports" in merged.output


def test_the_merging_inventory_notices_a_missing_share(shares, inventory):
    merged = play("audit", inventory, lockstep_from_reports=[shares / "0"])
    assert (merged.report["verdict"], merged.status) == ("unknown", 2)
    assert hosts_of(merged, "node-unreachable") == [["worker-1", "worker-3"]]


def test_a_limited_run_remembers_the_hosts_that_it_left_out(limits):
    merged = play("audit", "localhost,", lockstep_from_reports=[limits / "0"])
    assert (merged.report["verdict"], merged.status) == ("unknown", 2)
    assert hosts_of(merged, "node-unreachable") == [["worker-1", "worker-3"]]


def test_without_an_inventory_the_report_says_that_a_share_may_be_missing(shares):
    merged = play("audit", "localhost,", lockstep_from_reports=[shares / "0"])
    assert any("missing report" in skip["reason"] for skip in merged.report["skipped"])


def test_workers_without_their_control_plane_are_no_pass(shares):
    merged = play("audit", "localhost,", lockstep_from_reports=[shares / "1"])
    assert (merged.report["verdict"], merged.status) == ("unknown", 2)


def test_a_named_report_that_is_missing_stops_the_run(shares, inventory):
    merged = play("audit", inventory, lockstep_from_reports=[shares / "0", shares / "2"])
    assert (merged.report["verdict"], merged.status) == ("unknown", 2)
    assert f"lockstep_from_reports: {shares}/2: no such file" in merged.output


def test_a_saved_report_is_judged_for_another_target_with_no_host_contacted(tmp_path):
    flag = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--cloud-config=/etc/cloud.conf\n"}
    fleet = (control_plane(tmp_path / "trees"), tree(tmp_path / "trees", files=flag))
    inventory = inventory_of(tmp_path, *fleet)
    saved = play("audit", inventory, lockstep_target_version="1.33.5")
    direct = play("audit", inventory, lockstep_target_version=TARGET)
    (tmp_path / "report.json").write_bytes(saved.files["report.json"])

    shutil.rmtree(tmp_path / "trees")
    ssh = tmp_path / "ssh"
    ssh.write_text(f"#!/bin/sh\ntouch {tmp_path}/contacted\nexit 255\n")
    ssh.chmod(0o755)
    inventory = inventory_of(tmp_path, *fleet, ansible_connection="ssh", ansible_ssh_executable=str(ssh))
    again = play("audit", inventory, lockstep_from_reports=[tmp_path], lockstep_target_version=TARGET)

    assert (saved.report["verdict"], again.report["verdict"]) == ("ready", "blocked")
    assert told(again.report) == told(direct.report)
    assert not (tmp_path / "contacted").exists()
