import pytest
from ansible.parsing.splitter import parse_kv

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._variables.options import VARIABLES, refuse_misspelt

MISSES = {
    "target_version": """lockstep_target_verison lockstep_targetversion lockstep_target lockstep_version
        lockstp_target_version lcokstep_target_version lock_step_target_version locksteptarget_version
        LOCKSTEP_TARGET_VERSION lockstep-target-version lockstepTargetVersion lockstep__target_version
        lockstep_k8s_target_version lockstep_kube_version lockstep_version_target lockstep_target_ver
        lokstep_taget_versoin lockstep.target_version""",
    "fix": "lockstep_fxi lockstep_fixes",
    "hosts": "lockstep_host",
    "ignore": "lockstep_ignores lockstep_ingore",
    "image_repository": "lockstep_image_repo lockstep_repository",
    "kubeconfig": "lockstep_kube_config",
    "report_dir": "lockstep_report_directory lockstep_reports_dir",
    "root": "lockstep_rot",
    "target_runtime_version": "lockstep_runtime_version",
}
OWN = """lockstep lockstep_result lockstep_audit lockstep_out lockstep_enabled lockstep_upgrade lockstep_report_json
    lockstep_collection_version lockstep_node lockstep_dir lockstep_drained lockstep_fixed lockstep_k8s lockstep_run
    lockstep_audit_report lockstep_drain_result lockstep_upgrade_result _lockstep_report _lockstep_hosts
    target_version kube_version my_lockstep_target_version logstash_version lockfile_root ansible_host é"""


@pytest.mark.parametrize(("name", "meant"), [(name, meant) for meant in MISSES for name in MISSES[meant].split()])
def test_a_near_miss_is_refused(name, meant):
    with pytest.raises(BadInput, match=rf"^{name} .* did you mean lockstep_{meant}\?"):
        refuse_misspelt(["ansible_host", "lockstep_target_version", name])


def test_our_variables_and_the_users_own_pass():
    ours = [f"lockstep_{name}" for name in (*VARIABLES, "report", "upgrade_phase")]
    assert refuse_misspelt([*ours, *OWN.split()]) is None


def test_a_registered_result_and_a_variable_that_ours_is_set_from_pass():
    variables = {"lockstep_ignored": {"changed": False}, "lockstep_target": "1.34.3"}
    assert refuse_misspelt({**variables, "lockstep_target_version": "{{ lockstep_target }}"}) is None
    with pytest.raises(BadInput, match=r"^lockstep_target "):
        refuse_misspelt({**variables, "lockstep_target_version": "1.33.4"})


@pytest.mark.parametrize("rest", ["--patches /p", "--patches=/p"])
def test_arguments_that_ansible_cut_at_a_space_are_refused(rest):
    with pytest.raises(BadInput, match="lockstep_kubeadm_options lacks --patches:"):
        refuse_misspelt(parse_kv(f"lockstep_kubeadm_options=--v=2 {rest}"))
    assert refuse_misspelt(parse_kv(f'lockstep_kubeadm_options="--v=2 {rest}"')) is None
    assert refuse_misspelt(parse_kv(f"their_options=--v=2 {rest}")) is None
