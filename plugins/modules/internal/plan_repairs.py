# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: plan_repairs
short_description: Plan the repairs of every host (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  scope:
    description: The role whose checks are repaired, if not all are.
    type: str
  for_upgrade:
    description: An upgrade follows. Nodes may be drained, and nothing is repaired if the upgrade would be
      blocked all the same.
    type: bool
  repair:
    description: With V(false), only make sure that the run could go on.
    type: bool
  final:
    description: The hosts have fetched what an earlier plan lacked, so what is still missing is a reason to
      refuse.
    type: bool
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
"""

RETURN = "#"
