import time
from dataclasses import replace

import pytest

from plugins.plugin_utils._checks.api_removed import api_removed
from plugins.plugin_utils._model.answers import Answers, DeprecatedApi, DeprecatedRequests
from plugins.plugin_utils._model.base import Problem
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support.checks import run_check
from tests.support.clusters import live, member, reply
from tests.support.trees import control_plane

POLICIES = DeprecatedApi("admissionregistration.k8s.io", "v1beta1", "validatingadmissionpolicies", "1.34", "v1", 2)
ONLY_BETA = DeprecatedApi("resource.k8s.io", "v1beta1", "deviceclasses", "1.34", "v1beta1", 40)


def judged(tmp_path, *answers, target="1.34.3"):
    members = [
        member(live(control_plane(tmp_path, f"cp-{number}"), reply()), target_version=target)
        for number in range(1, len(answers) + 1)
    ]
    inputs = [(replace(node, answers=one), options) for (node, options), one in zip(members, answers, strict=True)]
    [cluster] = build_fleet(inputs, time.time()).clusters
    return run_check(api_removed, cluster)


def calls(*apis, since=0.0):
    return Answers(deprecated=DeprecatedRequests(since, list(apis)))


def test_the_requests_of_all_api_servers_are_one_finding(tmp_path):
    [one] = judged(tmp_path, calls(POLICIES, since=86400), calls(), calls(replace(POLICIES, writes=1), since=90000))
    assert (one.severity, one.hosts, one.expected) == ("warning", ("cp-1", "cp-3"), "admissionregistration.k8s.io/v1")
    assert one.found == "4 reads and 1 writes since 1970-01-02 00:00 UTC"


@pytest.mark.parametrize(
    ("api", "target", "severities"),
    [
        (replace(POLICIES, removed_in="1.35"), "1.34.3", []),
        (replace(POLICIES, removed_in="1.35"), "1.35.0", ["warning"]),
        (POLICIES, "1.33.5", []),
        (ONLY_BETA, "1.34.3", ["info"]),
        (replace(ONLY_BETA, writes=1), "1.34.3", ["warning"]),
        (replace(ONLY_BETA, writes=1, removed_in="1.35"), "1.35.0", ["info"]),
    ],
)
def test_only_what_the_target_drops_and_the_control_plane_does_not_explain_is_a_warning(
    tmp_path, api, target, severities
):
    assert [one.severity for one in judged(tmp_path, calls(api), target=target)] == severities


def test_an_api_server_that_was_not_heard_is_unknown_and_the_others_still_count(tmp_path):
    refused = Answers(errors={"deprecated": Problem("403", certain=False)})
    found = judged(tmp_path, calls(POLICIES), refused)
    assert sorted((one.severity, one.hosts) for one in found) == [("unknown", ("cp-2",)), ("warning", ("cp-1",))]
