#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: fleet_step
short_description: Run a step of this collection's roles once (internal)
description:
  - A step that sees the whole fleet, such as planning. It is not part of the interface; use the roles.
options:
  step:
    description: The step.
    type: str
    required: true
  scope:
    description: The role whose checks are repaired, if not all are.
    type: str
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.reads
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.audit
"""

RETURN = r"""
#
"""
