"""Every patch is given to the real `git apply`."""

import subprocess

import pytest

from plugins.plugin_utils._fixes.diagnostic import InventoryEdit
from plugins.plugin_utils._kubespray.patch.patch import make_patch
from plugins.plugin_utils._model.base import Source
from tests.support.kubespray import write

FILE = "group_vars/all/a.yml"
CASES = {
    "delete": ("a: 1\nkube_image_repo: k8s.gcr.io\nb: 2\n", [(2, "kube_image_repo", None)], "a: 1\nb: 2\n"),
    "replace": (
        'kube_image_repo: "k8s.gcr.io"\n',
        [(1, "kube_image_repo", "registry.k8s.io")],
        'kube_image_repo: "registry.k8s.io"\n',
    ),
    "stays-text": ("kube_version: 3.9\n", [(1, "kube_version", "3.10")], 'kube_version: "3.10"\n'),
    "crlf": (
        "a: 1\r\nkube_image_repo: k8s.gcr.io\r\nb: 2\r\n",
        [(2, "kube_image_repo", "registry.k8s.io")],
        "a: 1\r\nkube_image_repo: registry.k8s.io\r\nb: 2\r\n",
    ),
    "bom": ("\ufeffkube_image_repo: k8s.gcr.io\n\n# é\n", [(1, "kube_image_repo", None)], "\ufeff\n# é\n"),
    "no-final-newline": (
        "# é\nkube_image_repo: k8s.gcr.io",
        [(2, "kube_image_repo", "registry.k8s.io")],
        "# é\nkube_image_repo: registry.k8s.io",
    ),
    "last-line": ("a: 1\nkube_image_repo: k8s.gcr.io", [(2, "kube_image_repo", None)], "a: 1\n"),
    "only-line": ("kube_image_repo: k8s.gcr.io\n", [(1, "kube_image_repo", None)], ""),
    "only-variable": ("---\nkube_image_repo: k8s.gcr.io\n", [(2, "kube_image_repo", None)], "---\n"),
    "block": ("kubeadm_patches:\n  enabled: true\n# kept\nb: 2\n", [(1, "kubeadm_patches", None)], "# kept\nb: 2\n"),
    "entry": (
        "kube_feature_gates:\n- CSIMigration=true\n- CSIMigrationAWS=true\n",
        [(2, "CSIMigration", None)],
        "kube_feature_gates:\n- CSIMigrationAWS=true\n",
    ),
    "all-entries": (
        "kube_feature_gates:\n  - CSIMigration=true\n  - PodSecurity=true\nb: 2\n",
        [(2, "CSIMigration", None), (3, "PodSecurity", None)],
        "kube_feature_gates: []\nb: 2\n",
    ),
    "flow": (
        'kube_feature_gates: [CSIMigration=true, "PodSecurity=true", TTLAfterFinished=true]\n',
        [(1, "CSIMigration", None), (1, "TTLAfterFinished", None)],
        'kube_feature_gates: ["PodSecurity=true"]\n',
    ),
    "flag": (
        "kubelet_custom_flags: ['--network-plugin=cni']\n",
        [(1, "network-plugin", None)],
        "kubelet_custom_flags: []\n",
    ),
    "key": (
        "kube_kubeadm_apiserver_extra_args:\n  insecure-port: 0\n",
        [(2, "insecure-port", None)],
        "kube_kubeadm_apiserver_extra_args: {}\n",
    ),
    "json": (
        '{\n\t"kube_version": "1.33.4",\n\t"kube_image_repo": "k8s.gcr.io"\n}\n',
        [(3, "kube_image_repo", None)],
        '{\n\t"kube_version": "1.33.4"\n}\n',
    ),
    "ini-group": (
        "[all:vars]\nkube_image_repo = k8s.gcr.io\nb=2\n",
        [(2, "kube_image_repo", None)],
        "[all:vars]\nb=2\n",
    ),
    "secret-above": (
        "vault_pw: hunter2\nkube_image_repo: k8s.gcr.io\nb: 2\n",
        [(2, "kube_image_repo", None)],
        "vault_pw: hunter2\nb: 2\n",
    ),
    "secret-below": (
        "kube_image_repo: k8s.gcr.io\nmy_pass: hunter2\n",
        [(1, "kube_image_repo", "registry.k8s.io")],
        "kube_image_repo: registry.k8s.io\nmy_pass: hunter2\n",
    ),
    "secret-comment": (
        "kube_image_repo: k8s.gcr.io\n# password is hunter2\n",
        [(1, "kube_image_repo", None)],
        "# password is hunter2\n",
    ),
    "secret-block": (
        "key: |\n  hunter2\nkube_image_repo: k8s.gcr.io\n",
        [(3, "kube_image_repo", None)],
        "key: |\n  hunter2\n",
    ),
    "secret-mapping": (
        "auth:\n  a: hunter2\nkube_image_repo: k8s.gcr.io\n",
        [(3, "kube_image_repo", None)],
        "auth:\n  a: hunter2\n",
    ),
    "unfamiliar": ("kube_image_repo: k8s.gcr.io\nsite: hunter2\n", [(1, "kube_image_repo", None)], "site: hunter2\n"),
    "repeated-line": (
        "kube_feature_gates:\n- CSIMigration=true\nkubelet_feature_gates:\n- CSIMigration=true\n- PodSecurity=true\n",
        [(4, "CSIMigration", None)],
        "kube_feature_gates:\n- CSIMigration=true\nkubelet_feature_gates:\n- PodSecurity=true\n",
    ),
    "comment": ("kube_image_repo: k8s.gcr.io  # our old one\n\nb: 2\n", [(1, "kube_image_repo", None)], "\nb: 2\n"),
    "built-from-another": ('kube_image_repo: "{{ gcr_image_repo }}/old"\n', [(1, "kube_image_repo", None)], ""),
    "ini-host": (
        "[kube_node]\nw-1 ansible_host=10.0.0.1 ansible_user=ubuntu kube_image_repo=k8s.gcr.io\nw-2\n",
        [(2, "kube_image_repo", None)],
        "[kube_node]\nw-1 ansible_host=10.0.0.1 ansible_user=ubuntu\nw-2\n",
    ),
    "one-of-two": (
        "kube_image_repo: k8s.gcr.io  # hunter2\nb: 2\nkubeadm_image_repo: k8s.gcr.io\n",
        [(1, "kube_image_repo", None), (3, "kubeadm_image_repo", None)],
        "kube_image_repo: k8s.gcr.io  # hunter2\nb: 2\n",
    ),
}


def patch_for(path, edits):
    return make_patch([InventoryEdit(Source(str(path), line), old, new) for line, old, new in edits])


def apply(patch):
    subprocess.run([*patch.command.split(), "-"], input=patch.text.encode(), cwd=patch.directory, check=True)


@pytest.mark.parametrize(("before", "edits", "after"), CASES.values(), ids=CASES)
def test_git_applies_the_patch(tmp_path, before, edits, after):
    path = write(tmp_path, {FILE: before}) / FILE
    patch = patch_for(path, edits)
    assert path.read_bytes() == before.encode()
    assert patch.directory == str(tmp_path)
    assert "hunter2" not in patch.text + patch.diff
    apply(patch)
    assert path.read_bytes() == after.encode()


def test_a_patch_holds_only_the_changed_lines(tmp_path):
    path = write(tmp_path, {FILE: "a: 1\nkube_image_repo: k8s.gcr.io\nb: 2\n"}) / FILE
    patch = patch_for(path, [(2, "kube_image_repo", "registry.k8s.io")])
    hunk = "@@ -2 +2 @@\n-kube_image_repo: k8s.gcr.io\n+kube_image_repo: registry.k8s.io\n"
    assert patch.diff.endswith(hunk)
    assert patch.text.endswith(hunk)


@pytest.mark.parametrize(
    ("below", "command"),
    [
        *((line, "git apply") for line in ("", "\n", "# The version to install.\n", "kube_version: 1.33.4\n")),
        *((line, "git apply --unidiff-zero") for line in ("site: hunter2\n", "# the password is hunter\n")),
    ],
)
def test_plain_git_apply_works_unless_the_next_line_may_be_secret(tmp_path, below, command):
    path = write(tmp_path, {FILE: f"a: 1\nkube_image_repo: k8s.gcr.io\n{below}"}) / FILE
    patch = patch_for(path, [(2, "kube_image_repo", None)])
    apply(patch)
    assert (patch.command, path.read_text()) == (command, f"a: 1\n{below}")


@pytest.mark.parametrize("before", [None, "", "a: hunter2\n", "a: 1\nb: hunter2\n", "kube_version: 1.33.4"])
def test_a_variable_is_added(tmp_path, before):
    write(tmp_path, {} if before is None else {FILE: before})
    patch = make_patch([InventoryEdit(Source(str(tmp_path / FILE)), "pod_infra_version", "3.10", adds=True)])
    apply(patch)
    assert (tmp_path / FILE).read_text().splitlines() == [*(before or "").splitlines(), 'pod_infra_version: "3.10"']
    assert "hunter2" not in patch.text


def test_paths_start_at_the_git_root_and_may_be_odd(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    names = ["sites/münchen 1/" + FILE, "hosts.yml"]
    write(
        tmp_path,
        {names[0]: "kube_image_repo: k8s.gcr.io\nb: 2\n", names[1]: "kube_image_repo: k8s.gcr.io\npassword: x\n"},
    )
    patch = make_patch([InventoryEdit(Source(str(tmp_path / name), 1), "kube_image_repo", None) for name in names])
    apply(patch)
    assert patch.directory == str(tmp_path)
    assert [(tmp_path / name).read_text() for name in names] == ["b: 2\n", "password: x\n"]


LEFT_ALONE = {
    "secret-in-comment": ("kube_image_repo: k8s.gcr.io  # hunter2\n", "kube_image_repo"),
    "secret-beside": ("h kube_image_repo=k8s.gcr.io a_pass=hunter2\n", "kube_image_repo"),
    "secret-deleted": ("users:\n  admin: hunter2\nb: 2\n", "users"),
    "secret-in-value": ("kube_image_repo: https://me:hunter2@a.example\n", "kube_image_repo"),
    "carriage-returns-alone": ("kube_image_repo: k8s.gcr.io\rb: 2\r", "kube_image_repo"),
    "encrypted": ("$ANSIBLE_VAULT;1.1;AES256\n6162\n", "kube_image_repo"),
    "anchor": ("kube_image_repo: &r k8s.gcr.io\nb: *r\n", "kube_image_repo"),
    "shares-its-entry": ("kube_feature_gates: ['CSIMigration=true,PodSecurity=true']\n", "CSIMigration"),
    "flag-shares-its-entry": ("kubelet_custom_flags: ['--gone --kept']\n", "gone"),
    "template": ("kube_feature_gates: \"{{ ['CSIMigration=true'] }}\"\n", "CSIMigration"),
}


@pytest.mark.parametrize(("text", "old"), LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_what_is_not_plainly_there_is_left_alone(tmp_path, text, old):
    assert patch_for(write(tmp_path, {FILE: text}) / FILE, [(1, old, None)]) is None
