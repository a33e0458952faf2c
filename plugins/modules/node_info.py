#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: node_info
short_description: Read a node as its runtime and kubelet do
version_added: 0.1.0
description:
  - Works out what containerd, CRI-O or Docker and the kubelet would do at their next start, by the loading rules of
    the installed versions, and where each value is written.
  - Returns no file's text, and masks credentials in the kubelet's arguments.
  - Keeps what it read for M(lockstep.k8s.fleet_audit) in the same play.
options:
  role:
    description: The host's role. The default is C(lockstep_role), else what the node and its groups show.
    type: str
    choices: [control_plane, worker, etcd]
  kubeadm_config:
    description: The file on the host that C(kubeadm init) or C(join) will be given.
    type: str
  target_runtime_version:
    description: Also read the runtime's files by the rules of this version, for M(lockstep.k8s.fleet_audit).
    type: str
seealso:
  - module: lockstep.k8s.fleet_audit
  - module: lockstep.k8s.image_info
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.reads
  - lockstep.k8s.common.root
  - lockstep.k8s.common.kubeconfig
"""

EXAMPLES = r"""
- name: Read the node
  lockstep.k8s.node_info:
  register: info

- name: Show the pause image, and the file and line that set it
  ansible.builtin.debug:
    msg: "{{ info.node.runtime.sandbox_image }} from {{ info.node.sources.sandbox_image or 'the built-in default' }}"
"""

RETURN = r"""
node:
  description: The node, as it would be at the next start of its services.
  returned: success
  type: dict
  contains:
    role:
      description: V(control_plane), V(worker), V(etcd), or null for no Kubernetes host.
      type: str
    joined:
      description: Whether C(kubeadm init) or C(join) has run.
      type: bool
    distribution:
      description: A distribution that is not modelled, such as V(k3s). Nothing else is read then.
      type: str
    kubeadm_version:
      description: The version of the installed kubeadm.
      type: str
    runtime:
      description: The runtime that the kubelet uses, or null.
      type: dict
      sample:
        name: containerd
        version: 1.7.24
        loads: true
        cri_enabled: true
        sandbox_image: registry.k8s.io/pause:3.10
        cgroup_driver: systemd
    kubelet:
      description: The kubelet, or null. C(args) is its command line without the binary.
      type: dict
      sample:
        version: 1.33.4
        args: [--config=/var/lib/kubelet/config.yaml]
        endpoint: unix:///run/containerd/containerd.sock
    sources:
      description: The C(file) and C(line) of C(sandbox_image), C(cgroup_driver) and C(endpoint); null for a default.
      type: dict
    problems:
      description: What keeps the runtime or the kubelet from loading its files, each with C(message) and C(source).
      type: list
      elements: dict
"""
