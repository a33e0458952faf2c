import pytest

from plugins.plugin_utils._fixes.pause_image import SetPauseImage
from plugins.plugin_utils._fixes.repository import StoreRepository
from plugins.plugin_utils._model.base import Setting, Source
from plugins.plugin_utils._model.kubespray import Kubespray
from tests.support.images import CONFIG, Live, brief

CHECK = "image-repository-retired"
NEW = "registry.k8s.io"
DEAD = "gcr.io/google-containers"


@pytest.mark.parametrize(
    ("repository", "options", "severity"),
    [
        (DEAD, {"target_version": "1.34.3"}, "blocker"),
        ("gcr.io/google_containers", {"target_version": "1.19.0"}, "blocker"),
        (DEAD, {"target_version": "1.18.20"}, "warning"),
        (DEAD, {}, "warning"),
        ("k8s.gcr.io", {"target_version": "1.34.3"}, "warning"),
    ],
)
def test_one_finding_for_the_cluster(tmp_path, repository, options, severity):
    live = Live(tmp_path, repository=repository, **options).probe({"gcr.io/google": "missing"})
    assert brief(live.findings(CHECK)) == [(severity, NEW, "cp-1", "worker-1")]
    assert live.fixes(CHECK) == {}
    if severity == "blocker":
        assert live.findings("image-unavailable") == live.findings("pause-image-unavailable") == []


def test_a_mirror_in_front_of_the_old_name_is_no_blocker(tmp_path):
    live = Live(tmp_path, repository=DEAD, target_version="1.34.3").probe()
    assert [one["severity"] for one in live.findings(CHECK)] == ["warning"]


@pytest.mark.parametrize("repository", [NEW, "mirror.example/k8s.gcr.io", "k8s.gcr.io.example", f"{DEAD}-copy"])
def test_quiet_about_other_names(tmp_path, repository):
    assert Live(tmp_path, repository=repository).probe().findings(CHECK) == []


def test_moves_when_a_repository_is_given(tmp_path):
    live = Live(tmp_path, repository=DEAD, image_repository=NEW, target_version="1.34.3").probe({DEAD: "missing"})
    pause = SetPauseImage(f"{NEW}/pause:3.10.1")
    assert live.fixes(CHECK) == {"cp-1": [StoreRepository(NEW), pause], "worker-1": [pause]}
    assert "blocker" in [one["severity"] for one in live.findings(CHECK)]
    assert live.findings("image-repository-drift") == []


def test_a_node_left_behind_is_a_warning_with_its_line(tmp_path):
    (finding,) = Live(tmp_path, pause=f"{DEAD}/pause:3.2", target_version="1.34.3").probe().findings(CHECK)
    assert (finding["severity"], finding["source"]) == ("warning", {"file": CONFIG, "line": 5})


def test_an_override_counts(tmp_path):
    live = Live(tmp_path, stored={"etcd_repository": Setting(DEAD)}, target_version="1.34.3").probe({DEAD: "missing"})
    assert [(one["severity"], one["found"]) for one in live.findings(CHECK)] == [("blocker", DEAD)]


def test_on_a_kubespray_cluster_the_inventory_and_the_stored_repository_both_count(tmp_path):
    kubespray = Kubespray(repository=Setting(DEAD, Source("group_vars/all.yml", 6)))
    live = Live(tmp_path, repository=DEAD, target_version="1.34.3")
    live.change("cp-1", kubespray=kubespray).change("worker-1", kubespray=kubespray).probe({DEAD: "missing"})
    found = {one["source"]["file"].rpartition("/")[2]: one["severity"] for one in live.findings(CHECK)}
    assert found == {"all.yml": "blocker", "kubeadm-config": "blocker"}


def test_the_variable_itself_counts(tmp_path):
    live = Live(tmp_path, image_repository=DEAD, target_version="1.34.3").probe({DEAD: "unreachable"})
    assert brief(live.findings(CHECK)) == [("blocker", NEW, "cp-1", "worker-1")]
    assert live.fixes("image-repository-drift") == {}
