# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: uncordon
short_description: Wait until a Node is Ready, and lift the cordon of this collection (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  node:
    description: The name of the Node.
    type: str
    required: true
  kubeconfig:
    description: An administrator's kubeconfig on the host that runs the task.
    type: str
    required: true
  kubelet_version:
    description: The version that the Node must report first.
    type: str
  restarted:
    description: That kubelet has just been started, so its Lease is not waited for.
    type: bool
    default: false
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
"""

RETURN = "#"
