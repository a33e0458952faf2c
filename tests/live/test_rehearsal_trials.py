# SPDX-License-Identifier: GPL-3.0-or-later
"""The real kubelet and control plane, in their enclosure, on settings that are faulty or only look so.

The future files are made here by editing today's, so that no case needs kubeadm or changes what the node runs.
"""

import base64
import functools
import json
import subprocess
import time
from dataclasses import replace

import pytest
import yaml

from plugins.module_utils._common._process import NodeError
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.round_trips import fetch_until_complete
from plugins.plugin_utils._rehearsal import control_plane, kubelet
from plugins.plugin_utils._variables.options import parse_options
from tests.support.live import CACHE

NODE, SCRATCH = "cp1", "/opt/trials"
OLD, NEW = "1.33.4", "1.34.3"
CONFIG, MANIFESTS = "/var/lib/kubelet/config.yaml", "/etc/kubernetes/manifests"
ETCD, API, MANAGER, SCHEDULER = "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"
KEY = base64.b64encode(b"a key that no report may show!!!").decode()
KUBELET_API = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}


def encryption(*providers, kind="EncryptionConfiguration"):
    resources = [{"resources": ["secrets", "configmaps"], "providers": [*providers, {"identity": {}}]}]
    return {"apiVersion": "apiserver.config.k8s.io/v1", "kind": kind, "resources": resources}


LOCAL_KEYS = {"keys": [{"name": "one", "secret": KEY}]}
WEBHOOK = {
    "clusters": [{"name": "hook", "cluster": {"server": "https://hook.lab/"}}],
    "contexts": [{"name": "hook", "context": {"cluster": "hook"}}],
    "current-context": "hook",
}
FILES = {
    "providers.yaml": {
        "apiVersion": "kubelet.config.k8s.io/v1",
        "kind": "CredentialProviderConfig",
        "providers": [
            {
                "name": "provider",
                "apiVersion": "credentialprovider.kubelet.k8s.io/v1",
                "matchImages": ["*.lab"],
                "defaultCacheDuration": "1m",
            }
        ],
    },
    "drop-ins/10.conf": {**KUBELET_API, "maxPods": 50},
    "bad-drop-ins/10.conf": {**KUBELET_API, "containerLogMaxSize": "ten"},
    "damaged-root/cpu_manager_state": {"policyName": "none", "defaultCpuSet": "", "checksum": 1},
    "pod/local.yaml": encryption({"aescbc": LOCAL_KEYS}),
    "pod/two-in-one.yaml": encryption({"aescbc": LOCAL_KEYS, "secretbox": LOCAL_KEYS}),
    "pod/no-kind.yaml": encryption({"aescbc": LOCAL_KEYS}, kind=None),
    "pod/kms.yaml": encryption(
        {"kms": {"apiVersion": "v2", "name": "one", "endpoint": f"unix://{SCRATCH}/pod/kms.sock"}},
        {"kms": {"apiVersion": "v2", "name": "two", "endpoint": "unix:///@kms"}},
    ),
    "pod/audit.yaml": {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]},
    "pod/old-audit.yaml": {"apiVersion": "audit.k8s.io/v1beta1", "kind": "Policy", "rules": [{"level": "Metadata"}]},
    "pod/webhook.conf": WEBHOOK,
    "pod/authorization.yaml": {
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "AuthorizationConfiguration",
        "authorizers": [
            {
                "type": "Webhook",
                "name": "hook",
                "webhook": {
                    "timeout": "1s",
                    "failurePolicy": "Deny",
                    "subjectAccessReviewVersion": "v1",
                    "connectionInfo": {"type": "KubeConfigFile", "kubeConfigFile": f"{SCRATCH}/pod/webhook.conf"},
                },
            },
            {"type": "Node", "name": "node"},
            {"type": "RBAC", "name": "rbac"},
        ],
    },
    "pod/scheduler.yaml": {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": "/etc/kubernetes/scheduler.conf"},
        "profiles": [{"plugins": {"score": {"enabled": [{"name": "SelectorSpread"}]}}}],
    },
}


class Bench:
    def __init__(self, lab):
        self.lab = lab
        self.node, self.evidence = lab.survey(NODE)

    def prepare(self, version, written, build):
        """Returns the host, its future evidence and the request that `build` makes of them."""
        options = parse_options({"target_version": version}, NODE)
        [host] = build_fleet([(self.node, options)], time.time()).judged

        def interpret():
            future = replace(self.evidence, files=self.evidence.files.with_edits(written))
            return host, future, build(host, future, written)

        collect = functools.partial(self.lab.call, NODE, "_collect.collect")
        return fetch_until_complete(self.evidence, collect, "/", interpret)

    def today(self, path):
        return yaml.safe_load(self.evidence.files.get(path).data)

    def kubelet(self, version, flags="", config=None):
        written = {
            "/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={flags}\n".encode(),
            CONFIG: yaml.safe_dump(self.today(CONFIG) | (config or {})).encode(),
        }
        build = functools.partial(kubelet.request, program=f"{SCRATCH}/{version}/usr/bin/kubelet")
        host, _, request = self.prepare(version, written, build)
        [trial] = kubelet.trials(host, self.lab.call(NODE, "_kubelet_trial.run", request))
        return trial

    def control_plane(self, version, *edits):
        pods = {name: self.today(f"{MANIFESTS}/{name}.yaml") for name in (ETCD, API, MANAGER, SCHEDULER)}
        for pod in pods.values():
            container(pod)["image"] = container(pod)["image"].replace(OLD, version)
        for edit in edits:
            edit(pods)
        written = {f"{MANIFESTS}/{name}.yaml": pod and yaml.safe_dump(pod).encode() for name, pod in pods.items()}
        there = {path: content for path, content in written.items() if content}
        _, future, request = self.prepare(
            version, written, lambda host, now, _: control_plane.request(host, now, there)
        )
        reply = self.lab.call(NODE, "_control_plane_trial.run", request)
        assert KEY not in json.dumps(reply)
        return {trial.program: trial for trial in control_plane.trials(future, request, reply)}


@pytest.fixture(scope="module")
def bench(cluster):
    images = "ctr -n k8s.io images ls -q"
    before = set(cluster.run(NODE, images).split())
    with cluster.preserved(NODE, SCRATCH):
        for version in (OLD, NEW):
            package = CACHE / f"kubernetes/{version}/kubelet_{version}-1.1_amd64.deb"
            packed = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
            cluster.run(NODE, f"mkdir -p {SCRATCH}/{version}; tar -C {SCRATCH}/{version} -xf-", stdin=packed)
        script = [f"cd {SCRATCH}; mkdir bin no-bin logs pod drop-ins bad-drop-ins damaged-root"]
        script += [f"cat >{name} <<'END'\n{yaml.safe_dump(content)}END" for name, content in FILES.items()]
        script += [
            f"echo '{json.dumps(FILES['damaged-root/cpu_manager_state'])}' >damaged-root/cpu_manager_state",
            "ln -s /run/containerd/containerd.sock cri.sock",
            "ln -s /bin/true bin/provider; echo nonsense >pod/bad.pem",
            "sed 's|server: .*|server: https://balancer.lab:8443|' /etc/kubernetes/scheduler.conf >pod/balanced.conf",
        ]
        cluster.run(NODE, "\n".join(script))
        yield Bench(cluster)
    if pulled := set(cluster.run(NODE, images).split()) - before:
        cluster.run(NODE, "ctr", "-n", "k8s.io", "images", "rm", *pulled)


def cases(table, quick):
    """Each case for both versions. Only the newer one's `quick` cases are not slow."""
    slow = [pytest.mark.slow]
    return [
        pytest.param(version, *row, id=f"{name}-{version}", marks=[] if name in quick and version == NEW else slow)
        for version in (NEW, OLD)
        for name, row in table.items()
    ]


PROVIDERS = f"--image-credential-provider-config={SCRATCH}/providers.yaml --image-credential-provider-bin-dir={SCRATCH}"
HEALTHY_KUBELETS = {
    "as-it-is": ("", {}),
    "json-logs": ("--v=6", {"logging": {"format": "json"}}),
    "own-root": (f"--root-dir={SCRATCH}/root --cert-dir={SCRATCH}/root/pki --lock-file=/run/lock/kubelet", {}),
    "files": (f"{PROVIDERS}/bin --config-dir={SCRATCH}/drop-ins", {"serverTLSBootstrap": True}),
    "reservations": (
        "--address=10.77.0.11 --node-ip=10.77.0.11",
        {
            "kubeReserved": {"cpu": "100m", "memory": "1Gi", "ephemeral-storage": "1Gi"},
            "evictionHard": {"nodefs.available": "1Gi"},
            "enforceNodeAllocatable": ["pods", "system-reserved"],
            "systemReservedCgroup": "/system.slice",
            "kubeletCgroups": "/system.slice/kubelet.service",
            "protectKernelDefaults": True,
            "shutdownGracePeriod": "30s",
            "tracing": {"endpoint": "collector.lab:4317"},
        },
    ),
    "own-socket": (f"--container-runtime-endpoint=unix://{SCRATCH}/cri.sock", {}),
    "static-cpus": (f"--root-dir={SCRATCH}/root", {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}),
}
FAULTY_KUBELETS = {
    "flag": ("--no-such-flag=1", {}, "unknown flag: --no-such-flag"),
    "gate": ("", {"featureGates": {"NoSuchGate": True}}, "unrecognized feature gate: NoSuchGate"),
    "label": ("--node-labels=node-role.kubernetes.io/worker=", {}, "node-role.kubernetes.io/worker"),
    "range": ("", {"imageGCLowThresholdPercent": 100}, "imageGCLowThresholdPercent"),
    "type": ("", {"maxPods": "many"}, "maxPods"),
    "cipher": ("", {"tlsCipherSuites": ["TLS_NONE"]}, "TLS_NONE"),
    "client-ca": (f"--client-ca-file={SCRATCH}/gone.crt", {}, "gone.crt"),
    "serving-key": (
        "",
        {"tlsCertFile": f"{SCRATCH}/pod/bad.pem", "tlsPrivateKeyFile": f"{SCRATCH}/pod/bad.pem"},
        "PEM",
    ),
    "eviction-signal": ("", {"evictionHard": {"memory.availible": "1Gi"}}, "memory.availible"),
    "eviction-in-json": (
        "",
        {"evictionSoft": {"memory.available": "1Gi"}, "logging": {"format": "json"}},
        "grace period",
    ),
    "cpu-checkpoint": ("", {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}, "checkpoint"),
    "damaged-checkpoint": (f"--root-dir={SCRATCH}/damaged-root --v=4 --logging-format=json", {}, "corrupted"),
    "reserved-cpus": ("", {"reservedSystemCPUs": "4000"}, "not a subset"),
    "reserved-memory": ("", {"systemReserved": {"memory": "900Ti"}}, "reservation"),
    "enforced-without-cgroup": ("", {"enforceNodeAllocatable": ["kube-reserved"]}, "kubeReservedCgroup"),
    "cgroup-root": ("", {"cgroupRoot": "/absent"}, "absent"),
    "memory-manager": ("", {"memoryManagerPolicy": "Static"}, "reserved"),
    "unsafe-sysctl": ("", {"allowedUnsafeSysctls": ["vm.swappiness"]}, "vm.swappiness"),
    "provider": (f"{PROVIDERS}/no-bin", {}, "plugin binary executable"),
    "drop-in": (f"--config-dir={SCRATCH}/bad-drop-ins", {}, "container log"),
    "address": ("", {"address": "10.77.0.99"}, "cannot assign requested address"),
    "image-service": ("", {"imageServiceEndpoint": "unix:///run/absent.sock"}, "absent.sock"),
}


@pytest.mark.parametrize(("version", "flags", "config"), cases(HEALTHY_KUBELETS, ["as-it-is"]))
def test_a_healthy_kubelet_gets_to_the_end_of_its_start(bench, version, flags, config):
    trial = bench.kubelet(version, flags, config)
    assert (trial.outcome, trial.message) == ("passed", "")
    assert "the end of its container manager's start" not in trial.untried


@pytest.mark.parametrize(("version", "flags", "config", "words"), cases(FAULTY_KUBELETS, ["gate", "cpu-checkpoint"]))
def test_a_kubelet_names_its_fault(bench, version, flags, config, words):
    trial = bench.kubelet(version, flags, config)
    assert (trial.outcome, words in trial.message) == ("refused", True), trial.message


@pytest.mark.slow
def test_a_kubelet_is_judged_before_its_host_has_credentials(bench, monkeypatch):
    monkeypatch.setattr(bench, "node", replace(bench.node, kubeadm=replace(bench.node.kubeadm, joined=False)))
    gone = f"--kubeconfig={SCRATCH}/gone --client-ca-file={SCRATCH}/gone --container-runtime-endpoint=unix:///gone"
    assert bench.kubelet(NEW, gone).outcome == "passed"
    assert "unsupported eviction signal" in bench.kubelet(NEW, gone, {"evictionHard": {"memory": "1Gi"}}).message


def container(pod):
    return pod["spec"]["containers"][0]


def flags(name, *words):
    """`--name` alone takes that flag away."""

    def edit(pods):
        names = {word.partition("=")[0] for word in words}
        kept = [word for word in container(pods[name])["command"] if word.partition("=")[0] not in names]
        container(pods[name])["command"] = kept + [word for word in words if "=" in word]

    return edit


def mount(name, path=f"{SCRATCH}/pod", kind="Directory", **more):
    def edit(pods):
        volume = path.rpartition("/")[2].replace(".", "-")
        pods[name]["spec"]["volumes"].append({"name": volume, "hostPath": {"path": path, "type": kind}})
        container(pods[name])["volumeMounts"].append({"name": volume, "mountPath": path, "readOnly": True, **more})

    return edit


def fields(name, **values):
    return lambda pods: container(pods[name]).update(values)


def without(*names):
    return lambda pods: pods.update(dict.fromkeys(names))


POD = f"{SCRATCH}/pod"
NO_PROBES = {"livenessProbe": None, "startupProbe": None}
HEALTHY_CONTROL_PLANES = {
    "one-of-three-with-encryption-and-audit": (
        [
            flags(
                ETCD, "--initial-cluster=cp1=https://10.77.0.11:2380,cp2=https://10.77.0.12:2380,cp3=https://cp3:2380"
            ),
            flags(ETCD, "--initial-cluster-state=existing"),
            mount(API),
            mount(API, f"{SCRATCH}/logs", readOnly=False),
            flags(API, f"--encryption-provider-config={POD}/local.yaml", f"--audit-policy-file={POD}/audit.yaml"),
            flags(API, f"--audit-log-path={SCRATCH}/logs/audit.log", "--advertise-address=10.77.0.11"),
            fields(
                MANAGER, env=[{"name": "HTTPS_PROXY", "value": "http://proxy.lab"}, {"name": "SYNCS", "value": "9"}]
            ),
            flags(MANAGER, "--concurrent-gc-syncs=$(SYNCS)"),
            mount(SCHEDULER),
            flags(SCHEDULER, f"--kubeconfig={POD}/balanced.conf", "--logging-format=json"),
        ],
        (SCHEDULER, "the server that its kubeconfig names"),
    ),
    "kms-webhooks-and-oidc": (
        [
            mount(API),
            flags(API, f"--encryption-provider-config={POD}/kms.yaml", "--authorization-mode"),
            flags(API, f"--authorization-config={POD}/authorization.yaml", f"--audit-policy-file={POD}/audit.yaml"),
            flags(API, f"--audit-webhook-config-file={POD}/webhook.conf", "--audit-webhook-mode=blocking-strict"),
            flags(API, f"--authentication-token-webhook-config-file={POD}/webhook.conf"),
            flags(API, "--oidc-issuer-url=https://issuer.lab", "--oidc-client-id=lab"),
        ],
        (API, "the KMS plugin"),
    ),
    "external-etcd-on-port-443-without-anonymous": (
        [
            without(ETCD),
            flags(API, "--etcd-servers=https://etcd.lab:2379", "--etcd-servers-overrides=/events#https://e.lab:2379"),
            flags(API, "--secure-port=443", "--anonymous-auth=false"),
            fields(API, **NO_PROBES, resources={"limits": {"memory": "1Gi"}}),
        ],
        (API, "the external etcd"),
    ),
}
# Faults of different components share a case, since each component must be judged whatever the others do.
FAULTY_CONTROL_PLANES = {
    "flags": (
        [flags(name, "--no-such-flag=1") for name in (ETCD, API, MANAGER, SCHEDULER)],
        dict.fromkeys((ETCD, API, MANAGER, SCHEDULER), "no-such-flag"),
    ),
    "unmounted-files": (
        [
            flags(ETCD, f"--cert-file={POD}/bad.pem"),
            flags(API, f"--audit-policy-file={POD}/audit.yaml"),
            mount(MANAGER, f"{SCRATCH}/gone", "File"),
            flags(SCHEDULER, f"--config={POD}/scheduler.yaml"),
        ],
        {ETCD: "bad.pem", API: "audit.yaml: no such file", MANAGER: "is not a file", SCHEDULER: "no such file"},
    ),
    "values": (
        [
            flags(ETCD, "--heartbeat-interval=900"),
            flags(API, "--enable-admission-plugins=PodSecurityPolicy"),
            flags(MANAGER, "--controllers=*,nonesuch"),
            mount(SCHEDULER),
            flags(SCHEDULER, f"--config={POD}/scheduler.yaml"),
        ],
        {ETCD: "heartbeat-interval", API: "PodSecurityPolicy", MANAGER: "nonesuch", SCHEDULER: "SelectorSpread"},
    ),
    "late": (
        [
            flags(API, "--anonymous-auth=false"),
            flags(MANAGER, "--node-cidr-mask-size=8"),
            flags(SCHEDULER, "--secure-port=10300"),
        ],
        {API: "statuscode: 401", MANAGER: "mask size", SCHEDULER: "connection refused"},
    ),
    "two-providers-in-one": (
        [mount(API), flags(API, f"--encryption-provider-config={POD}/two-in-one.yaml"), without(MANAGER, SCHEDULER)],
        {API: "more than one provider"},
    ),
    "no-kind": (
        [mount(API), flags(API, f"--encryption-provider-config={POD}/no-kind.yaml"), without(MANAGER, SCHEDULER)],
        {API: "'Kind' is missing"},
    ),
    "old-audit-policy": (
        [
            flags(ETCD, "--auto-compaction-mode=often", "--auto-compaction-retention=1"),
            mount(API),
            flags(API, f"--audit-policy-file={POD}/old-audit.yaml", "--logging-format=json"),
            flags(MANAGER, "--feature-gates=NoSuchGate=true"),
            fields(SCHEDULER, command=["scheduler"]),
        ],
        {ETCD: "often", API: "v1beta1", MANAGER: "NoSuchGate", SCHEDULER: "exec scheduler"},
    ),
    "signing-key": (
        [mount(MANAGER), flags(MANAGER, f"--cluster-signing-key-file={POD}/bad.pem"), without(SCHEDULER)],
        {MANAGER: "PEM data in key input"},
    ),
    "pods": (
        [
            fields(API, resources={"limits": {"memory": "40Mi"}}),
            fields(MANAGER, securityContext={"runAsUser": 2000}),
            fields(SCHEDULER, volumeMounts=[{"name": "nonesuch", "mountPath": "/mnt"}]),
        ],
        {API: "resources.limits.memory", MANAGER: "may not read", SCHEDULER: "nonesuch"},
    ),
    "audit-log-on-a-read-only-volume": (
        [
            mount(API),
            flags(API, f"--audit-policy-file={POD}/audit.yaml", f"--audit-log-path={POD}/audit.log"),
            without(MANAGER, SCHEDULER),
        ],
        {API: "read-only file system"},
    ),
    "wrong-etcd-authority": (
        [flags(API, "--etcd-cafile=/etc/kubernetes/pki/ca.crt"), without(MANAGER, SCHEDULER)],
        {API: "deadline exceeded"},
    ),
    "needed-api-turned-off": (
        [flags(API, "--runtime-config=scheduling.k8s.io/v1=false"), without(MANAGER, SCHEDULER)],
        {API: "informer-sync"},
    ),
    "real-data": (
        [
            mount(SCHEDULER, "/var/lib/etcd/member"),
            flags(SCHEDULER, "--config=/var/lib/etcd/member/snap/db"),
            flags(API, "--runtime-config=nonesuch/v1=true"),
            without(MANAGER),
        ],
        {SCHEDULER: "snap/db: no such file", API: "nonesuch"},
    ),
}


@pytest.mark.parametrize(
    ("version", "edits", "untried"), cases(HEALTHY_CONTROL_PLANES, ["one-of-three-with-encryption-and-audit"])
)
def test_a_healthy_control_plane_gets_ready(bench, version, edits, untried):
    trials = bench.control_plane(version, *edits)
    assert {name: (trial.outcome, trial.message) for name, trial in trials.items()} == dict.fromkeys(
        trials, ("passed", "")
    )
    assert untried[1] in trials[untried[0]].untried


@pytest.mark.parametrize(("version", "edits", "faults"), cases(FAULTY_CONTROL_PLANES, ["unmounted-files"]))
def test_each_component_names_its_fault(bench, version, edits, faults):
    trials = bench.control_plane(version, *edits)
    refusals = {name: trial.message for name, trial in trials.items() if trial.outcome == "refused"}
    assert {name: words for name, words in faults.items() if words in refusals.get(name, "")} == faults, trials
    assert refusals.keys() == faults.keys()


@pytest.mark.slow
def test_the_trial_stops_when_the_real_api_server_does(bench):
    """Only what this host asks on its loopback is cut off, so the cluster does not notice."""
    rule = "OUTPUT -d 127.0.0.1 -p tcp --dport 6443 -j REJECT --reject-with tcp-reset"
    units = "systemctl list-units --no-legend 'lockstep-rehearsal-*'"
    cut = f"until {units} | grep -q running; do sleep 0.5; done; iptables -I {rule}"
    bench.lab.run(NODE, "systemd-run", "--collect", "--unit=cut", "sh", "-c", cut)
    try:
        with pytest.raises(NodeError, match="real API server is not ready"):
            bench.control_plane(NEW)
        assert bench.lab.run(NODE, units) == ""
    finally:
        bench.lab.attempt(NODE, f"systemctl stop cut || true; iptables -D {rule}")
