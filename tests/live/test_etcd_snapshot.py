"""etcd's alarm and snapshots on real clusters, and the restore by the very commands of docs/etcd.md."""

import json
import re
import tarfile

import pytest

from plugins.module_utils._common._process import NodeError
from tests.support.live import CACHE, wait_for
from tests.support.playbooks import molecule, role_example
from tests.support.restore import (
    EXTERNAL,
    PUT_BACK,
    STACKED,
    STOP,
    attempt,
    await_the_control_plane,
    follow,
    members_of,
    newest,
)

UPGRADE = {
    "lockstep_target_version": "1.34.3",
    # The lab's nodes have the host's kernel and its two cores.
    "lockstep_kubeadm_options": "--ignore-preflight-errors=SystemVerification,NumCPU",
}
SNAPSHOTS = "/var/lib/lockstep/snapshots"
API_SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"
PKI = "/etc/kubernetes/pki/etcd"
PLANES = ("cp1", "cp2")


def post(lab, path, **body):
    tls = ["--cacert", f"{PKI}/ca.crt", "--cert", f"{PKI}/peer.crt", "--key", f"{PKI}/peer.key"]
    return json.loads(lab.run("cp1", "curl", "-sS", *tls, f"https://127.0.0.1:2379{path}", "-d", json.dumps(body)))


def checks(run, severity):
    return [one["check"] for one in run.report["findings"] if one["severity"] == severity]


def copy(lab, source, path, node, destination):
    lab.run(node, f"base64 -d >{destination}", stdin=lab.run(source, "base64", path))


def marks(lab):
    return attempt(lab, "get", "secrets", "-oname").stdout.split()


@pytest.mark.slow
def test_the_role_converges_and_verifies(cluster):
    with cluster.preserved("cp1", SNAPSHOTS):
        molecule("etcd_snapshot", cluster.inventory)


@pytest.fixture(scope="module")
def two(new_module_lab):
    """The tests that use it build on each other."""
    return new_module_lab(init=True, control_planes=2, workers=0, light=1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["NOSPACE", "CORRUPT"])
def test_an_alarm_is_one_blocker_and_stops_kubeadms_step(two, kind):
    await_the_control_plane(two)  # a new cluster has writes of its own to finish
    alarm = {"memberID": post(two, "/v3/maintenance/status")["header"]["member_id"], "alarm": kind}
    post(two, "/v3/maintenance/alarm", action="ACTIVATE", **alarm)
    try:
        run = two.playbook("kubeadm_upgrade", **UPGRADE)
        with pytest.raises(NodeError, match=f"etcd has the alarm {kind}"):
            two.call("cp2", "_upgrade.kubeadm", {"stage": "run", "control_plane": True})
    finally:
        post(two, "/v3/maintenance/alarm", action="DEACTIVATE", **alarm)
    await_the_control_plane(two)
    assert (run.status, checks(run, "blocker"), set(run.changed.values())) == (2, ["etcd-alarm"], {0}), run.output
    # Under CORRUPT reads fail too, so what the API server alone knows is unknown.
    assert kind == "CORRUPT" or checks(run, "unknown") == [], run.output


@pytest.mark.slow
def test_without_room_for_the_snapshot_nothing_changes(two):
    two.run("cp1", "mkdir -p /mnt/small && mount -t tmpfs -o size=20m tmpfs /mnt/small")
    run = two.playbook("kubeadm_upgrade", **UPGRADE, lockstep_etcd_snapshot_dir="/mnt/small/etcd")
    assert (run.status, checks(run, "blocker"), set(run.changed.values())) == (2, ["disk-space"], {0}), run.output
    run = two.playbook("etcd_snapshot", lockstep_etcd_snapshot_dir="/mnt/small/etcd")
    assert (run.status, run.failed, "no room for the snapshot" in run.output) == (2, ["cp1"], True), run.output
    assert two.run("cp1", "ls -A /mnt/small/etcd") == ""


@pytest.mark.slow
def test_an_upgrade_that_was_resumed_is_undone_from_its_snapshot(two, tmp_path):
    two.kubectl("create", "secret", "generic", "before")
    run = two.playbook("kubeadm_upgrade", "--check", **UPGRADE)
    assert f"cp1 would save a snapshot of etcd in {SNAPSHOTS}" in run.output, run.output
    assert not two.exists("cp1", SNAPSHOTS)
    hook = tmp_path / "hook.yml"
    hook.write_text(json.dumps([{"ansible.builtin.fail": {}, "when": "inventory_hostname == 'cp2'"}]))
    for _ in range(2):
        run = two.playbook("kubeadm_upgrade", **UPGRADE, lockstep_before_node=hook, lockstep_etcd_snapshot_keep=1)
        assert (run.status, run.failed) == (2, ["cp2"]), run.output
        [saved] = [one["path"] for one in run.report["run"]["snapshots"] if one["etcd"]]
        assert two.run("cp1", f"ls -d {SNAPSHOTS}/*").split() == [saved]
        assert saved in run.output
    assert json.loads(two.read("cp1", f"{saved}/snapshot.json"))["versions"]["API server"] == "1.33.4"
    assert "v1.34.3" in two.read("cp1", API_SERVER)
    two.kubectl("delete", "secret", "before")
    two.kubectl("create", "secret", "generic", "after")

    members = members_of(two)
    for node in PLANES:
        copy(two, "cp1", f"{saved}/etcd.db", node, "/root/etcd.db")
    two.lab("install", "cp1", "kubeadm=1.33.4")
    for script in (STOP, STACKED, PUT_BACK):
        follow(two, script, PLANES, MEMBERS=members)
    await_the_control_plane(two)
    assert marks(two) == ["secret/before"]
    assert "Server Version: v1.33.4" in two.kubectl("version")
    assert "kubernetesVersion: v1.33.4" in two.kubectl("-n", "kube-system", "get", "cm", "kubeadm-config", "-oyaml")
    run = two.playbook("kubeadm_upgrade", "--check", **UPGRADE)
    assert (run.status, bool(re.search(r"1\. cp1: .*apply", run.output))) == (0, True), run.output


def move_etcd_to_a_service(lab, host):
    """As kubespray sets it up, but with the JSON gateway off, and kubeadm's CA."""
    address = lab.run(host, "hostname -I").split()[0]
    for layer, inside, name in (("etcd", "etcd-3.5", "etcd"), ("etcd-client", "etcdutl", "etcdutl")):
        with tarfile.open(CACHE / f"tools/{layer}.tar") as tar:
            lab.put(host, f"/usr/local/bin/{name}", tar.extractfile(f"usr/local/bin/{inside}").read(), 0o755)
    sign = f"-CA {PKI}/ca.crt -CAkey {PKI}/ca.key -addext subjectAltName=IP:{address} -subj /CN={host}"
    member = lab.run("cp1", f"openssl req -x509 -newkey rsa:2048 -nodes -keyout - {sign}")
    lab.put(host, "/etc/ssl/etcd/member.pem", member)
    lab.put(host, "/etc/ssl/etcd/ca.pem", lab.read("cp1", f"{PKI}/ca.crt"))
    settings = {
        "NAME": "etcd1",
        "DATA_DIR": "/var/lib/etcd",
        "ENABLE_GRPC_GATEWAY": "false",
        "CLIENT_CERT_AUTH": "true",
        **dict.fromkeys(("LISTEN_CLIENT_URLS", "ADVERTISE_CLIENT_URLS"), f"https://{address}:2379"),
        **dict.fromkeys(("LISTEN_PEER_URLS", "INITIAL_ADVERTISE_PEER_URLS"), f"http://{address}:2380"),
        **dict.fromkeys(("CERT_FILE", "KEY_FILE"), "/etc/ssl/etcd/member.pem"),
        "TRUSTED_CA_FILE": "/etc/ssl/etcd/ca.pem",
    }
    lab.put(host, "/etc/etcd.env", "".join(f"ETCD_{name}={value}\n" for name, value in settings.items()))
    unit = "[Service]\nType=notify\nEnvironmentFile=/etc/etcd.env\nExecStart=/usr/local/bin/etcd\n"
    lab.put(host, "/etc/systemd/system/etcd.service", unit)
    copy(lab, "cp1", "/root/etcd.db", host, "/root/etcd.db")
    peer = f"http://{address}:2380"
    flags = f"--name etcd1 --initial-advertise-peer-urls {peer} --initial-cluster etcd1={peer}"
    lab.run(host, f"etcdutl snapshot restore /root/etcd.db --data-dir /var/lib/etcd {flags}; systemctl start etcd")
    for node in PLANES:
        lab.run(node, "rm -r /etc/kubernetes/manifests/etcd.yaml /etc/kubernetes/manifests.stopped")
        lab.run(node, "sed", "-i", f"s|--etcd-servers=.*|--etcd-servers=https://{address}:2379|", API_SERVER)
    for node in PLANES:
        lab.run(node, "while pgrep '^etcd'; do sleep 1; done; systemctl restart kubelet")
    return f"etcd1={peer}"


@pytest.mark.slow
def test_the_role_saves_an_external_etcd_that_is_then_restored(two, tmp_path):
    members = move_etcd_to_a_service(two, "light1")
    wait_for("the API", lambda: attempt(two, "create", "secret", "generic", "external").returncode == 0, 300)
    run = two.playbook(role_example(tmp_path, "etcd_snapshot"))
    assert (run.status, run.changed) == (0, {"cp1": 1, "cp2": 1, "light1": 1}), run.output
    assert f"Saved a snapshot of etcd in {newest(two, 'cp1')} on cp1." in run.output
    two.kubectl("delete", "secret", "external")

    copy(two, "cp1", f"{newest(two, 'cp1')}/etcd.db", "light1", "/root/etcd.db")
    follow(two, STOP, PLANES)
    follow(two, EXTERNAL, ["light1"], MEMBERS=members)
    two.run("light1", "systemctl start --no-block etcd")
    follow(two, PUT_BACK, PLANES)
    await_the_control_plane(two)
    assert marks(two) == ["secret/before", "secret/external"]
