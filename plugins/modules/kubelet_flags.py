#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: kubelet_flags
short_description: Set or remove flags of the kubelet
version_added: 0.1.0
description:
  - Edits each flag in the file that it really comes from, in a form that kubeadm still reads.
  - Has the kubelet's own binary check the new command line, then restarts it once and verifies that it stays up.
options:
  present:
    description: The flags to set, by name, with or without the leading dashes.
    type: dict
  absent:
    description: The names of the flags to remove, from every file that has them.
    type: list
    elements: str
seealso:
  - module: lockstep.k8s.cri_socket
  - module: lockstep.k8s.node_info
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.changes
  - lockstep.k8s.common.root
"""

EXAMPLES = r"""
- name: Set one flag, and drop one that kubelet 1.27 rejects
  lockstep.k8s.kubelet_flags:
    present:
      max-pods: 200
    absent: [container-runtime]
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
