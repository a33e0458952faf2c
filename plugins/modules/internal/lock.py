# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: lock
short_description: Keep other runs from changing a cluster, or let them again (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  cluster:
    description: The cluster's name in the report.
    type: str
    required: true
  state:
    description: V(locked) also renews the lock.
    type: str
    choices:
      - locked
      - unlocked
    required: true
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
"""

RETURN = "#"
