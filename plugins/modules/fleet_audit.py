#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: fleet_audit
short_description: Judge the hosts of a play against a Kubernetes version
version_added: 0.1.0
description:
  - Judges what M(lockstep.k8s.node_info) read earlier in the same play, prints the report, and fails unless the fleet
    is ready. Use it with C(run_once).
  - Contacts no host, so it asks no registry and no package source, and makes no dry run of a drain or of kubeadm's
    writes. The role P(lockstep.k8s.audit#role) does that too.
  - An option that is given holds for all hosts, and overrides their C(lockstep_*) variable of the same name.
options:
  target_version:
    description: The version about to be installed, such as V(1.34.3). Without it the fleet is judged as it stands.
    type: str
  image_repository:
    description: Where Kubernetes images are to come from.
    type: str
  pause_image:
    description: The pause image that every runtime is to use.
    type: str
  fail_on:
    description: What fails the task. An unknown fails whenever a blocker would.
    type: str
    choices: [blocker, warning, never]
  ignore:
    description: Waivers, each a check id or a mapping with C(check), C(hosts), C(object), C(reason) and C(until).
    type: list
    elements: raw
  report_dir:
    description: A directory on the controller for the report's files.
    type: path
  from_reports:
    description: Judge the nodes saved in these C(report.json) files instead.
    type: list
    elements: path
seealso:
  - module: lockstep.k8s.node_info
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.reads
"""

EXAMPLES = r"""
- name: Read each node
  lockstep.k8s.node_info:
  ignore_unreachable: true

- name: Judge them all
  lockstep.k8s.fleet_audit:
    target_version: 1.34.3
  run_once: true
  register: audit
"""

RETURN = r"""
verdict:
  description: V(ready), V(blocked) or V(unknown).
  returned: unless an option is wrong
  type: str
complete:
  description: Whether nothing was skipped.
  returned: with RV(verdict)
  type: bool
findings:
  description: The findings, as in C(report.json).
  returned: with RV(verdict)
  type: list
  elements: dict
not_checked:
  description: What was skipped, as C(skipped) in C(report.json).
  returned: with RV(verdict)
  type: list
  elements: dict
"""
