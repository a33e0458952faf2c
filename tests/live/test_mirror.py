"""The playbook `mirror`, with the real skopeo and real registries."""

import base64
import contextlib
import hashlib
import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

from plugins.plugin_utils._base.imageref import parse
from plugins.plugin_utils._mirror import skopeo, transfer
from plugins.plugin_utils._policy.images.sources import MirroredImage
from tests.support import live
from tests.support.authority import Authority
from tests.support.mirrors import mirror_in_lab
from tests.support.playbooks import play

LOGIN = {"username": "pusher", "password": "open:sesame"}
BCRYPT = "$2b$04$GqyriJF.NDhCY2WrjQVp6OuwQ6bTPsMI2xSBiNrsdMnVP577Bjqdy"
DOCKER = "application/vnd.docker."
OCI = "application/vnd.oci.image."


class Registry:
    """On loopback, with a private CA and a login."""

    def __init__(self, directory, stack):
        self.directory = directory
        directory.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.host = f"127.0.0.1:{self.port}"
        (directory / "users").write_text(f"{LOGIN['username']}:{BCRYPT}\n")
        pem = str(directory.parent / "server.pem")
        config = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(directory)}},
            "auth": {"htpasswd": {"realm": "test", "path": str(directory / "users")}},
            "http": {"addr": self.host, "tls": {"certificate": pem, "key": pem}},
        }
        (directory / "config").write_text(json.dumps(config))
        argv = [live.CACHE / "tools/docker-registry", "serve", directory / "config"]
        server = stack.enter_context(subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        stack.callback(server.kill)
        live.wait_for("the registry", self._listens)

    def _listens(self):
        with socket.socket() as link:
            return link.connect_ex(("127.0.0.1", self.port)) == 0

    def push(self, name, kind=DOCKER, salt=""):
        """An index of two architectures. Returns its digest."""
        layout = self.directory / f"image-{len(os.listdir(self.directory))}"
        layout.mkdir()

        def put(content, media_type, suffix=""):
            digest = hashlib.sha256(content).hexdigest()
            (layout / (digest + suffix)).write_bytes(content)
            return {"mediaType": media_type, "digest": f"sha256:{digest}", "size": len(content)}

        index_type, manifest_type, config_type, layer_type = {
            DOCKER: (
                "distribution.manifest.list.v2+json",
                "distribution.manifest.v2+json",
                "container.image.v1+json",
                "image.rootfs.diff.tar.gzip",
            ),
            OCI: ("index.v1+json", "manifest.v1+json", "config.v1+json", "layer.v1.tar"),
        }[kind]
        manifests = []
        for arch in ("amd64", "arm64"):
            platform = {"architecture": arch, "os": "linux"}
            layer = put(f"{Path(name).name} {arch} {salt}".encode(), kind + layer_type)
            config = {**platform, "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]}}
            parts = {"config": put(json.dumps(config).encode(), kind + config_type), "layers": [layer]}
            manifest = json.dumps({"schemaVersion": 2, "mediaType": kind + manifest_type, **parts}).encode()
            manifests.append({**put(manifest, kind + manifest_type, ".manifest.json"), "platform": platform})
        index = json.dumps({"schemaVersion": 2, "mediaType": kind + index_type, "manifests": manifests}).encode()
        (layout / "manifest.json").write_bytes(index)
        (layout / "version").write_text("Directory Transport Version: 1.1\n")
        skopeo.copy(layout, self.side, parse(f"{self.host}/{name}"), self.side)
        return f"sha256:{hashlib.sha256(index).hexdigest()}"

    @property
    def side(self):
        return skopeo.Side({self.host: LOGIN}, str(self.directory.parent / "ca"))

    def tags(self):
        """Read from the registry's own storage."""
        root = self.directory / "docker/registry/v2/repositories"
        return {
            f"{link.parents[4].relative_to(root)}:{link.parents[1].name}": link.read_text()
            for link in root.glob("**/_manifests/tags/*/current/link")
        }


@pytest.fixture
def registries(tmp_path):
    authority = Authority()
    (tmp_path / "ca").mkdir()
    (tmp_path / "ca/ca.crt").write_text(authority.pem)
    (tmp_path / "server.pem").write_text(authority.diagnostic())
    with contextlib.ExitStack() as stack:
        yield Registry(tmp_path / "source", stack), Registry(tmp_path / "mirror", stack)


def image(name, path=None):
    """As the audit lists it for a cluster that pulls from upstream."""
    return MirroredImage(f"registry.k8s.io/{name}", f"registry.k8s.io/{name}", "registry.k8s.io", path or name)


def copied(registries, images, mirror_side=None, check=False, lacking=False, **places):
    source, mirror = registries
    chosen = transfer.Places(**{"mirror_from": source.host, "repository": f"{mirror.host}/k8s", **places})
    sides = source.side, mirror_side or mirror.side
    return [transfer.carry_out(each, *sides, check=check, lacking=lacking) for each in transfer.plan(images, chosen)[0]]


def statuses(results):
    return [result.status for result in results]


def test_the_playbook_copies_what_it_can_and_shows_no_login(registries, tmp_path):
    source, mirror = registries
    source.push("etcd:1")
    wanted = {
        "k8s/etcd:1": mirror.push("k8s/etcd:1", salt="another"),
        "k8s/coredns:v1": source.push("coredns/coredns:v1"),
        "k8s/pause:1": source.push("pause:1", OCI),
    }
    images = [image("etcd:1"), image("absent:1"), image("coredns/coredns:v1", "coredns:v1"), image("pause:1")]
    (tmp_path / "mirror.json").write_text(json.dumps({"format": 1, "images": [vars(each) for each in images]}))
    secrets = tmp_path / "secrets.json"
    secrets.write_text(json.dumps({"lockstep_registry_auth": LOGIN, "lockstep_mirror_from_auth": LOGIN}))
    run = play(
        "mirror",
        "away.invalid,",
        "-vvvv",
        f"-e@{secrets}",
        lockstep_mirror_list=tmp_path,
        lockstep_mirror_from=source.host,
        lockstep_image_repository=f"{mirror.host}/k8s",
        lockstep_mirror_ca_file=tmp_path / "ca/ca.crt",
    )
    assert (run.status, run.changed) == (2, {"away.invalid": 1}), run.output
    assert mirror.tags() == wanted
    assert "k8s/etcd:1: it differs, and is not overwritten" in run.output
    assert f"{source.host}/absent:1 does not exist" in run.output
    assert "4 images: 2 copied, 2 failed." in run.output
    assert "sesame" not in run.output
    assert base64.b64encode(b"pusher:open:sesame").decode() not in run.output


def test_check_mode_then_a_copy_then_nothing(registries):
    source, mirror = registries
    digest = source.push("coredns:v1")  # a source that is flat
    images = [image("coredns/coredns:v1", "coredns:v1")]
    assert (statuses(copied(registries, images, check=True)), mirror.tags()) == (["would copy"], {})
    assert (statuses(copied(registries, images)), mirror.tags()) == (["copied"], {"k8s/coredns:v1": digest})
    assert statuses(copied(registries, images)) == ["present"]


def test_an_image_that_has_lost_a_layer_is_completed(registries):
    source, mirror = registries
    source.push("pause:1")
    mirror.push("k8s/pause:1")
    [layer] = mirror.directory.glob(f"docker/**/blobs/**/{hashlib.sha256(b'pause:1 arm64 ').hexdigest()}/data")
    layer.unlink()
    assert statuses(copied(registries, [image("pause:1")], lacking=True)) == ["copied"]
    assert layer.exists()


def test_a_digest_in_the_name_counts_over_the_tag(registries):
    source, mirror = registries
    digest = source.push("pause:old")
    source.push("pause:1")
    assert statuses(copied(registries, [image(f"pause:1@{digest}"), image(f"pause@{digest}")])) == ["copied", "present"]
    assert mirror.tags() == {"k8s/pause:1": digest}


def test_a_registry_that_does_not_say_is_never_taken_for_empty(registries):
    source, mirror = registries
    source.push("pause:1")
    wrong = skopeo.Side({mirror.host: {**LOGIN, "password": "no"}}, mirror.side.cert_dir)
    untrusting = skopeo.Side(mirror.side.credentials, None)
    for side in (wrong, untrusting):
        [result] = copied(registries, [image("pause:1")], mirror_side=side, check=True)
        assert (result.status, result.reason[:11]) == ("failed", "cannot tell")


def test_a_directory_carries_the_images_and_an_interrupted_save_is_repeated(registries, tmp_path):
    source, mirror = registries
    wanted = {"k8s/pause:1": source.push("pause:1"), "k8s/etcd:1": source.push("etcd:1", OCI)}
    images, disk = [image("pause:1"), image("etcd:1")], tmp_path / "a: disk"
    assert statuses(copied(registries, images, save_to=disk, repository=None)) == ["copied", "copied"]
    cut = disk / "images/registry.k8s.io%2Fetcd%3A1"
    Path(cut, "manifest.json").unlink()
    cut.rename(cut.with_name(f".{cut.name}"))
    assert statuses(copied(registries, images, load_from=disk)) == ["copied", "failed"]
    assert statuses(copied(registries, images, save_to=disk)) == ["present", "copied"]
    assert statuses(copied(registries, images, load_from=disk)) == ["present", "copied"]
    assert mirror.tags() == wanted


@pytest.mark.slow
def test_from_the_inventory_through_a_directory_to_an_audit_that_finds_every_image(cluster, tmp_path):
    moved = {"lockstep_target_version": "1.34.3", "lockstep_image_repository": "registry.lab/filled"}

    def unavailable():
        findings = cluster.playbook("audit", **moved).report["findings"]
        return [finding for finding in findings if finding["check"].endswith("image-unavailable")]

    [missing] = unavailable()
    assert "lockstep.k8s.mirror" in missing["remedy"]
    planned = mirror_in_lab(cluster, "--check", lockstep_mirror_save_to=tmp_path / "disk", **moved)
    assert (planned.status, sum(planned.changed.values()), list(tmp_path.iterdir())) == (0, 1, []), planned.output
    for variables, changed in (
        ({"lockstep_mirror_save_to": tmp_path / "disk", "lockstep_target_version": "1.34.3"}, 1),
        ({"lockstep_mirror_load_from": tmp_path / "disk", **moved}, 1),
        (moved, 0),
    ):
        run = mirror_in_lab(cluster, **variables)
        assert (run.status, sum(run.changed.values())) == (0, changed), run.output
    assert unavailable() == []
