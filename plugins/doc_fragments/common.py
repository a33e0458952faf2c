# SPDX-License-Identifier: GPL-3.0-or-later
"""Documentation that the modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
"""

    READS = r"""
options: {}
attributes:
  check_mode:
    description: Runs the same in check mode.
    support: full
  diff_mode:
    description: Shows the changed words, as far as they are known to be harmless.
    support: N/A
    details: It changes nothing.
  idempotent:
    description: A second run changes nothing.
    support: full
"""

    CHANGES = r"""
options:
  fail_on_refusal:
    description: Fail the task if the change is refused. Otherwise a refusal is a warning, and the play goes on.
    type: bool
    default: false
    version_added: 0.2.0
notes:
  - Needs C(become), except on a tree.
  - The change is one transaction. If a step fails, the node is restored and the task fails. The playbook
    C(lockstep.k8s.rollback) undoes its edits.
  - If a file changed meanwhile, or a restart would set off another fault or somebody's edit, the change is refused.
    So is a change while another run is changing the cluster.
attributes:
  check_mode:
    description: Predicts the change and makes none.
    support: full
  diff_mode:
    description: Shows the changed words, as far as they are known to be harmless.
    support: full
  idempotent:
    description: A second run changes nothing.
    support: full
"""

    TREE = r"""
options:
  root:
    description:
      - A directory to treat as C(/). Nothing is run or asked over the network. The default is C(lockstep_root).
    type: str
  versions:
    description:
      - The installed programs of such a tree, as a mapping of name to version. The default is C(lockstep_versions).
    type: dict
"""

    KUBECONFIG = r"""
options:
  kubeconfig:
    description: A kubeconfig on the host. The default is C(lockstep_kubeconfig), else C(admin.conf).
    type: str
"""

    NODE_HALF = r"""
options:
  request:
    description: The request, as the calling action packs it.
    type: str
    required: true
"""
