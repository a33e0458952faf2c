"""Rendering from a checkout of our own writing, and what the checks say of the node that results."""

import json
import time
from dataclasses import replace

import pytest
import yaml
from ansible.template import Templar

from plugins.plugin_utils._ansible_core.private import trusted
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._kubespray.checkout import find_checkout
from plugins.plugin_utils._kubespray.inventory import NodeAccess, read_kubespray, render_host
from plugins.plugin_utils._kubespray.patch.patch import make_patch
from plugins.plugin_utils._model import codec
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._read.round_trips import of_local_tree
from tests.support import fleets
from tests.support.kubespray import CLUSTER_VARS, host_variables, write
from tests.unit.kubespray.test_patch import apply

CONFIG = "/etc/kubernetes/kubelet-config.yaml"
HOSTS = ("cp-1", "worker-1")
DIGEST = "@sha256:" + "5a" * 32


class Site:
    """The fleet healthy-kubespray, at 1.32.3 and bound for 1.33.4. Its variables begin on line 2."""

    def __init__(self, directory, checkout, variables="", kubelet="1.32.3", **options):
        inventory = fleets.lay_out("healthy-kubespray", directory)
        inventory.rename(inventory.with_stem("hosts"))
        write(directory, {CLUSTER_VARS: f"kube_version: 1.33.4\n{variables}\n"})
        self.directory, self.checkout = directory, checkout
        self.options = Options(versions={"kubelet": kubelet, "containerd": "2.0.5"}, **options)

    def on_nodes(self, path, text, append=False):
        for name in (f"nodes/{host}{path}" for host in HOSTS):
            write(self.directory, {name: ((self.directory / name).read_text() if append else "") + text})
        return self

    def _host(self, name):
        root, checkout = str(self.directory / "nodes" / name), self.checkout and str(self.checkout)
        options = replace(self.options, root=root, kubespray_dir=checkout)
        variables, templar = host_variables(self.directory, name, self.checkout)
        evidence = of_local_tree(options)
        return variables, templar, read_node(name, evidence, options, variables["group_names"]), options, evidence

    def rendered(self, name="cp-1", gather_facts=None):
        variables, templar, node, options, evidence = self._host(name)
        checkout = find_checkout(variables, options.kubespray_dir)
        return render_host(variables, templar, node, checkout, NodeAccess(evidence, gather_facts=gather_facts))

    def members(self):
        for variables, templar, node, options, evidence in map(self._host, HOSTS):
            kubespray = read_kubespray(variables, templar, node, options, NodeAccess(evidence))
            yield replace(node, kubespray=kubespray), options

    def counted(self, host="cp-1"):
        findings = judge(build_fleet(self.members(), time.time())).findings
        return [one for one in findings if one.counts and one.diagnostic.severity != "info" and one.host.name == host]

    def follow_the_patch(self):
        apply(make_patch([one.diagnostic.inventory_edit for one in self.counted() if one.diagnostic.inventory_edit]))
        return yaml.safe_load((self.directory / CLUSTER_VARS).read_text())


@pytest.fixture(params=["checkout", "no-checkout"])
def either(request, checkout):
    return checkout if request.param == "checkout" else None


def test_files_follow_the_checkouts_tasks(tmp_path, checkout):
    mirrors = "containerd_registries_mirrors: [{prefix: a.example, server: 'https://b.example'}]"
    _, rendering = Site(tmp_path, checkout, f"ip: 10.0.0.7\ncontainerd_use_systemd_cgroup: false\n{mirrors}").rendered()
    files = {path: text.content for path, text in rendering.files.items()}
    assert rendering.failures == []
    assert files[CONFIG].endswith(
        "cgroupDriver: cgroupfs\nmaxPods: 110\nresolvConf: /run/systemd/resolve/resolv.conf\n"
    )
    assert files["/etc/containerd/certs.d/a.example/hosts.toml"] == 'server = "https://b.example"\n'
    assert 'certSANs: ["10.0.0.7"]' in files["/etc/kubernetes/kubeadm-config.yaml"]


def test_the_defaults_of_an_earlier_play_are_not_seen(tmp_path, checkout):
    _, rendering = Site(tmp_path, checkout).on_nodes("/etc/os-release", "ID=debian\n").rendered()
    assert "resolvConf: /etc/resolv.conf\n" in rendering.files[CONFIG].content


TEMPLATES = [
    "{{ [1, 2] | map('string') | join('-') }}",
    "{{ nowhere.at.all | default('d') }}",
    "{{ 'ab' | regex_replace('(a)b', '\\1c') }}",
    "{% if kube_version is version('1.33.0', '>=') %}\nnew\n{% endif %}\n",
    "{{ {'a': 1} | combine({'b': [2]}) | to_nice_yaml(indent=2) }}",
    "{{ lookup('vars', 'kube_' + 'version') }} {{ lookup('env', 'HOME') }}",
    "{{ query('varnames', '^kube_vers') | first }}",
    "{{ groups['kube_node'] | map('extract', hostvars, 'inventory_hostname') }}",
    "{{ (kube_version is defined) | ternary('a', nowhere) }}",
    "{{ 'yes' | bool }}",
    "{{ ['a', 'b', 'a'] | unique | reject('equalto', 'b') }}",
]


def test_a_template_gives_what_ansible_gives(tmp_path, checkout):
    scope, _ = Site(tmp_path, checkout).rendered()
    ansibles = Templar(*_loader_and_variables(tmp_path))
    for template in map(trusted, TEMPLATES):
        assert scope.evaluator.evaluate(template) == ansibles.template(template), template


def _loader_and_variables(directory):
    variables, _ = host_variables(directory, "cp-1")
    return variables["hostvars"]._loader, variables


def test_a_healthy_cluster_has_no_finding(tmp_path, either):
    assert Site(tmp_path, either).counted() == []


BROUGHT = {
    "gate": ("kube_feature_gates:\n- RotateKubeletServerCertificate=true\n- AppArmor=true", "feature-gate-removed", 4),
    "gate-in-config": ("kubelet_config_extra_args:\n  featureGates:\n    AppArmor: true", "feature-gate-removed", 4),
    "gate-in-flags": ("kubelet_custom_flags:\n- --v=2\n- --feature-gates=AppArmor=true", "feature-gate-removed", 4),
    "flag": ("kubelet_custom_flags:\n- --v=2\n- --network-plugin=cni", "kubelet-flag-removed", 4),
    "value": ("kubelet_custom_flags: [--max-pods=many]", "kubelet-args-invalid", 2),
    "api-flag": ("kube_kubeadm_apiserver_extra_args:\n  insecure-port: 0", "control-plane-flag-removed", 3),
    "kubeadm-gate": ("kubeadm_feature_gates:\n- EtcdLearnerMode=true", "kubespray-variable", 3),
    "driver": ("containerd_version: 1.7.27\nkubelet_cgroup_driver: cgroupfs", "cgroup-driver-mismatch", 3),
}


@pytest.mark.parametrize(("variables", "check", "line"), BROUGHT.values(), ids=BROUGHT)
def test_a_fault_that_kubespray_brings_names_its_line(tmp_path, either, variables, check, line):
    site = Site(tmp_path, either, variables + "\ncontainerd_archive_checksum: a")
    found = [(one.check.id, one.diagnostic.severity, str(one.diagnostic.source)) for one in site.counted()]
    assert found == [(check, "blocker", f"{tmp_path / CLUSTER_VARS}:{line}")]


@pytest.mark.parametrize(
    ("variable", "value", "check"),
    [
        ("containerd_extra_args", "'[broken'", "runtime-config-invalid"),
        ("kubelet_max_pods", "many", "kubelet-args-invalid"),
        ("kube_override_hostname", "other", "node-name-mismatch"),
    ],
)
def test_any_variable_of_a_template_is_traced(tmp_path, checkout, variable, value, check):
    (finding,) = Site(tmp_path, checkout, f"{variable}: {value}").counted()
    assert (finding.check.id, finding.diagnostic.source.line) == (check, 2)
    assert variable in finding.diagnostic.remedy


def test_a_fault_is_gone_unless_kubespray_writes_it_again(tmp_path, either):
    gate = "featureGates:\n  AppArmor: true\n"
    assert Site(tmp_path / "ends", either).on_nodes(CONFIG, gate, append=True).counted() == []
    site = Site(tmp_path / "again", either, "kubelet_config_extra_args:\n  featureGates:\n    AppArmor: true")
    assert [one.check.id for one in site.on_nodes(CONFIG, gate, append=True).counted()] == ["feature-gate-removed"]
    site.follow_the_patch()
    assert site.counted() == []


def test_without_a_checkout_a_fault_counts_unless_it_is_known_to_end(tmp_path, either):
    found = Site(tmp_path, either).on_nodes(CONFIG, "maxPods: many\n", append=True).counted()
    assert [one.check.id for one in found] == ([] if either else ["kubelet-args-invalid"])


@pytest.mark.parametrize("value", ["{{ nowhere }}", "{{ lookup('pipe', 'touch ' + inventory_dir + '/ran') }}"])
def test_what_cannot_be_rendered_is_unknown(tmp_path, checkout, value):
    (finding,) = Site(tmp_path, checkout, f'kubelet_max_pods: "{value}"').counted()
    assert (finding.diagnostic.severity, finding.diagnostic.source.line) == ("unknown", 2)
    assert finding.diagnostic.summary.startswith("kubelet-config.yaml cannot be rendered: kubelet_max_pods uses ")
    assert not (tmp_path / "ran").exists()


def test_facts_are_gathered_when_a_variable_needs_one_and_stay_text(tmp_path, checkout):
    site = Site(tmp_path, checkout, "kubelet_max_pods: '{{ ansible_processor_vcpus }}'")
    _, rendering = site.rendered(gather_facts=lambda: {"ansible_processor_vcpus": "{{ 6 * 7 }}"})
    assert "maxPods: {{ 6 * 7 }}\n" in rendering.files[CONFIG].content


def test_the_future_is_saved_without_secrets_and_no_lookup_writes(tmp_path, checkout):
    variables = (
        "containerd_registry_auth:\n- {registry: a.example, password: hunter2}\n"
        "- {registry: b.example, password: \"{{ lookup('community.hashi_vault.vault_read', 'x') }}\"}\n"
        "kubelet_config_extra_args: {staticPodURLHeader: {Authorization: [hunter2]}}"
    )
    site = Site(tmp_path, checkout, variables)
    node, _ = next(site.members())
    saved = json.dumps(codec.encode(node))
    assert "hunter2" not in saved
    assert codec.decode(Node, json.loads(saved)).kubespray.future.runtime.version == "2.2.3"
    assert node.kubespray.future.unrendered == []
    assert not (tmp_path / "credentials").exists()


def test_a_packages_drop_in_that_starts_another_kubelet_is_named(tmp_path, either):
    path = "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"
    text = (
        f"[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --config={CONFIG} --kubeconfig=/etc/kubernetes/kubelet.conf"
    )
    found = Site(tmp_path, either).on_nodes(path, text).counted()
    assert ("kubelet-binary-mismatch", "blocker", f"{path}:3") in [
        (one.check.id, one.diagnostic.severity, str(one.diagnostic.source)) for one in found
    ]


@pytest.mark.parametrize(("kubelet", "passes"), [("1.33.4", True), ("1.34.3", False)])
def test_a_run_that_broke_off_can_be_run_again(tmp_path, either, kubelet, passes):
    assert (Site(tmp_path, either, kubelet=kubelet).counted() == []) == passes


@pytest.mark.parametrize("variables", ["", "pod_infra_image_tag: '3.9'"])
@pytest.mark.parametrize("image", ["m.example:5000/k8s/pause:3.10.1", f"m.example/pause:3.10.1{DIGEST}"])
def test_the_patch_makes_a_repaired_pause_image_last(tmp_path, checkout, variables, image):
    site = Site(tmp_path, checkout, variables, pause_image=image)
    site.follow_the_patch()
    assert next(site.members())[0].kubespray.future.runtime.sandbox_image.value == image


def test_the_patch_makes_a_moved_repository_last(tmp_path, either):
    assert Site(tmp_path, either, image_repository="m.example").follow_the_patch()["kube_image_repo"] == "m.example"


@pytest.mark.parametrize("options", [{}, {"pause_image": "registry.k8s.io/pause:3.10"}])
def test_no_patch_drops_a_digest(tmp_path, checkout, options):
    found = Site(tmp_path, checkout, f"pod_infra_image_tag: '3.9{DIGEST}'", **options).counted()
    (about_it,) = (one.diagnostic for one in found if "pod_infra_image_tag" in one.diagnostic.summary)
    assert about_it.inventory_edit is None


@pytest.mark.parametrize("old", ["gcr.io/google-containers", "old.example"])
def test_a_stale_stored_repository_blocks_once_the_inventory_has_moved(tmp_path, either, old):
    site = Site(tmp_path, either, "kube_image_repo: new.example")
    for path in (tmp_path / "nodes/cp-1/etc/kubernetes/manifests").iterdir():
        path.write_text(path.read_text().replace("registry.k8s.io", old))
    (blocker,) = (one.diagnostic for one in site.counted() if one.diagnostic.severity == "blocker")
    assert (blocker.found, blocker.expected) == (old, "new.example")
    assert "edit configmap kubeadm-config" in blocker.remedy


# As ansible.utils answers.
ADDRESSES = {
    "'10.233.0.0/18' | ipaddr('net') | ipaddr(3) | ipaddr('address')": "10.233.0.3",
    "'fd85:ee78::1000/116' | ipaddr('net') | ipaddr(1) | ipaddr('address')": "fd85:ee78::1001",
    "'10.233.0.1/18' | ipaddr('net')": None,
    "'name' | ipaddr('address')": False,
    "['10.0.0.1', 'fd00::1', 'name', 'fd00::/64'] | ipwrap": ["10.0.0.1", "[fd00::1]", "name", "[fd00::]/64"],
}


def test_address_filters_need_no_other_collection(tmp_path, checkout):
    scope, _ = Site(tmp_path, checkout).rendered()
    assert {text: scope.evaluator.evaluate(trusted(f"{{{{ {text} }}}}")) for text in ADDRESSES} == ADDRESSES
