"""What the audit makes of the arguments, config file and patches of kubeadm's step."""

import json
import time

import pytest
import yaml

from plugins.module_utils._upgrading._old_manifests import DIRECTORY, UNVERIFIED
from plugins.plugin_utils._ansible.steps.run_kubeadm import mended
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._policy.kubeadm_step import arguments
from tests.support.clusters import (
    API_SERVER,
    MANIFESTS,
    api_node,
    diagnostics,
    live,
    member,
    no_reply,
    reply,
    worker_reply,
)
from tests.support.trees import control_plane, tree

CHECK, DRIFT = "kubeadm-arguments-invalid", "config-drift"
TARGET = {"target_version": "1.34.3"}
CONFIG, PATCHES, ETCD = "/etc/kubernetes/upgrade.yaml", "/etc/kubernetes/patches", f"{MANIFESTS}/etcd.yaml"
FLAG = "--encryption-provider-config=/etc/keys/enc.yaml"
MOUNT, VOLUME = {"name": "keys", "mountPath": "/etc/keys"}, {"name": "keys", "hostPath": {"path": "/etc/keys"}}
ENCRYPTED = {
    "    - kube-apiserver\n": f"    - kube-apiserver\n    - {FLAG}\n",
    "    volumeMounts:\n": f"    volumeMounts:\n    - {json.dumps(MOUNT)}\n",
    "  volumes:\n": f"  volumes:\n  - {json.dumps(VOLUME)}\n",
}
USES_PATCHES = {"patches": {"directory": PATCHES}}


def adding(flag=FLAG, volume=True):
    values = {
        "containers/0/command": flag,
        **({"containers/0/volumeMounts": MOUNT, "volumes": VOLUME} if volume else {}),
    }
    return yaml.dump([{"op": "add", "path": f"/spec/{path}/-", "value": value} for path, value in values.items()])


def upgrade(**sections):
    return yaml.dump({"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "UpgradeConfiguration", **sections})


def encrypted(directory, name="cp-1", files=None):
    files = {API_SERVER: ENCRYPTED, f"{PATCHES}/kube-apiserver+json.yaml": adding(), **(files or {})}
    return live(control_plane(directory, name, {path: text for path, text in files.items() if text}), reply())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kubeadm_config": CONFIG}, [f"--config={CONFIG}"]),
        ({"kubeadm_options": f"--config {CONFIG}"}, ["--config", CONFIG]),
        ({"kubeadm_apply_options": f"--patches {PATCHES}"}, ["--patches", PATCHES]),
        ({"kubeadm_config": "/init.yaml", "kubeadm_options": f"--patches={PATCHES}"}, [f"--patches={PATCHES}"]),
    ],
)
def test_the_patches_that_the_audit_counts_on_reach_kubeadm(tmp_path, options, words):
    init = upgrade().replace("Upgrade", "Init")
    host = encrypted(tmp_path, files={CONFIG: upgrade(apply=USES_PATCHES), "/init.yaml": init})
    assert diagnostics(DRIFT, host, **TARGET, **options) == diagnostics(CHECK, host, **TARGET, **options) == []
    [judged] = build_fleet([member(host, **TARGET, **options)], time.time()).judged
    assert arguments(judged, "apply") == ["upgrade", "apply", "v1.34.3", "--yes", *words]


def test_patches_that_are_not_passed_are_named_as_the_way_to_keep_it(tmp_path):
    [diagnostic] = diagnostics(DRIFT, encrypted(tmp_path), **TARGET)
    assert (diagnostic.severity, diagnostic.expected) == ("blocker", "the same after the upgrade")
    assert f"`--patches={PATCHES}` to this host's lockstep_kubeadm_options" in diagnostic.remedy


@pytest.mark.parametrize(("section", "loser", "missing"), [("apply", "cp-2", "node"), ("node", "cp-1", "apply")])
def test_apply_and_node_have_their_own_patches(tmp_path, section, loser, missing):
    hosts = [encrypted(tmp_path, name, {CONFIG: upgrade(**{section: USES_PATCHES})}) for name in ("cp-1", "cp-2")]
    [diagnostic] = diagnostics(DRIFT, *hosts, **TARGET, kubeadm_config=CONFIG)
    assert (diagnostic.severity, diagnostic.hosts) == ("blocker", (loser,))
    assert f"set {missing}.patches.directory in {CONFIG} to {PATCHES}" in diagnostic.remedy


def test_with_a_control_plane_left_out_both_commands_count(tmp_path):
    host, answer = encrypted(tmp_path, files={CONFIG: upgrade(apply=USES_PATCHES)})
    answer["nodes"].append(api_node("cp-0"))
    assert [
        diagnostic.severity for diagnostic in diagnostics(DRIFT, live(host, answer), **TARGET, kubeadm_config=CONFIG)
    ] == ["blocker"]


STRATEGIC = {"containers": [{"name": "kube-apiserver", "args": [FLAG], "volumeMounts": [MOUNT]}], "volumes": [VOLUME]}
KEPT = {
    "strategic": ("kube-apiserver.json", json.dumps({"spec": STRATEGIC}), None),
    "no-volume": ("kube-apiserver+json.yaml", adding(volume=False), "volume /etc/keys"),
    "another-value": ("kube-apiserver+json.yaml", adding(FLAG + ".old"), "--encryption-provider-config"),
    "an-extension-that-kubeadm-ignores": ("kube-apiserver+json.yml", adding(), "--encryption-provider-config"),
    "another-component": ("kube-scheduler+json.yaml", adding(), "--encryption-provider-config"),
    "all-flags-replaced": ("kube-apiserver.json", json.dumps({"spec": STRATEGIC}).replace("args", "command"), "--"),
}


@pytest.mark.parametrize(("name", "patch", "lost"), KEPT.values(), ids=KEPT)
def test_a_patch_must_write_the_very_setting(tmp_path, name, patch, lost):
    host = encrypted(tmp_path, files={f"/p/{name}": patch})
    found = diagnostics(DRIFT, host, **TARGET, kubeadm_options="--patches /p")
    assert {(diagnostic.severity, lost in diagnostic.found) for diagnostic in found} == (
        {("blocker", True)} if lost else set()
    )


@pytest.mark.parametrize(("pods", "severities"), [(250, []), (200, ["blocker"])])
def test_a_patch_of_the_kubelet(tmp_path, pods, severities):
    files = {
        "/var/lib/kubelet/config.yaml": {"kind:": "maxPods: 250\nkind:"},
        "/p/kubeletconfiguration.yaml": f"maxPods: {pods}",
    }
    found = diagnostics(
        DRIFT, live(tree(tmp_path, files=files), worker_reply()), **TARGET, kubeadm_options="--patches /p"
    )
    assert [diagnostic.severity for diagnostic in found] == severities


def test_etcds_data_directory_is_kept_by_a_patch_or_by_leaving_etcd_alone(tmp_path):
    patch = "spec: {volumes: [{name: etcd-data, hostPath: {path: /srv/new}}]}"
    files = {ETCD: {" path: /var/lib/etcd": " path: /srv/new"}, "/p/etcd.yaml": patch, "/q/etcd.yaml": "metadata: {}"}
    host = live(control_plane(tmp_path, files=files), reply())
    for options, count in (("--patches /p", 0), ("--etcd-upgrade=false", 0), ("--patches /q", 1)):
        assert len(diagnostics(DRIFT, host, **TARGET, kubeadm_options=options)) == count


REFUSED = {
    "cut-at-the-space": ({}, "--patches", "ends with --patches"),
    "no-directory": ({}, "--patches /p", "directory /p does not exist"),
    "a-file-for-a-directory": ({"/p": "x"}, "--patches /p", "/p is not a directory"),
    "no-config": ({}, f"--config {CONFIG}", f"{CONFIG} does not exist"),
    "another-kind": (
        {CONFIG: upgrade().replace("Upgrade", "Cluster")},
        f"--config {CONFIG}",
        "no UpgradeConfiguration",
    ),
    "mixed": ({CONFIG: upgrade()}, f"--config {CONFIG} --etcd-upgrade=false", "refuses --etcd-upgrade beside"),
    "relative": ({CONFIG: upgrade(apply={"patches": {"directory": "p"}})}, f"--config={CONFIG}", "absolute"),
    "mistyped": ({CONFIG: upgrade(apply={"etcdUpgrade": "maybe"})}, f"--config={CONFIG}", "true or false"),
    "only-for-apply": ({}, "--force", "has no flag --force"),
    "dry-run": ({}, "--dry-run", "would upgrade nothing"),
    "no-kubeconfig": ({}, "--kubeconfig /etc/kubernetes/admin.conf", "admin.conf, which --kubeconfig names"),
    "patch-type": ({"/p/etcd+jsn.yaml": "a: b"}, "--patches /p", "json, merge or strategic"),
    "patch-syntax": ({"/p/etcd.yaml": "a: [b"}, "--patches /p", "/p/etcd.yaml"),
}


@pytest.mark.parametrize(("files", "options", "said"), REFUSED.values(), ids=REFUSED)
def test_what_a_workers_kubeadm_would_refuse(tmp_path, files, options, said):
    [diagnostic] = diagnostics(CHECK, tree(tmp_path, files=files), **TARGET, kubeadm_options=options)
    assert (diagnostic.severity, said in diagnostic.summary) == ("blocker", True), diagnostic


@pytest.mark.parametrize(
    ("node", "lacking"),
    [(USES_PATCHES, ["cp-2"]), ({"ignorePreflightErrors": ["Swap"]}, ["cp-2", "worker-1"])],
)
def test_a_host_that_lacks_the_upgrade_configuration(tmp_path, node, lacking):
    hosts = encrypted(tmp_path, files={CONFIG: upgrade(node=node)}), control_plane(tmp_path, "cp-2"), tree(tmp_path)
    found = diagnostics(CHECK, *hosts, **TARGET, kubeadm_config=CONFIG)
    assert [(diagnostic.severity, *diagnostic.hosts) for diagnostic in found] == [("blocker", name) for name in lacking]


@pytest.mark.parametrize(
    ("name", "patch", "said"),
    [
        ("etcd+json.yaml", "[{op: add, path: /spec/containers/0/env/-, value: {name: A}}]", "appends to"),
        ("etcd.yaml", "spec: {containers: [{args: [--a]}]}", "has no name"),
    ],
)
def test_a_patch_that_does_not_apply(tmp_path, name, patch, said):
    host = control_plane(tmp_path, files={f"/p/{name}": patch})
    [diagnostic] = diagnostics(CHECK, host, **TARGET, kubeadm_options="--patches /p")
    assert (diagnostic.severity, said in diagnostic.summary) == ("blocker", True)


def after_a_loss(directory):
    host = control_plane(directory)
    extras = {
        "    image:": "    env: [{name: SWITCH, value: 'y'}]\n    image:",
        "plugins=NodeRestriction": "plugins=NodeRestriction,AlwaysPullImages",
        "v1.33.4": "v1.32.3",
    }
    old = {f"{DIRECTORY}/{name}": host.text(f"{MANIFESTS}/{name}") for name in ("kube-apiserver.yaml", "etcd.yaml")}
    host.change({**old, UNVERIFIED: ""}).change({f"{DIRECTORY}/kube-apiserver.yaml": ENCRYPTED | extras})
    return host.change({ETCD: {"    - --snapshot-count=10000\n": ""}})


def test_a_loss_blocks_the_next_run_even_with_the_api_server_down(tmp_path):
    host = after_a_loss(tmp_path)
    lost, _ = diagnostics(DRIFT, live(host, no_reply()), **TARGET)
    assert (lost.severity, lost.source.file) == ("blocker", f"{DIRECTORY}/kube-apiserver.yaml")
    assert all(word in lost.expected for word in (FLAG, "volume /etc/keys", "AlwaysPullImages", "env SWITCH"))
    assert diagnostics(DRIFT, live(host.change({UNVERIFIED: None}), reply()), **TARGET) == []


def test_what_was_lost_is_put_into_the_new_manifest(tmp_path):
    host = after_a_loss(tmp_path)
    [text] = mended(host.evidence().files, host.node().kubeadm.lost).values()
    assert host.change({API_SERVER: text}).node().kubeadm.lost == []
    assert "kube-apiserver:v1.33.4" in text
    assert "value: 'y'" in text
