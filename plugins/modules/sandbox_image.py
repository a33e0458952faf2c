#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: sandbox_image
short_description: Set the pause image of a node's container runtime
version_added: 0.1.0
description:
  - Makes the smallest edit, in the file where it takes effect for the installed containerd, CRI-O, cri-dockerd or
    dockershim. Comments, order, quoting and line endings survive.
  - Pulls the image first, then reloads or restarts the runtime once and verifies that the value is in effect.
options:
  image:
    description: The pause image.
    type: str
    required: true
  enable_cri:
    description: Switch containerd's CRI plugin on, if it is disabled.
    type: bool
    default: true
seealso:
  - module: lockstep.k8s.runtime_image
  - module: lockstep.k8s.node_info
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.changes
  - lockstep.k8s.common.root
"""

EXAMPLES = r"""
- name: Use the pause image of Kubernetes 1.34
  lockstep.k8s.sandbox_image:
    image: registry.k8s.io/pause:3.10.1
    fail_on_refusal: true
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
