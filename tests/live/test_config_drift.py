"""What each real kubeadm writes from a configuration is no drift from that configuration."""

import itertools

import pytest
import yaml

from plugins.plugin_utils._formats.yaml import yamlfile
from plugins.plugin_utils._read.kubeadm.kubelet_drift import KUBELET_CONFIG, kubelet_drift
from plugins.plugin_utils._read.kubeadm.manifest_drift import manifest_drift
from plugins.plugin_utils._read.kubeadm.manifests import read_manifests
from plugins.plugin_utils._rehearsal import pod_fields
from tests.support.live import CACHE
from tests.support.trees import tree

RELEASES = sorted(path.name for path in CACHE.glob("kubernetes/*"))
WORK = "/root/drift"
HEADER = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
# In a mount namespace of its own, kubeadm writes to empty directories and cannot reach systemd.
WRITE = f"""
for directory in /etc/kubernetes /var/lib/kubelet /var/lib/etcd /srv /run; do
    [ ! -d $directory ] || mount -t tmpfs scratch $directory
done
for phase in "$@"; do {WORK}/kubeadm init phase $phase --config {WORK}/config.yaml >&2; done
for file in /etc/kubernetes/manifests/* {KUBELET_CONFIG}; do printf '%s\\0' $file; cat $file; printf '\\0'; done
"""


def arguments(**values):
    return [{"name": name.replace("_", "-"), "value": value} for name, value in values.items()]


KEYS = {"name": "keys", "hostPath": "/srv/keys", "mountPath": "/etc/keys", "readOnly": True}
CONFIGS = {
    "defaults": {},
    "networks": {
        "clusterName": "blue",
        "controlPlaneEndpoint": "api.example.com:443",
        "networking": {"podSubnet": "10.244.0.0/16,fd00:1::/56", "serviceSubnet": "10.9.0.0/16", "dnsDomain": "a.test"},
    },
    "ipv6": {"networking": {"podSubnet": "fd00:1::/56", "serviceSubnet": "fd00:2::/112"}},
    "extras": {
        "apiServer": {
            "extraArgs": [
                *arguments(encryption_provider_config="/etc/keys/e.yaml", authorization_config="/etc/keys/a.yaml"),
                *arguments(service_account_issuer="https://a", enable_admission_plugins="AlwaysPullImages"),
                *arguments(service_account_issuer="https://b", oidc_username_prefix=""),
            ],
            "extraVolumes": [KEYS, {"name": "ca-certs", "hostPath": "/srv/certs", "mountPath": "/etc/ssl/certs"}],
            "extraEnvs": [{"name": "GOGC", "value": "50"}],
        },
        "controllerManager": {"extraArgs": arguments(bind_address="0.0.0.0", flex_volume_plugin_dir="/srv/flex")},
        "scheduler": {"extraArgs": arguments(feature_gates="A=true,B=false"), "extraVolumes": [KEYS]},
        "etcd": {
            "local": {
                "dataDir": "/srv/etcd",
                "imageTag": "3.5.21-0",
                "extraArgs": arguments(advertise_client_urls="https://192.0.2.9:2379", snapshot_count="5"),
            }
        },
    },
    "external-etcd-as-kubespray-has-it": {
        "certificatesDir": "/etc/kubernetes/ssl",
        "apiServer": {"extraArgs": arguments(authorization_mode="Node,RBAC,Webhook", bind_address="::")},
        "etcd": {
            "external": {
                "endpoints": ["https://192.0.2.1:2379", "https://192.0.2.2:2379"],
                "caFile": "/srv/etcd/ssl/ca.pem",
                "certFile": "/srv/etcd/ssl/node.pem",
                "keyFile": "/srv/etcd/ssl/node-key.pem",
            }
        },
    },
    "external-etcd-without-tls": {"etcd": {"external": {"endpoints": ["http://192.0.2.1:2379"]}}},
}
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "maxPods": 250,
    "imageMinimumGCAge": "90m",
    "protectKernelDefaults": False,
    "serializeImagePulls": False,
    "readOnlyPort": 0,
    "logging": {"flushFrequency": "5s"},
    "evictionHard": {"memory.available": "1Gi"},
}


@pytest.fixture(scope="module")
def write(spare):
    """Have the kubeadm of a release write its files from one of CONFIGS. It gives the configuration and the files."""

    def write(release, name, directory):
        cluster = {**HEADER, "kind": "ClusterConfiguration", "kubernetesVersion": release, **CONFIGS[name]}
        endpoint = {"advertiseAddress": "2001:db8::1" if name == "ipv6" else "192.0.2.9", "bindPort": 8443}
        init = {**HEADER, "kind": "InitConfiguration", "localAPIEndpoint": endpoint}
        spare.put("worker1", f"{WORK}/config.yaml", yaml.safe_dump_all([init, cluster, KUBELET]))
        spare.run("worker1", "ln", "-sf", f"{release}/usr/bin/kubeadm", f"{WORK}/kubeadm")
        phases = ("control-plane all", "etcd local", "kubelet-start")
        parts = spare.run("worker1", "unshare", "--mount", "sh", "-ec", WRITE, "sh", *phases).split("\0")
        written = dict(zip(parts[:-1:2], parts[1::2], strict=True))
        return cluster, tree(directory, base=None, files=written).evidence().files

    for release in RELEASES:
        [package] = CACHE.glob(f"kubernetes/{release}/kubeadm_*.deb")
        spare.put("worker1", f"{WORK}/kubeadm.deb", package.read_bytes())
        spare.run("worker1", f"cd {WORK} && dpkg-deb -x kubeadm.deb {release}")
    yield write
    spare.run("worker1", "rm", "-r", WORK)


def test_the_next_kubeadm_takes_no_field_away(write, tmp_path):
    written = [read_manifests(write(release, "defaults", tmp_path / release)[1], None).own for release in RELEASES]
    for old, new in itertools.pairwise(written):
        assert len(old) == 4
        assert [one for name in old for one in pod_fields.lost(old[name], new[name], old[name])] == []


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", CONFIGS)
def test_what_kubeadm_writes_is_no_drift(write, release, name, tmp_path):
    cluster, files = write(release, name, tmp_path)
    manifests = read_manifests(files, None).own.values()
    assert len(manifests) == (3 if "external" in name else 4)

    def drift(config):
        return [one for manifest in manifests for one in manifest_drift(manifest, yamlfile.load(yaml.dump(config), ""))]

    assert drift(cluster) == []
    assert bool(drift(HEADER)) == (name != "defaults")
    assert kubelet_drift(files, yamlfile.load(yaml.dump(KUBELET), "")) == []
