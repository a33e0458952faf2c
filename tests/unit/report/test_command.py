# SPDX-License-Identifier: GPL-3.0-or-later
"""What a printed command may show, and which hosts and checks it names."""

import shlex
from dataclasses import replace

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._plan.selection import repaired_together
from plugins.plugin_utils._report.command import Invocation
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._report.printable import is_harmless
from tests.support.trees import control_plane, findings, fleet_of, tree

OLD_PAUSE = {"/etc/containerd/config.toml": {"pause:3.10.1": "pause:3.8"}}


def words(*nodes, **invocation):
    report = build_report(judge(fleet_of(*nodes, target_version="1.34.3")), command=Invocation(**invocation))
    return shlex.split(" ".join(findings(report, "pause-image-mismatch")[0]["command"]["parts"]))


@pytest.mark.parametrize("name", ["a b", "w;date", "$(date)", "!w", "w*", "-e", "@file", "fe80::1", "w,x", "w[0]"])
def test_ansible_takes_the_limit_for_just_these_hosts(tmp_path, name):
    line = words(control_plane(tmp_path), tree(tmp_path, name, OLD_PAUSE))
    inventory = InventoryManager(DataLoader(), parse=False)
    for host in ("cp-1", name, "w", "w1", "x"):
        inventory.add_host(host, "all")
    inventory.subset(line[line.index("--limit") + 1])
    assert {host.name for host in inventory.get_hosts("all")} == {"cp-1", name}


def test_many_hosts_get_the_runs_own_limit_and_the_others_are_spared(tmp_path):
    workers = [tree(tmp_path, f"w-{number}", OLD_PAUSE) for number in range(14)]
    other = tree(tmp_path, "w-other", {"/etc/containerd/config.toml": {"pause:3.10.1": "pause:3.9"}})
    line = words(control_plane(tmp_path), *workers, other, scope=("east", "k8s"))
    assert line[line.index("--limit") + 1] == "east"
    assert "lockstep_hosts=k8s" in line
    assert r'{"lockstep_fix": "{{ {\"w-other\": \"\"}.get(inventory_hostname, \"pause-image-mismatch\") }}"}' in line


def test_faults_that_keep_one_service_from_starting_are_repaired_together(tmp_path):
    seen = judge(fleet_of(tree(tmp_path, files=OLD_PAUSE), target_version="1.34.3")).findings[0]
    seen = replace(seen, host=replace(seen.host, node=replace(seen.host.node, live=True)))

    def fault(check, blocks_restart_of):
        diagnostic = replace(seen.diagnostic, severity="blocker", blocks_restart_of=blocks_restart_of)
        return replace(seen, check=replace(seen.check, id=check), diagnostic=diagnostic)

    faults = [fault("a", "kubelet"), fault("b", "kubelet"), fault("c", "runtime"), fault("d", None)]
    assert [repaired_together(one, faults) for one in faults] == [["a", "b"], ["b", "a"], ["c"], ["d"]]


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("ansible_user", "ops", True),
        ("ansible_become_password", "x", False),
        ("anything_else", "x", False),
        ("lockstep_registry_auth", {"username": "u", "password": "x"}, False),
        ("lockstep_package_repository", "https://example.com/x/{minor}", False),
        ("lockstep_drain_options", "--force --timeout 5s", True),
        ("lockstep_drain_options", "--force --token x", False),
        ("lockstep_kubeadm_options", ["--patches", "/etc/patches"], True),
        ("lockstep_kubeadm_options", "--certificate-key=x", False),
        ("ansible_ssh_common_args", "-J jump -o StrictHostKeyChecking=no", True),
        ("ansible_ssh_common_args", "-o ProxyCommand='ssh -W %h:%p -q jump'", True),
        ("ansible_ssh_common_args", "-o ProxyCommand='sshpass -p x ssh -W %h:%p jump'", False),
        ("ansible_ssh_common_args", "-o ProxyCommand='ssh jump nc --proxy-auth u:x %h %p'", False),
        ("ansible_ssh_common_args", "-oSetEnv=TOKEN=x", False),
        ("ansible_ssh_common_args", "-o ProxyCommand='ssh jump sshpass -p x ssh inner'", False),
        ("ansible_ssh_common_args", "'", False),
    ],
)
def test_only_what_is_known_to_be_harmless_is_shown(name, value, shown):
    assert is_harmless(name, value) is shown


def test_credentials_among_kubeadms_arguments_are_not_saved(tmp_path):
    given = "--patches /etc/patches --certificate-key=hunter2"
    report = build_report(judge(fleet_of(control_plane(tmp_path), kubeadm_options=given, kubeadm_apply_options=given)))
    assert "hunter2" not in str(report)
    assert report["nodes"]["cp-1"]["options"]["kubeadm_options"][:2] == ["--patches", "/etc/patches"]
