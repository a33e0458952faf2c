# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: upgrade_route
short_description: Store the route of an upgrade on a control-plane host (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  step_done:
    description: Whether the current step is done. Without it, the result says whether a failure has stopped the run.
    type: bool
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.kubeadm_upgrade
"""

RETURN = "#"
