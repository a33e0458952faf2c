# SPDX-License-Identifier: GPL-3.0-or-later
"""The execution environment, as far as ansible-builder gets without a container engine."""

import shutil
import subprocess

from tests.support.playbooks import PROJECT, environment


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_build_context_installs_the_collection_and_finds_its_requirements(tmp_path):
    source = tmp_path / "source"
    for directory in ("meta", "plugins"):
        shutil.copytree(PROJECT / directory, source / directory, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("galaxy.yml", "requirements.txt"):
        shutil.copy(PROJECT / file, source)
    shutil.copy(PROJECT / "examples/execution-environment/execution-environment.yml", tmp_path)
    run("ansible-galaxy", "collection", "build", source, cwd=tmp_path)
    next(tmp_path.glob("lockstep-k8s-*.tar.gz")).rename(tmp_path / "lockstep-k8s.tar.gz")

    run("ansible-builder", "create", cwd=tmp_path)
    # The step that the generated Containerfile runs.
    install = ("collection", "install", "--offline", "--force", "-r", "requirements.yml", "-p", tmp_path / "installed")
    run("ansible-galaxy", *install, cwd=tmp_path / "context" / "_build")
    needs = run("ansible-builder", "introspect", "installed", cwd=tmp_path)
    assert "tomli" in needs
    assert "from collection lockstep.k8s" in needs
