# SPDX-License-Identifier: GPL-3.0-or-later
"""Faults in a control plane's packages, images, manifests and stored configuration."""

from tests.faults.fault import SETTLE, Fault, edit, stored
from tests.faults.scenes import ANNOTATE, APPLY, LEAP, OLDER_APPLY, OLDER_APPLY_WITH_ETCD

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
kubectl create secret generic encrypted --from-literal=a=b
"""
_PIN_ETCD = edit("kubeadm-config", "dataDir: /var/lib/etcd", r"dataDir: /var/lib/etcd\\n    imageTag: 3.5.16-0")
_DEFAULT_IN_ETCD = f"""
{_PIN_ETCD}
cd /etc/kubernetes
sed '/^    name: etcd$/a\\    terminationMessagePath: /dev/termination-log' manifests/etcd.yaml >edited
grep -q terminationMessagePath edited
mv edited manifests/etcd.yaml
"""

# fmt: off
ROWS = (
    Fault("missing-pause", "pause-image-unavailable", APPLY, "The registry lacks the target's pause image.",
          withheld="pause:3.10.1"),
    Fault("missing-image", "image-unavailable", APPLY, "The registry lacks the target's scheduler.",
          withheld="kube-scheduler:v1.34.3"),
    Fault("stale-mirror", "package-unavailable", APPLY, "The package mirror has only today's minor.",
          _STALE_MIRROR, "systemctl stop mirror; rm -r /srv/mirror"),
    Fault("expired-admin", "certificate-expiry", APPLY, "The certificate in `admin.conf` has expired.", _EXPIRE_ADMIN),
    Fault("old-config-api", "kubeadm-config-api", APPLY, "The stored configuration is `v1beta2`.",
          **stored("kubeadm-config", "kubeadm.k8s.io/v1beta4", "kubeadm.k8s.io/v1beta2")),
    Fault("mistyped-config", "kubeadm-config-api", APPLY, "The stored configuration has `proxy.disabled: 1`.",
          **stored("kubeadm-config", "proxy: {}", "proxy: {disabled: 1}")),
    Fault("corefile-plugin", "kubeadm-version", APPLY, "The Corefile uses the `whoami` plugin.",
          **stored("coredns", "loadbalance", "whoami")),
    Fault("all-tainted", "cluster-unhealthy", APPLY, "Every Node has a `NoSchedule` taint.",
          "kubectl taint nodes --all dedicated=x:NoSchedule", "kubectl taint nodes --all dedicated-"),
    Fault("stale-plane-socket", "cri-socket-mismatch", APPLY, "The Node's annotation names cri-dockerd's socket.",
          ANNOTATE.format("cri-dockerd.sock"), ANNOTATE.format("containerd/containerd.sock")),
    Fault("healthy-control-plane", None, APPLY, "Nothing."),

    Fault("skipped-minor", "upgrade-path", LEAP, "The target is two minors ahead."),
    Fault("defaulted-etcd", "kubeadm-version", OLDER_APPLY_WITH_ETCD,
          "etcd's tag is pinned, and its manifest spells out a default, as kubeadm 1.28.0 wrote it.",
          _DEFAULT_IN_ETCD),
    Fault("api-server-flag", "control-plane-flag-removed", OLDER_APPLY,
          "The API server's `extraArgs` have `cloud-provider`.",
          edit("kubeadm-config", "apiServer: {}", "apiServer: {extraArgs: [{name: cloud-provider, value: external}]}")),
    Fault("manifest-backup", "static-pod-duplicate", APPLY, "`kube-apiserver.yaml.bak` lies beside the manifest.",
          _BACK_UP + SETTLE),
    Fault("renamed-pod", "cluster-unhealthy", APPLY, "The API server's manifest gives its pod another name.",
          _RENAME_POD + SETTLE),
    Fault("encryption-by-hand", "config-drift", APPLY, "Encryption of Secrets is set in the manifest alone.",
          _ENCRYPT_BY_HAND + SETTLE),
)
# fmt: on
