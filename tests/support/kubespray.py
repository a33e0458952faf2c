"""A stand-in for a kubespray checkout, and inventories read with Ansible's own loaders."""

from dataclasses import replace
from functools import cache

from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.vars.hostvars import HostVars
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


# The roles that set a node up, in the forms that kubespray's use: facts, loops, imports and templated names.
_ROLES = {
    "network_facts/tasks/main.yaml": """\
- set_fact: {main_ip: "{{ ip | default(ansible_default_ipv4.address) }}"}
""",
    "kubernetes/preinstall/defaults/main.yml": "resolver_file: /seen/only/in/its/own/play\n",
    "kubernetes/node/defaults/main.yml": """\
bin_dir: /usr/local/bin
kube_config_dir: /etc/kubernetes
kube_override_hostname: "{{ inventory_hostname }}"
kubelet_custom_flags: []
kubelet_config_extra_args: {}
kube_feature_gates: []
kubelet_feature_gates: []
kubelet_max_pods: 110
containerd_use_systemd_cgroup: true
""",
    "kubernetes/node/vars/ubuntu.yml": "resolver_file: /run/systemd/resolve/resolv.conf\n",
    "kubernetes/node/tasks/main.yml": """\
- set_fact: {kubelet_cgroup_driver: "{{ 'systemd' if containerd_use_systemd_cgroup else 'cgroupfs' }}"}
  when: kubelet_cgroup_driver is undefined
- include_vars: "{{ item }}"
  with_first_found: [{files: ["{{ ansible_distribution | lower }}.yml"], skip: true}]
- import_tasks: files.yml
""",
    "kubernetes/node/tasks/files.yml": """\
- template: {src: "{{ item }}.j2", dest: "{{ kube_config_dir }}/kubelet.env"}
  loop: [environment]
- template: {src: config.j2, dest: "{{ kube_config_dir }}/kubelet-config.yaml"}
- ansible.builtin.template: {src: unit.j2, dest: /etc/systemd/system/kubelet.service}
""",
    "kubernetes/node/templates/unit.j2": """\
[Service]
EnvironmentFile=-{{ kube_config_dir }}/kubelet.env
ExecStart={{ bin_dir }}/kubelet $NAME $ARGUMENTS
""",
    "kubernetes/node/templates/environment.j2": """\
NAME="--hostname-override={{ kube_override_hostname }} --node-ip={{ main_ip }}"
ARGUMENTS="--config={{ kube_config_dir }}/kubelet-config.yaml --kubeconfig={{ kube_config_dir }}/kubelet.conf \\
{{ kubelet_custom_flags | join(' ') }}"
""",
    "kubernetes/node/templates/config.j2": """\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: {{ kubelet_cgroup_driver }}
maxPods: {{ kubelet_max_pods }}
resolvConf: {{ resolver_file | default('/etc/resolv.conf') }}
{% for gate in kubelet_feature_gates or kube_feature_gates %}
{% if loop.first %}
featureGates:
{% endif %}
  {{ gate | replace('=', ': ') }}
{% endfor %}
{% if kubelet_config_extra_args %}
{{ kubelet_config_extra_args | to_nice_yaml(indent=2) }}
{% endif %}
""",
    "container-engine/containerd/tasks/main.yml": """\
- template: {src: config.j2, dest: /etc/containerd/config.toml}
- block:
    - template: {src: hosts.j2, dest: "/etc/containerd/certs.d/{{ item.prefix }}/hosts.toml"}
      loop: "{{ containerd_registries_mirrors | default([]) }}"
""",
    "container-engine/containerd/templates/hosts.j2": 'server = "{{ item.server }}"\n',
    "container-engine/containerd/templates/config.j2": """\
version = 2
{{ containerd_extra_args | default('') }}
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{{ pod_infra_image_repo }}:{{ pod_infra_image_tag }}"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {SystemdCgroup = {{ containerd_use_systemd_cgroup | lower }} }
{% for each in containerd_registry_auth | default([]) %}
[plugins."io.containerd.grpc.v1.cri".registry.configs."{{ each.registry }}".auth]
password = "{{ each.password }}"
{% endfor %}
""",
    "container-engine/cri-o/tasks/main.yaml": "- template: {src: crio.j2, dest: /etc/crio/crio.conf}\n",
    "container-engine/cri-o/templates/crio.j2": """\
[crio.image]
pause_image = "{{ crio_pause_image | default(pod_infra_image_repo ~ ':' ~ pod_infra_version) }}"
""",
    "container-engine/docker/tasks/main.yml": "- copy: {content: '{}', dest: /etc/docker/daemon.json}\n",
    "container-engine/cri-dockerd/tasks/main.yml": (
        "- template: {src: unit.j2, dest: /etc/systemd/system/cri-dockerd.service}\n"
    ),
    "container-engine/cri-dockerd/templates/unit.j2": """\
[Service]
ExecStart={{ bin_dir }}/cri-dockerd --pod-infra-container-image={{ pod_infra_image_repo }}:{{ pod_infra_version }}
""",
    "kubernetes/control-plane/defaults/main/main.yml": """\
kubeadm_feature_gates: []
kube_kubeadm_apiserver_extra_args: {}
kubeadm_certificate_key: "{{ lookup('password', inventory_dir + '/credentials/key.creds length=64') }}"
""",
    "kubernetes/control-plane/tasks/main.yml": """\
- template: {src: kubeadm.j2, dest: "{{ kube_config_dir }}/kubeadm-config.yaml"}
""",
    "kubernetes/control-plane/templates/kubeadm.j2": """\
apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
certificateKey: {{ kubeadm_certificate_key }}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
imageRepository: {{ kube_image_repo }}
featureGates:
{% for gate in kubeadm_feature_gates %}
  {{ gate | replace('=', ': ') }}
{% endfor %}
apiServer:
  certSANs: {{ groups['kube_control_plane'] | map('extract', hostvars, 'main_ip') | to_json }}
  extraArgs:
    feature-gates: "{{ kube_feature_gates | join(',') }}"
{% for name, value in kube_kubeadm_apiserver_extra_args.items() %}
    {{ name }}: "{{ value }}"
{% endfor %}
""",
}


def write(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
    return directory


def new_checkout(directory, release="2.31.0"):
    """Laid out as from 2.28: no leading v, and versions that follow from the checksums."""
    role = "roles/kubespray_defaults"
    write(directory / "roles", _ROLES)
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
        },
    )


def old_checkout(directory):
    """Laid out as 2.25."""
    write(directory / "roles", _ROLES)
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
    HostVars(inventory, manager, loader)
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
