"""kubespray's own assertions, evaluated ahead of its run."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._checks.kubespray_assertion import kubespray_assertion
from plugins.plugin_utils._checks.kubespray_variable import kubespray_variable
from plugins.plugin_utils._fixes.diagnostic import Diagnostic
from plugins.plugin_utils._kubespray.inventory import read_kubespray
from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._model.kubespray import Kubespray, Variable
from plugins.plugin_utils._model.node import Machine
from plugins.plugin_utils._model.options import Options
from tests.support.assertions import asserting_checkout
from tests.support.kubespray import CLUSTER_VARS, DECLARED, HOSTS, cluster_of, host_variables, joined, write


@pytest.fixture
def read(tmp_path):
    checkout = asserting_checkout(tmp_path / "checkout")

    def read(text="", host="cp-1", files=(), machine=None, **given):
        inventory = write(tmp_path / "inventory", {"hosts.ini": HOSTS, CLUSTER_VARS: text, **dict(files)})
        variables, templar = host_variables(inventory, host, checkout)
        variables |= {"_lockstep_kubespray_run": True, **given}
        return read_kubespray(variables, templar, joined(host, machine=machine), Options(kubespray_dir=str(checkout)))

    return read


def failed(kubespray):
    return {each.task: list(each.variables) for each in kubespray.assertions if each.message}


def unchecked(kubespray):
    return [each.task for each in kubespray.assertions if not each.message]


def verdicts(check, kubespray):
    return [each for each in check.run(cluster_of([(joined(), kubespray)]).hosts[0]) if isinstance(each, Diagnostic)]


def blockers(kubespray):
    return [each for each in verdicts(kubespray_variable, kubespray) if each.severity == "blocker"]


CASES = {
    "": {},
    "charts_enabled: 'false'": {"Switches are booleans": ["charts_enabled"]},
    "kubelet_static_pod_path: /x": {"Nothing is obsolete": ["kubelet_static_pod_path"]},
    "mode: odd": {"The mode is known": ["mode"]},
    "mode: '{{ other }}'\nother: odd": {"The mode is known": ["mode", "other"]},
    "mode: odd\nconvert: true": {},
    "mode: '{{ nowhere }}'": {},
    "mode: odd\nlate: true": {},
    "balancer_enabled: true": {"ARP is strict": []},
    "balancer_enabled: true\nstrict_arp: true": {},
    "b_id: 256": {},
    "plugin: b": {},
    "plugin: b\nb_id: 256": {"The id fits": ["b_id"]},
    "plugin: b\nb_id: text": {"The id fits": ["b_id"]},
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_an_assertion_fails_where_the_run_would(read, text, expected):
    assert failed(read(text)) == expected


def test_what_only_the_run_knows_is_listed_as_not_checked(read):
    kubespray = read(ansible_memtotal_mb=1)
    assert unchecked(kubespray) == ["Ansible is ancient", "Memory suffices", "The probe ran"]
    (listed,) = verdicts(kubespray_assertion, kubespray)
    assert listed.severity == "info"
    assert "roles/prepare/tasks/verify.yml:2,4" in listed.remedy


def test_the_kernel_is_the_machines(read):
    assert failed(read("mode: fancy", machine=Machine("cp-1", "amd64", "4.18.0"))) == {"The kernel is recent": ["mode"]}


def test_each_host_is_judged_by_its_own_variables(read):
    files = {"hosts.ini": HOSTS + "worker-2 mode=odd\nWorker-3\nworker-4\n" + DECLARED}
    found = [list(failed(read("", host, files))) for host in ("worker-1", "worker-2", "Worker-3", "worker-4")]
    assert found == [[], ["The mode is known"], ["Names are lower case"], []]


@pytest.mark.parametrize(("hosts", "expected"), [(["cp-1", "worker-1"], []), (["worker-1"], ["Switches are booleans"])])
def test_run_once_falls_to_the_first_host_within_the_limit(read, hosts, expected):
    assert list(failed(read("charts_enabled: 'no'", "worker-1", ansible_play_hosts_all=hosts))) == expected


@pytest.mark.parametrize("gating", [True, False])
def test_the_limit_counts_only_if_it_is_kubesprays(read, gating):
    assert bool(failed(read(ansible_limit="cp-1", _lockstep_kubespray_run=gating))) == gating


@pytest.mark.parametrize(
    ("only", "skip", "runs"), [("prepare", "x", True), ("other", "x", False), ("all", "prepare", False)]
)
def test_tags_select_the_assertions(read, only, skip, runs):
    assert bool(failed(read("mode: odd", ansible_run_tags=[only], ansible_skip_tags=[skip]))) == runs


def test_a_lookup_is_not_run(read, tmp_path):
    kubespray = read(f"store_password: \"{{{{ lookup('password', '{tmp_path}/written') }}}}\"")
    assert "The password is long" in unchecked(kubespray)
    assert not (tmp_path / "written").exists()


def test_a_secret_is_not_quoted(read):
    kubespray = read("store_password: hunter")
    assert failed(kubespray) == {"The password is long": ["store_password"]}
    assert "hunter" not in repr(kubespray)


def test_one_variable_gives_one_finding_with_kubesprays_message(read):
    kubespray = read("\nkube_version: 1.29.0")
    (found,) = blockers(kubespray)
    assert found.summary.endswith('"Kubernetes is recent" (roles/validate/tasks/main.yml:1): 1.29.0 is before 1.33.0')
    assert found.source.line == 2
    assert [each.severity for each in verdicts(kubespray_assertion, kubespray)] == ["info"]


@pytest.mark.parametrize(("text", "new"), [("kube_version: v1.33.4", "1.33.4"), ("kubelet_static_pod_path: /x", None)])
def test_a_clear_edit_is_offered(read, text, new):
    (found,) = blockers(read(text))
    assert found.inventory_edit.new == new


def test_a_failure_that_no_variable_causes_has_its_own_check(read):
    found, _ = verdicts(kubespray_assertion, read(files={"hosts.ini": HOSTS + "[etcd]\nworker-1\n"}))
    assert found.summary.endswith("Add an etcd host.")


def test_a_variable_that_an_old_report_holds_as_refused_still_blocks():
    old = Kubespray("2.31.0", variables={"kubelet_static_pod_path": Variable(Source("all.yml", 1))})
    (found,) = verdicts(kubespray_variable, replace(old, refused=["kubelet_static_pod_path"]))
    assert found.severity == "blocker"
