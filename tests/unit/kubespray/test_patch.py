"""Every patch is given to the real `git apply`."""

import subprocess

import pytest

from plugins.plugin_utils._fixes.diagnostic import InventoryEdit
from plugins.plugin_utils._kubespray.patch.patch import make_patch
from plugins.plugin_utils._model.base import Source
from tests.support.kubespray import write

FILE = "group_vars/all/a.yml"
CASES = {
    "delete": ("a: 1\na_repo: old  # why\nb: 2\n", [(2, "a_repo", None)], "a: 1\nb: 2\n"),
    "replace": ('a_repo: "old"  # why\n', [(1, "a_repo", "new")], 'a_repo: "new"  # why\n'),
    "stays-text": ("a_version: 3.9\n", [(1, "a_version", "3.10")], 'a_version: "3.10"\n'),
    "crlf": ("a: 1\r\na_repo: old\r\nb: 2\r\n", [(2, "a_repo", "new")], "a: 1\r\na_repo: new\r\nb: 2\r\n"),
    "bom": ("\ufeffa_repo: old\n# é\n", [(1, "a_repo", None)], "\ufeff# é\n"),
    "no-final-newline": ("# é\na_repo: old", [(2, "a_repo", "new")], "# é\na_repo: new"),
    "last-line": ("a: 1\na_repo: old", [(2, "a_repo", None)], "a: 1\n"),
    "only-line": ("a_repo: old\n", [(1, "a_repo", None)], ""),
    "only-variable": ("---\na_repo: old\n", [(2, "a_repo", None)], "---\n"),
    "folded": ("a_repo: >-\n  old\n# kept\nb: 2\n", [(1, "a_repo", None)], "# kept\nb: 2\n"),
    "folded-replaced": ("a_repo: >-\n  old\nb: 2\n", [(1, "a_repo", "new")], "a_repo: new\nb: 2\n"),
    "block": ("cni_o:\n  - a: 1\n    b: 2\n# kept\nb: 2\n", [(1, "cni_o", None)], "# kept\nb: 2\n"),
    "entry": ("cni_g:\n- A=true\n- AB=true\n", [(2, "A", None)], "cni_g:\n- AB=true\n"),
    "all-entries": (
        "cni_g:  # x\n  - A=true\n  - B=true\nb: 2\n",
        [(2, "A", None), (3, "B", None)],
        "cni_g: []  # x\nb: 2\n",
    ),
    "flow": ('cni_g: [A=true, "B=true", C=true]\n', [(1, "A", None), (1, "C", None)], 'cni_g: ["B=true"]\n'),
    "flag": ("cni_f: ['--gone x']\n", [(1, "gone", None)], "cni_f: []\n"),
    "key": ("cni_a:\n  gone: x\n", [(2, "gone", None)], "cni_a: {}\n"),
    "json": ('{\n\t"a": 1,\n\t"a_repo": "old"\n}\n', [(3, "a_repo", None)], '{\n\t"a": 1\n}\n'),
    "ini-group": ("[all:vars]\na_repo = old\nb=2\n", [(2, "a_repo", None)], "[all:vars]\nb=2\n"),
    "ini-host": ('[g]\nh a=1 a_repo="o" b=2\n', [(2, "a_repo", None)], "[g]\nh a=1 b=2\n"),
    "secret-above": ("vault_pw: hunter2\na_repo: old\nb: 2\n", [(2, "a_repo", None)], "vault_pw: hunter2\nb: 2\n"),
    "secret-below": ("a_repo: é\nmy_pass: hunter2\n", [(1, "a_repo", "new")], "a_repo: new\nmy_pass: hunter2\n"),
    "secret-comment": ("a_repo: old\n# password is hunter2\n", [(1, "a_repo", None)], "# password is hunter2\n"),
    "secret-block": ("key: |\n  hunter2\na_repo: old\n", [(3, "a_repo", None)], "key: |\n  hunter2\n"),
    "secret-mapping": ("auth:\n  a: hunter2\na_repo: old\n", [(3, "a_repo", None)], "auth:\n  a: hunter2\n"),
    "secret-beside": ("[g]\nh a_repo=old a_pass=hunter2\n", [(2, "a_repo", None)], "[g]\nh a_pass=hunter2\n"),
    "unfamiliar": ("a_repo: old\nsite: hunter2\n", [(1, "a_repo", None)], "site: hunter2\n"),
    "secret-deleted": ("users:\n  admin: hunter2\nb: 2\n", [(1, "users", None)], "b: 2\n"),
}


def patch_for(path, edits):
    return make_patch([InventoryEdit(Source(str(path), line), old, new) for line, old, new in edits])


def apply(patch):
    subprocess.run(["git", "apply", "-"], input=patch.text.encode(), cwd=patch.directory, check=True)


@pytest.mark.parametrize(("before", "edits", "after"), CASES.values(), ids=CASES)
def test_git_applies_the_patch(tmp_path, before, edits, after):
    path = write(tmp_path, {FILE: before}) / FILE
    patch = patch_for(path, edits)
    assert path.read_bytes() == before.encode()
    assert patch.directory == str(tmp_path)
    assert "hunter2" not in patch.text + patch.diff
    apply(patch)
    assert path.read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("neighbour", "plain"),
    [
        ("kube_version: v1.33.4", True),
        ("container_manager: containerd", True),
        ("site: hunter2", False),
        ("etcd_peer: hunter2", False),
        ("# ask for hunter2", False),
        ("calico_url: https://example.com/hunter2/x", False),
    ],
)
def test_a_patch_has_only_neighbours_that_are_known_to_be_harmless(tmp_path, neighbour, plain):
    path = write(tmp_path, {FILE: f"kube_image_repo: k8s.gcr.io\n{neighbour}\n"}) / FILE
    patch = patch_for(path, [(1, "kube_image_repo", "registry.k8s.io")])
    assert patch.diff.endswith("@@ -1 +1 @@\n-kube_image_repo: k8s.gcr.io\n+kube_image_repo: registry.k8s.io\n")
    assert ("GIT binary patch" not in patch.text) == plain
    assert "hunter2" not in patch.text
    apply(patch)
    assert path.read_text() == f"kube_image_repo: registry.k8s.io\n{neighbour}\n"


def test_paths_start_at_the_git_root_and_may_be_odd(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    names = ["sites/münchen 1/" + FILE, "hosts.yml"]
    write(tmp_path, {names[0]: "a_repo: old\nb: 2\n", names[1]: "a_repo: old\npassword: x\n"})
    patch = make_patch([InventoryEdit(Source(str(tmp_path / name), 1), "a_repo", None) for name in names])
    apply(patch)
    assert patch.directory == str(tmp_path)
    assert [(tmp_path / name).read_text() for name in names] == ["b: 2\n", "password: x\n"]


LEFT_ALONE = {
    "carriage-returns-alone": ("a_repo: old\rb: 2\r", "a_repo"),
    "encrypted": ("$ANSIBLE_VAULT;1.1;AES256\n6162\n", "a_repo"),
    "anchor": ("a_repo: &r old\nb: *r\n", "a_repo"),
    "shares-its-entry": ("cni_g: ['A=true,B=true']\n", "A"),
    "flag-shares-its-entry": ("cni_f: ['--gone --kept']\n", "gone"),
    "template": ("cni_g: \"{{ ['A=true'] }}\"\n", "A"),
}


@pytest.mark.parametrize(("text", "old"), LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_what_is_not_plainly_there_is_left_alone(tmp_path, text, old):
    assert patch_for(write(tmp_path, {FILE: text}) / FILE, [(1, old, None)]) is None
