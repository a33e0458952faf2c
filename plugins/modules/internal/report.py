# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: report
short_description: Judge the fleet, and show and write the report (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  scope:
    description: The role whose checks count, if not all do.
    type: str
  gate:
    description: An upgrade follows, so a blocker or an unknown fails the run whatever C(lockstep_fail_on)
      says.
    type: bool
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
"""

RETURN = "#"
