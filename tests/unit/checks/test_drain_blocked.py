"""What the answers mean. tests/live/test_dry_runs.py gets them from a real API server."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._checks._api import NOT_ASKED
from plugins.plugin_utils._checks.drain_blocked import drain_blocked
from plugins.plugin_utils._checks.webhook_at_risk import webhook_at_risk
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.answers import Answers
from plugins.plugin_utils._model.base import Problem
from plugins.plugin_utils._model.dry_runs import Drains, Obstacle, Refusal, Webhook
from plugins.plugin_utils._model.kubeadm import Api, ApiNode, Budget, Kubeadm
from plugins.plugin_utils._model.kubelet import Kubelet
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._policy import admission, drains
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._policy.probes import cluster as questions
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._variables.options import parse_options
from tests.support import kubespray
from tests.support.checks import run_check

BARE = Obstacle("no-controller", "w-1", "Pod shop/debug", pods=["shop/debug"])
LOCAL = Obstacle("local-data", "w-1", "Deployment shop/cache", pods=["shop/cache-1"])
CLOSED = Obstacle("budget", "w-1", "PodDisruptionBudget shop/db", "it is closed", ["shop/db-0"])
STUCK = Obstacle("terminating", "w-1", "Pod shop/old", pods=["shop/old"])
HOOK = "ValidatingWebhookConfiguration guard"


def answered(*obstacles, **more):
    return Answers(drains=Drains({"cp-1": "", "cp-2": "", "w-1": ""}, list(obstacles)), **more)


def fleet(answers=None, states=None, worker="1.33.4", spray=None, api=None, **options):
    listed = [ApiNode(name, **{"ready": True, **(states or {}).get(name, {})}) for name in ("cp-1", "cp-2", "w-1")]
    nodes = []
    for own in listed:
        plane = own.name != "w-1"
        view = Api("admin.conf", plane, version="1.33.4", own_node=own, nodes=listed, **(api or {}))
        node = Node(own.name, True, role="control_plane" if plane else "worker", kubespray=spray)
        kubeadm = Kubeadm(joined=True, ca="ca", node_name=own.name, api=view)
        kubelet = Kubelet(version="1.33.4" if plane else worker)
        nodes.append(replace(node, kubeadm=kubeadm, kubelet=kubelet, answers=answers if own.name == "cp-1" else None))
    return build_fleet([(node, parse_options({"target_version": "1.34.3", **options})) for node in nodes], 0)


def found(*args, check=drain_blocked, **options):
    return run_check(check, fleet(*args, **options).clusters[0])


def severities(*args, **options):
    return {one.object: one.severity for one in found(*args, **options)}


def test_one_host_asks_for_the_cluster_and_only_with_a_target():
    def asking(**options):
        return [host.name for host in fleet(**options).judged if "drains" in dict(questions.needs(host))]

    assert (asking(), asking(target_version=None)) == (["cp-1"], [])


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ("", [BARE, LOCAL, CLOSED, STUCK]),
        ("--force --delete-local-data", [CLOSED, STUCK]),
        ("--force=false --delete-emptydir-data=true --grace-period 5", [BARE, CLOSED, STUCK]),
        ("--disable-eviction --skip-wait-for-delete-timeout 60", [BARE, LOCAL]),
        ("--force --skip-wait-for-delete-timeout=0 --force=0", [BARE, LOCAL, CLOSED, STUCK]),
    ],
)
def test_each_flag_allows_its_own_obstacle(options, left):
    said = severities(answered(BARE, LOCAL, CLOSED, STUCK), drain_options=options)
    assert said == {one.object: "blocker" for one in left}


def test_one_object_on_two_nodes_is_one_finding():
    [one] = found(answered(LOCAL, replace(LOCAL, node="cp-2", pods=["shop/cache-2"])))
    assert (one.hosts, one.found) == (("cp-2", "w-1"), "shop/cache-1 on w-1, shop/cache-2 on cp-2")


def test_a_node_that_is_upgraded_is_not_drained():
    assert found(answered(BARE), worker="1.34.3") == []


def test_our_drain_does_not_wait_on_a_node_that_is_not_ready():
    assert severities(answered(STUCK, BARE), {"w-1": {"ready": False}}) == {BARE.object: "blocker"}


def test_a_budget_does_not_keep_an_interrupted_run_from_lifting_its_cordon():
    assert severities(answered(CLOSED), {"cp-2": {"left_cordoned": True}}) == {CLOSED.object: "warning"}


def test_what_was_not_asked_is_skipped_and_what_failed_is_unknown():
    assert found(None) == found(answered(BARE), drain_options="--pod-selector=a=b") == [NOT_ASKED]
    failed = Answers({"drains": Problem("403")}, webhooks=[])
    assert (severities(failed), found(failed, check=webhook_at_risk)) == ({None: "unknown"}, [])


@pytest.mark.parametrize(
    ("variables", "state", "severity"),
    [
        ("", {}, "blocker"),
        ("drain_nodes: false", {}, None),
        ("drain_fallback_enabled: true", {}, None),
        ("upgrade_node_fail_if_drain_fails: false", {}, "warning"),
        ("", {"cordoned": True}, None),
        ("", {"ready": False}, None),
        ("upgrade_node_always_cordon: true", {"cordoned": True}, "blocker"),
    ],
)
def test_kubespray_drains_by_its_own_flags_and_variables(tmp_path, variables, state, severity):
    spray = kubespray.read(tmp_path, f"kube_version: 1.34.3\n{variables}\n")
    said = found(answered(BARE, LOCAL, CLOSED), {"w-1": state}, spray=spray, drain_options="--disable-eviction")
    assert [(one.object, one.severity) for one in said] == [(CLOSED.object, severity)] * bool(severity)
    assert all("drain_fallback_enabled" in one.remedy for one in said)


def test_kubespray_gives_its_selector_and_leaves_coredns_to_itself(tmp_path):
    spray = kubespray.read(tmp_path, "kube_version: 1.34.3\ndrain_pod_selector: app!=db\n")
    [cluster] = fleet(spray=spray).clusters
    assert set(drains.selectors(cluster).values()) == {"app!=db"}
    assert [one for one in admission.question(cluster.admin)["phases"] if "addon" in one] == ["addon/kube-proxy"]


def test_a_slice_asks_about_the_nodes_of_other_slices_and_reports_only_its_own():
    states = {"cp-2": {"kubelet_version": "v1.34.3"}, "w-1": {"kubelet_version": "v1.33.4"}}
    [whole] = fleet(answered(BARE), states, drain_options="--pod-selector app=web").clusters
    [cluster] = build_fleet([(whole.admin.node, whole.admin.options)], 0).clusters
    assert dict(questions.needs(cluster.admin))["drains"] == {"cp-1": "app=web", "w-1": "app=web"}

    [whole] = fleet(answered(BARE), states).clusters
    [cluster] = build_fleet([(whole.admin.node, whole.admin.options)], 0).clusters
    assert run_check(drain_blocked, cluster) == []
    assert [one.object for one in run_check(drain_blocked, whole)] == [BARE.object]


def test_a_webhook_is_reported_once_unless_that_finding_is_waived():
    answers = answered(
        Obstacle("refused", "w-1", HOOK, "it is down"),
        admission=[Refusal(["the health-check pod"], "it is down", HOOK), Refusal(["Node"], "late", certain=False)],
        webhooks=[Webhook(HOOK, "guard.example.com", "shop/guard")],
    )

    def counted(*waived):
        findings = judge(fleet(answers, ignore=[{"check": check, "object": "guard"} for check in waived])).findings
        ours = ("admission-refused", "drain-blocked", "webhook-at-risk")
        return [(one.check.id, one.diagnostic.severity) for one in findings if one.check.id in ours and one.counts]

    assert counted() == [("admission-refused", "blocker")]
    assert counted("admission-refused") == [("admission-refused", "unknown"), ("drain-blocked", "blocker")]
    assert counted("admission-refused", "drain-blocked")[1:] == [("webhook-at-risk", "warning")]


@pytest.mark.parametrize(
    ("pattern", "waived"),
    [("Pod shop/debug", [BARE]), ("shop/db", [CLOSED]), ("shop/*", [BARE, CLOSED]), ("pod shop/db", []), ("db", [])],
)
def test_a_waiver_covers_only_the_object_that_it_names(pattern, waived):
    report = build_report(judge(fleet(answered(BARE, CLOSED), ignore=[{"check": "drain-blocked", "object": pattern}])))
    assert [one["object"] for one in report["findings"] if one["waived"]] == [one.object for one in waived]


@pytest.mark.parametrize("named", [None, "", ["a/b"], "pod/shop/debug", "a/b, a/c"])
def test_a_waiver_that_names_no_single_object_is_refused(named):
    with pytest.raises(BadInput, match=r"^lockstep_ignore has a waiver for the object"):
        parse_options({"ignore": [{"check": "drain-blocked", "object": named}]})


@pytest.mark.parametrize(
    ("budget", "fires"),
    [((1, 1, 1), True), ((3, 2, 2), True), ((2, 0, 1), True), ((2, 0, 1, "AlwaysAllow"), False), ((0, 0, 1), False)],
)
def test_a_budget_in_a_report_of_0_1_1_is_still_a_warning(budget, fires):
    said = found(api={"budgets": [Budget("shop/db", *budget)]})
    assert [(one.severity, "shop/db" in one.summary) for one in said] == [("warning", True)] * fires
