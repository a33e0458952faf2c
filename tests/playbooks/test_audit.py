"""The audit as a gate: what stops it, and what it says."""

import json
import socket

import pytest

from tests.support.playbooks import inventory_of, play, playbook_of
from tests.support.trees import control_plane, findings, tree

AUDIT = {"ansible.builtin.include_role": {"name": "lockstep.k8s.audit"}, "tags": "always"}
TARGET = {"lockstep_target_version": "1.34.3"}


@pytest.fixture
def inventory(tmp_path):
    return inventory_of(tmp_path, control_plane(tmp_path), tree(tmp_path), **TARGET)


def says_once(run, text):
    assert run.status != 0
    assert run.report is None or run.report["verdict"] != "ready"
    assert len([line for line in run.output.splitlines() if line.startswith("fatal:") and text in line]) == 1, (
        run.output
    )


def test_a_healthy_fleet_is_ready_and_writes_its_reports(inventory):
    run = play("audit", inventory)
    assert (run.status, run.report["verdict"], run.changed) == (0, "ready", {"cp-1": 0, "worker-1": 0})
    assert set(run.files) == {"report.json", "report.html", "junit.xml", "images.txt", "mirror.json"}
    assert b"registry.k8s.io/pause:3.10.1\n" in run.files["images.txt"]
    assert "WARNING" not in run.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("lockstep_target_version=one.34", "lockstep_target_version must be a version"),
        ('{"lockstep_target_version": 1.30}', "lockstep_target_version is the number 1.3"),
        ("lockstep_pause_image={{nothing}}", "lockstep_pause_image cannot be evaluated"),
        ("lockstep_hosts=nobody", "No Kubernetes host"),
    ],
)
def test_bad_input_gives_one_message(inventory, arguments, message):
    says_once(play("audit", inventory, "-e", arguments), message)


def test_an_empty_inventory_is_never_ready(tmp_path):
    (tmp_path / "empty.ini").write_text("[kube_node]\n")
    run = play("audit", tmp_path / "empty.ini")
    says_once(run, "No Kubernetes host")
    assert run.report["nodes"] == {}


def test_a_host_that_cannot_be_read_is_unknown_and_the_others_are_judged(tmp_path, inventory):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        more = tmp_path / "more.ini"
        more.write_text(
            f"a-lost ansible_connection=ssh ansible_host=127.0.0.1 ansible_port={port} lockstep_root=/image\n"
            f"no-tree lockstep_root={tmp_path}/absent\n"
        )
        run = play("audit", more, "-i", inventory)
    assert (run.status, run.failed) == (2, ["a-lost", "no-tree"]), run.output
    assert [(finding["check"], finding["hosts"]) for finding in findings(run.report)] == [
        ("node-unreachable", ["a-lost"]),
        ("node-unreachable", ["no-tree"]),
    ]
    assert run.report["nodes"]["worker-1"]["role"] == "worker"


def test_a_limit_is_said(inventory):
    run = play("audit", inventory, "--limit", "cp-1")
    assert (run.status, run.report["skipped"][0]["hosts"]) == (0, ["worker-1"])


def test_a_misspelt_variable_stops_the_run(inventory):
    says_once(play("audit", inventory, lockstep_target_verison="1.36.0"), "lockstep_target_version")


@pytest.mark.parametrize(("keywords", "reason"), [({"serial": 1}, "serial"), ({"strategy": "free"}, "free strategy")])
def test_the_role_refuses_a_play_in_which_it_sees_only_a_part(tmp_path, inventory, keywords, reason):
    run = play(playbook_of(tmp_path, AUDIT, {"ansible.builtin.debug": {"msg": "WENT ON"}}, **keywords), inventory)
    assert run.status != 0
    assert reason in run.output
    assert "WENT ON" not in run.output


def test_the_verdict_is_left_for_the_tasks_that_follow(tmp_path, inventory):
    show = {"ansible.builtin.debug": {"msg": "{{ lockstep_report.verdict }}:{{ lockstep_report.findings[0].check }}"}}
    playbook = playbook_of(tmp_path, AUDIT, {**show, "tags": "mine"})
    run = play(playbook, inventory, "--tags", "mine", lockstep_target_version="1.36.0", lockstep_fail_on="never")
    assert (run.status, run.output.count("blocked:")) == (0, 2), run.output


def test_text_from_a_node_stays_text(tmp_path):
    odd = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--cert-dir=/{{7*7}} --cni-conf-dir=/{{6*6}}\n"}
    inventory = inventory_of(tmp_path, control_plane(tmp_path, files=odd), **TARGET)
    show = {"ansible.builtin.debug": {"msg": "SEEN {{ lockstep_report.nodes['cp-1'].kubelet.args[-2] }}"}}
    run = play(playbook_of(tmp_path, AUDIT, show), inventory, lockstep_fail_on="never")
    assert "SEEN --cert-dir=/{{7*7}}" in run.output
    assert "--cni-conf-dir=/{{6*6}}" in json.dumps(run.report)
