---
prerun: false
ansible:
  executor:
    args:
      # Your own driver or create.yml takes the place of this.
      ansible_playbook: ["--inventory=${LOCKSTEP_INVENTORY}"]
scenario:
  test_sequence: [converge, idempotence, verify]
