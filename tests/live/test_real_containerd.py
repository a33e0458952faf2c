# SPDX-License-Identifier: GPL-3.0-or-later
"""Our reading and our edits against Debian's containerd 1.6, 1.7 and 2.x, started on the same files."""

import os
import re
import subprocess

import pytest

from tests.support import runtime_oracle, trees
from tests.support.live import CACHE
from tests.support.runtime_configs import containerd_files
from tests.support.runtimes import CONFIG, CRI, IMAGES, RUNTIME, assert_real_daemon_agrees, cases, unit

SEEDS = range(int(os.environ.get("LOCKSTEP_SEEDS", "40")))
CASES = {case.name: case for case in cases() if case.runtime == "containerd"}
QUICK_CASES = ("containerd-no-config", "containerd-import-sets-registry", "containerd-no-version-v2-tables")
RUNC = f'version = 2\n[{CRI}.containerd.runtimes.runc]\nruntime_type = "io.containerd.runc.v2"\n'
ODD = {
    "latin-1-comment": b"# caf\xe9\nversion = 2\n",
    "control-character-in-comment": b"# \x1b[0m\nversion = 2\n",
    "carriage-returns-alone": "# all of this is a comment\rversion = 9\r",
    "utf-16": "version = 2\n".encode("utf-16"),
    "binary": bytes(range(256)),
    "empty": "",
    "inline-table-over-lines": f'version = 2\n[{CRI}]\ncni = {{\n conf_dir = "/x"\n}}\n',
    "inline-table-with-last-comma": f'version = 2\n[{CRI}]\ncni = {{ conf_dir = "/x", }}\n',
    "long-strings": f'version = 2\n[{CRI}]\nsandbox_image = """\nregistry.example.com/\\\n  pause:1"""\n',
    "escaped-key": f'version = 2\n[{CRI}]\n"sandbox\\u005fimage" = "registry.example.com/pause:1"\n',
    "version-as-text": 'version = "2"\n',
    "imports-as-text": 'version = 2\nimports = "a.toml"\n',
    "imports-a-directory": 'version = 2\nimports = ["/etc/containerd"]\n',
    "imports-itself": 'version = 2\nimports = ["*.toml", "./config.toml"]\n',
    "plugin-is-no-table": 'version = 2\n[plugins]\n"io.containerd.grpc.v1.cri" = 1\n',
    "array-of-tables": f"version = 2\n[[{CRI}.containerd]]\n",
    "required-and-disabled": 'required_plugins = ["cri"]\ndisabled_plugins = ["cri"]\n',
    "runtime-root": RUNC + 'runtime_root = "/x"\n',
    "io-type": RUNC + 'io_type = "pipe"\n',
    "option-type": RUNC + "options.IoUid = true\n",
    "legacy-default-runtime": RUNC.replace("runtimes.runc", "default_runtime") + "options.SystemdCgroup = true\n",
    "two-bin-dirs": f'version = 3\n[{RUNTIME}.cni]\nbin_dir = "/a"\nbin_dirs = ["/b"]\n',
    "not-a-reference": f'version = 2\n[{CRI}]\nsandbox_image = "Registry/Pause:1 "\n',
    "other-pinned-image": f'version = 3\n[{IMAGES}]\npinned_images = {{ a = "registry.example.com/a:1" }}\n',
}


def slow(values, but=()):
    return [pytest.param(value, marks=() if value in but else pytest.mark.slow) for value in values]


@pytest.fixture(scope="module", params=["bookworm", "trixie", "forky"])
def containerd(request, tmp_path_factory):
    """The program and its version."""
    [package] = (CACHE / "debian" / request.param).glob("containerd_*.deb")
    directory = tmp_path_factory.mktemp(request.param)
    subprocess.run(["dpkg-deb", "-x", package, directory], check=True)
    return directory / "usr/bin/containerd", re.search(r"\d+\.\d+\.\d+", package.name)[0]


def node_of(directory, version, files):
    return trees.tree(directory, files=files, base=None, versions={"containerd": version}, role="worker")


@pytest.mark.parametrize("seed", slow(SEEDS, but=range(6)))
def test_generated_configuration(containerd, seed, tmp_path):
    binary, version = containerd
    files = containerd_files(f"{version}-{seed}", newest_version=2 if version < "2" else 3)
    assert_real_daemon_agrees(binary, node_of(tmp_path, version, files))


@pytest.mark.parametrize("name", slow(CASES, but=QUICK_CASES))
def test_recorded_case(containerd, name, tmp_path):
    binary, version = containerd
    node = CASES[name].tree(tmp_path)
    node.options["versions"] = {"containerd": version}
    assert_real_daemon_agrees(binary, node)


@pytest.mark.parametrize("name", slow(ODD))
def test_odd_file(containerd, name, tmp_path):
    binary, version = containerd
    assert_real_daemon_agrees(binary, node_of(tmp_path, version, {CONFIG: ODD[name]}))


@pytest.mark.parametrize("present", slow([True, False], but=[True]))
def test_config_flag_in_the_unit(containerd, present, tmp_path):
    binary, version = containerd
    files = {"/etc/systemd/system/containerd.service": unit("/usr/bin/containerd -c /opt/site.toml"), CONFIG: "broken"}
    node = node_of(tmp_path, version, files | ({"/opt/site.toml": "version = 2\n"} if present else {}))
    assert assert_real_daemon_agrees(binary, node, args=["-c", "/opt/site.toml"])["loads"] is present


@pytest.mark.parametrize("name", slow(["docker-package", "import-cannot-enable-cri"], but=["docker-package"]))
def test_cri_is_switched_on(containerd, name, tmp_path):
    binary, version = containerd
    node = node_of(tmp_path, version, CASES[f"containerd-{name}"].files)
    trees.reconcile(node, target_version="1.34.3", image_repository="registry.k8s.io")
    told = runtime_oracle.ask(binary, node.root)
    assert (told["cri_enabled"], told["sandbox_image"]) == (True, "registry.k8s.io/pause:3.10.1")
