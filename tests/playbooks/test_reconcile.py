"""reconcile, its parts and rollback, on trees."""

import re

import pytest

from tests.support.playbooks import inventory_of, play, playbook_of
from tests.support.trees import contents, control_plane, findings, tree

CONFIG = "/etc/containerd/config.toml"
FAULTS = {
    CONFIG: {"pause:3.10.1": "pause:3.9"},
    "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--container-runtime=remote\r\n",
}


@pytest.fixture
def hosts(tmp_path):
    return tree(tmp_path / "nodes", files=FAULTS), control_plane(tmp_path / "nodes", files=FAULTS)


@pytest.fixture
def inventory(tmp_path, hosts):
    return inventory_of(tmp_path, *hosts, lockstep_target_version="1.34.3")


def outcomes(run):
    return {host: repair["outcome"] for repair in run.report["repairs"] for host in repair["hosts"]}


def without_journal(directory):
    return {path: data for path, data in contents(directory).items() if "/var/lib/lockstep/" not in str(path)}


def test_check_mode_predicts_the_run_and_rollback_undoes_it(tmp_path, inventory):
    before = contents(tmp_path / "nodes")
    check = play("reconcile", inventory, "--check", "--diff")
    assert contents(tmp_path / "nodes") == before
    assert re.search(r"^\+.*registry.k8s.io/pause:3.10.1", check.output, re.M), check.output
    assert (check.report["verdict"], set(outcomes(check).values())) == ("blocked", {"planned"})

    real = play("reconcile", inventory)
    assert (real.status, real.report["verdict"], findings(real.report)) == (0, "ready", [])
    assert (check.status, check.changed) == (real.status, real.changed) == (0, {"cp-1": 1, "worker-1": 1})
    assert [repair["changes"] for repair in check.report["repairs"]] == [r["changes"] for r in real.report["repairs"]]
    assert re.findall(r"^changed: \[(\S+)\]", real.output, re.M) == ["cp-1", "worker-1"]

    repaired = contents(tmp_path / "nodes")
    assert play("rollback", inventory, "--check").changed == real.changed
    assert contents(tmp_path / "nodes") == repaired
    assert play("rollback", inventory).status == 0
    assert without_journal(tmp_path / "nodes") == before
    assert not any(play("rollback", inventory).changed.values())


def test_rollback_refuses_to_overwrite_a_later_edit(inventory, hosts):
    play("reconcile", inventory)
    hosts[0].change({CONFIG: {"version = 2": "version = 2  # mine"}})
    run = play("rollback", inventory)
    assert (run.status, run.changed) == (2, {"cp-1": 1, "worker-1": 0})
    assert CONFIG in run.output
    assert "# mine" in hosts[0].text(CONFIG)


def test_after_a_failure_no_further_host_is_changed(inventory, hosts):
    worker, first = hosts
    first.change({"/var/lib/lockstep": "a file, where the backups would go"})
    before = contents(worker.root)
    run = play("reconcile", inventory, lockstep_fail_on="never")
    assert run.status != 0
    assert outcomes(run) == {"cp-1": "restored", "worker-1": "not-attempted"}
    assert contents(worker.root) == before


def test_workers_go_in_batches(tmp_path):
    workers = [tree(tmp_path, f"w{number}", {CONFIG: FAULTS[CONFIG]}) for number in range(3)]
    inventory = inventory_of(tmp_path, *workers, control_plane(tmp_path, files=FAULTS))
    run = play("reconcile", inventory, "-e", "lockstep_serial=2 lockstep_target_version=1.34.3")
    tasks = [sorted(re.findall(r"^changed: \[(\S+)\]", task, re.M)) for task in run.output.split("TASK [")]
    assert [hosts for hosts in tasks if hosts] == [["cp-1"], ["w0", "w1"], ["w2"]]


def test_a_role_used_alone_repairs_its_own_and_fails_for_no_other(tmp_path, inventory):
    roles = [{"ansible.builtin.import_role": {"name": f"lockstep.k8s.{name}"}} for name in ("pause_image", "reconcile")]
    alone = play(playbook_of(tmp_path, roles[0]), inventory)
    assert (alone.status, [finding["check"] for finding in findings(alone.report)]) == (0, ["kubelet-flag-removed"])
    assert findings(play(playbook_of(tmp_path, *roles), inventory).report) == []


@pytest.mark.parametrize(
    ("playbook", "target", "message"),
    [
        ("reconcile", "1.34", "only an audit assumes a patch"),
        ("kubeadm_upgrade", "1.34.3", "only a live host can be upgraded"),
        ("kubeadm_upgrade", "", "needs lockstep_target_version"),
    ],
)
def test_what_cannot_be_carried_out_changes_nothing(tmp_path, inventory, playbook, target, message):
    before = contents(tmp_path / "nodes")
    run = play(playbook, inventory, lockstep_target_version=target)
    assert (run.status, message in run.output) == (2, True), run.output
    assert contents(tmp_path / "nodes") == before
