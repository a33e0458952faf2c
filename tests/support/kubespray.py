"""A stand-in for a kubespray checkout, and inventories read with Ansible's own loaders."""

from dataclasses import replace
from functools import cache

from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.vars.manager import VariableManager

from plugins.plugin_utils._kubespray.groups import groups_to_join
from plugins.plugin_utils._kubespray.inventory import read_kubespray
from plugins.plugin_utils._model.kubeadm import Api, Kubeadm
from plugins.plugin_utils._model.kubelet import Kubelet
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._model.runtime import Runtime
from plugins.plugin_utils._policy.fleet import build_fleet

HOSTS = "[kube_control_plane]\ncp-1\n[etcd]\ncp-1\n[kube_node]\nworker-1\n"
DECLARED = "[k8s_cluster:children]\nkube_control_plane\nkube_node\n"  # which releases up to 2.26 need
CLUSTER_VARS = "group_vars/k8s_cluster/k8s-cluster.yml"

_DEFAULTS = """\
gcr_image_repo: gcr.io
site_registry: registry.example.com
kube_image_repo: registry.k8s.io
container_manager: containerd
etcd_deployment_type: host
dns_mode: coredns
pod_infra_version: "{{ pod_infra_supported_versions[kube_version.rpartition('.')[0]] }}"
pod_infra_image_repo: "{{ kube_image_repo }}/pause"
pod_infra_image_tag: "{{ pod_infra_version }}"
coredns_image_repo: "{{ kube_image_repo }}/coredns/coredns"
coredns_image_tag: v1.12.0
etcd_image_repo: quay.io/coreos/etcd
etcd_image_tag: v3.5.29
"""
# The following playbook builds its groups by the rule of kubespray 2.27 and later, and then leaves a mark per host.
_PLAYBOOK = """\
- name: Build groups
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Join
      ansible.builtin.group_by: {key: "{{ item.0 }}"}
      when: item.1 | intersect(group_names) | length > 0
      loop:
        - [kube_control_plane, [kube-master]]
        - [kube_node, [kube-node]]
        - [k8s_cluster, [kube_control_plane, kube_node]]
- name: Change the hosts
  hosts: all
  gather_facts: false
  tasks:
    - name: Leave a mark
      ansible.builtin.copy:
        content: "{{ group_names | join(' ') }}"
        dest: "{{ inventory_dir }}/changed-{{ inventory_hostname }}"
      delegate_to: localhost
      become: false
      tags: node
"""


def write(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
    return directory


def new_checkout(directory, release="2.31.0"):
    """Laid out as from 2.28: no leading v, and versions that follow from the checksums."""
    role = "roles/kubespray_defaults"
    return write(
        directory,
        {
            "galaxy.yml": f"version: {release}\n",
            "cluster.yml": _PLAYBOOK,
            "upgrade-cluster.yml": _PLAYBOOK,
            f"{role}/defaults/main/download.yml": _DEFAULTS,
            f"{role}/defaults/main/main.yml": (
                "kube_version: \"{{ kubelet_checksums['amd64'] | first }}\"\n"
                "kube_version_min_required: \"{{ kubelet_checksums['amd64'] | list | last }}\"\n"
                "containerd_version: 2.2.3\n"
            ),
            f"{role}/vars/main/main.yml": "pod_infra_supported_versions: {'1.34': 3.10.1, '1.33': '3.10'}\n",
            f"{role}/vars/main/checksums.yml": (
                "kubelet_checksums:\n  amd64: {1.34.3: a, 1.33.4: b, 1.33.0: c}\n  arm64: {1.34.3: d, 1.33.4: 0}\n"
                "containerd_archive_checksums:\n  amd64: {2.2.3: e, 2.0.5: f}\n"
            ),
            "roles/validate_inventory/tasks/main.yml": "- vars: {removed_vars: [kubelet_static_pod_path]}\n",
        },
    )


def old_checkout(directory):
    """Laid out as 2.25."""
    return write(
        directory,
        {
            "galaxy.yml": "version: 2.25.0\n",
            "cluster.yml": _PLAYBOOK,
            "roles/kubespray-defaults/defaults/main/download.yml": _DEFAULTS,
            "roles/kubespray-defaults/defaults/main/main.yml": (
                "kube_version: v1.29.5\nkube_version_min_required: v1.27.0\n"
                "pod_infra_supported_versions: {v1.29: '3.9', v1.28: '3.9'}\n"
                "kubelet_checksums: {amd64: {v1.29.5: a, v1.28.10: b}}\n"
            ),
        },
    )


def joined(name="cp-1", runtime="containerd", layout="kubespray", **differences):
    return Node(
        **{
            "name": name,
            "role": "control_plane" if name.startswith("cp") else "worker",
            "kubelet": Kubelet(version="1.32.3", layout=layout),
            "runtime": runtime and Runtime(runtime),
            "kubeadm": Kubeadm(joined=True, ca="ca", api=Api("admin.conf", version="1.32.3")),
            **differences,
        }
    )


@cache
def _start_ansible():
    if AnsibleCollectionConfig.collection_finder is None:
        init_plugin_loader()


def host_variables(directory, name, checkout=None, join=True):
    """The host's variables, after it has joined kubespray's groups, and a templar."""
    _start_ansible()
    loader, source = DataLoader(), str(next(directory.glob("hosts.*")))
    loader.set_basedir(str(directory))
    inventory = InventoryManager(loader, [source])
    manager, host = VariableManager(loader, inventory), inventory.get_host(name)
    given = {"ansible_inventory_sources": [source], "lockstep_kubespray_dir": checkout and str(checkout)}
    variables = manager.get_vars(host=host) | given
    for group in groups_to_join(variables, Templar(loader, variables)) if join else ():
        inventory.add_group(group)
        inventory.groups[group].add_host(host)
    inventory.reconcile_inventory()
    variables = manager.get_vars(host=host) | given
    return variables, Templar(loader, variables)


def read(directory, files, checkout=None, node=None):
    """What is read of a host, given an inventory's files, or just the text of its cluster variables."""
    files = {CLUSTER_VARS: files} if isinstance(files, str) else files
    write(
        directory,
        files if any(name.startswith("hosts.") for name in files) else {"hosts.ini": HOSTS + DECLARED, **files},
    )
    node = node or joined()
    options = Options(kubespray_dir=checkout and str(checkout))
    return read_kubespray(*host_variables(directory, node.name, checkout), node, options)


def cluster_of(members, **options):
    """The cluster of some nodes, each paired with what `read` gave for it."""
    nodes = [replace(node, kubespray=kubespray) for node, kubespray in members]
    return build_fleet([(node, Options(**options)) for node in nodes], now=0).clusters[0]
