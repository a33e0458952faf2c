"""A two-node cluster as a live audit sees it, with given answers from the registries, for the image checks."""

from dataclasses import replace

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.base import Setting, Source
from plugins.plugin_utils._model.images import Images
from plugins.plugin_utils._model.kubeadm import Api, ApiNode, KubeadmConfig
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._policy.probes import images as probes
from plugins.plugin_utils._read.probes import with_images
from plugins.plugin_utils._report.document import build_report
from tests.support import trees

STORED = Source("ConfigMap kube-system/kubeadm-config")
CONFIG = "/etc/containerd/config.toml"
BASE_PAUSE = "registry.k8s.io/pause:3.10.1"


class Live:
    """`registry` gives a status by a part of an image's name; any other image is pullable."""

    def __init__(self, directory, *, repository="registry.k8s.io", pause=None, held=None, stored=None, **options):
        pause = pause or f"{repository}/pause:3.10"
        files = {CONFIG: {BASE_PAUSE: pause}}
        self.trees = {
            "cp-1": trees.control_plane(directory, files=files),
            "worker-1": trees.tree(directory, files=files),
        }
        self.options = {name: tree.parsed_options(**options) for name, tree in self.trees.items()}
        config = KubeadmConfig(STORED, "v1beta4", repository=Setting(repository, STORED), **(stored or {}))
        self.nodes = {}
        for name, tree in self.trees.items():
            node = tree.node(**options)
            api = Api("kubeconfig", name == "cp-1", None, "1.33.4", config, ApiNode(name, ready=True))
            images = Images([pause, *(held or ())], [pause])
            self.nodes[name] = replace(node, live=True, kubeadm=replace(node.kubeadm, api=api), images=images)
        self.asked = {}

    def change(self, name, **fields):
        self.nodes[name] = replace(self.nodes[name], **fields)
        return self

    def probe(self, registry=None, **by_host):
        """`by_host` are other answers for one host, as in `worker_1={...}`."""
        for host in self.fleet().judged:
            statuses = {**(registry or {}), **by_host.get(host.name.replace("-", "_"), {})}
            needs = probes.needs(host)
            items = probes.request(host, self.trees[host.name].evidence(), needs)["images"] if needs else []
            self.asked[host.name] = [item["image"] for item in items]
            answers = [_answer(host.node.images, image, statuses) for image in self.asked[host.name]]
            self.nodes[host.name] = with_images(host.node, {"images": answers})
        return self

    def fleet(self):
        return build_fleet([(node, self.options[name]) for name, node in self.nodes.items()], 0)

    def report(self):
        return build_report(judge(self.fleet()))

    def findings(self, check):
        return trees.findings(self.report(), check)

    def skipped(self, check):
        return [skip["reason"] for skip in self.report()["skipped"] if skip["check"] == check]

    def fixes(self, check):
        """By host, the fixes that it would carry out."""
        found = {}
        for seen in judge(self.fleet()).findings:
            if seen.check.id == check and seen.carries_fix and seen.diagnostic.fix:
                found.setdefault(seen.host.name, []).append(seen.diagnostic.fix)
        return found


def brief(findings):
    return sorted((one["severity"], one["expected"], *one["hosts"]) for one in findings)


def _answer(images, image, statuses):
    status = next((status for part, status in statuses.items() if part in image), "pullable")
    foreign = images.built_for(image)
    present = None if images.held is None else images.holds(image) or bool(foreign)
    held = {"present": present, "pinned": False, "foreign": foreign, "digest": None}
    return {"image": image, **held, "status": status, "detail": status}
