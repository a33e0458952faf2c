#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: image_repository
short_description: Move a host to another image repository
version_added: 0.1.0
description:
  - Verifies from the host that its images exist in the new repository, then moves its pause image. On a control-plane
    host it also changes kubeadm's stored configuration, so that the next upgrade pulls from there.
  - It sees one host. The role P(lockstep.k8s.image_repository#role) verifies the images for all hosts first.
options:
  repository:
    description: The repository, such as V(registry.example.com/k8s).
    type: str
    required: true
  target_version:
    description: The version whose images must be there. The default is C(lockstep_target_version), else the cluster's.
    type: str
  pause_image:
    description: A pause image other than kubeadm's. The default is C(lockstep_pause_image).
    type: str
seealso:
  - module: lockstep.k8s.image_info
  - module: lockstep.k8s.sandbox_image
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.changes
  - lockstep.k8s.common.root
  - lockstep.k8s.common.kubeconfig
"""

EXAMPLES = r"""
- name: Pull from our own registry
  lockstep.k8s.image_repository:
    repository: "{{ my_repository }}"
    fail_on_refusal: true
  throttle: 1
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
