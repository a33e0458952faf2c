"""kubeadm's trial: its commands, its answers, and the future files that follow from them."""

import time

import pytest
import yaml

from plugins.module_utils._common._process import NodeError
from plugins.module_utils._rehearsal._kubeadm_trial import complaint, printed_files
from plugins.plugin_utils._model.base import Flag
from plugins.plugin_utils._model.kubeadm import KubeadmStep
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.kubeadm.kubeadm_step import parse_arguments
from plugins.plugin_utils._rehearsal import future, kubeadm
from tests.support.clusters import API_SERVER, MANIFESTS, live, live_evidence, member, reply
from tests.support.trees import control_plane

CONFIG, FLAGS = "/var/lib/kubelet/config.yaml", "/var/lib/kubelet/kubeadm-flags.env"
INSTANCE, ETCD = "/var/lib/kubelet/instance-config.yaml", f"{MANIFESTS}/etcd.yaml"
PATCHES = "/etc/kubernetes/patches"
FIRST = "    - kube-apiserver\n"


def planes(directory, files=None, stored=None, count=1, **options):
    """The last of some control planes, and its evidence."""
    answer = reply(stored, nodes=None)
    trees = [control_plane(directory, f"cp-{number}", files) for number in range(1, count + 1)]
    members = [member(live(tree, answer), target_version="1.34.3", **options) for tree in trees]
    return build_fleet(members, time.time()).judged[-1], live_evidence(trees[-1], answer)


def commands(host, evidence):
    return kubeadm.commands(host, evidence, kubeadm.command_of(host))


def test_the_first_control_plane_gets_its_own_options_and_etcds_manifest_is_asked_for(tmp_path):
    given = commands(*planes(tmp_path, kubeadm_options="--patches=/p"))
    assert given.judged == [["upgrade", "apply", "--dry-run", "v1.34.3", "--yes", "--patches=/p"]]
    init, cluster = yaml.safe_load_all(*given.files.values())
    assert (init["patches"], cluster["kubernetesVersion"]) == ({"directory": "/p"}, "v1.34.3")


@pytest.mark.parametrize(("stored", "printing"), [("v1.33.4", ["apply", "phase"]), ("v1.34.3", ["phase"])])
def test_another_control_plane_gets_its_manifests_from_apply_until_that_has_run(tmp_path, stored, printing):
    given = commands(*planes(tmp_path, stored={"kubernetesVersion": stored}, count=2))
    assert (given.judged, [each[1] for each in given.printing]) == ([["upgrade", "node", "--dry-run"]], printing)
    assert all("--dry-run" in each for each in given.printing)


def test_no_option_can_make_the_run_a_real_one(tmp_path):
    [dangling] = commands(*planes(tmp_path / "a", kubeadm_options="--ignore-preflight-errors")).judged
    assert Flag("dry-run", "true") in parse_arguments(dangling)
    with pytest.raises(NodeError, match="--dry-run"):
        commands(*planes(tmp_path / "b", kubeadm_options="--dry-run=false"))


def test_old_manifests_are_not_taken_for_the_future_ones_if_the_printing_fails(tmp_path):
    answers = [{"complaint": None, "files": {API_SERVER: "old", CONFIG: "new"}}, {"complaint": "no", "files": {}}]
    assert kubeadm.printed(commands(*planes(tmp_path, count=2)), answers) == {CONFIG: "new"}


def test_each_preflight_error_is_a_refusal_and_a_silent_network_is_none(tmp_path):
    host, evidence = planes(tmp_path)

    def outcomes(stderr):
        answer = {"complaint": complaint(stderr), "files": {}}
        return [(trial.outcome, trial.message) for trial in kubeadm.trials(host, commands(host, evidence), [answer])]

    stderr = (
        "W1230 07:28:10.792795    1155 constants.go:617] Using dry-run directory\n\t[WARNING Swap]: on\n"
        "[preflight] Some fatal errors occurred:\n\t[ERROR NumCPU]: few\n\t[ERROR Port-6443]: in use\n"
        "[preflight] If you know what you are doing, you can make a check non-fatal\n"
        "error: error execution phase preflight: preflight checks failed\n"
        "To see the stack trace of this error execute with --v=5 or higher\n"
    )
    assert outcomes(stderr) == [("refused", "[ERROR NumCPU]: few"), ("refused", "[ERROR Port-6443]: in use")]
    assert outcomes("error: dial tcp: connect: connection refused\n")[0][0] == "not-tried"


def test_a_patch_of_etcd_that_does_not_apply_is_a_refusal_and_is_not_quoted(tmp_path):
    host, evidence = planes(tmp_path)

    def trial_after(words):
        answers = [{"complaint": None, "files": {}}, {"complaint": words, "files": {}}]
        return kubeadm.trials(host, commands(host, evidence), answers)[0]

    trial = trial_after('error: error execution phase etcd/local: to target "etcd":\n[{"value":"x"}]\n: missing value')
    assert (trial.outcome, trial.message.endswith('"etcd": missing value')) == ("refused", True)
    assert trial_after("error: nodeRegistration.name: Invalid value").outcome == "passed"


def test_only_the_printed_files_leave_the_node():
    stdout = (
        "[dryrun] Attached object:\ndata: a-secret\n"
        '[dryrun] Would upgrade[dryrun] Would write file "/a" with content:\na:\n- [b]\n'
        '[dryrun] Would write file "/old" with content:\n\tc:\n\t  d: 1\n[upgrade] Done\n'
    )
    assert printed_files(stdout) == {"/a": "a:\n- [b]\n", "/old": "c:\n  d: 1\n"}


def test_the_nodes_own_socket_replaces_the_one_that_a_dry_run_assumes(tmp_path):
    flags = 'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///x.sock --v=2"\n'
    host, evidence = planes(tmp_path, {FLAGS: flags})
    assumed = "containerRuntimeEndpoint: unix:///var/run/containerd/containerd.sock\n"
    assert future.written_by_kubeadm(host, evidence.files, {INSTANCE: assumed, CONFIG: assumed}) == {
        CONFIG: b"containerRuntimeEndpoint: unix:///x.sock\n",
        FLAGS: b'KUBELET_KUBEADM_ARGS="--v=2"\n',
    }


@pytest.mark.parametrize(("tag", "is_written"), [("3.4.0-0", False), ("3.6.5-0", True)])
def test_etcd_is_never_taken_back(tmp_path, tag, is_written):
    host, evidence = planes(tmp_path)
    manifest = yaml.safe_dump({"spec": {"containers": [{"image": f"registry.k8s.io/etcd:{tag}"}]}})
    assert (ETCD in future.written_by_kubeadm(host, evidence.files, {ETCD: manifest})) == is_written


@pytest.mark.parametrize(
    ("edit", "lost"),
    [
        ({}, []),
        ({"    - --audit-log-maxage=7\n": ""}, ["--audit-log-maxage"]),
        ({"maxage=7": "maxage=8"}, ["--audit-log-maxage"]),
        ({FIRST: f"{FIRST}    - --audit-log-maxage=1\n    - --new-in-the-target=1\n"}, []),
    ],
)
def test_the_future_manifest_decides_what_is_lost(tmp_path, edit, lost):
    host, evidence = planes(tmp_path, {API_SERVER: {FIRST: f"{FIRST}    - --audit-log-maxage=7\n"}})
    manifest = evidence.files.get(API_SERVER).data.decode()
    for old, new in edit.items():
        manifest = manifest.replace(old, new)
    drifts = future.drift(host, evidence, {API_SERVER: manifest.encode()}, KubeadmStep())
    assert [drift.setting for drift in drifts] == lost


@pytest.mark.parametrize(("patches", "lost"), [("/p", ["--allow-privileged"]), (None, [])])
def test_a_flag_of_kubeadms_own_is_lost_only_to_a_patch(tmp_path, patches, lost):
    host, evidence = planes(tmp_path)
    manifest = evidence.files.get(API_SERVER).data.replace(b"    - --allow-privileged=true\n", b"")
    drifts = future.drift(host, evidence, {API_SERVER: manifest}, KubeadmStep(patches=patches))
    assert [drift.setting for drift in drifts] == lost


def probed(manifest, timeout=15, **more):
    pod = yaml.safe_load(manifest)
    pod["spec"]["containers"][0] |= {"livenessProbe": {"httpGet": {"port": timeout}, "timeoutSeconds": timeout}, **more}
    return yaml.safe_dump(pod)


SETS_THE_TIMEOUT = "spec: {containers: [{name: kube-apiserver, livenessProbe: {timeoutSeconds: 15}}]}"
SETS_A_LABEL = "metadata: {labels: {team: platform}}"


@pytest.mark.parametrize(
    ("today", "patch", "lost"),
    [
        ({}, None, []),
        ({"timeout": 60}, None, [("livenessProbe.timeoutSeconds", "60", "15")]),
        ({"timeout": 60}, SETS_A_LABEL, [("livenessProbe.timeoutSeconds", "60", "15")]),
        ({"timeout": 60}, SETS_THE_TIMEOUT, []),
        (
            {"securityContext": {"seLinuxOptions": {"type": "x"}}},
            SETS_A_LABEL,
            [("securityContext.seLinuxOptions.type", "set", None)],
        ),
    ],
)
def test_an_edit_of_any_other_field_is_lost_too(tmp_path, today, patch, lost):
    plain = control_plane(tmp_path / "plain").text(API_SERVER)
    patches = {f"{PATCHES}/kube-apiserver.yaml": patch} if patch else {}
    host, evidence = planes(tmp_path, {API_SERVER: probed(plain, **today), **patches})
    step = KubeadmStep(patches=PATCHES if patch else None)
    drifts = future.drift(host, evidence, {API_SERVER: probed(plain).encode()}, step)
    assert [(drift.setting, drift.found, drift.stored) for drift in drifts] == lost
