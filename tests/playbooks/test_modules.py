"""The modules used alone, with lockstep_root. Their documented examples are the tasks."""

import pytest

from plugins.module_utils._common._envelope import wrap_request
from plugins.module_utils._host import _journal
from tests.support.playbooks import examples, inventory_of, play, playbook_of, shell
from tests.support.trees import contents, control_plane, tree

CONFIG = "/etc/containerd/config.toml"
EXTRA = "/etc/default/kubelet"
INSTANCE = "/var/lib/kubelet/instance-config.yaml"
CASES = {
    "sandbox_image": ({CONFIG: {"pause:3.10.1": "pause:3.9"}}, CONFIG, '"registry.k8s.io/pause:3.10.1"'),
    "image_repository": ({}, CONFIG, '"a.example/k8s/pause:3.10"'),
    "kubelet_flags": (
        {EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime=remote --max-pods=9\n"},
        EXTRA,
        "=--max-pods=200\n",
    ),
    "cri_socket": ({INSTANCE: "containerRuntimeEndpoint: unix:///run/crio/crio.sock\n"}, INSTANCE, "containerd.sock"),
}


@pytest.mark.parametrize("module", CASES)
def test_a_module_predicts_converges_and_then_rests(tmp_path, module):
    files, path, wanted = CASES[module]
    host = control_plane(tmp_path, files=files)
    inventory = inventory_of(tmp_path, host, my_repository="a.example/k8s")
    playbook = playbook_of(tmp_path, *examples(module)[:1])
    before = contents(host.root)
    check = play(playbook, inventory, "--check", "--diff")
    assert (check.changed, wanted.strip() in check.output) == ({"cp-1": 1}, True), check.output
    assert contents(host.root) == before
    assert play(playbook, inventory).changed == {"cp-1": 1}
    assert wanted in host.text(path)
    again = play(playbook_of(tmp_path, *examples(module)), inventory)
    assert (again.status, again.changed) == (0, {"cp-1": 0})


def test_a_refusal_is_a_warning_unless_fail_on_refusal_is_set(tmp_path):
    host = tree(tmp_path, files={CONFIG: {"pause:3.10.1": "pause:3.9"}})
    inventory, before = inventory_of(tmp_path, host), host.text(CONFIG)
    task = {"lockstep.k8s.sandbox_image": {"image": "registry.k8s.io/pause:3.10.1"}}
    defaults = {"group/lockstep.k8s.repair": {"fail_on_refusal": True}}
    with _journal.lock(str(host.root)):  # as another run would
        lenient = play(playbook_of(tmp_path, task), inventory)
        strict = play(playbook_of(tmp_path, task, module_defaults=defaults), inventory)
    assert (lenient.status, "was not changed" in lenient.output) == (0, True), lenient.output
    assert (strict.status, '"outcome": "refused"' in strict.output) == (2, True), strict.output
    assert host.text(CONFIG) == before


def test_node_info_names_the_file_and_line(tmp_path):
    run = play(playbook_of(tmp_path, *examples("node_info")), inventory_of(tmp_path, tree(tmp_path)))
    assert f"registry.k8s.io/pause:3.10.1 from {{'file': '{CONFIG}', 'line': 5}}" in run.output


@pytest.mark.parametrize(("files", "verdict"), [({}, "ready"), ({CONFIG: "[broken"}, "blocked")])
def test_fleet_audit_judges_what_node_info_read(tmp_path, files, verdict):
    inventory = inventory_of(tmp_path, control_plane(tmp_path), tree(tmp_path, files=files))
    run = play(playbook_of(tmp_path, *examples("fleet_audit")), inventory)
    assert (run.report["verdict"], run.status == 0) == (verdict, verdict == "ready")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"lockstep.k8s.sandbox_image": {}}, "the option image is required"),
        ({"lockstep.k8s.sandbox_image": {"image": "a.example/pause:1"}}, CONFIG),
        ({"lockstep.k8s.kubelet_flags": {"present": {"v": 2}, "absent": ["--v"]}}, "both present and absent"),
        ({"lockstep.k8s.image_info": {"images": "pause"}}, "a directory has no images"),
    ],
)
def test_a_module_says_why_it_cannot(tmp_path, task, message):
    host = tree(tmp_path, files={CONFIG: "[broken"})
    run = play(playbook_of(tmp_path, task), inventory_of(tmp_path, host))
    assert (run.status, message in run.output, host.text(CONFIG)) == (2, True, "[broken"), run.output


def test_reading_a_node_ships_no_code_that_probes_or_installs(tmp_path):
    """Ansible parses, packs and sends all that a module may import, on every run."""
    keep = {"ANSIBLE_KEEP_REMOTE_FILES": "1", "ANSIBLE_REMOTE_TMP": str(tmp_path / "remote")}
    playbook = playbook_of(tmp_path, {"lockstep.k8s.node_query": {"request": wrap_request({"root": str(tmp_path)})[0]}})
    run = play(playbook, inventory_of(tmp_path, control_plane(tmp_path)), env=keep)
    assert run.status == 0, run.output
    (packed,) = tmp_path.glob("remote/*/AnsiballZ_node_query.py")
    shell(f"python {packed} explode", tmp_path)
    shipped = {path.stem for path in packed.parent.glob("debug_dir/ansible_collections/**/module_utils/**/*.py")}
    assert "_collect" in shipped
    assert not shipped & {"_apt", "_dnf", "_registry", "_image_store", "_transaction"}
