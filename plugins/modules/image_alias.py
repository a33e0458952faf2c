#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: image_alias
short_description: Give an image a further tag in its registry
version_added: 0.1.0
description:
  - The new tag has the same digest, with all its architectures. The node makes the requests, so run it on one host.
  - A tag that exists is never overwritten. An alias is permanent, and no rollback removes it.
options:
  source:
    description: The image that exists.
    type: str
    required: true
  image:
    description: The same name with the new tag.
    type: str
    required: true
  registry_auth:
    description:
      - A mapping with C(username) and C(password), for an account that may push.
      - The default is C(lockstep_registry_auth).
    type: dict
seealso:
  - module: lockstep.k8s.image_info
  - module: lockstep.k8s.runtime_image
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.changes
"""

EXAMPLES = r"""
- name: Serve the pause image in use under a further tag
  lockstep.k8s.image_alias:
    source: "{{ my_repository }}/pause:3.10"
    image: "{{ my_repository }}/pause:3.10-kept"
    fail_on_refusal: true
  run_once: true
"""

RETURN = r"""
outcome:
  description: V(unchanged), V(repaired), V(planned) in check mode, V(refused), V(restored) or V(failed).
  returned: unless an option is wrong or the change cannot be planned
  type: str
changes:
  description: What was done, or was to be done, one line each.
  returned: with RV(outcome)
  type: list
  elements: str
"""
