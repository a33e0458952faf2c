# SPDX-License-Identifier: GPL-3.0-or-later
"""What an administrator does on the nodes: packages, containerd's config, kubeadm init and join."""

from __future__ import annotations

import json
import re

from . import apt, rpm
from .build import containerd_version, require
from .common import LabError, wait_for
from .machines import Lab, Node

KUBE_PACKAGES = ["kubeadm", "kubelet", "kubectl"]
# The nodes share the host's kernel and its processors, whatever those are.
IGNORED_CHECKS = "--ignore-preflight-errors=SystemVerification,NumCPU,Swap"
# On cgroup v1, Delegate=yes leaves out 'devices', and systemd at times moves a container out of its own
# cgroup there. 'runc ps' then finds no process, and containerd's next start drops the pod as leaked.
SCOPE_DROP_IN = "[Scope]\nDelegate=cpu cpuacct cpuset io blkio memory devices pids\n"


def install(lab: Lab, node: Node, wanted: dict[str, str]) -> None:
    """Point apt at the packages' minor, install and hold. As with the real packages, kubelet is not restarted."""
    specs, paths = [], set()
    for name, version in wanted.items():
        if name == "containerd":
            specs.append(f"containerd={containerd_version(version)}")
        elif name in KUBE_PACKAGES:
            require(version)
            specs.append(f"{name}={version}-1.1")
            paths.add(apt.minor_path(version))
        else:
            raise LabError(f"no package {name}; there are: containerd {' '.join(KUBE_PACKAGES)}")
    if paths:
        lab.put(node, "/etc/apt/sources.list.d/kubernetes.list", "".join(map(apt.source_line, sorted(paths))))
    lab.run(node, "apt-get", "update", "--error-on=any")
    lab.run(node, "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--allow-downgrades",
            "--allow-change-held-packages", "-oDpkg::Options::=--force-confold", *specs)  # fmt: skip
    lab.run(node, "apt-mark", "hold", *wanted)


def use_dnf(lab: Lab, node: Node) -> None:
    """Replace a node's Kubernetes debs with the same version's rpms, installed by dnf."""
    version = lab.run(node, "kubeadm", "version", "-oshort").strip().removeprefix("v")
    apt_get = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes", "--allow-change-held-packages"]
    lab.run(node, *apt_get, "purge", *KUBE_PACKAGES)
    lab.run(node, "rm", "/etc/apt/sources.list.d/kubernetes.list")
    lab.put(node, "/etc/apt/sources.list.d/dnf.list", apt.source_line(apt.DNF_PATH))
    lab.run(node, *apt_get, "update", "--error-on=any")
    lab.run(node, *apt_get, "install", "--no-install-recommends", "dnf", "dnf-plugins-core", "rpm")
    # This plugin would offer every package again that was once downloaded.
    lab.run(node, "rm", "/etc/dnf/plugins/local.conf")
    # Debian's rpm keeps its database in the user's home, and its dnf cannot tell the release.
    lab.put(node, "/etc/rpm/macros.lab", "%_dbpath /var/lib/rpm\n")
    lab.put(node, "/etc/dnf/vars/releasever", "9\n")
    lab.put(node, "/etc/yum.repos.d/kubernetes.repo", rpm.repo_file(version))
    specs = [f"{name}-{version}" for name in KUBE_PACKAGES]
    lab.run(node, "dnf", "install", "--assumeyes", "--disableexcludes=kubernetes", *specs)
    lab.run(
        node, "sh", "-c", "mkdir -p /etc/kubernetes/manifests && systemctl daemon-reload && systemctl enable kubelet"
    )


def containerd_config(default: str, sandbox_image: str) -> str:
    """The output of 'containerd config default' with the few edits that a node needs."""
    edits = {
        "sandbox_image|sandbox": json.dumps(sandbox_image),
        "SystemdCgroup": "true",
        "restrict_oom_score_adj": "true",
    }
    for key, value in edits.items():
        default, count = re.subn(rf"^(\s*(?:{key}) = ).*", rf"\g<1>{value}", default, flags=re.M)
        if not count:
            raise LabError(f"containerd's default configuration has no {key}")
    return default


def prepare_for_pods(lab: Lab, node: Node) -> None:
    """What pods need on a lab node, whoever installs the runtime."""
    ipam = {"type": "host-local", "ranges": [[{"subnet": node.pod_subnet}]]}
    bridge = {"type": "bridge", "bridge": "cni0", "isDefaultGateway": True, "ipam": ipam}
    network = {"cniVersion": "1.0.0", "name": "lab", "plugins": [bridge]}
    lab.put(node, "/etc/cni/net.d/10-lab.conflist", json.dumps(network, indent=2))
    lab.put(node, "/etc/systemd/system/cri-containerd-.scope.d/10-lab.conf", SCOPE_DROP_IN)


def provision(lab: Lab, node: Node, version: str, containerd: str, sandbox_image: str) -> None:
    lab.put(node, "/etc/apt/sources.list.d/containerd.list", apt.source_line(apt.CONTAINERD_PATH))
    install(lab, node, {"containerd": containerd} | dict.fromkeys(KUBE_PACKAGES, version))
    config = containerd_config(lab.run(node, "containerd", "config", "default"), sandbox_image)
    lab.put(node, "/etc/containerd/config.toml", config)
    lab.run(node, "systemctl", "enable", "containerd", "kubelet")
    lab.run(node, "systemctl", "restart", "containerd")


def kubectl(lab: Lab, *argv: str) -> str:
    return lab.run(lab.node("cp1"), "kubectl", "--kubeconfig=/etc/kubernetes/admin.conf", *argv)


def joined(lab: Lab, node: Node) -> bool:
    return "kubelet.conf" in lab.run(node, "ls", "/etc/kubernetes").split()


def wait_ready(lab: Lab, node: Node) -> None:
    def ready() -> bool:
        query = '-ojsonpath={.status.conditions[?(@.type=="Ready")].status}'
        return kubectl(lab, "get", "node", node.name, "--ignore-not-found", query) == "True"

    wait_for(f"{node.name} to be Ready", ready, 180, step=0.5)


def share_kubeconfig(lab: Lab, node: Node) -> None:
    lab.run(node, "install", "-D", "-m600", "/etc/kubernetes/admin.conf", "/root/.kube/config")


def init(lab: Lab, image_repository: str) -> None:
    node = lab.node("cp1")
    if joined(lab, node):
        raise LabError("cp1 is initialised already")
    documents = [
        {
            "apiVersion": "kubeadm.k8s.io/v1beta4",
            "kind": "InitConfiguration",
            "localAPIEndpoint": {"advertiseAddress": node.address},
        },
        {
            "apiVersion": "kubeadm.k8s.io/v1beta4",
            "kind": "ClusterConfiguration",
            # The --kubernetes-version flag's form in a file: kubeadm looks nothing up.
            "kubernetesVersion": lab.run(node, "kubeadm", "version", "-oshort").strip(),
            "imageRepository": image_repository,
            "controlPlaneEndpoint": f"{node.address}:6443",
            "networking": {"podSubnet": "10.244.0.0/16"},
        },
        {
            # The disk is the host's: how full it is must not evict pods or images.
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "failSwapOn": False,
            "imageGCHighThresholdPercent": 100,
            "evictionHard": {"nodefs.available": "0%", "imagefs.available": "0%"},
        },
        {
            # Zero keeps kube-proxy from resizing the host-wide connection tracking table.
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            "conntrack": {"maxPerCore": 0},
        },
    ]
    lab.put(node, "/root/kubeadm.yaml", "".join(f"---\n{json.dumps(d, indent=2)}\n" for d in documents))
    lab.run(node, "kubeadm", "init", "--config=/root/kubeadm.yaml", "--skip-token-print", IGNORED_CHECKS)
    share_kubeconfig(lab, node)
    wait_ready(lab, node)


def join(lab: Lab, nodes: list[Node]) -> None:
    first = lab.node("cp1")
    if not joined(lab, first):
        raise LabError("there is no cluster yet: run 'lab init'")
    command = lab.run(first, "kubeadm", "token", "create", "--print-join-command").split()
    for node in nodes:
        if node.role == "light":
            raise LabError(f"{node.name} is a light node and cannot join")
        if joined(lab, node):
            continue
        if node.role == "control-plane":
            upload = ["init", "phase", "upload-certs", "--upload-certs", "--config=/root/kubeadm.yaml"]
            key = lab.run(first, "kubeadm", *upload).split()[-1]
            lab.run(node, *command, IGNORED_CHECKS, "--control-plane", f"--certificate-key={key}")
            share_kubeconfig(lab, node)
        else:
            lab.run(node, *command, IGNORED_CHECKS)
    for node in nodes:
        wait_ready(lab, node)
