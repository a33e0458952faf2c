"""What a run says of itself and leaves on the controller, and what it does not touch."""

import base64
import json
import os
import signal
import subprocess

import pytest

from plugins.module_utils._host import _journal
from tests.support.live import wait_for
from tests.support.playbooks import environment, inventory_of, play, playbook_of
from tests.support.trees import contents, control_plane, tree

CONFIG = "/etc/containerd/config.toml"
OLD_PAUSE = {CONFIG: {"pause:3.10.1": "pause:3.9"}}
REMOVED_FLAG = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--container-runtime=remote\n"}
TARGET = {"lockstep_target_version": "1.34.3"}
# As a terminal starts a job. Tests that run in the background inherit an ignored SIGINT.
FOREGROUND = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}


def role(name, **keywords):
    return {"ansible.builtin.import_role": {"name": f"lockstep.k8s.{name}"}, **keywords}


def test_the_tags_of_another_play_start_no_change(tmp_path):
    inventory = inventory_of(tmp_path, control_plane(tmp_path / "nodes", files=OLD_PAUSE), **TARGET)
    site = tmp_path / "site.yml"

    def run(tag, *playbooks):
        site.write_text(json.dumps([{"import_playbook": f"lockstep.k8s.{name}"} for name in playbooks]))
        before = contents(tmp_path / "nodes")
        done = play(site, inventory, "--tags", tag)
        assert done.status == 0, done.output
        return contents(tmp_path / "nodes") != before

    assert not run("nginx", "reconcile", "kubeadm_upgrade")
    assert run("lockstep_repair", "reconcile", "rollback")
    assert "pause:3.10.1" in (tmp_path / "nodes/cp-1" / CONFIG[1:]).read_text()
    assert not run("nginx", "rollback")


def test_the_host_at_fault_fails_and_no_host_goes_on(tmp_path):
    inventory = inventory_of(tmp_path, control_plane(tmp_path), tree(tmp_path, files=REMOVED_FLAG), **TARGET)
    site = tmp_path / "site.yml"
    later = {"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"msg": "WENT ON"}}]}
    site.write_text(json.dumps([{"import_playbook": "lockstep.k8s.audit"}, later]))
    run = play(site, inventory, env={"ANSIBLE_SHOW_CUSTOM_STATS": "1"})
    assert (run.status, run.failed, "WENT ON" in run.output) == (2, ["worker-1"], False), run.output
    assert '"lockstep_verdict": "blocked"' in run.output


def test_a_refused_repair_fails_the_run_in_check_mode_too(tmp_path):
    versions = {"kubelet": "1.33.1", "kubeadm": "1.33.4", "containerd": "1.7.24"}
    inventory = inventory_of(tmp_path, control_plane(tmp_path), tree(tmp_path, versions=versions))
    for mode in (["--check"], []):
        run = play("reconcile", inventory, *mode, lockstep_fix="kubelet-version-drift")
        assert (run.status, run.failed, run.report["failed"]) == (2, ["worker-1"], True), run.output
        assert run.report["verdict"] != "ready"
        assert run.report["run"]["nodes"]["worker-1"]["outcome"] == "refused"


def test_the_record_has_each_host_before_and_after(tmp_path):
    inventory = inventory_of(tmp_path, control_plane(tmp_path), tree(tmp_path, files=OLD_PAUSE), **TARGET)
    run = play("reconcile", inventory)
    assert "interrupted" not in run.output
    nodes = run.report["run"]["nodes"]
    assert {name: node["outcome"] for name, node in nodes.items()} == {"cp-1": "unchanged", "worker-1": "repaired"}
    assert [nodes["worker-1"][side]["pause image"].rpartition(":")[2] for side in ("before", "after")] == [
        "3.9",
        "3.10.1",
    ]


def test_no_log_keeps_the_report_off_the_terminal(tmp_path):
    inventory = inventory_of(tmp_path, control_plane(tmp_path, files=OLD_PAUSE), **TARGET)
    run = play(playbook_of(tmp_path, role("audit", no_log=True)), inventory)
    assert (run.status, run.report["counts"]["warning"], "pause:3.9" in run.output) == (0, 1, False), run.output


@pytest.fixture
def killed(tmp_path, request):
    """A reconcile that got the signal `request.param` at its second host, where a `ready` report lay before."""
    credentials = '[plugins."io.containerd.grpc.v1.cri".registry.configs."r.example".auth]\npassword = "hunter-file"\n'
    first, second = control_plane(tmp_path, files=OLD_PAUSE), tree(tmp_path, files=OLD_PAUSE)
    second.change({CONFIG: second.text(CONFIG) + credentials, "/var/lib/lockstep/other": ""})
    inventory = inventory_of(tmp_path, first, second, **TARGET, lockstep_report_dir=str(tmp_path / "report"))
    assert play("audit", inventory, lockstep_report_dir=tmp_path / "report").status == 0
    auth = {"lockstep_alias_images": True, "lockstep_registry_auth": {"username": "u", "password": "hunter-variable"}}
    command = ["ansible-playbook", "-i", inventory, "-e", json.dumps(auth), "lockstep.k8s.reconcile"]
    report = tmp_path / "report/report.json"

    def under_way():
        return json.loads(report.read_text()).get("run", {}).get("nodes", {}).get("worker-1", {}).get("current")

    env = environment(ANSIBLE_LOCAL_TEMP=str(tmp_path / "controller"))
    with (
        _journal.lock(str(second.root)),
        open(tmp_path / "errors", "w") as errors,
        subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stderr=errors, **FOREGROUND) as run,
    ):
        try:
            wait_for("the second host's turn", under_way, 120)
        finally:
            os.killpg(run.pid, request.param)
    return tmp_path


@pytest.mark.parametrize("killed", [signal.SIGINT], indirect=True)
def test_after_ctrl_c_the_terminal_says_where_the_run_stood(killed):
    errors = (killed / "errors").read_text()
    assert "NOT READY: reconcile was interrupted" in errors, errors
    assert 'worker-1: unfinished at the step "repair"' in errors
    assert "Steps were completed on cp-1." in errors


@pytest.mark.parametrize("killed", [signal.SIGKILL], indirect=True)
def test_a_killed_run_is_not_ready_and_leaves_no_password(killed):
    report = json.loads((killed / "report/report.json").read_text())
    assert (report["verdict"], report["failed"]) == ("unknown", True)
    assert {name: node["outcome"] for name, node in report["run"]["nodes"].items()} == {
        "cp-1": "repaired",
        "worker-1": "unfinished",
    }
    left = contents(killed / "controller").values()
    assert sum(map(len, left)) > 5000, "the evidence was expected to be there"
    # A node sends a file as base64, in which a word has three spellings.
    words = [b"hunter", *(base64.b64encode(b"x" * shift + b"hunter-file")[4:12] for shift in range(3))]
    assert not any(word in data for data in left for word in words)
