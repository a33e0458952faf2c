"""The collection as others get it: built, installed elsewhere, and documented."""

import json
import shutil
import subprocess
import tarfile

import pytest

from tests.support.playbooks import PROJECT, inventory_of, play, shell
from tests.support.trees import control_plane


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """What a clone would hold, with changes that are not committed yet."""
    directory = tmp_path_factory.mktemp("checkout")
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=PROJECT
    )
    for name in filter(None, listed.decode().split("\0")):
        if (PROJECT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, directory / name)
    shell("git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm all", directory)
    return directory


@pytest.fixture(scope="module")
def tarball(checkout, tmp_path_factory):
    directory = tmp_path_factory.mktemp("built")
    shell(f"ansible-galaxy collection build --output-path {directory}", checkout)
    return next(directory.iterdir())


def test_the_tarball_holds_only_what_users_need(tarball):
    with tarfile.open(tarball) as tar:
        names = tar.getnames()
    assert {name.split("/")[0] for name in names} == {
        *("MANIFEST.json", "FILES.json", "CHANGELOG.md", "LICENSE", "README.md", "requirements.txt"),
        *("docs", "examples", "meta", "playbooks", "plugins", "roles"),
    }
    assert not [name for name in names if "__pycache__" in name or name.startswith("examples/fleet")]


@pytest.mark.parametrize("origin", ["tarball", "git"])
def test_installed_elsewhere_it_runs_the_audit(tmp_path, checkout, tarball, origin):
    elsewhere = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "collections")}
    source = tarball if origin == "tarball" else f"git+file://{checkout}"
    shell(f"ansible-galaxy collection install {source}", tmp_path, **elsewhere)
    run = play("audit", inventory_of(tmp_path, control_plane(tmp_path)), env=elsewhere, cwd=tmp_path)
    assert (run.status, run.report["nodes"]["cp-1"]["role"]) == (0, "control_plane")


@pytest.mark.parametrize(("kind", "directory"), [("module", "plugins/modules"), ("role", "roles")])
def test_ansible_doc_shows_every_page(kind, directory):
    names = [f"lockstep.k8s.{path.stem}" for path in (PROJECT / directory).glob("[a-z]*") if path.stem != "internal"]
    pages = json.loads(shell(f"ansible-doc --json -t {kind} {' '.join(names)} 2>/dev/null", PROJECT))
    assert sorted(pages) == sorted(names)
