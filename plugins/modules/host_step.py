#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: host_step
short_description: Run a step of this collection's roles for a host (internal)
description:
  - A step for one host, such as reading or repairing it. It is not part of the interface; use the roles.
options:
  step:
    description: The step.
    type: str
    required: true
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.changes
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
"""

RETURN = r"""
#
"""
