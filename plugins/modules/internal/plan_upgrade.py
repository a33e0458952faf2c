# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: plan_upgrade
short_description: Plan which hosts take which steps of an upgrade (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  control_planes:
    description: Upgrade the control planes.
    type: bool
    required: true
  kubelets:
    description: Upgrade the kubelets.
    type: bool
    required: true
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.kubeadm_upgrade
"""

RETURN = "#"
