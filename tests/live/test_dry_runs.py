"""Drains and kubeadm's writes, asked of a real API server. Each fault stands beside a look-alike that stays quiet."""

import contextlib
import json
import time

import pytest

from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._model.codec import encode
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._policy.probes import cluster as questions
from plugins.plugin_utils._read.probes import with_probes
from plugins.plugin_utils._variables.options import parse_options
from tests.support.checks import run_check
from tests.support.live import wait_for

CHECKS = ("drain-blocked", "admission-refused", "webhook-at-risk")
ADMISSION = "admissionregistration.k8s.io/v1"
SECRET = "hunter2"
WORKER = {"nodeSelector": {"kubernetes.io/hostname": "worker1"}}
ANYWHERE = {"tolerations": [{"key": "node-role.kubernetes.io/control-plane"}]}
SCRATCH = {"volumes": [{"name": "scratch", "emptyDir": {}}]}
NOT_SYSTEM = {
    "matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]}]
}


@pytest.fixture(scope="module")
def audit(cluster):
    """Gives the findings by check and object. The hosts are read once, and the API server is asked each time."""
    nodes = {name: cluster.survey(name)[0] for name in ("cp1", "worker1")}

    def fleet(nodes, given):
        options = parse_options({"target_version": "1.34.3", **given})
        return build_fleet([(node, options) for node in nodes.values()], time.time()).clusters[0]

    def ask(read=None, **options):
        admin = fleet(nodes | (read or {}), options).admin
        reply = cluster.call("cp1", "_questions.ask", questions.request(admin, questions.needs(admin)))
        answered = with_probes(admin.node, {"cluster": reply})
        assert SECRET not in json.dumps([reply, encode(answered)])
        judged = fleet(nodes | {"cp1": answered}, options)
        found = [(check, one) for check in CHECKS for one in run_check(all_checks()[check], judged)]
        assert len({(check, one.object) for check, one in found}) == len(found), found
        return {(check, one.object): one for check, one in found}

    return ask


def manifest(version, kind, name, **fields):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "labels": {"app": name}}, **fields}


def pod_spec(**more):
    container = {"name": "idle", "image": "registry.k8s.io/pause:3.10", "env": [{"name": "WORD", "value": SECRET}]}
    return {"hostNetwork": True, "terminationGracePeriodSeconds": 1, "containers": [container], **more}


def workload(name, replicas=1, kind="Deployment", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod_spec(**spec)}
    count = {"replicas": replicas} if kind == "Deployment" else {}
    return manifest(
        "apps/v1", kind, name, spec={"selector": {"matchLabels": {"app": name}}, "template": template, **count}
    )


def budget(name, *apps, **limit):
    selector = {"matchExpressions": [{"key": "app", "operator": "In", "values": apps}]}
    return manifest("policy/v1", "PodDisruptionBudget", name, spec={"selector": selector, **limit})


def rule(resource, operations=("CREATE",)):
    return {"apiGroups": ["*"], "apiVersions": ["*"], "operations": operations, "resources": [resource]}


def webhook(name, resource, service="gone", **more):
    hook = {
        "name": f"{name}.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 1,
        "clientConfig": {"service": {"namespace": "default", "name": service}},
        "rules": [rule(resource)],
    }
    return manifest(ADMISSION, "ValidatingWebhookConfiguration", name, webhooks=[hook | more])


def policy(name, matched, expression, action="Deny"):
    validation = {"expression": expression, "message": f"it has {SECRET}"}
    spec = {"matchConstraints": {"resourceRules": [matched]}, "validations": [validation]}
    binding = {"policyName": name, "validationActions": [action]}
    return (
        manifest(ADMISSION, "ValidatingAdmissionPolicy", name, spec=spec),
        manifest(ADMISSION, "ValidatingAdmissionPolicyBinding", name, spec=binding),
    )


@contextlib.contextmanager
def created(lab, *objects, namespace="default"):
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    try:
        lab.kubectl("-n", namespace, "create", "-f-", stdin=text)
        yield
    finally:
        lab.kubectl("-n", namespace, "delete", "--ignore-not-found", "--wait=false", "-f-", stdin=text)


def settled(audit, expected, **options):
    """Controllers and admission take a moment to notice an object."""
    deadline = time.monotonic() + 30
    while (found := audit(**options)).keys() != expected and time.monotonic() < deadline:
        time.sleep(1)
    assert found.keys() == expected, found
    return found


def kubectl_drains(lab, app, *options):
    argv = ["kubectl", "drain", "worker1", "--ignore-daemonsets", "--dry-run=server", "--timeout=2s", *options]
    return lab.attempt("cp1", *argv, f"--pod-selector=app={app}").returncode == 0


def test_a_healthy_cluster_is_quiet_and_stays_as_it_was(cluster, audit):
    kinds = "configmaps,services,serviceaccounts,roles,rolebindings,clusterrolebindings,jobs"
    versions = ("-n", "kube-system", "get", kinds, "-o", "jsonpath={.items[*].metadata.resourceVersion}")
    images = ("-n", "kube-system", "get", "deployments,replicasets,daemonsets,pods", "-o", "jsonpath={..uid}{..image}")
    before = cluster.kubectl(*versions), cluster.kubectl(*images)
    assert audit() == {}
    assert (cluster.kubectl(*versions), cluster.kubectl(*images)) == before


def test_what_stops_a_drain_is_named_with_its_node_and_its_option(cluster, audit):
    faults = (
        manifest("v1", "Pod", "bare", spec=pod_spec(**WORKER)),
        *(workload("cache", **WORKER, **SCRATCH), budget("closed", "cache", maxUnavailable=0)),
        *(workload("twice", **WORKER), budget("one", "twice", minAvailable=0), budget("two", "twice", minAvailable=0)),
        *(workload("pinned", 2, **WORKER), budget("pinned", "pinned", minAvailable=1)),
    )
    look_alikes = (
        workload("agent", kind="DaemonSet", **SCRATCH),
        *(workload("free", 2, **ANYWHERE), budget("open", "free", minAvailable=1)),
        budget("empty", "nothing", minAvailable=1),
    )
    flags = {
        "Pod default/bare": "--force",
        "Deployment default/cache": "--delete-emptydir-data",
        "PodDisruptionBudget default/closed": "--disable-eviction",
        "Deployment default/twice": "--disable-eviction",
        "PodDisruptionBudget default/pinned": "--disable-eviction",
    }
    with created(cluster, *faults, *look_alikes):
        cluster.kubectl("wait", "--for=condition=Available", "deployment", "--all", "--timeout=90s")
        found = settled(audit, {("drain-blocked", name) for name in flags})
        for (_, name), one in found.items():
            assert (one.severity, one.hosts) == ("blocker", ("worker1",))
            assert f"{flags[name]} to lockstep_drain_options" in one.remedy
        assert "default/one, default/two" in found["drain-blocked", "Deployment default/twice"].summary
        assert audit(drain_options=sorted(set(flags.values()))) == {}
        assert audit(drain_options=["--pod-selector", "app in (free,agent)"]) == {}
        drained = {app: kubectl_drains(cluster, app) for app in ("bare", "cache", "twice", "agent", "free")}
        assert drained == {"bare": False, "cache": False, "twice": False, "agent": True, "free": True}


def test_each_cause_that_refuses_kubeadm_is_one_finding(cluster, audit):
    look_alikes = (
        webhook("ignored", "pods", failurePolicy="Ignore"),
        webhook("unrelated", "certificates"),
        *policy("warns", rule("pods"), "false", "Warn"),
        *policy("owned", rule("pods"), "has(object.metadata.ownerReferences)"),
    )
    faults = (
        webhook("dead", "deployments"),
        *policy("frozen", rule("configmaps", ["UPDATE"]), "object.metadata.name != 'kubelet-config'"),
        manifest("v1", "ResourceQuota", "cpu", spec={"hard": {"requests.cpu": "100"}}),
    )
    writes = {
        "ValidatingWebhookConfiguration dead": "Deployment coredns",
        "ValidatingAdmissionPolicy frozen": "ConfigMap kubelet-config",
        "ResourceQuota kube-system/cpu": "the health-check pod, the pods of kube-proxy",
    }
    with created(cluster, *look_alikes, *faults, namespace="kube-system"):
        found = settled(audit, {("admission-refused", name) for name in writes})
        assert {name: one.summary.partition("writes: ")[2] for (_, name), one in found.items()} == writes
        assert {one.severity for one in found.values()} == {"blocker"}

        options = {"kubeadm_apply_options": "--ignore-preflight-errors=CreateJob --skip-phases=addon,upload-config"}
        assert audit({"cp1": cluster.survey("cp1", **options)[0]}) == {}

        limits = {"limits": [{"type": "Container", "defaultRequest": {"cpu": "10m"}}]}
        with created(cluster, manifest("v1", "LimitRange", "defaults", spec=limits), namespace="kube-system"):
            settled(audit, {("admission-refused", name) for name in writes if not name.startswith("ResourceQuota")})


def test_pod_security_is_asked_about_each_pod(cluster, audit):
    label, key = "pod-security.kubernetes.io/enforce", ("admission-refused", "Namespace kube-system")
    try:
        cluster.kubectl("label", "namespace", "kube-system", f"{label}=baseline")
        found = settled(audit, {key})[key]
    finally:
        cluster.kubectl("label", "namespace", "kube-system", f"{label}-")
    assert found.summary.endswith("writes: the control plane's mirror pods, the pods of kube-proxy")
    assert found.found.startswith('violates PodSecurity "baseline')


@pytest.mark.slow
def test_a_webhook_is_reported_by_one_check(cluster, audit):
    def service(name):
        return manifest("v1", "Service", name, spec={"selector": {"app": name}, "ports": [{"port": 443}]})

    with created(
        cluster, workload("lone", **WORKER), service("lone"), workload("kept", kind="DaemonSet"), service("kept")
    ):
        cluster.kubectl("wait", "--for=condition=Available", "deployment/lone", "--timeout=90s")
        cluster.kubectl("rollout", "status", "daemonset/kept", "--timeout=90s")
        hooks = [webhook(name, "pods", name, namespaceSelector=NOT_SYSTEM) for name in ("lone", "kept")]
        hooks.append(webhook("idle", "pods", namespaceSelector={"matchLabels": {"no": "such"}}))
        hooks += [webhook("evictions", "pods/eviction"), webhook("pods", "pods")]
        with created(cluster, *hooks):
            checks = {"lone": "webhook-at-risk", "evictions": "drain-blocked", "pods": "admission-refused"}
            found = settled(audit, {(checks[name], f"ValidatingWebhookConfiguration {name}") for name in checks})
    assert found["webhook-at-risk", "ValidatingWebhookConfiguration lone"].hosts == ("worker1",)


@pytest.mark.slow
def test_pods_that_are_stuck_or_have_lost_their_daemon_set(cluster, audit):
    held, orphan = (manifest("v1", "Pod", name, spec=pod_spec(**WORKER)) for name in ("held", "orphan"))
    held["metadata"]["finalizers"] = ["example.com/keep"]
    # The garbage collector cannot look this owner up, so it leaves the pod.
    owner = {"apiVersion": "example.com/v1", "kind": "DaemonSet", "name": "gone", "uid": "1", "controller": True}
    orphan["metadata"]["ownerReferences"] = [owner]
    keys = [("drain-blocked", f"Pod default/{name}") for name in ("held", "orphan")]
    with created(cluster, held, orphan):
        try:
            cluster.kubectl("delete", "pod", "held", "--wait=false")
            assert audit().keys() == {keys[1]}
            assert "held by example.com/keep" in wait_for("the pod to be overdue", lambda: audit().get(keys[0])).summary
            skip = ["--force", "--skip-wait-for-delete-timeout=30"]
            assert audit(drain_options=skip) == {}
            assert (kubectl_drains(cluster, "orphan"), kubectl_drains(cluster, "orphan", *skip)) == (False, True)
        finally:
            cluster.kubectl("patch", "pod", "held", "-p", '{"metadata": {"finalizers": null}}')


@pytest.mark.slow
def test_a_question_that_is_forbidden_costs_only_its_own_check(cluster, audit):
    reads = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]
    evicts = [{"apiGroups": [""], "resources": ["pods/eviction"], "verbs": ["create"]}]
    rbac = "rbac.authorization.k8s.io"
    role = manifest(f"{rbac}/v1", "ClusterRole", "reader", rules=reads + evicts)
    bound = {
        "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "reader"},
        "subjects": [{"kind": "User", "name": "reader"}],
    }
    with (
        created(cluster, role, manifest(f"{rbac}/v1", "ClusterRoleBinding", "reader", **bound)),
        cluster.preserved("cp1", "/root/reader.conf"),
    ):
        cluster.run("cp1", "kubeadm kubeconfig user --client-name=reader >/root/reader.conf")
        found = audit({"cp1": cluster.survey("cp1", kubeconfig="/root/reader.conf")[0]})
    assert {key: one.severity for key, one in found.items()} == {("admission-refused", None): "unknown"}
