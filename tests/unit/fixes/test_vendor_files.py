# SPDX-License-Identifier: GPL-3.0-or-later
"""A vendor's file is overridden under /etc, and never edited."""

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._formats.vendor import refuse_vendor_edits
from tests.support import kubelets, runtimes, trees
from tests.support.runtimes import CONFIG, CRI, WANTED, unit

UNITS = "/usr/lib/systemd/system"
VENDORS = "/usr/share/containerd/config.toml"
SETTINGS = (trees.BASES / "worker" / CONFIG.lstrip("/")).read_text()
OLD = "registry.k8s.io/pause:3.10.1"


def link(node, path, target):
    node.path(path).parent.mkdir(parents=True, exist_ok=True)
    node.path(path).symlink_to(target)
    return node


def repair(*nodes, **options):
    """The worker as it reads afterwards. Nothing below /usr has changed, and nothing new is found."""
    worker = nodes[-1]
    vendors, found = trees.contents(worker.path("/usr")), trees.findings(trees.audit(*nodes, **options))
    remaining = trees.findings(trees.reconcile(*nodes, **options))
    assert trees.contents(worker.path("/usr")) == vendors
    assert {each["check"] for each in remaining} < {each["check"] for each in found}
    assert trees.plan(*nodes, **options)[worker.name].change_set.empty
    return worker.node()


def containerd_unit(arguments, *lines):
    return {f"{UNITS}/containerd.service": unit(f"/usr/bin/containerd {arguments}", *lines)}


CONTAINERD = {
    "variable": containerd_unit("--config ${CONFIG}", f"Environment=CONFIG={VENDORS}") | {CONFIG: None},
    "environment-file": containerd_unit("--config ${CONFIG}", "EnvironmentFile=/usr/share/env")
    | {"/usr/share/env": f"CONFIG={VENDORS}\n", CONFIG: None},
    "flag": containerd_unit(f"--config={VENDORS}") | {CONFIG: None},
    "short-flag-beside-an-unread-file": containerd_unit(f"-c {VENDORS}") | {CONFIG: "oom_score = 1\n"},
    "import": {CONFIG: f'version = 2\nimports = ["{VENDORS}"]\n'},
    "import-of-a-vendors-file": containerd_unit("--config /usr/share/main.toml")
    | {"/usr/share/main.toml": 'version = 2\nimports = ["containerd/config.toml"]\n', CONFIG: None},
}


@pytest.mark.parametrize("version", ["1.7.24", "2.1.9"])
@pytest.mark.parametrize("files", CONTAINERD.values(), ids=CONTAINERD)
def test_containerd_loads_a_copy(tmp_path, files, version):
    node = runtimes.containerd_node(tmp_path, containerd=version, files={VENDORS: SETTINGS} | files)
    runtime = repair(node, pause_image=WANTED).runtime
    assert node.text(runtime.sandbox_image.source.file) == SETTINGS.replace(OLD, WANTED)
    assert runtime.cgroup_driver.value == "systemd"


def test_containerds_file_is_a_link(tmp_path):
    node = link(runtimes.containerd_node(tmp_path, files={VENDORS: SETTINGS, CONFIG: None}), CONFIG, VENDORS)
    assert repair(node, pause_image=WANTED).runtime.sandbox_image.value == WANTED


def test_cri_is_switched_on_in_a_copy(tmp_path):
    disabled = SETTINGS.replace("version = 2", 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]')
    assert repair(runtimes.containerd_node(tmp_path, files=CONTAINERD["variable"] | {VENDORS: disabled})).runtime.usable


def test_a_copy_that_would_lose_an_import_is_not_made(tmp_path):
    main = f'version = 2\nimports = ["conf.d/*.toml"]\n[{CRI}]\nsandbox_image = "{OLD}"\n'
    files = CONTAINERD["flag"] | {VENDORS: main, "/usr/share/containerd/conf.d/a.toml": 'version = 2\nroot = "/d"\n'}
    node = runtimes.containerd_node(tmp_path, containerd="2.1.9", files=files)
    assert "vendor's file" in kubelets.refusal("pause-image-mismatch", [node], pause_image=WANTED)


@pytest.mark.parametrize("name", ["crio.conf", "crio.conf.d/10-a.conf", "crio.conf.d/vendor.conf", "crio.conf.d/zzz"])
def test_crio_gets_a_later_drop_in_or_its_flag(tmp_path, name):
    files = {
        "/usr/share/crio": f'[crio.image]\npause_image = "{OLD}"\n',
        f"{UNITS}/crio.service": unit("/usr/bin/crio"),
    }
    node = link(runtimes.crio_node(tmp_path, files), f"/etc/crio/{name}", "/usr/share/crio")
    runtime = repair(node, pause_image=WANTED).runtime
    assert (runtime.sandbox_image.value, runtime.pause_overridden) == (WANTED, name.endswith("zzz"))


def test_cri_dockerds_flag_is_set_in_a_drop_in(tmp_path):
    command = "/usr/bin/cri-dockerd --container-runtime-endpoint fd:// --pod-infra-container-image="
    socket = "--container-runtime-endpoint=unix:///var/run/cri-dockerd.sock"
    files = {f"{UNITS}/cri-docker.service": unit(command + OLD, "LimitNOFILE=infinity")}
    node = runtimes.docker_node(tmp_path, "1.33.4", socket, files, **{"cri-dockerd": "0.3.16"})
    repair(node, pause_image=WANTED)
    drop_in = node.text("/etc/systemd/system/cri-docker.service.d/99-lockstep.conf")
    assert drop_in == f"[Service]\nExecStart=\nExecStart={command}{WANTED}\n"


FLAGS = "--cloud-config /c --v=2"
KUBELET = {
    "command": {kubelets.KUBEADM_DROP_IN: {"$KUBELET_EXTRA_ARGS": FLAGS}},
    "variable": {f"{UNITS}/kubelet.service.d/20-a.conf": f'[Service]\nEnvironment="KUBELET_EXTRA_ARGS={FLAGS}"\n'},
    "environment-file": {
        f"{UNITS}/kubelet.service.d/20-a.conf": "[Service]\nEnvironmentFile=/usr/share/env\n",
        "/usr/share/env": f'KUBELET_EXTRA_ARGS="{FLAGS}"\n',
    },
}


@pytest.mark.parametrize("files", KUBELET.values(), ids=KUBELET)
def test_a_kubelet_flag_is_removed_by_a_drop_in(tmp_path, files):
    nodes = kubelets.pair(tmp_path, files | {kubelets.EXTRA: ""})
    before = nodes[1].node().kubelet.args
    assert repair(*nodes, target_version="1.34.3").kubelet.args == [*before[:-3], "--v=2"]


@pytest.mark.parametrize("more", ["", "Environment=A=1\n"])
def test_a_vendors_drop_in_is_masked(tmp_path, more):
    files = {f"{UNITS}/kubelet.service.d/20-a.conf": f"[Service]\nExecStart=\nExecStart=/usr/bin/kubelet\n{more}"}
    nodes = kubelets.pair(tmp_path, files)
    assert repair(*nodes).kubelet.overridden_by is None
    assert nodes[1].text("/etc/systemd/system/kubelet.service.d/20-a.conf").endswith(more)


@pytest.mark.parametrize(
    ("path", "content", "refused"),
    [
        ("/usr/share/a", b"", True),
        ("/lib/new", b"", True),
        ("/etc/link", b"", True),
        ("/etc/directory/new", b"", True),
        ("/etc/directory/a", None, True),
        ("/etc/../usr/share/a", None, True),
        ("/etc/link", None, False),
        ("/usr/local/etc/a", b"", False),
    ],
)
def test_the_guard_follows_links(tmp_path, path, content, refused):
    node = trees.tree(tmp_path, files={"/usr/share/a": "a"})
    for name, target in {"/etc/link": "/usr/share/a", "/etc/directory": "../usr/share", "/usr/local": "/var/l"}.items():
        link(node, name, target)
    if refused:
        with pytest.raises(CannotRepair, match="a vendor's file"):
            refuse_vendor_edits(node.evidence().files, {path: content})
    else:
        refuse_vendor_edits(node.evidence().files, {path: content})
