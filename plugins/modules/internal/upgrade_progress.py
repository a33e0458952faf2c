# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: upgrade_progress
short_description: Learn, or note on a node, how far its upgrade has got (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  phase:
    description: V(control_plane) or V(kubelet). Without it, the notes of an earlier run are loaded.
    type: str
  state:
    description: V(settled) waits until the API server has been healthy for a while.
    type: str
    choices:
      - begun
      - settled
      - done
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.kubeadm_upgrade
"""

RETURN = "#"
