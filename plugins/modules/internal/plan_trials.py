# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: plan_trials
short_description: Work out which of the target's programs each host is to try (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.rehearse
"""

RETURN = "#"
