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
  - Needs C(become), except with C(lockstep_root).
  - The change is one transaction. If a step fails, the node is restored and the task fails. If the restore fails, or
    the Node is not seen Ready after a restart, the outcome is V(failed) and the node may be left changed.
  - The playbook C(lockstep.k8s.rollback) undoes its edits.
  - If a file changed meanwhile, or a restart would bring another fault or somebody else's edit into effect, the change
    is refused. So is a change while another run is changing the cluster.
attributes:
  action_group:
    description: Use C(group/lockstep.k8s.repair) in C(module_defaults) to set O(fail_on_refusal) once.
    support: full
    membership: [lockstep.k8s.repair]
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

    ROOT = r"""
options:
  root:
    description:
      - A directory to treat as C(/). Nothing is run or asked over the network. The default is C(lockstep_root).
    type: str
  versions:
    description:
      - The binaries installed there, as a mapping of name to version. The default is C(lockstep_versions).
    type: dict
"""

    KUBECONFIG = r"""
options:
  kubeconfig:
    description: A kubeconfig on the host. The default is C(lockstep_kubeconfig), else C(admin.conf).
    type: str
"""

    ON_NODE = r"""
options:
  request:
    description: The request, as the calling action packs it.
    type: str
    required: true
"""
