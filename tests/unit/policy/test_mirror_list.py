"""The list from which a mirror is filled, and the one finding for what a registry lacks."""

import json
from dataclasses import replace
from pathlib import Path

from plugins.plugin_utils._model.base import Setting
from plugins.plugin_utils._model.kubespray import Kubespray
from plugins.plugin_utils._model.packages import Offer, Packages
from tests.support.images import Live
from tests.support.trees import findings

RUNS = json.loads((Path(__file__).parents[2] / "data/kubeadm-image-lists.json").read_text())["runs"]
OWN = "registry.example/k8s"


def sources(report):
    return {image["destination"]: image["source"] for image in report["mirror"]["images"]}


def two_behind(directory, **options):
    live = Live(directory, repository=OWN, target_version="1.34.3", **options)
    offers = {"1.33": ["1.33.2-1.1", "1.33.4-1.1"], "1.34": ["1.34.3-1.1"]}
    offers = {minor: Offer(f"https://own.example/{minor}", {"kubelet": found}) for minor, found in offers.items()}
    for name, node in live.nodes.items():
        pods = [replace(pod, image=Setting(f"{OWN}/{pod.name}:v1.32.3")) for pod in node.kubeadm.pods]
        kubeadm = replace(node.kubeadm, pods=pods, api=replace(node.kubeadm.api, version="1.32.3"))
        live.change(name, kubeadm=kubeadm, packages=Packages("apt", {"kubelet": "1.32.3-1.1"}, offers=offers))
    return live


def test_every_step_has_kubeadms_own_names_at_both_ends(tmp_path):
    report = two_behind(tmp_path).report()
    runs = [RUNS[version] for version in ("1.33.4", "1.34.3")]
    assert sources(report) == {to: of for run in runs for to, of in zip(run["custom"], run["default"], strict=True)}
    assert report["images"] == sorted(sources(report))
    packages = [(step["version"], one["versions"]) for step in report["mirror"]["steps"] for one in step["packages"]]
    assert packages == [("1.33.4", ["1.33.4-1.1"]), ("1.34.3", ["1.34.3-1.1"])]
    assert report["mirror"]["notes"] == []


def test_overrides_and_the_pause_image_in_use_are_listed(tmp_path):
    stored = {"dns_repository": Setting("registry.example/dns"), "etcd_tag": Setting("3.5.9-0")}
    live = Live(tmp_path, repository=OWN, pause=f"{OWN}/pause:3.8", stored=stored, target_version="1.34.3")
    assert sources(live.report()).items() >= {
        ("registry.example/dns/coredns:v1.12.1", "registry.k8s.io/coredns/coredns:v1.12.1"),
        (f"{OWN}/etcd:3.5.9-0", "registry.k8s.io/etcd:3.5.9-0"),
        (f"{OWN}/pause:3.8", "registry.k8s.io/pause:3.8"),
    }


def test_kubespray_keeps_the_directory_of_coredns_and_takes_etcd_from_quay(tmp_path):
    images = [f"{OWN}/coredns/coredns:v1.12.0", "registry.example/quay/coreos/etcd:v3.5.25"]
    live = Live(tmp_path, repository=OWN, target_version="1.34.3")
    live.change("cp-1", kubespray=Kubespray(repository=Setting(OWN), images=images))
    assert [sources(live.report())[name] for name in images] == [
        "registry.k8s.io/coredns/coredns:v1.12.0",
        "quay.io/coreos/etcd:v3.5.25",
    ]


def test_nothing_new_is_expected_of_an_abandoned_repository(tmp_path):
    old = "gcr.io/google-containers"
    report = Live(tmp_path, repository=old, pause="registry.k8s.io/pause:3.9", target_version="1.34.3").report()
    assert report["images"] == sorted(RUNS["1.34.3"]["default"])
    assert {one["expected"] for one in findings(report, "pause-image-mismatch")} == {"registry.k8s.io/pause:3.10.1"}


def missing(live):
    report = live.probe({"/kube-": "missing", "pause:3.10.1": "missing"}).report()
    return [one for one in report["findings"] if one["found"] == "missing"]


def test_what_all_hosts_lack_for_all_steps_is_one_finding(tmp_path):
    [finding] = missing(two_behind(tmp_path))
    assert (finding["check"], finding["hosts"]) == ("image-unavailable", ["cp-1", "worker-1"])
    assert (len(finding["expected"].split(", ")), finding["before_step"]) == (9, "1.33.4")
    assert "lockstep.k8s.mirror" in finding["remedy"]


def test_a_waiver_of_one_check_leaves_the_others_images(tmp_path):
    found = missing(two_behind(tmp_path, ignore=["image-unavailable"]))
    assert [(one["check"], one["waived"]) for one in found] == [
        ("pause-image-unavailable", False),
        ("image-unavailable", True),
    ]
    assert found[0]["expected"] == f"{OWN}/pause:3.10.1"
