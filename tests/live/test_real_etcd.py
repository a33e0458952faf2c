"""The guard before a restart, the alarms, the quota and the snapshot, against real etcd members on loopback."""

import base64
import contextlib
import json
import os
import shutil
import socket
import subprocess
import tarfile
import threading
import tracemalloc

import pytest
import yaml

from plugins.module_utils._cluster import _etcd, _etcd_config
from plugins.module_utils._common._process import NodeError
from plugins.module_utils._upgrading import _snapshot
from tests.support.authority import Authority
from tests.support.live import CACHE, wait_for
from tests.support.snapshots import snapshot_request

MIB = 1 << 20


def free_url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"https://127.0.0.1:{probe.getsockname()[1]}"


class Members:
    def __init__(self, directory, binary, names, **flags):
        self.directory, self.binary, self.more = directory, binary, flags
        authority = Authority()
        self.ca, self.pem = directory / "ca.crt", directory / "member.pem"
        self.ca.write_text(authority.pem)
        self.pem.write_text(authority.diagnostic())
        self.clients = {name: free_url() for name in names}
        self.peers = {name: free_url() for name in names}
        self.processes = {}

    def flags(self, name):
        tls = {"trusted-ca-file": self.ca, "cert-file": self.pem, "key-file": self.pem, "client-cert-auth": "true"}
        return {
            "name": name,
            "data-dir": self.directory / name,
            "initial-cluster": ",".join(f"{one}={url}" for one, url in self.peers.items()),
            **dict.fromkeys(("listen-client-urls", "advertise-client-urls"), self.clients[name]),
            **dict.fromkeys(("listen-peer-urls", "initial-advertise-peer-urls"), self.peers[name]),
            **tls,
            **{f"peer-{flag}": value for flag, value in tls.items()},
            **{flag.replace("_", "-"): value for flag, value in self.more.items()},
        }

    def start(self, name):
        argv = [self.binary, *(f"--{flag}={value}" for flag, value in self.flags(name).items())]
        self.processes[name] = subprocess.Popen(argv, stderr=subprocess.DEVNULL)

    def stop(self, *names):
        for name in names:
            self.processes[name].kill()
            self.processes[name].wait()

    def post(self, path, body):
        credentials = _etcd_config.Credentials("the test", str(self.ca), str(self.pem), str(self.pem))
        with contextlib.closing(_etcd.connect(self.clients["a"], credentials)) as client:
            return client.post(path, body)

    def fill(self, mebibytes):
        for number in range(mebibytes):
            key, value = (base64.b64encode(one).decode() for one in (b"%d" % number, os.urandom(MIB)))
            self.post("/v3/kv/put", {"key": key, "value": value})

    def add(self, **more):
        """etcd takes a new member only once the others have been connected for 5 s."""

        def added():
            with contextlib.suppress(NodeError):
                return self.post("/v3/cluster/member/add", {"peerURLs": [free_url()], **more})

        return format(int(wait_for("etcd to add the member", added)["member"]["ID"]), "x")

    def api_server(self, *names, pem=None):
        servers = ",".join(self.clients[name] for name in names)
        files = {"etcd-cafile": self.ca, "etcd-certfile": pem or self.pem, "etcd-keyfile": pem or self.pem}
        self.manifest("kube-apiserver", {"etcd-servers": servers, **files})

    def manifest(self, program, flags):
        command = [program, *(f"--{flag}={value}" for flag, value in flags.items())]
        (self.directory / "manifests").mkdir(exist_ok=True)
        (self.directory / f"manifests/{program}.yaml").write_text(yaml.dump({"containers": [{"command": command}]}))

    def lay_out(self, layout):
        """Make this process's host the host of member a."""
        shutil.rmtree(self.directory / "manifests", ignore_errors=True)
        (self.directory / "etcd.env").unlink(missing_ok=True)
        if layout == "kubespray":
            lines = (f"ETCD_{flag.upper().replace('-', '_')}={value}\n" for flag, value in self.flags("a").items())
            (self.directory / "etcd.env").write_text("".join(lines))
            self.api_server(*self.clients)
            return
        self.manifest("etcd", self.flags("a"))
        if layout == "stacked":
            self.api_server("a")


def states():
    return {member["name"]: member["state"] for member in _etcd.collect()["members"] or []}


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    directory = tmp_path_factory.mktemp("etcd")
    with tarfile.open(CACHE / "tools/etcd.tar") as tar:
        (directory / "etcd").write_bytes(tar.extractfile("usr/local/bin/etcd-3.5").read())
    (directory / "etcd").chmod(0o755)
    return directory / "etcd"


@pytest.fixture
def members(tmp_path, binary, monkeypatch):
    monkeypatch.setattr(_etcd_config, "MANIFESTS", str(tmp_path / "manifests"))
    monkeypatch.setattr(_etcd_config, "ENVIRONMENT_FILE", str(tmp_path / "etcd.env"))
    for name in ("WAIT_SECONDS", "OWN_WAIT_SECONDS"):
        monkeypatch.setattr(_etcd, name, 0)
    with contextlib.ExitStack() as running:

        def start(names="abc", **flags):
            group = Members(tmp_path, binary, names, **flags)
            running.callback(lambda: group.stop(*group.processes))
            for name in names:
                group.start(name)
            group.lay_out("stacked")
            if "enable_grpc_gateway" not in flags:
                wait_for("etcd", lambda: states() == dict.fromkeys(names, "healthy"))
            return group

        yield start


def test_another_member_that_is_down_refuses_the_restart_until_it_is_back(members, monkeypatch):
    etcd = members()
    _etcd.require_other_members_healthy()
    etcd.stop("c")
    for layout in ("stacked", "standalone", "kubespray"):
        etcd.lay_out(layout)
        wait_for("a leader", lambda: states() == {"a": "healthy", "b": "healthy", "c": "down"})
        with pytest.raises(NodeError, match=r"these are not: c \(.*Connection refused\)\..*etcdctl member remove"):
            _etcd.require_other_members_healthy()
    monkeypatch.setattr(_etcd, "WAIT_SECONDS", 60)
    threading.Timer(1, etcd.start, "c").start()
    _etcd.require_other_members_healthy()
    assert states()["c"] == "healthy"


def test_a_host_whose_own_member_is_down_may_be_repaired_even_without_a_quorum(members):
    etcd = members()
    etcd.stop("a", "b")
    for layout in ("stacked", "standalone", "kubespray"):
        etcd.lay_out(layout)
        _etcd.require_other_members_healthy()
    etcd.manifest("etcd", etcd.flags("c"))
    wait_for("c to miss its leader", lambda: states() == {"a": "down", "b": "down", "c": "unhealthy"})
    with pytest.raises(NodeError, match="these are not"):
        _etcd.require_other_members_healthy()


def test_a_learner_has_no_vote_but_a_member_that_never_started_has(members):
    etcd = members("a", strict_reconfig_check="false")
    etcd.add(isLearner=True)
    assert states() == {"a": "healthy", "": "unstarted"}
    _etcd.require_other_members_healthy()
    added = etcd.add()
    with pytest.raises(NodeError, match=f"{added} \\(it was added as .* and never started"):
        _etcd.require_other_members_healthy()


def test_credentials_that_etcd_refuses_are_not_taken_for_a_member_that_is_down(members, tmp_path):
    etcd = members("a")
    (tmp_path / "stranger.pem").write_text(Authority().diagnostic())
    etcd.api_server("a", pem=tmp_path / "stranger.pem")
    assert states() == {"a": "healthy"}  # by the member's own certificate
    (tmp_path / "manifests/etcd.yaml").unlink()
    for _ in range(10):
        with pytest.raises(NodeError, match="members could not be listed"):
            _etcd.require_other_members_healthy()


def test_an_external_etcd_without_its_gateway_is_judged_by_its_endpoints(members, tmp_path, monkeypatch):
    monkeypatch.setattr(_etcd_config, "is_loopback", lambda url: False)
    etcd = members(enable_grpc_gateway="false")
    (tmp_path / "manifests/etcd.yaml").unlink()
    etcd.api_server(*"abc")
    wait_for("etcd", lambda: list(states().values()) == ["healthy"] * 3)
    _etcd.require_other_members_healthy()
    etcd.stop("b")
    with pytest.raises(NodeError, match=f"these are not: .*{etcd.clients['b']}"):
        _etcd.require_other_members_healthy()


def test_the_quota_in_effect_and_the_alarm_at_it(members, tmp_path, monkeypatch):
    monkeypatch.setattr(_snapshot, "_ALWAYS", ())
    etcd = members("ab", quota_backend_bytes=2 * MIB)
    own, other = sorted(_etcd.collect()["members"], key=lambda one: one["name"])
    assert (own["quota"], other["quota"], own["alarms"], other["version"][:4]) == (2 * MIB, None, [], "3.5.")
    with pytest.raises(NodeError, match="at its quota"):
        _etcd.require_writable()
    with pytest.raises(NodeError, match="database space exceeded"):
        etcd.fill(4)
    wait_for("the alarm", lambda: [one["alarms"] for one in _etcd.collect()["members"]] == [["NOSPACE"]] * 2)
    with pytest.raises(NodeError, match="the alarm NOSPACE"):
        _etcd.require_writable()
    # A full etcd is worth saving, and a corrupt one is not.
    _snapshot.save(snapshot_request(tmp_path / "saved", etcd=True))
    etcd.post("/v3/maintenance/alarm", {"action": "ACTIVATE", "memberID": int(own["id"], 16), "alarm": "CORRUPT"})
    wait_for("both", lambda: [one["alarms"] for one in _etcd.collect()["members"]] == [["CORRUPT", "NOSPACE"]] * 2)
    with pytest.raises(NodeError, match="no etcd member is healthy"):
        _snapshot.save(snapshot_request(tmp_path / "saved", 2, etcd=True, keep=1))
    assert len(os.listdir(tmp_path / "saved")) == 1


def test_a_large_snapshot_is_streamed_without_the_gateway_and_etcdutl_takes_it(members, tmp_path, monkeypatch):
    monkeypatch.setattr(_snapshot, "_ALWAYS", ())
    etcd = members("a")
    etcd.fill(40)  # more than the windows of HTTP/2
    etcd.stop("a")
    etcd.more["enable_grpc_gateway"] = "false"
    etcd.start("a")
    monkeypatch.setattr(_etcd_config, "is_loopback", lambda url: False)
    (tmp_path / "manifests/etcd.yaml").unlink()
    wait_for("etcd", lambda: list(states().values()) == ["healthy"])
    [member] = _etcd.collect()["members"]
    assert (member["quota"], member["size"] > 40 * MIB, member["version"][:4]) == (2 << 30, True, "3.5.")
    _etcd.require_writable()
    tracemalloc.start()
    saved = _snapshot.save(snapshot_request(tmp_path / "saved", etcd=True))["path"] + "/etcd.db"
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * MIB
    with tarfile.open(CACHE / "tools/etcd-client.tar") as tar:
        (tmp_path / "etcdutl").write_bytes(tar.extractfile("usr/local/bin/etcdutl").read())
    (tmp_path / "etcdutl").chmod(0o755)
    etcdutl = [tmp_path / "etcdutl", "snapshot"]
    assert json.loads(subprocess.check_output([*etcdutl, "status", saved, "-wjson"]))["revision"] == 41
    subprocess.run([*etcdutl, "restore", saved, "--data-dir", tmp_path / "restored"], check=True)

    monkeypatch.setattr(_snapshot._disk, "file_system", lambda path: {"device": 1, "size": 1 << 30, "free": 60 * MIB})
    with pytest.raises(NodeError, match=r"no room for the snapshot .* it needs [45]\d MiB"):
        _snapshot.save(snapshot_request(tmp_path / "saved", 2, etcd=True))
    monkeypatch.setattr(_snapshot, "_require_room", lambda request, size: size > MIB and etcd.stop("a"))
    with pytest.raises(NodeError, match="etcd at"):
        _snapshot.save(snapshot_request(tmp_path / "saved", 3, etcd=True, keep=1))
    assert [f"{path}/etcd.db" for path in (tmp_path / "saved").iterdir()] == [saved]
    os.truncate(saved, os.path.getsize(saved) - 4096)
    with pytest.raises(NodeError, match="checksum"):
        _snapshot.verify(saved)
