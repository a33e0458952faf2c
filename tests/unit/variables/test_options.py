import datetime

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._model.options import Waiver
from plugins.plugin_utils._variables.options import overlay, parse_options


@pytest.mark.parametrize(
    ("name", "string", "native"),
    [
        ("drain", "true", True),
        ("probe_images", "no", False),
        ("serial", "3", 3),
        ("target_version", "v1.34.3", "1.34.3"),
        ("fix", "package-unheld, kubelet-too-new", ["package-unheld", "kubelet-too-new"]),
        ("fix", '["package-unheld"]', ["package-unheld"]),
        ("versions", "{kubelet: 1.30, containerd: 1.7.24}", {"kubelet": "1.30", "containerd": "1.7.24"}),
        (
            "ignore",
            "[{check: config-drift, until: 2030-01-31}]",
            [{"check": "config-drift", "until": datetime.date(2030, 1, 31)}],
        ),
    ],
)
def test_a_string_from_the_command_line_equals_yaml(name, string, native):
    assert parse_options({name: string}) == parse_options({name: native}) != parse_options({})


@pytest.mark.parametrize(
    ("name", "value", "says"),
    [
        ("target_version", 1.3, "quote it"),
        ("target_version", "latest", "such as 1.34.3"),
        ("target_version", "34.3", "Kubernetes version"),
        ("target_version", "1.34.x", "Kubernetes version"),
        ("versions", {"containerd": 1.7}, "entry containerd"),
        ("versions", {"crio": "1.33.0"}, "cri-o"),
        ("serial", "0", "1 or more"),
        ("drain", "maybe", "true or false"),
        ("fail_on", "error", "blocker, warning, never"),
        ("ignore", "pause-mismatch", "did you mean pause-image-mismatch"),
        ("ignore", [{"check": "config-drift", "host": "a"}], "not 'host'"),
        ("ignore", [{"check": "config-drift", "until": "soon"}], "not a date"),
        ("image_repository", "https://me:hunter2@a.example", "no scheme"),
        ("pause_image", "me:hunter2@a.example/pause", "must be an image"),
        ("package_repository", "mirror.example/{major}", "must be a URL"),
        ("root", "", "is empty"),
    ],
)
def test_a_bad_value_names_its_variable(name, value, says):
    with pytest.raises(BadInput, match=f"^lockstep_{name} .*{says}") as raised:
        parse_options({name: value})
    assert "hunter2" not in str(raised.value)


def test_an_empty_lockstep_fix_repairs_nothing():
    assert parse_options({"fix": ""}).fix == []


def test_a_waiver_for_a_group_holds_for_its_host():
    given = {"ignore": [{"check": "config-drift", "hosts": "edge"}]}
    assert parse_options(given, "worker-1", ["edge"]).ignore == [Waiver("config-drift", ["worker-1"])]


def test_an_overlay_lays_the_given_keys_even_at_their_defaults():
    inventory = parse_options({"fail_on": "never", "serial": 3, "ignore": "config-drift", "drain": True})
    assert overlay(inventory, {"fail_on": "blocker", "drain": False}, "a", []) == parse_options(
        {"serial": 3, "ignore": "config-drift"}
    )
    assert overlay(inventory, {"ignore": []}, "a", []).ignore == []
