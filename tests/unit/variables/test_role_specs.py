"""The roles' argument specs take every spelling that the playbooks take."""

import re

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.plugin_utils._variables.options import VARIABLES, parse_options
from tools import generate_specs

SPEC = {
    name: option
    for text in generate_specs.specs().values()
    for name, option in yaml.safe_load(text)["argument_specs"]["main"]["options"].items()
}
SPELLINGS = {
    "target_version": ["v1.34.3", "1.34"],
    "versions": ["{kubelet: 1.33.4, cri-o: 1.33.0}", '{"kubelet": "1.33.4"}', {"kubelet": "1.33.4"}],
    "registry_auth": ["{username: a, password: b}", {"username": "a", "password": "b"}],
    "ignore": [
        "config-drift,package-unheld",
        "[{check: config-drift, hosts: ['w-[1:4]']}]",
        [{"check": "config-drift"}],
    ],
    "fix": ["", "config-drift", "[config-drift, package-unheld]", []],
    "from_reports": ["a,b/*.json", "[a, b]", ["a"]],
    "serial": ["3", 3],
    "drain_timeout": ["600"],
    "drain": ["true", "Yes", "off", "0", False],
    "kubeadm_options": ["--patches /p", "[--patches, /p]", ["--v", 2]],
    "drain_options": ["--force --delete-emptydir-data", ["--force"]],
}


@pytest.mark.parametrize(("name", "value"), [(name, value) for name in SPELLINGS for value in SPELLINGS[name]])
def test_a_spelling_passes(name, value):
    VARIABLES[name].parse(value)
    assert ArgumentSpecValidator(SPEC).validate({f"lockstep_{name}": value}).error_messages == []


def test_the_generated_files_are_current():
    for path, text in generate_specs.files().items():
        assert path.read_text() == text, "run `make docs`"


def test_a_variable_names_only_roles_that_exist():
    assert {role for variable in VARIABLES.values() for role in variable.roles or ()} <= set(generate_specs.ROLES)


@pytest.mark.parametrize("role", generate_specs.ROLES)
def test_the_defaults_of_a_role_set_nothing_until_they_are_uncommented(role):
    text = (generate_specs.ROOT / "roles" / role / "defaults/main.yml").read_text()
    assert yaml.safe_load(text) is None
    uncommented = yaml.safe_load(re.sub(r"^# (lockstep_\w+:)", r"\1", text, flags=re.M))
    assert "lockstep_target_version" in uncommented
    saved = {name: uncommented.get(f"lockstep_{name}") for name, variable in VARIABLES.items() if variable.saved}
    assert parse_options({**saved, "root": uncommented["lockstep_root"]}) == parse_options({})
