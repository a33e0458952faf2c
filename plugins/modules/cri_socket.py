#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: cri_socket
short_description: Keep the kubelet and kubeadm on one CRI socket
version_added: 0.1.0
description:
  - Points the kubelet at the socket, and brings kubeadm's record of it into step. That record is the Node's
    annotation, or C(instance-config.yaml).
options:
  endpoint:
    description: The socket, with or without C(unix://). The default is the one that the kubelet uses.
    type: str
seealso:
  - module: lockstep.k8s.kubelet_flags
  - module: lockstep.k8s.node_info
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.changes
  - lockstep.k8s.common.root
  - lockstep.k8s.common.kubeconfig
"""

EXAMPLES = r"""
- name: Record the socket that the kubelet uses
  lockstep.k8s.cri_socket:
    fail_on_refusal: true

- name: Use containerd's socket
  lockstep.k8s.cri_socket:
    endpoint: unix:///run/containerd/containerd.sock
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
