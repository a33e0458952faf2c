#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: runtime_image
short_description: Pull, tag or pin an image on a node
version_added: 0.1.0
description:
  - Pulls through the CRI, so that the kubelet sees the image. It needs no crictl.
  - An image that the node holds under this name already is kept.
options:
  image:
    description: The image that the node is to hold.
    type: str
    required: true
  source:
    description: Give this image, which the node holds, the name O(image) instead of pulling.
    type: str
  pinned:
    description: Protect the image from garbage collection. Fails where the runtime cannot do that.
    type: bool
    default: false
seealso:
  - module: lockstep.k8s.image_info
  - module: lockstep.k8s.sandbox_image
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.changes
"""

EXAMPLES = r"""
- name: Pull and pin a pause image
  lockstep.k8s.runtime_image:
    image: registry.k8s.io/pause:3.10.1
    pinned: true
    fail_on_refusal: true

- name: Give it a further name, with no registry
  lockstep.k8s.runtime_image:
    image: registry.example.com/k8s/pause:3.10.1
    source: registry.k8s.io/pause:3.10.1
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
