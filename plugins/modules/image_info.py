#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: image_info
short_description: Ask whether a node holds an image, or could pull it
version_added: 0.1.0
description:
  - Asks the node's runtime for its images, and asks registries from the node through that runtime's own mirrors,
    certificate authorities, credentials and proxy. It downloads no layer.
options:
  images:
    description: The images to ask about.
    type: list
    elements: str
    required: true
seealso:
  - module: lockstep.k8s.runtime_image
  - module: lockstep.k8s.image_alias
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.reads
"""

EXAMPLES = r"""
- name: Ask about the next pause image
  lockstep.k8s.image_info:
    images: [registry.k8s.io/pause:3.10.1]
  register: asked
  failed_when: not (asked.images[0].present or asked.images[0].pullable)
"""

RETURN = r"""
images:
  description: One answer for each image, in order.
  returned: success
  type: list
  elements: dict
  contains:
    image:
      description: The image.
      type: str
    present:
      description: Whether the node holds it.
      type: bool
    pinned:
      description: Whether image garbage collection leaves it alone.
      type: bool
    pullable:
      description: Whether the runtime could pull it for this architecture; null if that is not certain.
      type: bool
    status:
      description: The kind of answer, such as V(pullable), V(missing), V(refused) or V(unreachable).
      type: str
    detail:
      description: What the registry said, in a sentence.
      type: str
    digest:
      description: The digest that the registry gave.
      type: str
"""
