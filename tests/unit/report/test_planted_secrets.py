"""Secrets with innocent names, in every kind of file that is read, reach no report, diff or result."""

import json
import random
import string
import time

import pytest

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.codec import encode
from plugins.plugin_utils._plan import diff
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._report import saved
from plugins.plugin_utils._report.document import build_report, describe_node, describe_sources
from tests.support.trees import audit, control_plane, findings, plan, tree

DROP_INS = "/etc/systemd/system/kubelet.service.d"
VENDOR = "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"
MANIFESTS = "/etc/kubernetes/manifests"
TARGET = {"target_version": "1.34.3"}
NAMES = ("site", "license", "discovery-user", "vault-role", "dsn", "webhook", "account", "seed", "x-id")
FORMS = (
    "{}",
    "root:{}",
    "{}==",
    "/{}/x",
    "abcdef.{}",
    "https://example.com/pods?sig={}",
    "https://example.com/{}/x",
    "https://{}.mirror.example.com/",
    "http://me:a/{}@proxy.example.com:3128",
    "me:{}@proxy.example.com",
    "10.0.0.1,{}",
)


class Planter:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def word(self):
        letters = self.random.choice((string.ascii_lowercase, string.ascii_letters + string.digits))
        return "hunter" + "".join(self.random.choices(letters, k=self.random.randint(0, 20)))

    def value(self):
        return self.random.choice(FORMS).format(self.word())

    def name(self):
        return self.random.choice(NAMES)

    def flag(self):
        return f"--{self.name()}={self.value()}"

    def variable(self):
        return f"{self.name().upper().replace('-', '_')}={self.value()}"


def on_any_node(p):
    dead = "--container-runtime=remote"
    return {
        "/etc/default/kubelet": f'KUBELET_EXTRA_ARGS="--provider-id {p.value()} {dead} --manifest-url={p.value()}"\n'
        f"{p.variable()}\n",
        VENDOR: {
            "[Service]\n": f'[Service]\n# {p.word()}\nEnvironment="{p.variable()}" "A=my {p.word()}"\n',
            "ExecStart=/usr/bin/kubelet": f"ExecStart=/usr/bin/kubelet --storage-driver-user={p.value()} {dead}",
        },
        "/var/lib/kubelet/config.yaml": {
            "kind: KubeletConfiguration\n": f"kind: KubeletConfiguration\nstaticPodURL: {p.value()}\n"
            f"staticPodURLHeader: {{{p.word()}: [{p.word()}]}}\n{p.name()}: [{{id: '{p.value()}'}}]\n"
            f"featureGates: {{DynamicKubeletConfig: true}} # {p.word()}\n"
        },
        "/etc/containerd/config.toml": {
            'pause:3.10.1"': f'pause:3.9" # {p.word()}\n  note = "{p.value()}"\n'
            f'[plugins."io.containerd.grpc.v1.cri".registry.mirrors."docker.io"]\n  endpoint = ["{p.value()}"]\n#'
        },
        "/etc/systemd/system/containerd.service.d/proxy.conf": f'[Service]\nEnvironment="{p.variable()}"\n',
        "/etc/containerd/certs.d/registry.k8s.io/hosts.toml": f'[header]\nx = "{p.value()}"\n',
        "/etc/apt/sources.list.d/kubernetes.list": f"deb https://me:{p.word()}@{p.word()}.pkgs.example.com/{p.word()}"
        f"/core:/stable:/v1.33/deb/?{p.word()} /\n",
        "/etc/apt/sources.list.d/k8s.sources": f"Types: deb\nURIs: https://example.com/{p.word()}/k8s/v1.32/ "
        f"https://example.org/{p.word()}/k8s/v1.32/\nSuites: /\n",
        "/var/lib/dpkg/status": "Package: kubelet\nStatus: hold ok installed\nVersion: 1.33.4-1.1\n\n",
        "/var/lib/dpkg/info/kubelet.list": "/usr/bin/kubelet\n",
    }


def hosts(directory, p):
    manifests = {
        f"{MANIFESTS}/{name}.yaml": {f"    - {name}\n": f"    - {name}\n    - {p.flag()}\n"}
        for name in ("etcd", "kube-apiserver", "kube-scheduler")
    }
    overriding = (
        f'[Service]\nEnvironment="{p.variable()}"\nExecStart=\n'
        f"ExecStart=/usr/bin/kubelet --address=127.0.0.1 --provider-id {p.value()} \\\n  --manifest-url={p.value()}\n"
    )
    given = (
        "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.33.4\n"
        f"apiServer:\n  extraArgs: [{{name: {p.name()}, value: '{p.value()}'}}]\n"
        f"  extraEnvs: [{{name: A, value: '{p.value()}'}}]\n"
    )
    crio = {
        "/var/lib/kubelet/kubeadm-flags.env": 'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint='
        f'unix:///var/run/crio/crio.sock --provider-id={p.value()}"\n',
        "/etc/crio/crio.conf.d/10-site.conf": "[crio.image]\n"
        f'pause_image = "me:{p.word()}@registry.example.com/pause:3.9"\n'
        f'[crio.runtime]\ndefault_env = ["{p.variable()}"]\n',
        "/usr/lib/systemd/system/crio.service": f"[Service]\nExecStart=/usr/bin/crio {p.flag()}\n",
    }
    docker = {
        "/var/lib/kubelet/kubeadm-flags.env": 'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint='
        'unix:///var/run/cri-dockerd.sock"\n',
        "/usr/lib/systemd/system/cri-docker.service": f'[Service]\nEnvironment="{p.variable()}"\n'
        f"ExecStart=/usr/bin/cri-dockerd {p.flag()} --pod-infra-container-image=registry.k8s.io/pause:3.9\n",
        "/etc/docker/daemon.json": json.dumps({"proxies": {"http-proxy": p.value()}, "log-opts": {"tag": p.value()}}),
    }
    versions = {"kubelet": "1.33.4", "kubeadm": "1.33.4", "cri-o": "1.33.0", "docker": "27.0.0", "cri-dockerd": "0.4.0"}
    return [
        control_plane(directory, files=on_any_node(p) | manifests | {"/k.yaml": given}, kubeadm_config="/k.yaml"),
        tree(directory, "edited", on_any_node(p)),
        tree(directory, "overridden", {f"{DROP_INS}/20-etcd-service-manager.conf": overriding}),
        tree(directory, "cri-o", crio, versions=versions),
        tree(directory, "docker", docker, versions=versions),
    ]


def assert_clean(text):
    assert [line for line in text.splitlines() if "hunter" in line] == []


@pytest.mark.parametrize("seed", range(8))
def test_no_planted_secret_is_shown(tmp_path, seed):
    fleet = hosts(tmp_path, Planter(seed))
    # Every other format of the report is made from this document.
    assert_clean(json.dumps(audit(*fleet, **TARGET), indent=1))
    for host in fleet:
        node = host.node(**TARGET)
        assert_clean(json.dumps([describe_node(node), describe_sources(node)], indent=1))
    plans = plan(*fleet, **TARGET)
    assert all(plans[name].change_set.edits for name in ("edited", "overridden", "docker"))
    for planned in plans.values():
        assert_clean(diff.show(planned.change_set) + "\n".join(planned.change_set.changes))


def test_facts_that_an_older_release_saved_are_masked_when_judged_again(tmp_path):
    report = audit(control_plane(tmp_path), tree(tmp_path), **TARGET)
    facts, source = report["nodes"]["cp-1"]["facts"], {"file": "/etc/x"}
    facts["kubelet"]["args"].append("--manifest-url=https://example.com/?sig=hunter1")
    facts["kubelet"]["flags"].append({"name": "manifest-url", "value": "https://example.com/?sig=hunter1"})
    facts["kubelet"]["config"]["site"] = {"id": ["hunter2"]}
    facts["kubelet"]["running"] = {"started_at": 1, "binary": "/usr/bin/kubelet", "args": ["--site", "hunter3"]}
    facts["kubeadm"]["pods"][0]["flags"].append({"name": "discovery-user", "value": "root:hunter4"})
    facts["kubeadm"]["drift"] = [
        {"component": "etcd", "setting": "--discovery-user", "found": "root:hunter4", "stored": None, "source": source},
        {"component": "kubelet", "setting": "site.id", "found": '["hunter2"]', "stored": "hunter5", "source": source},
    ]
    url = "https://example.com/hunter6/v1.33/deb/"
    facts["packages"] = {
        "manager": "apt",
        "repositories": [{"url": url, "source": source}],
        "offers": {"1.34": {"url": url, "problem": {"message": f"Failed to fetch {url}InRelease"}}},
    }
    (tmp_path / "report.json").write_text(json.dumps(report))
    nodes = saved.load([str(tmp_path / "report.json")]).nodes
    again = build_report(judge(build_fleet(list(nodes.values()), time.time())))
    assert_clean(json.dumps(again, indent=1))
    assert len(findings(again, "config-drift")) >= 2


def test_the_facts_of_an_ordinary_cluster_are_all_shown(tmp_path):
    for host in (control_plane(tmp_path), tree(tmp_path)):
        assert [line for line in json.dumps(encode(host.node()), indent=1).splitlines() if "****" in line] == []
