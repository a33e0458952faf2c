# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: mirror
short_description: Copy images into a mirror with skopeo (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  stage:
    description: Whether to look for skopeo and check the variables, or to copy.
    type: str
    choices: [prepare, fill]
    required: true
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.mirror
"""

RETURN = "#"
