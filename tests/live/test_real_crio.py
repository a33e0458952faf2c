# SPDX-License-Identifier: GPL-3.0-or-later
"""Our reading and our edits against a real CRI-O.

LOCKSTEP_CRIO_BIN names a directory with crio, pinns, conmon, crun and runc.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support import runtime_oracle, trees
from tests.support.runtime_configs import crio_files
from tests.support.runtimes import WANTED, Case, assert_agrees, assert_real_daemon_agrees, cases, unit

DIRECTORY = os.environ.get("LOCKSTEP_CRIO_BIN")
CRIO = Path(DIRECTORY or "", "crio")
SEEDS = range(int(os.environ.get("LOCKSTEP_SEEDS", "20")))
MAIN, UNIT = "/etc/crio/crio.conf", "/etc/systemd/system/crio.service"
PAUSE = '[crio.image]\npause_image = "registry.example.com/file/pause:1"\n'
ODD = {
    "latin-1-comment": ({MAIN: b"# caf\xe9\n"}, {}),
    "control-character-in-comment": ({MAIN: b"# \x1b[0m\n"}, {}),
    "inline-table-over-lines": ({MAIN: '[crio]\nimage = {\n pause_image = "registry.example.com/pause:1",\n}\n'}, {}),
    "broken-registries": ({"/etc/containers/registries.conf.d/a.conf": "[[registry]\n"}, {}),
    "linked-directory": ({"/etc/site/a.conf": PAUSE}, {"/etc/crio/crio.conf.d": "../site"}),
    "dangling-main-file": ({}, {MAIN: "nothing"}),
    "masked-drop-in": ({MAIN: PAUSE}, {"/etc/crio/crio.conf.d/a.conf": "/dev/null"}),
}

pytestmark = pytest.mark.skipif(not DIRECTORY, reason="LOCKSTEP_CRIO_BIN is not set")


@pytest.fixture(scope="module")
def tree_of(tmp_path_factory):
    version = re.search(r"\d+\.\d+\.\d+", subprocess.check_output([CRIO, "--version"], text=True))[0]

    def make(files, links=None):
        return Case("node", "cri-o", version, files, links or {}, {}).tree(tmp_path_factory.mktemp("crio"))

    return make


@pytest.mark.parametrize("case", [case for case in cases() if case.runtime == "cri-o"], ids=str)
def test_recorded_case(tree_of, case):
    assert_real_daemon_agrees(CRIO, tree_of(case.files, case.links))


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_generated_configuration(tree_of, seed):
    assert_real_daemon_agrees(CRIO, tree_of(crio_files(seed)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ODD)
def test_odd_file(tree_of, name):
    assert_real_daemon_agrees(CRIO, tree_of(*ODD[name]))


@pytest.mark.parametrize(
    ("flags", "variables"),
    [
        ("--pause-image example.com/flag:1", "CONTAINER_PAUSE_IMAGE=example.com/variable:1"),
        ("", "CONTAINER_PAUSE_IMAGE=example.com/variable:1 CONTAINER_CGROUP_MANAGER=cgroupfs"),
        ("-d /opt/crio", "CONTAINER_CONFIG="),
        ("", "CONTAINER_PAUSE_IMAGE= CONTAINER_CONFIG_DIR="),
    ],
)
def test_flags_and_environment(tree_of, flags, variables):
    node = tree_of({MAIN: PAUSE, UNIT: unit(f"/usr/bin/crio {flags}", f"Environment={variables}")})

    def ask():
        words, pairs = re.findall(r"(?:crio|Environment=)(.*)", node.text(UNIT))
        return runtime_oracle.ask(CRIO, node.root, words.split(), pairs.split())

    before = ask()
    assert_agrees(node.node().runtime, before)
    trees.reconcile(node, pause_image=WANTED)
    assert ask() == before | {"sandbox_image": WANTED} if before["loads"] else not ask()["loads"]
