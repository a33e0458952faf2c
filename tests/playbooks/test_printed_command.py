# SPDX-License-Identifier: GPL-3.0-or-later
"""A printed `run:` line, pasted into a shell in another directory."""

import json
import re
import subprocess
import sys

import yaml

from tests.support.playbooks import environment, inventory_of, play, playbook_of, shell
from tests.support.trees import VERSIONS, contents, control_plane, tree

CONFIG = "/etc/containerd/config.toml"
FLAG = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--container-runtime=remote\n"}
LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}


def pause(tag):
    return {CONFIG: {"pause:3.10.1": f"pause:{tag}"}}


def printed(output, title):
    """The command of the finding whose first line holds `title`, as the terminal shows it."""
    return re.search(rf"{re.escape(title)}.*?\n  run: (.*?[^\\])\n", output, re.S)[1]


def paste(line, directory):
    """The files that the line changes, once `--check` is taken off."""
    before = contents(directory)
    done = subprocess.run(
        ["bash", "-c", line.replace("--check", "")],
        cwd="/",
        env=environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert "PLAY RECAP" in done.stdout, done.stdout + done.stderr
    after = contents(directory)
    changed = [str(path.relative_to(directory)) for path in before if before[path] != after.get(path)]
    return sorted(changed), done.stdout


def test_it_brings_the_inventories_the_variables_and_the_vault_and_no_secret(tmp_path):
    home = tmp_path / "the operator's (a;b)"
    control_plane(home, files=pause("3.9"))
    tree(home, "worker-1", pause("3.8") | FLAG)
    tree(home, "worker-2", pause("3.7"))
    (home / "planes.ini").write_text("cp-1\n")
    (home / "my workers.ini").write_text("worker-1\nworker-2\n")
    (home / "password").write_text("hunter2-vault\n")
    variables = {"lockstep_root": "{{ inventory_hostname }}", "lockstep_versions": VERSIONS, "key": "hunter2-file"}
    (home / "vars.yml").write_text(yaml.safe_dump(variables))
    shell("ansible-vault encrypt --vault-password-file password vars.yml", home)
    audit = play(
        "audit",
        "planes.ini",
        *("-i", "my workers.ini", "-e", "@vars.yml", "--vault-password-file", "password", "-c", "local", "--check"),
        *("-e", "lockstep_target_version=1.34 ansible_user=ops ansible_password=hunter2 colour=hunter2"),
        *("--ssh-common-args=-o ProxyCommand='sshpass -p hunter2 ssh jump'",),
        cwd=home,
        lockstep_ignore=[{"check": "kubelet-flag-removed", "reason": "it's planned"}],
        lockstep_registry_auth={"username": "u", "password": "hunter2"},
        lockstep_target_runtime_version="2.1",
    )
    assert not any(b"hunter2" in text for text in (audit.output.encode(), *audit.files.values()))
    [command] = (one["command"] for one in audit.report["findings"] if one["found"] == "registry.k8s.io/pause:3.8")
    assert set(command["withheld"]) == {"ansible_password", "colour", "lockstep_registry_auth", "--ssh-common-args"}
    line = printed(audit.output, "pause:3.8, not")
    assert "-e ansible_user=ops" in line

    changed, output = paste(line, home)
    assert changed == [f"worker-1{CONFIG}"]
    assert "waived: it's planned" in output
    assert "and containerd 2.1" in output


def test_it_brings_what_a_play_and_a_modules_options_gave(tmp_path):
    control_plane(tmp_path, files=pause("3.9"))
    tree(tmp_path, "worker-1", pause("3.8") | FLAG)
    inventory = tmp_path / "hosts.yml"
    # Each play variable outranks one of the inventory.
    stale = {"lockstep_root": str(tmp_path / "nowhere"), "lockstep_pause_image": "example.com/wrong/pause:1"}
    inventory.write_text(yaml.safe_dump({"all": {"vars": stale, "hosts": {"cp-1": None, "worker-1": None}}}))
    waiver = {"check": "kubelet-flag-removed", "hosts": ["worker-1"], "reason": "known"}
    playbook = playbook_of(
        tmp_path,
        {"lockstep.k8s.node_info": {"root": f"{tmp_path}/{{{{ inventory_hostname }}}}"}},
        {"lockstep.k8s.fleet_audit": {"target_version": "1.34.3", "ignore": [waiver]}, "run_once": True},
        vars={
            **LOCAL,
            "lockstep_versions": VERSIONS,
            "lockstep_pause_image": "registry.k8s.io/pause:3.10",
            "lockstep_drain_options": ["--force"],
        },
    )
    line = printed(play(playbook, inventory).output, "pause:3.8, not")
    assert json.dumps({"lockstep_drain_options": ["--force"]}) in line
    assert "lockstep_probe" not in line

    changed, output = paste(line, tmp_path)
    assert changed == [f"worker-1{CONFIG}"]
    assert 'registry.k8s.io/pause:3.10"' in (tmp_path / f"worker-1{CONFIG}").read_text()
    assert "waived: known" in output


def test_the_line_of_saved_reports_repairs_the_host_and_only_that_check(tmp_path):
    nodes = control_plane(tmp_path, files=pause("3.9")), tree(tmp_path, "worker-1", pause("3.8") | FLAG)
    inventory = inventory_of(tmp_path, *nodes)
    play("audit", inventory, lockstep_target_version="1.34.3", lockstep_report_dir=tmp_path / "saved")
    judged = play("audit", inventory, lockstep_from_reports=tmp_path / "saved")
    line = printed(judged.output, "[kubelet-flag-removed]")
    assert "lockstep_root" not in line  # the inventory says it
    assert paste(line, tmp_path)[0] == ["worker-1/etc/default/kubelet"]


def test_a_variable_that_the_audit_cannot_work_out_and_does_not_use_is_only_named(tmp_path):
    inventory = inventory_of(tmp_path, control_plane(tmp_path, files=pause("3.9")))
    (tmp_path / "password").write_text("other\n")
    locked = shell("ansible-vault encrypt_string --vault-password-file password x 2>/dev/null", tmp_path).strip()
    (tmp_path / "vars.yml").write_text(f"unused: {locked}\n")
    (tmp_path / "play.yml").write_text(
        "- hosts: all\n  gather_facts: false\n  become_user: ops\n  roles: [lockstep.k8s.audit]\n  vars:\n"
        "    lockstep_registry_auth: {username: u, password: '{{ unused }}'}\n"
        "    lockstep_drain_timeout: '{{ unused }}'\n"
    )
    run = play(tmp_path / "play.yml", inventory, "-e", f"@{tmp_path}/vars.yml", lockstep_target_version="1.34.3")
    assert run.status == 0, run.output
    [command] = (one["command"] for one in run.report["findings"] if one["check"] == "pause-image-mismatch")
    assert set(command["withheld"]) == {"lockstep_registry_auth", "lockstep_drain_timeout"}
    assert "--become-user ops" in command["parts"]
