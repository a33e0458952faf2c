"""The roles' argument specs take every spelling that the playbooks take."""

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.plugin_utils._variables.options import NAMES, parse_options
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
    "hosts": ["workers:!edge", ["workers", "edge"]],
    "kubeadm_options": ["--patches /p", "[--patches, /p]", ["--v", 2]],
    "drain_options": ["--force --delete-emptydir-data", ["--force"]],
}


@pytest.mark.parametrize(("name", "value"), [(name, value) for name in SPELLINGS for value in SPELLINGS[name]])
def test_a_spelling_passes(name, value):
    if name in NAMES:
        parse_options({name: value})
    assert ArgumentSpecValidator(SPEC).validate({f"lockstep_{name}": value}).error_messages == []
