# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: turn
short_description: Begin or end a host's turn to be changed (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  phase:
    description: V(repair), V(control_plane) or V(kubelet).
    type: str
    required: true
  state:
    description: V(begun) returns whether the host may be changed, and what is planned for it.
    type: str
    choices:
      - begun
      - done
      - failed
    required: true
  batch:
    description: The name of the host's batch, with V(begun).
    type: str
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
"""

RETURN = "#"
