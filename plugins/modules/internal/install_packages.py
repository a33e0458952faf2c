# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: install_packages
short_description: Install and hold Kubernetes packages, as one transaction (internal)
version_added: 0.2.0
description:
  - A task of this collection's roles. It is not part of the interface.
options:
  names:
    description: The packages. A new kubelet is restarted and verified.
    type: list
    elements: str
    required: true
  version:
    description: The Kubernetes version.
    type: str
    required: true
  download_only:
    description: Download the packages and try the transaction as a dry run, before a drain.
    type: bool
author: The lockstep.k8s contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Use it through a role
  ansible.builtin.import_role:
    name: lockstep.k8s.kubeadm_upgrade
"""

RETURN = "#"
