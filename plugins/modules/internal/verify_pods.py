# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: verify_pods
short_description: Note a node's ready pods, or verify that they are ready again (internal)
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
  after:
    description: The phase of the upgrade that has ended. Without it, the task notes what is ready.
    type: str
    choices: [control_plane, kubelet]
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.kubeadm_upgrade
"""

RETURN = "#"
