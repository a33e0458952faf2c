# SPDX-License-Identifier: GPL-3.0-or-later
"""Kubelets on trees, and what a live host would add to one."""

from dataclasses import replace

from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._fixes.diagnostic import Diagnostic
from plugins.plugin_utils._model.kubelet import FLAGS_FILE
from plugins.plugin_utils._plan.planner import new_change_set
from tests.support import trees
from tests.support.checks import run_check

EXTRA = "/etc/default/kubelet"
CONFIG = "/var/lib/kubelet/config.yaml"
API_SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"
KUBEADM_DROP_IN = "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"
DROP_IN = "/etc/systemd/system/kubelet.service.d/20-own.conf"
CONTAINERD = "unix:///run/containerd/containerd.sock"
CRIO = "unix:///var/run/crio/crio.sock"
SOCKET_FLAG = f"--container-runtime-endpoint={CONTAINERD}"
PAUSE_FLAG = "--pod-infra-container-image=registry.k8s.io/pause:3.10.1"
NOT_JOINED = {"/etc/kubernetes/kubelet.conf": None, "/var/lib/kubelet/pki/kubelet-client-current.pem": None}
CONFIG_HEAD = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"


def extra(words):
    return {EXTRA: f'KUBELET_EXTRA_ARGS="{words}"\n'}


def kubeadm_flags(words):
    return {FLAGS_FILE: f'KUBELET_KUBEADM_ARGS="{words}"\n'}


def pair(directory, files=None, version="1.33.4", kubelet=None, **options):
    """A control plane at `version`, and a worker with these differences whose kubelet is `kubelet`."""
    versions = {**trees.VERSIONS, "kubelet": version, "kubeadm": version}
    control_plane = trees.control_plane(directory, files={API_SERVER: {"v1.33.4": f"v{version}"}}, versions=versions)
    worker = trees.tree(directory, files=files, versions={**versions, "kubelet": kubelet or version}, **options)
    return control_plane, worker


def host_of(nodes, name="worker-1", **options):
    return next(host for host in trees.fleet_of(*nodes, **options).judged if host.name == name)


def with_node(host, **fields):
    return replace(host, node=replace(host.node, **fields))


def with_kubelet(host, **fields):
    return with_node(host, kubelet=replace(host.node.kubelet, **fields))


def diagnostics(check, host):
    return [each for each in run_check(all_checks()[check], host) if isinstance(each, Diagnostic)]


def severities(check, nodes, name="worker-1", **options):
    return [diagnostic.severity for diagnostic in diagnostics(check, host_of(nodes, name, **options))]


def draft_of(nodes, **options):
    """An empty draft for the worker."""
    return new_change_set(host_of(nodes, **options), nodes[-1].evidence())


def repaired(check, nodes, **options):
    """Repair one check on the trees, see that it is gone and stays so, and return the worker."""
    report = trees.reconcile(*nodes, fix=[check], **options)
    assert trees.findings(report, check) == []
    assert all(plan.change_set.empty for plan in trees.plan(*nodes, fix=[check], **options).values())
    return nodes[-1]


def refusal(check, nodes, **options):
    plan = trees.plan(*nodes, fix=[check], **options)["worker-1"]
    assert plan.change_set.empty
    [(_, reason)] = plan.refusals
    return reason
