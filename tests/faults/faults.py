# SPDX-License-Identifier: GPL-3.0-or-later
"""The faults, in the order that needs the fewest clusters. An entry says what is planted, never what comes of it."""

from dataclasses import dataclass

from tests.faults.scenes import ANNOTATE, APPLY, INIT, LEAP, NODE, OLDER_APPLY, OLDER_APPLY_WITH_ETCD, RESTART, Scene


@dataclass(frozen=True)
class Fault:
    name: str
    check: str | None  # the check that it is planted for; None for a control, which is to be `ready`
    scene: Scene
    what: str
    plant: str = ":"  # a script for the scene's node
    undo: str = ":"  # for what is neither a Kubernetes package nor one of the files that the stage puts back
    on: str | None = None  # the node for both scripts, if not the scene's
    withheld: str | None = None  # an image to take out of the registry and off the nodes
    layer_only: bool = False  # take out only that image's top layer
    ruins: bool = False  # the cluster serves no further row
    blocked_anyway: str | None = None  # why the audit blocks this although the step works in the lab


def _edit(config_map, old, new):
    get = f"kubectl -n kube-system get configmap {config_map} -o json"
    return f"{get} | grep -q '{old}'; {get} | sed 's|{old}|{new}|' | kubectl replace -f-"


def _stored(config_map, old, new):
    return {"plant": _edit(config_map, old, new), "undo": _edit(config_map, new, old), "on": "cp1"}


def _kubelet_flag(flag):
    return f"echo 'KUBELET_EXTRA_ARGS={flag}' >/etc/default/kubelet"


def _containerd(old, new):
    return f"grep '{old}' /etc/containerd/config.toml; sed -i 's/{old}/{new}/' /etc/containerd/config.toml"


_RESTART = "; systemctl restart kubelet"
_REMOVE_RUNTIME = """
dpkg-query -Wf 'containerd=${Version}' containerd >/root/runtime
systemctl stop containerd
apt-get -qq remove --allow-change-held-packages containerd
"""
_RESTORE_RUNTIME = """
apt-get -qq install --allow-change-held-packages -oDpkg::Options::=--force-confold "$(cat /root/runtime)"
apt-mark hold containerd
systemctl daemon-reload
systemctl restart containerd
"""
_STALE_MIRROR = """
directory=core:/stable:/v1.33/deb
mkdir -p /srv/mirror/$directory
for file in Release Packages; do
    /usr/lib/apt/apt-helper download-file http://apt.lab/$directory/$file /srv/mirror/$directory/$file
done
systemd-run --unit mirror python3 -m http.server --bind 127.0.0.1 --directory /srv/mirror 8080
sed -i 's|//apt.lab/|//127.0.0.1:8080/|' /etc/apt/sources.list.d/kubernetes.list
timeout 30 sh -c 'until nc -z 127.0.0.1 8080; do sleep 0.2; done'
apt-get -qq update
"""
_EXPIRE_ADMIN = """
kubectl -n kube-system get configmap kubeadm-config -o 'jsonpath={.data.ClusterConfiguration}' |
    sed 's/^certificateValidityPeriod:.*/certificateValidityPeriod: 1s/' >/root/brief.yaml
kubeadm certs renew admin.conf --config /root/brief.yaml
sleep 2
"""
_BREAK_HOSTS_FILE = """
mkdir -p /etc/containerd/certs.d/registry.k8s.io
echo '[host."https://mirror.lab]' >/etc/containerd/certs.d/registry.k8s.io/hosts.toml
"""
_ETCD_DROP_IN = """
mkdir -p /etc/systemd/system/kubelet.service.d
cat >/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf <<END
[Service]
ExecStart=
ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
Restart=always
END
"""
# A change among the manifests restarts the API server and the controllers, on which kubeadm must not trip.
_SETTLE = """
sleep 30
timeout 180 sh -c 'until kubectl create job settled --image registry.k8s.io/pause:3.10 -- /pause -v; do sleep 1; done
    until kubectl wait --for condition=Complete job/settled; do sleep 1; done'
"""
_BACK_UP = "cd /etc/kubernetes; cp manifests/kube-apiserver.yaml copy; mv copy manifests/kube-apiserver.yaml.bak"
_RENAME_POD = """
cd /etc/kubernetes
sed 's/^  name: kube-apiserver$/  name: api/' manifests/kube-apiserver.yaml >edited
mv edited manifests/kube-apiserver.yaml
"""
_ENCRYPT_BY_HAND = """
cat >/etc/kubernetes/pki/encryption.yaml <<END
apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
- resources: [secrets]
  providers: [{aescbc: {keys: [{name: one, secret: "$(head -c32 /dev/urandom | base64)"}]}}, {identity: {}}]
END
cd /etc/kubernetes
sed '/- kube-apiserver$/a\\    - --encryption-provider-config=/etc/kubernetes/pki/encryption.yaml' \\
    manifests/kube-apiserver.yaml >edited
mv edited manifests/kube-apiserver.yaml
timeout 180 sh -c 'until kubectl -n kube-system get pod kube-apiserver-cp1 -o yaml | grep -q encryption-provider &&
    kubectl get --raw /readyz; do sleep 1; done'
"""
_PIN_ETCD = _edit("kubeadm-config", "dataDir: /var/lib/etcd", r"dataDir: /var/lib/etcd\\n    imageTag: 3.5.16-0")
_DEFAULT_IN_ETCD = f"""
{_PIN_ETCD}
cd /etc/kubernetes
sed '/^    name: etcd$/a\\    terminationMessagePath: /dev/termination-log' manifests/etcd.yaml >edited
grep -q terminationMessagePath edited
mv edited manifests/etcd.yaml
"""

# fmt: off
FAULTS = (
    Fault("newer-kubelet", "kubelet-too-new", INIT, "The host has kubelet 1.34.3.", "move-packages 1.34.3 kubelet"),
    Fault("no-runtime", "runtime-unsupported", INIT, "The host has no container runtime.",
          _REMOVE_RUNTIME, _RESTORE_RUNTIME),
    Fault("etcd-directory", "kubeadm-preflight", INIT, "etcd's data directory holds `lost+found`.",
          "mkdir -p /var/lib/etcd/lost+found", "rm -r /var/lib/etcd/lost+found"),
    Fault("missing-layer", "image-unavailable", INIT, "The registry has the scheduler's tag, but not its top layer.",
          withheld="kube-scheduler:v1.33.4", layer_only=True),
    Fault("healthy-init", None, INIT, "Nothing."),

    Fault("missing-pause", "pause-image-unavailable", APPLY, "The registry lacks the target's pause image.",
          withheld="pause:3.10.1"),
    Fault("missing-image", "image-unavailable", APPLY, "The registry lacks the target's scheduler.",
          withheld="kube-scheduler:v1.34.3"),
    Fault("stale-mirror", "package-unavailable", APPLY, "The package mirror has only today's minor.",
          _STALE_MIRROR, "systemctl stop mirror; rm -r /srv/mirror"),
    Fault("expired-admin", "certificate-expiry", APPLY, "The certificate in `admin.conf` has expired.", _EXPIRE_ADMIN),
    Fault("old-config-api", "kubeadm-config-api", APPLY, "The stored configuration is `v1beta2`.",
          **_stored("kubeadm-config", "kubeadm.k8s.io/v1beta4", "kubeadm.k8s.io/v1beta2")),
    Fault("mistyped-config", "kubeadm-config-api", APPLY, "The stored configuration has `proxy.disabled: 1`.",
          **_stored("kubeadm-config", "proxy: {}", "proxy: {disabled: 1}")),
    Fault("corefile-plugin", "kubeadm-version", APPLY, "The Corefile uses the `whoami` plugin.",
          **_stored("coredns", "loadbalance", "whoami")),
    Fault("all-tainted", "cluster-unhealthy", APPLY, "Every Node has a `NoSchedule` taint.",
          "kubectl taint nodes --all dedicated=x:NoSchedule", "kubectl taint nodes --all dedicated-"),
    Fault("stale-plane-socket", "cri-socket-mismatch", APPLY, "The Node's annotation names cri-dockerd's socket.",
          ANNOTATE.format("cri-dockerd.sock"), ANNOTATE.format("containerd/containerd.sock")),
    Fault("healthy-control-plane", None, APPLY, "Nothing."),

    Fault("kubelet-flag", "kubelet-flag-removed", NODE, "The kubelet has `--register-schedulable`.",
          _kubelet_flag("--register-schedulable=true") + _RESTART),
    Fault("kubelet-gate", "feature-gate-removed", NODE, "The kubelet sets the gate `DevicePluginCDIDevices`.",
          _kubelet_flag("--feature-gates=DevicePluginCDIDevices=true") + _RESTART),
    Fault("misspelt-gate", "feature-gate-removed", NODE, "The kubelet sets a gate that no release has.",
          _kubelet_flag("--feature-gates=RotateKubeletServerCertificates=true")),
    Fault("missing-client-ca", "path-missing", NODE, "The kubelet's `--client-ca-file` does not exist.",
          _kubelet_flag("--client-ca-file=/etc/kubernetes/pki/clients.crt")),
    Fault("cpu-checkpoint", "kubelet-checkpoint-invalid", NODE, "The CPU policy has changed to `static`.",
          _kubelet_flag("--cpu-manager-policy=static --reserved-cpus=0")),
    Fault("mistyped-flag", "kubelet-args-invalid", NODE, "The kubelet has `--max-pods=many`.",
          _kubelet_flag("--max-pods=many")),
    Fault("cgroup-v1", "host-unsupported", NODE, "The kubelet has `--fail-cgroupv1` on a cgroup v1 host.",
          _kubelet_flag("--fail-cgroupv1=true")),
    Fault("stored-cgroup-v1", "host-unsupported", NODE, "The kubelets' stored config has `failCgroupV1: true`.",
          **_stored("kubelet-config", "failSwapOn: false", r"failCgroupV1: true\\nfailSwapOn: false")),
    Fault("flags-comment", "kubeadm-flags-unreadable", NODE, "`kubeadm-flags.env` begins with a comment.",
          "sed -i '1i# Managed by hand' /var/lib/kubelet/kubeadm-flags.env"),
    Fault("stale-socket", None, NODE, "The Node's annotation names cri-dockerd's socket.",
          ANNOTATE.format("cri-dockerd.sock")),
    Fault("renamed-host", "node-name-mismatch", NODE, "The hostname has changed.",
          "hostname renamed", "hostname worker1"),
    Fault("etcd-drop-in", "kubelet-unit-overridden", NODE, "`20-etcd-service-manager.conf` is left over.",
          _ETCD_DROP_IN),
    Fault("healthy-worker", None, NODE, "Nothing."),

    Fault("broken-toml", "runtime-config-invalid", RESTART, "A string in `config.toml` lacks its closing quote.",
          _containerd('snapshotter = "overlayfs"', 'snapshotter = "overlayfs')),
    Fault("cri-off", "runtime-cri-disabled", RESTART, "`disabled_plugins` lists CRI.",
          _containerd("^disabled_plugins = .*", 'disabled_plugins = ["io.containerd.grpc.v1.cri"]')),
    Fault("missing-sandbox", "pause-image-unavailable", RESTART, "containerd's pause image does not exist.",
          _containerd("pause:3.10", "pause:3.0")),
    Fault("dropped-hosts-toml", None, RESTART, "A mirror's `hosts.toml` lacks a closing quote.",
          _BREAK_HOSTS_FILE + _containerd('config_path = ""', r'config_path = "\/etc\/containerd\/certs.d"'),
          "rm -r /etc/containerd/certs.d/registry.k8s.io"),
    Fault("healthy-restart", None, RESTART, "Nothing."),
    Fault("runtime-cgroupfs", "cgroup-driver-mismatch", RESTART, "containerd uses cgroupfs, the kubelet systemd.",
          _containerd("SystemdCgroup = true", "SystemdCgroup = false"),
          blocked_anyway="Kubernetes does not support drivers that differ. The lab has cgroup v1, where a pod starts; "
                         "on cgroup v2, pods are reported to restart every few minutes"),
    Fault("kubelet-cgroupfs", "cgroup-driver-mismatch", RESTART, "The kubelet uses cgroupfs, containerd systemd.",
          _kubelet_flag("--cgroup-driver=cgroupfs")),
    Fault("stored-cgroupfs", "cgroup-driver-mismatch", NODE, "The stored kubelet config names cgroupfs.",
          **_stored("kubelet-config", "cgroupDriver: systemd", "cgroupDriver: cgroupfs")),

    Fault("skipped-minor", "upgrade-path", LEAP, "The target is two minors ahead."),
    Fault("defaulted-etcd", "kubeadm-version", OLDER_APPLY_WITH_ETCD,
          "etcd's tag is pinned, and its manifest spells out a default, as kubeadm 1.28.0 wrote it.",
          _DEFAULT_IN_ETCD, ruins=True),
    Fault("api-server-flag", "control-plane-flag-removed", OLDER_APPLY,
          "The API server's `extraArgs` have `cloud-provider`.",
          _edit("kubeadm-config", "apiServer: {}", "apiServer: {extraArgs: [{name: cloud-provider, value: external}]}"),
          ruins=True),
    Fault("manifest-backup", "static-pod-duplicate", APPLY, "`kube-apiserver.yaml.bak` lies beside the manifest.",
          _BACK_UP + _SETTLE, ruins=True),
    Fault("renamed-pod", "cluster-unhealthy", APPLY, "The API server's manifest gives its pod another name.",
          _RENAME_POD + _SETTLE, ruins=True),
    Fault("encryption-by-hand", "config-drift", APPLY, "Encryption of Secrets is set in the manifest alone.",
          _ENCRYPT_BY_HAND + _SETTLE, ruins=True),
)
# fmt: on

NOT_STAGED = {
    "disk-space": "It has no measured row. `test_a_copy_of_etcd_that_does_not_fit_blocks_before_any_change` in "
    "`tests/live/test_etcd_and_disk.py` shows it on a small file system.",
    "image-repository-retired": "The lab has no route out, so a pull from `gcr.io` fails whatever that registry holds.",
    "kubeadm-arguments-invalid": "It has no measured row. `test_the_flags_that_kubeadm_refuses` in "
    "`tests/live/test_kubeadm_arguments.py` compares the check with each real kubeadm.",
    "kubelet-too-old": "It takes a kubelet four minors behind the target, and the lab's releases span two.",
    "image-repository-drift": "It blocks only under kubespray, which the lab does not run.",
    "kubelet-binary-mismatch": "It blocks only under kubespray, which the lab does not run.",
    "kubespray-assertion": "The lab does not run kubespray.",
    "kubespray-runtime-switch": "The lab does not run kubespray.",
    "kubespray-variable": "The lab does not run kubespray.",
    "node-name-duplicate": "It predicts no failure of kubeadm: it says that two kubelets act as one Node.",
    "release-fault": "The lab lacks its releases. The row `defaulted-etcd` measures a fault of the same table.",
    "repair-interrupted": "It predicts no failure: it says that the host's files may not be what runs there.",
    "static-pod-invalid": "The kubelet skips the one pod, and no step of the lab depends on a pod such as kube-vip.",
}
