# SPDX-License-Identifier: GPL-3.0-or-later
"""Faults that no check knows. Each lies in a ConfigMap, a patch or a file that a program reads at its next start."""

import json

from tests.faults.fault import REHEARSAL, Fault, kubelet_flag, stored, write
from tests.faults.scenes import REHEARSED_APPLY as APPLY
from tests.faults.scenes import REHEARSED_NODE as NODE
from tests.faults.scenes import REHEARSED_WITH_ETCD as WITH_ETCD

_EXTRA = "/etc/kubernetes/extra"
_FILE = f"{_EXTRA}/config.yaml"
_PATCHES = "/etc/kubernetes/patches"
_KUBELET = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}


def _in_json(value):
    return json.dumps(json.dumps(value))[1:-1].replace("\\", "\\\\")


def _args(flags):
    return [{"name": name, "value": value} for name, value in (flag.split("=", 1) for flag in flags)]


def _flags(component, *flags, file=None):
    """Flags in the stored configuration, and with them a file in a volume."""
    settings = {"extraArgs": _args(flags)}
    if file:
        settings["extraVolumes"] = [{"name": "extra", "hostPath": _EXTRA, "mountPath": _EXTRA, "readOnly": True}]
    new = f"{component}: {_in_json(settings)}"
    return stored("kubeadm-config", f"{component}: {{}}", new, first=write(_FILE, file) if file else ":")


def _etcd(*flags):
    old = "dataDir: /var/lib/etcd"
    return stored("kubeadm-config", old, rf"{old}\\n    extraArgs: {_in_json(_args(flags))}")


def _kubelets(setting):
    return stored("kubelet-config", "failSwapOn: false", rf"failSwapOn: false\\n{setting}")


def _patches(files, then=":"):
    scripts = [write(f"{_PATCHES}/{name}", content) for name, content in files.items()]
    return {"plant": "\n".join([*scripts, then]), "options": {"kubeadm_options": f"--patches={_PATCHES}"}}


def _drop_in(content):
    return f"{write(f'{_EXTRA}/10-site.conf', content)}\n{kubelet_flag(f'--config-dir={_EXTRA}')}"


def _container(name, **fields):
    return {"spec": {"containers": [{"name": name, **fields}]}}


def _encryption(secret):
    providers = [{"aescbc": {"keys": [{"name": "one", "secret": secret}]}}, {"identity": {}}]
    resources = [{"resources": ["secrets"], "providers": providers}]
    return {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources}


def _scheduler(version, **settings):
    return {
        "apiVersion": f"kubescheduler.config.k8s.io/{version}",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": "/etc/kubernetes/scheduler.conf"},
        **settings,
    }


def _audit_policy(level):
    return {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": level}]}


def _add_flags(*flags):
    return [{"op": "add", "path": "/spec/containers/0/command/-", "value": f"--{flag}"} for flag in flags]


def _api_server(*flags):
    """A patch with flags and the volume for their files."""
    volume = {"op": "add", "path": "/spec/volumes/-", "value": {"name": "extra", "hostPath": {"path": _EXTRA}}}
    mount = {"op": "add", "path": "/spec/containers/0/volumeMounts/-", "value": {"name": "extra", "mountPath": _EXTRA}}
    return {"kube-apiserver+json.json": [volume, mount, *_add_flags(*flags)]}


def _authentication(rule):
    issuer = {
        "issuer": {"url": "https://127.0.0.1:5556", "audiences": ["kubernetes"]},
        "claimMappings": {"username": {"claim": "sub", "prefix": ""}},
        "claimValidationRules": [{"expression": rule, "message": "another domain"}],
    }
    return {"apiVersion": "apiserver.config.k8s.io/v1beta1", "kind": "AuthenticationConfiguration", "jwt": [issuer]}


_OLD_PLUGIN = [{"plugins": {"score": {"enabled": [{"name": "SelectorSpread"}]}}}]
_SOUND_FILES = {
    "encryption": _encryption("MDEyMzQ1Njc4OWFiY2RlZg=="),
    "audit": _audit_policy("None"),
    "authentication": _authentication("claims.hd == 'example.com'"),
}
_SOUND_CONTROL_PLANE = _patches(
    {
        **_api_server(
            f"encryption-provider-config={_EXTRA}/encryption",
            f"authentication-config={_EXTRA}/authentication",
            f"audit-policy-file={_EXTRA}/audit",
            "audit-log-path=-",
        ),
        "etcd+json.json": _add_flags("heartbeat-interval=250", "election-timeout=2500"),
        "kube-controller-manager+json.json": _add_flags("node-cidr-mask-size=24", "controllers=*,-ttl"),
        "kube-scheduler.json": _container("kube-scheduler", env=[{"name": "GOGC", "value": "50"}]),
    },
    then="\n".join(write(f"{_EXTRA}/{name}", content) for name, content in _SOUND_FILES.items()),
)
_SOUND_KUBELET = _patches(
    {"kubeletconfiguration.json": {"containerLogMaxFiles": 2, "tlsMinVersion": "VersionTLS12"}},
    then=_drop_in(_KUBELET | {"shutdownGracePeriod": "0s", "maxPods": 50}),
)

# fmt: off
ROWS = (
    Fault("patch-path", REHEARSAL, WITH_ETCD, "A JSON patch replaces a field that the manifest lacks.",
          **_patches({"etcd+json.json": [{"op": "replace", "path": "/spec/containers/0/args/0", "value": "-v"}]}),
          cause="/spec/containers/0/args/0"),
    Fault("etcd-heartbeat", REHEARSAL, WITH_ETCD, "etcd's heartbeat is slowed, and its election timeout is not.",
          **_etcd("heartbeat-interval=500"), cause="heartbeat-interval"),
    Fault("etcd-quota-unit", REHEARSAL, WITH_ETCD, "A patch gives etcd's quota as `8Gi`.",
          **_patches({"etcd+json.json": _add_flags("quota-backend-bytes=8Gi")}), cause="8Gi"),
    Fault("audit-level", REHEARSAL, APPLY, "The audit policy has the level `Everything`.",
          **_flags("apiServer", f"audit-policy-file={_FILE}", "audit-log-path=-", file=_audit_policy("Everything")),
          cause="rules[0].level"),
    Fault("short-key", REHEARSAL, APPLY, "The key that is to encrypt Secrets has 10 bytes.",
          **_patches(_api_server(f"encryption-provider-config={_FILE}"), write(_FILE, _encryption("MDEyMzQ1Njc4OQ=="))),
          cause="expected length"),
    Fault("claim-rule", REHEARSAL, APPLY, "A CEL rule for tokens has `=` for `==`.",
          **_patches(_api_server(f"authentication-config={_FILE}"), write(_FILE, _authentication("claims.hd = 'a'"))),
          cause="claimValidationRules"),
    Fault("node-mask", REHEARSAL, APPLY, "Each node is to get a larger subnet than the cluster has.",
          **_flags("controllerManager", "node-cidr-mask-size=12"), cause="mask size"),
    Fault("scheduler-plugin", REHEARSAL, APPLY, "The scheduler's profile enables `SelectorSpread`, which is gone.",
          **_flags("scheduler", f"config={_FILE}", file=_scheduler("v1", profiles=_OLD_PLUGIN)),
          cause="SelectorSpread"),
    Fault("sound-control-plane", None, WITH_ETCD,
          "Together, and valid: encryption, an audit policy, a CEL rule for an issuer that is down, and settings "
          "for etcd's timing, the controllers and the scheduler, all by patches.", **_SOUND_CONTROL_PLANE),

    Fault("log-files", REHEARSAL, NODE, "A patch has the kubelet keep one log file for each container.",
          **_patches({"kubeletconfiguration.json": {"containerLogMaxFiles": 1}}), cause="containerLogMaxFiles"),
    Fault("shutdown-periods", REHEARSAL, NODE, "A drop-in gives critical pods more time than the whole shutdown has.",
          _drop_in(_KUBELET | {"shutdownGracePeriod": "10s", "shutdownGracePeriodCriticalPods": "30s"}),
          cause="shutdownGracePeriod"),
    Fault("taint-effect", REHEARSAL, NODE, "`--register-with-taints` has the effect `NoScheduling`.",
          kubelet_flag("--register-with-taints=gpu=true:NoScheduling"), cause="NoScheduling"),
    Fault("eviction-signal", REHEARSAL, NODE, "The stored kubelet config evicts by `nodefs.free`.",
          **_kubelets("evictionSoft: {nodefs.free: 1Gi}"), cause="nodefs.free"),
    Fault("reserved-cgroup", REHEARSAL, NODE, "The stored kubelet config enforces `system-reserved` with no cgroup.",
          **_kubelets("enforceNodeAllocatable: [pods, system-reserved]"), cause="systemReservedCgroup"),
    Fault("host-sysctl", REHEARSAL, NODE, "The stored kubelet config lets pods set `vm.swappiness`.",
          **_kubelets("allowedUnsafeSysctls: [vm.swappiness]"), cause="vm.swappiness"),
    Fault("reserved-unit", REHEARSAL, NODE, "`--kube-reserved` gives memory as `1GB`.",
          kubelet_flag("--kube-reserved=memory=1GB"), cause="1GB"),
    Fault("client-ca-key", REHEARSAL, NODE, "The kubelet's client CA file holds a key, and no certificate.",
          f"mkdir -p {_EXTRA}; openssl genrsa -out {_FILE}; {kubelet_flag(f'--client-ca-file={_FILE}')}",
          cause="client CA"),
    Fault("kubelet-patch-test", REHEARSAL, NODE, "A patch for the kubelet tests for a value that is no longer stored.",
          **_patches({"kubeletconfiguration+json.json": [{"op": "test", "path": "/clusterDomain", "value": "a.lab"}]}),
          cause="/clusterDomain"),
    Fault("sound-kubelet", None, NODE, "Together, and valid: a patch for log files and TLS, and a drop-in.",
          **_SOUND_KUBELET),
)
# fmt: on
