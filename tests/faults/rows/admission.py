# SPDX-License-Identifier: GPL-3.0-or-later
"""What refuses kubeadm's own writes, and a client whose requests the target no longer serves."""

from tests.faults.fault import SETTLE, Fault, created, edit, moved
from tests.faults.objects import resource, service, webhook
from tests.faults.scenes import APPLY, SINGLE, SINGLE_WITH_ETCD

_QUOTA = resource("v1", "ResourceQuota", "cpu", "kube-system", spec={"hard": {"requests.cpu": "8"}})
_DEFAULTS = {"limits": [{"type": "Container", "defaultRequest": {"cpu": "10m"}}]}
_ELSEWHERE = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": ["shop"]}]}
_TAKE_EFFECT = "sleep 3"
_OLD_API = "admissionregistration.k8s.io/v1beta1"
_STORED = f"apiServer: {{extraArgs: [{{name: runtime-config, value: {_OLD_API}=true}}]}}"
_SERVE_OLD_API = f"""
{edit("kubeadm-config", "apiServer: {}", _STORED)}
cd /etc/kubernetes
sed '/- kube-apiserver$/a\\    - --runtime-config={_OLD_API}=true' manifests/kube-apiserver.yaml >edited
mv edited manifests/kube-apiserver.yaml
{SETTLE}
"""


def _pod_security(mode, level):
    label = f"kubectl label namespace kube-system pod-security.kubernetes.io/{mode}"
    return f"{label}={level}", f"{label}-"


def _dead(group, resources):
    return created(service("dead"), webhook("dead", group, resources), then=_TAKE_EFFECT)


_WARN, _STOP_WARNING = _pod_security("warn", "restricted")
_TAKE_KEYS, _RETURN_KEYS = moved("pki/ca.key", "pki/etcd/ca.key", "pki/front-proxy-ca.key", "super-admin.conf")
_HARMLESS = created(
    service("dead"),
    webhook("dead", "", "pods", failurePolicy="Ignore"),
    webhook("shop", "apps", "deployments", namespaceSelector=_ELSEWHERE),
    resource("v1", "LimitRange", "defaults", "kube-system", spec=_DEFAULTS),
    _QUOTA,
    then=f"{_WARN}; {_TAKE_KEYS}; {_TAKE_EFFECT}",
    undo=f"{_STOP_WARNING}; {_RETURN_KEYS}",
)

# fmt: off
ROWS = (
    Fault("dead-pod-webhook", "admission-refused", SINGLE, "A webhook on pods fails closed, and has no backend.",
          **_dead("", "pods"), cause="dead.example.com"),
    Fault("dead-deployment-webhook", "admission-refused", SINGLE, "The same webhook is on Deployments.",
          **_dead("apps", "deployments"), cause="dead.example.com"),
    Fault("quota", "admission-refused", SINGLE, "kube-system has a quota on `requests.cpu`.",
          **created(_QUOTA, then=_TAKE_EFFECT), cause="failed quota"),
    Fault("restricted", "admission-refused", SINGLE, "kube-system enforces the Pod Security level `restricted`.",
          *_pod_security("enforce", "restricted"), cause="violates PodSecurity"),
    Fault("baseline", "admission-refused", SINGLE,
          "kube-system enforces `baseline`, which refuses kube-proxy's pods and the control plane's mirror pods.",
          *_pod_security("enforce", "baseline"), cause='pods "kube-apiserver-cp1" not found'),
    Fault("dropped-api", "api-removed", APPLY, f"A client lists admission policies at `{_OLD_API}`.", _SERVE_OLD_API,
          client=f"kubectl get --raw /apis/{_OLD_API}/validatingadmissionpolicies", cause="NotFound", warning=True),
    Fault("look-alikes", None, SINGLE_WITH_ETCD,
          "Together: a dead webhook on pods that fails open; one on Deployments of another namespace; the quota with a "
          "LimitRange; `restricted` as a warning; a client of `v1` Endpoints, which are deprecated and stay; no "
          "`super-admin.conf`; no key of any of the three CAs.",
          **_HARMLESS, client="kubectl get --raw /api/v1/endpoints"),
)
# fmt: on
