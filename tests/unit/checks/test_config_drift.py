import pytest
import yaml

from plugins.plugin_utils._fixes.diagnostic import ON_A_TREE
from tests.support import fleets
from tests.support.clusters import (
    API_SERVER,
    MANIFESTS,
    diagnostics,
    live,
    member,
    no_reply,
    reply,
    verdicts,
    worker_reply,
)
from tests.support.trees import control_plane, tree

CHECK = "config-drift"
ETCD, SCHEDULER = f"{MANIFESTS}/etcd.yaml", f"{MANIFESTS}/kube-scheduler.yaml"
KUBELET = "/var/lib/kubelet/config.yaml"
ENCRYPTION = "--encryption-provider-config=/etc/keys/enc.yaml"
KEYS_VOLUME = {
    "    volumeMounts:\n": "    volumeMounts:\n    - {name: keys, mountPath: /etc/keys}\n",
    "  volumes:\n": "  volumes:\n  - {name: keys, hostPath: {path: /etc/keys}}\n",
}


def with_flag(*flags):
    return {"    - kube-apiserver\n": "".join(f"    - {word}\n" for word in ("kube-apiserver", *flags))}


def extra(**arguments):
    return {"extraArgs": [{"name": name.replace("_", "-"), "value": value} for name, value in arguments.items()]}


def drift(directory, files, stored=None, kubelet=None, target="1.34.3", **options):
    host = live(control_plane(directory, files=files, **options), reply(stored, kubelet))
    return diagnostics(CHECK, host, target_version=target)


def test_a_healthy_cluster_is_quiet(tmp_path):
    assert verdicts(CHECK, live(control_plane(tmp_path), reply()), live(tree(tmp_path), worker_reply())) == []


CHANGES = {
    "added": ({API_SERVER: with_flag("--audit-log-path=-")}, "blocker", "--audit-log-path=-"),
    "changed": ({SCHEDULER: {"address=127.0.0.1": "address=0.0.0.0"}}, "blocker", "--bind-address=0.0.0.0"),
    "removed": ({SCHEDULER: {"    - --leader-elect=true\n": ""}}, "warning", "no --leader-elect"),
    "two-words": ({API_SERVER: with_flag("--v", '"4"')}, "warning", "--v=4"),
    "encryption": ({API_SERVER: with_flag(ENCRYPTION)}, "blocker", ENCRYPTION),
    "oidc": ({API_SERVER: with_flag("--oidc-client-id=k")}, "blocker", "--oidc-client-id=k"),
    "volume": ({API_SERVER: KEYS_VOLUME}, "blocker", "volume /etc/keys: /etc/keys"),
    "resources": ({API_SERVER: {"cpu: 250m": "cpu: 2"}}, "blocker", "resources.requests.cpu: 2"),
    "restored-volume": ({ETCD: {" path: /var/lib/etcd": " path: /srv/new"}}, "blocker", "data folder: /srv/new"),
    "restored-everywhere": ({ETCD: {"/var/lib/etcd": "/srv/new"}}, "blocker", "data folder: /srv/new"),
    "restored-below": (
        {ETCD: {"=/var/lib/etcd": "=/var/lib/etcd/new"}},
        "blocker",
        "data folder: /var/lib/etcd/new",
    ),
    "kubelet": ({KUBELET: {"kind:": "maxPods: 250\nkind:"}}, "blocker", "maxPods: 250"),
    "kubelet-false": ({KUBELET: {"kind:": "failSwapOn: false\nkind:"}}, "blocker", "failSwapOn: false"),
    "kubelet-logging": ({KUBELET: {"verbosity: 0": "verbosity: 4"}}, "warning", "logging.verbosity: 4"),
    "gone-from-the-target": ({API_SERVER: with_flag("--insecure-port=8080")}, "warning", "--insecure-port=8080"),
    "kubelet-gate": ({KUBELET: {"kind:": "featureGates: {A: false}\nkind:"}}, "blocker", "featureGates.A: false"),
}


@pytest.mark.parametrize(("files", "severity", "found"), CHANGES.values(), ids=CHANGES)
def test_an_edit_by_hand(tmp_path, files, severity, found):
    [diagnostic] = drift(tmp_path, files)
    assert (diagnostic.severity, diagnostic.found, diagnostic.source.file) == (severity, found, *files)


def test_without_a_target_nothing_blocks(tmp_path):
    [diagnostic] = drift(tmp_path, {API_SERVER: with_flag(ENCRYPTION)}, target=None)
    assert diagnostic.severity == "warning"
    assert ENCRYPTION in (tmp_path / f"cp-1{API_SERVER}").read_text().splitlines()[diagnostic.source.line - 1]


def test_a_recorded_flag_needs_its_volume_recorded_too(tmp_path):
    files = {API_SERVER: {**with_flag(ENCRYPTION), **KEYS_VOLUME}}
    stored = extra(encryption_provider_config="/etc/keys/enc.yaml")
    assert [diagnostic.severity for diagnostic in drift(tmp_path / "a", files, {"apiServer": stored})] == ["blocker"]
    volumes = {"extraVolumes": [{"name": "k", "hostPath": "/etc/keys/", "mountPath": "/etc/keys"}]}
    assert drift(tmp_path / "b", files, {"apiServer": stored | volumes}) == []


def test_a_stored_setting_that_the_node_lacks(tmp_path):
    [diagnostic] = drift(tmp_path, {}, {"scheduler": extra(v="2")})
    assert (diagnostic.summary, diagnostic.expected) == (
        "kube-scheduler lacks --v, which the next upgrade will put in",
        "--v=2",
    )


def test_another_etcd_altogether_blocks(tmp_path):
    files = {API_SERVER: {"https://127.0.0.1:2379": "https://new:2379,https://kept:2379"}, ETCD: None}
    pki = "/etc/kubernetes/pki"
    keys = {"caFile": f"{pki}/etcd/ca.crt", "certFile": f"{pki}/apiserver-etcd-client.crt"}
    keys["keyFile"] = f"{pki}/apiserver-etcd-client.key"
    for name in ("old", "kept"):
        stored = {"etcd": {"external": {"endpoints": [f"https://{name}:2379"], **keys}}}
        assert [diagnostic.severity for diagnostic in drift(tmp_path / name, files, stored)] == ["blocker"]


@pytest.mark.parametrize(
    ("on_disk", "stored"),
    [
        ("resolvConf: /run/systemd/resolve/resolv.conf", {}),
        ("readOnlyPort: 0\nmaxPods: 110", {}),
        ("imageMinimumGCAge: 1h30m0s", {"imageMinimumGCAge": "90m"}),
        ("containerRuntimeEndpoint: unix:///run/crio/crio.sock", {}),
        ("", {"protectKernelDefaults": False, "cgroupDriver": None, "logging": None, "clusterDNS": None}),
    ],
)
def test_kubelet_settings_that_mean_the_same(tmp_path, on_disk, stored):
    host = control_plane(tmp_path)
    host.change({KUBELET: yaml.safe_dump({**yaml.safe_load(host.text(KUBELET)), **(yaml.safe_load(on_disk) or {})})})
    assert diagnostics(CHECK, live(host, reply(kubelet=stored))) == []


def test_secrets_are_compared_but_not_kept(tmp_path):
    environment = {"    image:": "    env: [{name: KEY, value: hunter2}, {name: HTTPS_PROXY, value: x}]\n    image:"}
    files = {API_SERVER: {**with_flag("--some-password=hunter2"), **environment}}
    host = live(control_plane(tmp_path, files=files), reply({"apiServer": extra(some_password="hunter3")}))
    [diagnostic] = diagnostics(CHECK, host)
    assert diagnostic.found == "--some-password=********, env KEY: set"
    assert "hunter" not in repr(member(host))


def test_a_patch_counts_only_if_the_upgrade_will_be_given_it(tmp_path):
    files = {
        API_SERVER: with_flag("--v=4", "--profiling=false"),
        "/p/kube-apiserver0+json.yaml": "# --profiling\n- {op: add, path: /spec/containers/0/command/-, value: --v=4}",
        "/u.yaml": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: UpgradeConfiguration\napply: {patches: {directory: /p}}",
    }
    assert drift(tmp_path / "a", files, kubeadm_config="/u.yaml")[0].found == "--profiling=false"
    assert [diagnostic.found for diagnostic in drift(tmp_path / "b", files)] == ["--v=4", "--profiling=false"]


def test_kubespray_is_compared_with_its_own_file(tmp_path):
    layout = fleets.description("healthy-kubespray")["nodes"]["cp-1"]["files"]
    rendered = {"/etc/kubernetes/kubeadm-config.yaml": reply({"apiServer": extra(v="4")})["kubeadm_config"]["text"]}
    host = control_plane(tmp_path, files=layout).change({**rendered, API_SERVER: with_flag("--v=4")})
    assert diagnostics(CHECK, host) == diagnostics(CHECK, live(host, reply(kubelet={"maxPods": 5}))) == []
    host.change({API_SERVER: with_flag("--profiling=false")})
    assert [diagnostic.found for diagnostic in diagnostics(CHECK, host)] == ["--profiling=false"]


def test_the_same_file_means_nothing_without_kubespray(tmp_path):
    stale = {"/etc/kubernetes/kubeadm-config.yaml": reply({"apiServer": extra(v="4")})["kubeadm_config"]["text"]}
    assert verdicts(CHECK, control_plane(tmp_path, files=stale)) == [ON_A_TREE]


def test_without_the_api_it_is_unknown(tmp_path):
    assert [diagnostic.severity for diagnostic in diagnostics(CHECK, live(control_plane(tmp_path), no_reply()))] == [
        "unknown"
    ]
