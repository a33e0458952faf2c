# SPDX-License-Identifier: GPL-3.0-or-later
"""Take 1.34 out of a copy of the data, and add it back from its real binaries."""

import io
import json
import shutil
import subprocess
import tarfile

import pytest

from plugins.plugin_utils._base.version import known
from plugins.plugin_utils._data import components, kubeadm
from tests.support.live import CACHE
from tools.add_release import DATA, add_release, rewrite
from tools.release.binaries import COMPONENTS, ReleaseError

VERSION = known("1.34.3")
BORN_HIDDEN = {"KubeletPodResourcesListUseActivePods", "ProbeHostPodSecurityStandards"}
FILES = ("kubeadm-images.json", "component-flags.json")


def unpack(version, directory):
    for program in ("kubeadm", *COMPONENTS):
        release = CACHE / "kubernetes" / str(version)
        if package := next(release.glob(f"{program}_*.deb"), None):
            layer = subprocess.run(["dpkg-deb", "--fsys-tarfile", package], capture_output=True, check=True).stdout
        else:
            layer = (release / f"{program}.tar").read_bytes()
        with tarfile.open(fileobj=io.BytesIO(layer)) as archive:
            member = next(one for one in archive if one.name.endswith(f"bin/{program}"))
            (directory / program).write_bytes(archive.extractfile(member).read())
        (directory / program).chmod(0o755)
    return directory


@pytest.fixture(scope="module")
def binaries(tmp_path_factory):
    directory = tmp_path_factory.mktemp("binaries")
    yield unpack(VERSION, directory)
    shutil.rmtree(directory)


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(DATA, tmp_path / "data")


def is_new(version):
    return version is not None and known(version).minor_version >= VERSION.minor_version


def forget_release(data):
    texts = [(data / name).read_text() for name in FILES]
    images, flags = map(json.loads, texts)
    images["releases"] = [row for row in images["releases"] if not is_new(row["from"])]
    for key in ("run", "source_minors"):
        flags[key] = [version for version in flags[key] if not is_new(version)]
    for table in (flags["feature_gates"], *flags["flags"].values()):
        for name, row in list(table.items()):
            if is_new(row["first"]):
                del table[name]
            if is_new(row["last"]):
                row["last"] = "1.33"
            if is_new(row["gone"]):
                row["gone"] = None
            if is_new(row.get("locked_from")):
                del row["locked"], row["locked_from"]
    for name, text, document in zip(FILES, texts, (images, flags), strict=True):
        (data / name).write_text(rewrite(text, document))


def answers(data):
    """What the collection's own look-ups say of 1.33 and 1.34 when they read this data."""
    shipped = json.loads((DATA / FILES[1]).read_text())
    documents = {name.removesuffix(".json"): json.loads((data / name).read_text()) for name in FILES}
    found = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(components, "load", documents.get)
        patch.setattr(kubeadm, "load", documents.get)
        patch.setattr(kubeadm, "_by_minor_version", kubeadm._by_minor_version.__wrapped__)
        release = kubeadm.release(VERSION)
        found["kubeadm"] = release and {**vars(release), "first": None, "last": release.covers(VERSION)}
        for minor_version in ((1, 33), (1, 34)):
            for component, table in shipped["flags"].items():
                for name in (name for name, row in table.items() if known(row["first"]) <= VERSION):
                    found[minor_version, component, name] = components.flag_refusal(component, name, minor_version)
            for name in (name for name, row in shipped["feature_gates"].items() if known(row["first"]) <= VERSION):
                found[minor_version, name] = [
                    components.gate_refusal("kubelet", name, on, minor_version) for on in (True, False)
                ]
    return found


def test_a_release_that_is_added_back_gives_the_same_answers(binaries, data):
    wanted = answers(data)
    forget_release(data)
    assert sum(answer != wanted[key] for key, answer in answers(data).items()) > 40
    assert add_release(VERSION, binaries, data) == list(FILES)
    differing = {key[1] for key, answer in answers(data).items() if answer != wanted[key]}
    # A gate that is born GA or deprecated is in no --help, so nothing gives its name away.
    assert differing == BORN_HIDDEN
    listed = subprocess.run([binaries / "kubelet", "--help"], capture_output=True, text=True, check=True).stdout
    assert not any(name in listed for name in BORN_HIDDEN)


def test_binaries_of_another_version_are_refused(binaries, data):
    with pytest.raises(ReleaseError, match=r"kubeadm is not version 1.34.4; it says: v1.34.3"):
        add_release(known("1.34.4"), binaries, data)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.32.3", "1.33.4", "1.34.3"])
def test_the_shipped_data_is_what_the_binaries_say(version, data, tmp_path):
    assert add_release(known(version), unpack(version, tmp_path), data) == []
