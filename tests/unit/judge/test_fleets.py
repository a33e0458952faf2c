"""Every fleet of tests/data/fleets, judged and repaired in this process."""

import time
from dataclasses import replace

import pytest
import yaml
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from plugins.module_utils._change import _apply
from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._kubespray.inventory import NodeAccess, read_kubespray
from plugins.plugin_utils._plan.fleet import plan_fleet
from plugins.plugin_utils._plan.planner import new_change_set, plan_host
from plugins.plugin_utils._plan.wire import to_request
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._read.round_trips import of_local_tree
from plugins.plugin_utils._report import saved
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._report.write import to_json
from plugins.plugin_utils._variables import options as _options
from tests.support import fleets
from tests.support.kubespray import host_variables


def given_by(arguments, directory):
    """The options, without the prefix, that a fleet's arguments of ansible-playbook set for all hosts."""
    match arguments:
        case ["-e", file] if file.startswith("@"):
            variables = yaml.safe_load((directory / file[1:]).read_text())
        case ["-e", assignment]:
            variables = dict([assignment.split("=")])
        case [playbook]:
            variables = yaml.safe_load((directory / playbook).read_text())[0]["tasks"][-1]["lockstep.k8s.fleet_audit"]
        case _:
            variables = {}
    return {name.removeprefix(_options.PREFIX): value for name, value in variables.items()}


def member(directory, name, given):
    variables, templar = host_variables(directory, name)
    _options.refuse_misspelt(variables)
    values = {key: variables[_options.PREFIX + key] for key in _options.NAMES if _options.PREFIX + key in variables}
    groups = variables["group_names"]
    options = _options.overlay(_options.parse_options(templar.template(values), name, groups), given, name, groups)
    node = read_node(name, of_local_tree(options), options, groups)
    kubespray = read_kubespray(variables, templar, node, options, NodeAccess(of_local_tree(options)))
    return replace(node, kubespray=kubespray), options


def judged(name, directory):
    inventory = fleets.lay_out(name, directory)
    inventory.rename(inventory.with_stem("hosts"))
    return judged_again(name, directory)


def judged_again(name, directory):
    inventory = next(directory.glob("hosts.*"))
    arguments = fleets.description(name)["expected"].get("options", [])
    given = given_by(arguments, directory)
    if "from_reports" in given:
        return judge(build_fleet(saved.load([str(directory / given["from_reports"])]).nodes.values(), time.time()))
    host_variables(directory, next(iter(fleets.description(name)["nodes"])))  # starts Ansible's plugin loader
    hosts = list(InventoryManager(DataLoader(), [str(inventory)]).hosts)
    read = arguments[1:] if arguments[:1] == ["--limit"] else hosts
    members = [member(directory, str(host), given) for host in read]
    return judge(build_fleet(members, time.time(), [host for host in hosts if host not in read]))


def empty_change_set(host):
    return new_change_set(host, of_local_tree(host.options))


def carry_out(planned, check):
    for one in planned.plans.values():
        if not one.change_set.empty:
            reply = _apply.apply({**to_request(one.change_set, f"run-{time.time_ns()}"), "check": check})
            assert check or reply["outcome"] == "repaired", reply


def verify_repair(name, directory, judgement, expected):
    before = fleets.files(directory)
    planned = plan_fleet(judgement, empty_change_set)
    foreseen_ready = not planned.leave_a_blocker
    carry_out(planned, check=True)
    assert fleets.files(directory) == before
    carry_out(planned, check=False)
    after = fleets.files(directory)
    again = judged_again(name, directory) if after != before else judgement
    report = build_report(again)
    assert fleets.faults_after_reconcile(report, expected, before, after) == []
    assert foreseen_ready == (report["verdict"] == "ready")
    assert all(one.change_set.empty for one in plan_fleet(again, empty_change_set).plans.values())


@pytest.mark.parametrize("name", [name for name in fleets.NAMES if name != "misspelt-target"])
def test_a_fleet_gives_what_it_must(tmp_path, name):
    judgement = judged(name, tmp_path)
    report = build_report(judgement)
    expected = fleets.description(name)["expected"]
    assert fleets.faults(report, expected) == []
    assert "hunter" not in to_json(report).lower()
    for host in judgement.fleet.judged:
        own = [seen for seen in judgement.findings if seen.host is host]
        if not any(seen.counts and seen.diagnostic.fix and seen.diagnostic.severity != "info" for seen in own):
            assert plan_host(empty_change_set(host), own, None).change_set.empty
    if expected.get("reconcile", True) and not expected.get("playbooks", True):
        verify_repair(name, tmp_path, judgement, expected)


def test_the_fleet_with_a_misspelt_target_is_not_judged(tmp_path):
    with pytest.raises(BadInput, match="lockstep_target_verison"):
        judged("misspelt-target", tmp_path)
