---
# Shared by all scenarios. LOCKSTEP_INVENTORY names the hosts; tests/live/test_molecule.py gives a lab's.
prerun: false
ansible:
  executor:
    args:
      ansible_playbook: ["--inventory=${LOCKSTEP_INVENTORY}"]
scenario:
  test_sequence: [prepare, converge, idempotence, verify]
