#!/usr/bin/python
# SPDX-License-Identifier: GPL-3.0-or-later
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: node_rehearse
short_description: Try the programs of the target version on a node (internal)
version_added: 0.2.0
description:
  - The other modules of this collection run it on the node. It is not part of the interface.
author: The lockstep.k8s contributors (!UNKNOWN)
extends_documentation_fragment:
  - lockstep.k8s.common.on_node
"""

EXAMPLES = r"""
- name: Use it through the role rehearse
  ansible.builtin.include_role:
    name: lockstep.k8s.rehearse
"""

RETURN = r"""
reply:
  description: The answer, which only the caller can open.
  returned: success
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._common._serve import serve
from ..module_utils._rehearse import rehearse


def main() -> None:
    spec = {"request": {"type": "str", "required": True, "no_log": True}}
    module = AnsibleModule(argument_spec=spec)
    module.exit_json(changed=False, reply=serve(rehearse, module.params["request"]))


if __name__ == "__main__":
    main()
