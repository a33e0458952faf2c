from plugins.plugin_utils._fixes.pause_image import SetPauseImage
from plugins.plugin_utils._fixes.repository import StoreRepository
from plugins.plugin_utils._model.base import Setting, Source
from plugins.plugin_utils._model.kubespray import Kubespray
from tests.support import trees
from tests.support.images import CONFIG, Live, brief

CHECK = "image-repository-drift"
NEW = "new.example/k8s"
PAUSE = f"{NEW}/pause:3.10"


def test_moves_the_stored_configuration_and_each_pause_image(tmp_path):
    live = Live(tmp_path, image_repository=NEW).probe()
    assert brief(live.findings(CHECK)) == [("warning", NEW, "cp-1", "worker-1"), ("warning", PAUSE, "cp-1", "worker-1")]
    assert live.fixes(CHECK) == {
        "cp-1": [StoreRepository(NEW), SetPauseImage(PAUSE)],
        "worker-1": [SetPauseImage(PAUSE)],
    }


def test_nothing_moves_toward_a_repository_that_lacks_an_image(tmp_path):
    live = Live(tmp_path, image_repository=NEW).probe({f"{NEW}/kube-proxy": "missing"})
    assert live.fixes(CHECK) == live.fixes("pause-image-mismatch") == {}


def test_one_host_in_doubt_holds_the_cluster_back(tmp_path):
    live = Live(tmp_path, image_repository=NEW).probe(worker_1={NEW: "untrusted"})
    assert live.fixes(CHECK) == {"cp-1": [SetPauseImage(PAUSE)]}


def test_nothing_moves_unproven(tmp_path):
    assert Live(tmp_path, image_repository=NEW, probe_images=False).probe().fixes(CHECK) == {}


def test_overrides_in_the_old_repository_move_too(tmp_path):
    stored = {"dns_repository": Setting("old.example/coredns"), "etcd_repository": Setting("other.example")}
    asked = Live(tmp_path, repository="old.example", stored=stored, image_repository=NEW).probe().asked["cp-1"]
    assert {f"{NEW}/coredns/coredns:v1.12.0", "other.example/etcd:3.5.21-0"} <= set(asked)


def test_quiet_once_moved_although_the_manifests_are_not(tmp_path):
    assert Live(tmp_path, repository=NEW, image_repository=NEW).probe().findings(CHECK) == []


def test_quiet_about_a_node_without_an_explicit_repository(tmp_path):
    assert Live(tmp_path / "a", pause=PAUSE).probe().findings(CHECK) == []
    kept = Live(tmp_path / "b", pause=PAUSE, image_repository="registry.k8s.io", pause_image=PAUSE)
    assert kept.probe().findings(CHECK) == []


def test_names_the_inventory_line(tmp_path):
    kubespray = Kubespray(repository=Setting("old.example", Source("group_vars/all.yml", 3)))
    live = Live(tmp_path, repository=NEW, image_repository=NEW).change("worker-1", kubespray=kubespray)
    (finding,) = live.probe().findings(CHECK)
    assert (finding["hosts"], finding["source"]) == (["worker-1"], {"file": "group_vars/all.yml", "line": 3})


def test_on_a_tree_only_the_files_move(tmp_path):
    cp = trees.control_plane(tmp_path)
    report = trees.reconcile(cp, only_role="image_repository", image_repository=NEW)
    assert PAUSE in cp.text(CONFIG)
    assert [(one["found"], one["fixable"]) for one in trees.findings(report, CHECK)] == [("registry.k8s.io", False)]
