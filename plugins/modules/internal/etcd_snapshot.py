# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: etcd_snapshot
short_description: Plan the snapshots of etcd, or save one (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  step:
    description: V(read), V(plan) and V(save) in the role of this name, and V(upgrade) in C(kubeadm_upgrade).
    type: str
    required: true
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.etcd_snapshot
"""

RETURN = "#"
