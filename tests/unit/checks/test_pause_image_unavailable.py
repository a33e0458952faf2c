from dataclasses import replace

from plugins.plugin_utils._fixes.images import AliasImage, TagImage
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.images import Images
from plugins.plugin_utils._model.kubeadm import ApiNode
from plugins.plugin_utils._plan.planner import new_change_set, plan_host
from tests.support.images import CONFIG, Live, brief

CHECK = "pause-image-unavailable"
MIRROR = {"repository": "mirror.example/k8s", "target_version": "1.34.3"}
OLD, NEW = "mirror.example/k8s/pause:3.10", "mirror.example/k8s/pause:3.10.1"


def planned(live):
    judgement = judge(live.fleet())
    host = judgement.fleet.judged[1]
    empty = new_change_set(host, live.trees[host.name].evidence())
    return plan_host(empty, [seen for seen in judgement.findings if seen.host is host]).change_set


def test_names_the_targets_tag_and_every_node_that_may_get_the_job(tmp_path):
    live = Live(tmp_path, **MIRROR).probe({NEW: "missing"})
    assert brief(live.findings(CHECK)) == [("blocker", NEW, "cp-1", "worker-1")]
    assert live.fixes(CHECK) == live.fixes("pause-image-mismatch") == {}


def test_kubeadm_needs_its_tag_although_the_nodes_keep_their_own(tmp_path):
    live = Live(tmp_path, pause_image=OLD, **MIRROR).probe({NEW: "missing"})
    assert brief(live.findings(CHECK)) == [("blocker", NEW, "cp-1", "worker-1")]
    assert live.findings("pause-image-mismatch") == []


def test_a_worker_that_takes_no_pods_gets_no_job(tmp_path):
    live = Live(tmp_path, **MIRROR)
    kubeadm = live.nodes["worker-1"].kubeadm
    api = replace(kubeadm.api, own_node=ApiNode("worker-1", ready=True, schedulable=False))
    live.change("worker-1", kubeadm=replace(kubeadm, api=api)).probe({NEW: "missing"})
    assert brief(live.findings(CHECK)) == [("blocker", NEW, "cp-1")]


def test_the_runtimes_own_image_counts_without_a_target(tmp_path):
    live = Live(tmp_path, repository="mirror.example/k8s").change("worker-1", images=Images([]))
    (finding,) = live.probe({"pause": "missing"}).findings(CHECK)
    assert (finding["severity"], finding["hosts"], finding["source"]["file"]) == ("blocker", ["worker-1"], CONFIG)


def test_a_custom_image_is_no_fault_without_a_target(tmp_path):
    live = Live(tmp_path, repository="mirror.example/k8s", pause="mirror.example/k8s/pause:3.2")
    assert live.probe({"pause": "missing"}).findings(CHECK) == []


def test_an_alias_comes_first_and_unblocks_the_runtimes_setting(tmp_path):
    live = Live(tmp_path, alias_images=True, **MIRROR).probe({NEW: "missing"})
    assert live.fixes(CHECK)["worker-1"] == [AliasImage(OLD, NEW, any_will_do=True)]
    change_set = planned(live)
    assert [(step["action"], step["image"]) for step in change_set.image_steps] == [
        ("alias", NEW),
        ("pull", NEW),
        ("pin", NEW),
    ]
    assert NEW.encode() in change_set.edits[CONFIG]


def test_a_node_with_no_registry_gets_a_local_tag(tmp_path):
    live = Live(tmp_path, alias_images=True, **MIRROR).probe({"": "unreachable"})
    assert live.fixes(CHECK)["cp-1"] == [TagImage(OLD, NEW)]
    assert [step["action"] for step in planned(live).image_steps] == ["tag", "pin"]


def test_no_runtime_is_set_to_an_image_that_it_cannot_reach(tmp_path):
    change_set = planned(Live(tmp_path, **MIRROR).probe({"": "unreachable"}))
    assert (change_set.edits, change_set.image_steps) == ({}, [])


def test_no_alias_of_a_tag_that_may_exist(tmp_path):
    for status in ("refused", "wrong-architecture"):
        assert Live(tmp_path / status, alias_images=True, **MIRROR).probe({NEW: status}).fixes(CHECK) == {}


def test_nothing_is_repaired_toward_a_pause_image_for_another_architecture(tmp_path):
    live = Live(tmp_path, alias_images=True, **MIRROR)
    for name, node in live.nodes.items():
        live.change(name, images=replace(node.images, foreign={NEW: "arm64"}))
    live.probe({NEW: "missing"})
    assert brief(live.findings(CHECK)) == [("unknown", NEW, "cp-1", "worker-1")]
    assert live.fixes(CHECK) == live.fixes("pause-image-mismatch") == {}
