# SPDX-License-Identifier: GPL-3.0-or-later
"""pause-image-mismatch, and its repair on each runtime."""

import pytest

from plugins.plugin_utils._fixes.diagnostic import Skip
from plugins.plugin_utils._model.base import Source
from tests.support import trees
from tests.support.runtimes import CONFIG, CRI, FLAGS, WANTED, containerd_node, crio_node, docker_node, unit, verdicts

CHECK = "pause-image-mismatch"
OLD = "registry.k8s.io/pause:3.10.1"
DROP_INS = "/etc/crio/crio.conf.d"


def repaired(node, **options):
    """The files that changed, as text or None."""
    before = trees.contents(node.root)
    assert not trees.findings(trees.reconcile(node, pause_image=WANTED, fix=[CHECK], **options), CHECK)
    after = trees.contents(node.root)
    changed = {
        f"/{path.relative_to(node.root)}": after.get(path)
        for path in before | after
        if before.get(path) != after.get(path)
    }
    return {path: data and data.decode() for path, data in changed.items() if not path.startswith("/var/lib/lockstep")}


def pause(image):
    return f'[crio.image]\npause_image = "{image}"\n'


def test_names_the_line(tmp_path):
    [diagnostic] = verdicts(CHECK, containerd_node(tmp_path), target_version="1.33.5")
    assert (diagnostic.severity, diagnostic.found, diagnostic.expected) == (
        "warning",
        OLD,
        "registry.k8s.io/pause:3.10",
    )
    assert diagnostic.source == Source(CONFIG, 5)


@pytest.mark.parametrize("written", ["pause:1", "index.docker.io/library/pause:1", f"pause:1@sha256:{'a' * 64}"])
def test_quiet_for_another_spelling(tmp_path, written):
    assert not verdicts(CHECK, containerd_node(tmp_path, {OLD: written}), pause_image="docker.io/library/pause:1")


@pytest.mark.parametrize(("kubelet", "files"), [("1.28.3", [CONFIG, FLAGS]), ("1.29.0", [CONFIG])])
def test_the_kubelets_flag_counts_up_to_1_28(tmp_path, kubelet, files):
    node = containerd_node(tmp_path, kubelet=kubelet)
    expected = {path: node.text(path).replace(OLD, WANTED) for path in files}
    assert [diagnostic.source.file for diagnostic in verdicts(CHECK, node, pause_image=WANTED)] == files
    assert repaired(node) == expected


def test_hidden_while_the_runtime_does_not_load(tmp_path):
    assert not verdicts(CHECK, containerd_node(tmp_path, "["), pause_image=WANTED)


def test_what_the_data_lacks_is_unknown(tmp_path):
    [target] = verdicts(CHECK, containerd_node(tmp_path / "a"), target_version="1.99.0")
    [default] = verdicts(CHECK, crio_node(tmp_path / "b", crio="1.99.0"), pause_image=WANTED)
    assert (target.severity, default.severity) == ("unknown", "unknown")


def test_a_tree_without_versions_is_skipped_and_can_still_be_set(tmp_path):
    node = trees.tree(tmp_path, files={CONFIG: "version = 2\n"}, versions={"kubelet": "1.33.4"})
    assert verdicts(CHECK, node, pause_image=WANTED) == [Skip("lockstep_versions does not name containerd")]
    node.change({CONFIG: f"version = 2\n{CRI}.sandbox_image = 'a'\n"})
    assert repaired(node) == {CONFIG: f"version = 2\n{CRI}.sandbox_image = '{WANTED}'\n"}


def test_the_edit_suits_the_installed_and_the_coming_containerd(tmp_path):
    node = containerd_node(tmp_path, '[plugins.cri]\nsandbox_image = "a"\n')
    [diagnostic] = verdicts(CHECK, node, pause_image="a", target_runtime_version="2.1.9")
    assert diagnostic.found == "registry.k8s.io/pause:3.10"
    repaired(node, target_runtime_version="2.1.9")
    read = node.node(target_runtime_version="2.1.9")
    assert read.runtime.sandbox_image.value == read.next_runtime.sandbox_image.value == WANTED


def test_a_new_file_is_one_that_every_release_reads(tmp_path):
    node = containerd_node(tmp_path, containerd="2.1.9", files={CONFIG: None})
    assert repaired(node) == {CONFIG: f'version = 2\n\n[{CRI}]\n  sandbox_image = "{WANTED}"\n'}


@pytest.mark.parametrize("flag", ["", f" --pod-infra-container-image={OLD}"])
def test_dockershim(tmp_path, flag):
    node = docker_node(tmp_path, "1.22.4", f"--network-plugin=cni{flag}")
    [diagnostic] = verdicts(CHECK, node, pause_image=WANTED)
    assert diagnostic.found == (OLD if flag else "k8s.gcr.io/pause:3.5")
    assert repaired(node) == {
        FLAGS: f'KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image={WANTED}"\n'
    }


@pytest.mark.parametrize("name", ["cri-docker", "cri-dockerd"])
def test_cri_dockerd(tmp_path, name):
    path, command = f"/etc/systemd/system/{name}.service", "/usr/bin/cri-dockerd --container-runtime-endpoint fd://"
    args = "--container-runtime-endpoint=unix:///var/run/cri-dockerd.sock"
    node = docker_node(tmp_path, "1.32.3", args, {path: unit(command)}, **{"cri-dockerd": "0.3.16"})
    assert [diagnostic.found for diagnostic in verdicts(CHECK, node, pause_image=WANTED)] == [
        "registry.k8s.io/pause:3.9"
    ]
    assert repaired(node) == {path: unit(f"{command} --pod-infra-container-image={WANTED}")}


@pytest.mark.parametrize("line", ["Environment=CONTAINER_PAUSE_IMAGE={}", "Environment='OPTIONS=--pause-image {}'"])
def test_crio_flag_and_variable_beat_the_files(tmp_path, line):
    path = "/etc/systemd/system/crio.service"
    node = crio_node(tmp_path, {path: unit("/usr/bin/crio $OPTIONS", line.format(OLD)), f"{DROP_INS}/a": pause(WANTED)})
    assert node.node().runtime.pause_overridden
    assert repaired(node) == {path: unit("/usr/bin/crio $OPTIONS", line.format(WANTED))}


def test_crio_backup_goes_unless_it_decides_something_else(tmp_path):
    original, backup = f"{DROP_INS}/10.conf", f"{DROP_INS}/10.conf.bak"
    node = crio_node(tmp_path, {original: pause("a"), backup: pause("b")})
    assert repaired(node) == {original: pause(WANTED), backup: None}
    node.change({backup: pause("b") + 'pause_command = "/p"\n'})
    assert repaired(node) == {backup: pause(WANTED) + 'pause_command = "/p"\n'}
