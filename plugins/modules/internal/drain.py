# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: drain
short_description: Cordon and drain a Node (internal)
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
  options:
    description: Further arguments of C(kubectl drain).
    type: raw
  timeout:
    description: Seconds to wait for the pods to go.
    type: raw
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
"""

RETURN = "#"
